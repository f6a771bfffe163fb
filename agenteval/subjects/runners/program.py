"""What Claude Code and Codex have in common: how each is found, and what one trial gives it."""

import asyncio
import json
import shlex
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from types import ModuleType
from typing import IO, TYPE_CHECKING, Any

from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.messages import Message, Request
from agenteval.core.transcript import Call, Ended, Event
from agenteval.files.config import Config
from agenteval.files.contents import File
from agenteval.files.templates import prompt
from agenteval.subjects.execution.sandbox import Bubblewrap
from agenteval.subjects.execution.scratch import Scratch
from agenteval.subjects.history import after_history
from agenteval.subjects.installation import STATE
from agenteval.subjects.mocks import Mocks
from agenteval.subjects.subject import Subject
from agenteval.subjects.toolbox import storable
from agenteval.subjects.user import User

if TYPE_CHECKING:
    from agenteval.subjects.relay import Relay

# Inside the sandbox. The ports are ones that a subject's own server is unlikely to want.
PROGRAM, SOCKETS, RELAY_PORT = "/opt/agent", "/run/agenteval", 47800
RELAY_SOCKET, RELAY_URL = f"{SOCKETS}/{RELAY_PORT}", f"http://127.0.0.1:{RELAY_PORT}"
_COMPILED = b"\x7fELF"


@dataclass(frozen=True)
class Found:
    """An installed program. `mount` is the file or folder that the sandbox shows as PROGRAM."""

    mount: Path
    command: str
    version: str


class Program(ABC):
    """A real agent program."""

    title: str
    executable: str
    package: str  # on npm
    tested: str  # the version that the system tests run
    provider: str  # the only one whose API it speaks
    provider_remedy: str
    wire: ModuleType
    needs_socat: bool  # for its model calls; mocks always do

    def find(self) -> Found:
        """The copy on PATH. Raises NotJudged."""
        install = f"Install it with `npm install -g {self.package}`."
        if not (path := shutil.which(self.executable)):
            raise NotJudged(f"No `{self.executable}` program is on PATH. {install}", "access")
        try:
            return _examined(type(self), Path(path).resolve())
        except (OSError, subprocess.SubprocessError, LookupError):
            cause = f"{path} is not a working {self.title} for Linux, or is a script that wraps it"
            raise NotJudged(f"{cause}. {install}", "access") from None

    def binary(self, path: Path) -> tuple[Path, Path]:
        """What to show in the sandbox, and the compiled program in it, given the file on PATH."""
        return path, path

    def other_models(self, config: Config, subject: Subject) -> dict[str, str]:
        """The ids that it may call beside the side's own, by the name that asks for each."""
        return {}

    @abstractmethod
    async def converse(self, session: "Session") -> None:
        """Put every turn to the program, and add what it does to the session. Raises NotJudged."""


@cache
def _examined(program: type[Program], path: Path) -> Found:
    """It is asked its version with an empty home folder, so it never reads the user's own."""
    mount, binary = program().binary(path)
    with binary.open("rb") as file:
        if file.read(len(_COMPILED)) != _COMPILED:
            raise LookupError(binary)
    with TemporaryDirectory() as home:
        said = subprocess.check_output(
            [binary, "--version"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"HOME": home},
            cwd=home,
            timeout=60,
        )
    numbers = [word for word in said.decode(errors="replace").split() if word[0].isdigit()]
    return Found(mount, str(PROGRAM / binary.relative_to(mount)), numbers[0])


class Process:
    """A running program that reads and writes lines of JSON."""

    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes], log: list[bytes]) -> None:
        assert process.stdin and process.stdout
        self._process, self._errors, self._log = process, errors, log
        self.input, self._output = process.stdin, process.stdout

    def send(self, message: object) -> None:
        self.input.write(json.dumps(message).encode() + b"\n")

    async def events(self) -> AsyncIterator[dict[str, Any]]:
        while line := await self._output.readline():
            self._log.append(line)
            try:
                event = json.loads(line)
            except (ValueError, RecursionError):
                continue  # it is in the evidence
            if isinstance(event, dict):
                yield storable(event) if b"\\ud" in line.lower() else event

    async def finish(self) -> int:
        """Let it end by itself, so that its closing hooks run and its session is saved."""
        self.input.close()
        async for _ in self.events():
            pass
        return await self._process.wait()

    async def crash(self, program: Program) -> NotJudged:
        """The error for a program whose output ended in the middle of a turn."""
        status = await self.finish()
        self._errors.seek(max(0, self._errors.seek(0, 2) - 400))
        said = one_line(self._errors.read().decode(errors="replace")).rstrip(".")
        return NotJudged(
            f"{program.title} exited with status {status} before it answered{f' ({said})' if said else ''}. "
            f"Run `agenteval doctor`, and update {program.title}."
        )


@dataclass
class Session:
    """One trial of a real program. The program adds to `events`, and sets `steps`, `tools` and `ended`."""

    config: Config
    subject: Subject
    found: Found
    sandbox: Bubblewrap
    scratch: Scratch
    relay: "Relay"
    user: User
    mocks: Mocks
    servers: dict[str, str] = field(default_factory=dict)  # the mocks' URLs, by the name of each server
    ports: list[int] = field(default_factory=list)  # each leads to the socket of that name
    events: list[Event] = field(default_factory=list)
    steps: int = 0
    tools: list[str] = field(default_factory=list)
    ended: Ended = "answered"
    failed_servers: list[str] = field(default_factory=list)  # of MCP
    log: list[bytes] = field(default_factory=list)  # all that it printed

    @property
    def is_over(self) -> bool:
        """Whether the trial ends here, although the program would go on."""
        last = self.events[-1] if self.events else None
        # With all its tools, a program that has chosen no skill in its first steps has got on with the work.
        passed_over = self.subject.stop_at and self.ended == "out_of_steps"
        if self.mocks.breach or passed_over or (isinstance(last, Call) and self._is_awaited(last)):
            self.ended = "stopped"
        return self.ended != "answered"

    def _is_awaited(self, call: Call) -> bool:
        if call.tool != self.subject.stop_at or not isinstance(call.arguments, dict):
            return False
        awaited, chosen = (
            str(name).rpartition(":")[2] for name in (self.subject.stop_skill, call.arguments.get("skill"))
        )
        return awaited in ("", chosen)

    @property
    def history(self) -> tuple[Message, ...]:
        """The conversation before the request, with a result for every call."""
        *earlier, last = after_history(Request("", ""), self.subject.history, tools=True).messages
        return (*earlier, last) if last.characters else tuple(earlier)

    @property
    def most_steps(self) -> int:
        return self.subject.max_steps or self.config.settings.max_steps

    @property
    def appended(self) -> str:
        """What is added to the program's own system prompt."""
        return prompt("program-system", subject=self.subject).strip()

    @property
    def request(self) -> str:
        """The user's first message, less a `/name` that invokes the subject: each program has its own way."""
        first, *rest = self.subject.request.prompt.split(maxsplit=1) or [""]
        invokes = first.startswith("/") and first[1:] in self.subject.installed.skill
        return "".join(rest) if invokes else self.subject.request.prompt

    def write(self, name: str, text: str) -> str:
        """Put a file among the program's settings. Returns its place in the sandbox."""
        self.scratch.lay_out(STATE, {name: File(text.encode("utf-8", "replace"))})
        return f"{STATE}/{name}"

    @asynccontextmanager
    async def start(self, arguments: Sequence[str], env: Mapping[str, str]) -> AsyncIterator[Process]:
        assert self.subject.workspace
        # The sandbox has a loopback of its own, with no way out. socat leads a port there to our socket.
        bridges = [
            f"socat TCP-LISTEN:{port},bind=127.0.0.1,fork,reuseaddr,nodelay UNIX-CONNECT:{SOCKETS}/{port} "
            f"<&- >&2 & until (: <>/dev/tcp/127.0.0.1/{port}) 2>/dev/null; do kill -0 $! || exit; sleep 0.01; done"
            for port in self.ports
        ]
        command = "\n".join([*bridges, shlex.join(["exec", self.found.command, *arguments])])
        variables = {"SHELL": "/bin/bash", **self.subject.workspace.env, **env}
        with TemporaryFile() as errors:
            async with self.sandbox.start(self.scratch, command, variables, errors) as process:
                yield Process(process, errors, self.log)

    def failure(self, program: Program, said: object) -> NotJudged:
        """The error for a turn that the program gave up. The relay knows the cause better, if it saw one."""
        cause = one_line(str(said or "it gave no reason"), 500).rstrip(".")
        return self.relay.fault or self.relay.trouble or NotJudged(f"{program.title} failed ({cause}).")
