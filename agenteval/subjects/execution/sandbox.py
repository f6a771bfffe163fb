"""Running a model's command inside bubblewrap or `srt`. No such command ever runs outside one of them."""

import asyncio
import json
import os
import re
import shlex
import shutil
import signal
import stat
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO

from agenteval.core import caps
from agenteval.core.errors import InputError, NotJudged
from agenteval.core.escape import one_line
from agenteval.files.config import Config
from agenteval.files.contents import File
from agenteval.files.paths import bundled
from agenteval.files.process import Finished, run_process
from agenteval.files.text import why
from agenteval.subjects.execution.scratch import (
    HOME,
    READ_ONLY,
    TEMPORARY,
    WORKSPACE,
    WRITABLE,
    Scratch,
    new_scratch,
)

INSTALL = (
    "On Linux install bubblewrap (apt install bubblewrap); Ubuntu 24.04 also needs "
    "`sysctl kernel.apparmor_restrict_unprivileged_userns=0`. "
    "On macOS install srt (npm install -g @anthropic-ai/sandbox-runtime) and ripgrep."
)
# The machine's programs and libraries, which commands can read.
_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
_OWN_PATH = f"{HOME}/bin:{HOME}/.local/bin"
SYSTEM_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
_ENVIRONMENT = {
    "HOME": HOME,
    "TMPDIR": TEMPORARY,
    "USER": "agent",
    "LANG": "C.UTF-8",
    **{f"GIT_{who}_NAME": "agent" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "agent@example.com" for who in ("AUTHOR", "COMMITTER")},
}
_ETC = {
    "passwd": File(f"agent:x:1000:1000::{HOME}:/bin/bash\n".encode()),
    "group": File(b"agent:x:1000:\n"),
    "hosts": File(b"127.0.0.1 localhost\n"),
}
# The command comes on standard input. The first line of output tells its failure from the sandbox's own.
_STARTED = "agenteval-sandbox-started\n"
_SHELL = (
    f"ulimit -c 0 -f {caps.WORKSPACE_BYTES // 1024 + 1}; ulimit -d {caps.COMMAND_MEMORY_BYTES // 1024} 2>/dev/null; "
    f'cd "$1" || exit; shift; IFS= read -rd "" _command; echo {_STARTED.strip()}; eval "$_command"'
)


@dataclass(frozen=True)
class Sandbox(ABC):
    """A program that confines a command.

    `private` are folders that stay hidden even if they lie among the machine's programs, as /usr/src/app does.

    `shared` are more folders of programs, which the user names. They are read-only, and lead the PATH.
    """

    program: str
    private: tuple[str, ...]
    shared: tuple[str, ...] = ()

    @abstractmethod
    def command_line(self, scratch: Scratch, inner: Sequence[str]) -> list[str]: ...

    def inward(self, scratch: Scratch, text: str) -> str:
        """The text with the subject's paths as they really are inside this sandbox."""
        return text

    async def run(self, scratch: Scratch, command: str, env: Mapping[str, str], seconds: float) -> Finished:
        """`stdout` holds both streams. The status is None if it ran out of time, or filled the workspace."""
        try:
            finished = await run_process(
                self._launch(scratch, env),
                cwd=scratch.real("/etc"),
                timeout=seconds,
                stdin=self.inward(scratch, command),
                env=_launching_environment(scratch),
                merge_stderr=True,
                keep_start=True,
                give_up=scratch.is_overfull,
            )
        except OSError as error:
            raise _could_not_start(why(error)) from None
        complaint, started, output = finished.stdout.partition(_STARTED)
        if not started and finished.status is not None:
            raise _could_not_start(complaint)
        return replace(finished, stdout=re.sub(rf"{re.escape(str(scratch.root))}(?:/\.(?=/))?", "", output))

    def fault(self) -> str | None:
        """Try a command that must write in its workspace, and must not reach a file that lies outside it."""
        with new_scratch() as scratch, new_scratch() as other:
            other.lay_out(WORKSPACE, {"secret": File(b"secret")})
            scratch.lay_out("/skills", {"fixed": File(b"fixed")})
            secret = shlex.quote(str(other.real(f"{WORKSPACE}/secret")))
            trial = (
                self.inward(scratch, "echo changed > /skills/fixed; echo works > proof; cat ")
                + f"{secret} >> proof; grep -s 'CapEff:.*[1-9a-f]' /proc/self/status >> proof"
            )
            try:
                ran = subprocess.run(
                    self._launch(scratch, {}),
                    input=trial.encode(),
                    cwd=scratch.real("/etc"),
                    env=_launching_environment(scratch),
                    capture_output=True,
                    timeout=60,
                    start_new_session=True,
                    check=False,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return why(error) if isinstance(error, OSError) else "it did not end"
            proof = scratch.real(f"{WORKSPACE}/proof")
            if not proof.exists():
                return (
                    one_line(ran.stderr.decode(errors="replace"), 300) or "a command could not write a file"
                )
            if b"CapEff" in proof.read_bytes():
                return "a command kept the powers of root"
            held = proof.read_bytes() == b"works\n" and scratch.real("/skills/fixed").read_bytes() == b"fixed"
            return None if held else "a command reached a file outside its workspace"

    def _launch(self, scratch: Scratch, env: Mapping[str, str]) -> list[str]:
        """A case's variables are set inside, where one such as LD_PRELOAD cannot act on the sandbox itself."""
        if not scratch.real("/etc").exists():
            scratch.lay_out("/etc", _ETC)
        programs = [f"{folder}/bin" if Path(folder, "bin").is_dir() else folder for folder in self.shared]
        values = {"PATH": ":".join([self.inward(scratch, _OWN_PATH), *programs, SYSTEM_PATH])}
        values |= {name: self.inward(scratch, value) for name, value in {**_ENVIRONMENT, **env}.items()}
        variables = [f"{name}={value}" for name, value in values.items()]
        shell = ["/bin/bash", "-c", _SHELL, "bash", self.inward(scratch, WORKSPACE)]
        return self.command_line(scratch, ["/usr/bin/env", "-i", *variables, *shell])


@dataclass(frozen=True)
class Bubblewrap(Sandbox):
    """The sandbox that `bwrap` makes.

    `mounts` are more files and folders to show, read-only: each one's real path, and its place inside.
    """

    mounts: tuple[tuple[str, str], ...] = ()

    @asynccontextmanager
    async def start(
        self, scratch: Scratch, command: str, env: Mapping[str, str], errors: IO[bytes]
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """Run a command with pipes for its input and output. Leaving the block ends all that it started."""
        try:
            process = await asyncio.create_subprocess_exec(
                *self._launch(scratch, env),
                cwd=scratch.real("/etc"),
                env=_launching_environment(scratch),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
                limit=caps.WORKSPACE_BYTES,
            )
        except OSError as error:
            raise _could_not_start(why(error)) from None
        assert process.stdin and process.stdout
        try:
            process.stdin.write(command.encode("utf-8", "replace") + b"\0")
            if await process.stdout.readline() != _STARTED.encode():
                errors.seek(0)
                raise _could_not_start(errors.read(1000).decode(errors="replace"))
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.stdin.close()
            await process.communicate()

    def command_line(self, scratch: Scratch, inner: Sequence[str]) -> list[str]:
        line = [
            self.program,
            "--unshare-all",
            "--unshare-user",
            "--die-with-parent",
            "--new-session",
            "--clearenv",
        ]
        line += ["--cap-drop", "ALL", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
        for path in _system_paths():
            line += ["--ro-bind", path, path]
        hidden = [path for path in self.private if path.startswith(tuple(f"{each}/" for each in _SYSTEM))]
        for path in hidden:
            line += ["--tmpfs", path]
        for path in (*READ_ONLY, *(f"/etc/{name}" for name in _ETC)):
            if scratch.real(path).exists():
                line += ["--ro-bind", str(scratch.real(path)), path]
        for path in WRITABLE:
            line += ["--bind", str(scratch.real(path)), path]
        line += ["--proc", "/proc", "--dev", "/dev", "--bind", str(scratch.real(TEMPORARY)), "/dev/shm"]
        for path in self.shared:
            line += ["--ro-bind", path, path]
        for real, place in self.mounts:
            line += ["--ro-bind", real, place]
        for path in (*hidden, "/dev", "/"):
            line += ["--remount-ro", path]
        return [*line, "--", *inner]


class Srt(Sandbox):
    """It can hide a folder but not move one, so the subject's paths are rewritten on the way in and out.

    A rewritten path holds "/./". That tells a copy of the command's text from a path that a program worked out,
    such as a virtual environment's, which must go on working.
    """

    _OURS = re.compile(rf"(?<![\w./~*}}-])(?:{'|'.join((*WRITABLE, *READ_ONLY))})(?![\w.-])")
    # It would outlive an agenteval that was killed outright, so a watcher then ends its process group.
    _WATCHED = (
        '(while kill -0 $PPID && kill -0 $$; do sleep 0.2; done; kill -KILL -- -$$) &>/dev/null & exec "$@"'
    )

    def inward(self, scratch: Scratch, text: str) -> str:
        return self._OURS.sub(lambda found: f"{scratch.root}/.{found[0]}", text)

    async def run(self, scratch: Scratch, command: str, env: Mapping[str, str], seconds: float) -> Finished:
        """Where the command wrote its own text to a file, the file gets the paths that the subject typed."""
        before = scratch.listing() or {}
        finished = await super().run(scratch, command, env, seconds)
        rewritten = os.fsencode(f"{scratch.root}/./")
        for path, now in (scratch.listing() or {}).items():
            if stat.S_ISREG(now.st_mode) and (
                path not in before or before[path].st_ctime_ns != now.st_ctime_ns
            ):
                with suppress(PermissionError):
                    data = scratch.real(path).read_bytes()
                    if rewritten in data and b"\0" not in data:
                        scratch.real(path).write_bytes(data.replace(rewritten, b"/"))
        return finished

    def command_line(self, scratch: Scratch, inner: Sequence[str]) -> list[str]:
        writable = [str(scratch.real(path)) for path in WRITABLE]
        readable = [
            *writable,
            *self.shared,
            *(str(scratch.real(path)) for path in READ_ONLY if scratch.real(path).exists()),
        ]
        if sys.platform == "darwin":
            hidden = ["/Users", "/Volumes", "/private/tmp", "/private/var/folders", str(scratch.root.parent)]
        else:
            hidden = ["/"]
            readable += [*_system_paths(), str(Path(self.program).resolve().parent.parent / "vendor")]
            if os.geteuid() == 0:  # srt leaves root the power to undo its mounts
                inner = ["setpriv", "--no-new-privs", "--bounding-set=-all", "--inh-caps=-all", *inner]
        filesystem = {
            "denyRead": [*hidden, *self.private],
            "allowRead": readable,
            "allowWrite": writable,
            "denyWrite": ["/tmp/claude", "/private/tmp/claude"],
            "allowGitConfig": True,
        }
        settings = scratch.real("/etc/srt.json")
        network: dict[str, list[str]] = {"allowedDomains": [], "deniedDomains": []}
        settings.write_text(json.dumps({"network": network, "filesystem": filesystem}), encoding="utf-8")
        line = [self.program, "--settings", str(settings), "-c", shlex.join(inner)]
        return ["/bin/bash", "-c", self._WATCHED, "bash", *line]


_KINDS: dict[str, type[Sandbox]] = {"bwrap": Bubblewrap, "srt": Srt}


def find_sandbox(config: Config) -> Sandbox:
    """The first that is installed and passes a trial command. Raises NotJudged if none does."""
    wanted = os.environ.get("AGENTEVAL_SANDBOX")
    if wanted and wanted not in _KINDS:
        raise InputError(f"AGENTEVAL_SANDBOX is '{wanted}'", remedy="Set it to bwrap or srt, or unset it.")
    folders = {
        str(path.resolve())
        for path in (config.root, config.store, Path.home(), bundled("templates").parent)
        if path.is_dir()
    }
    private = tuple(
        sorted(one for one in folders if not any(one.startswith(f"{other}/") for other in folders))
    )
    shared, faults = _shared_folders(folders), []
    for name in [wanted] if wanted else _KINDS:
        if program := shutil.which(name):
            try:
                return _proved(_KINDS[name](str(Path(program).absolute()), private, shared))
            except NotJudged as fault:
                faults.append(f"{name} does not work ({fault})")
    raise NotJudged(
        f"Commands need a sandbox, and {' and '.join(faults) or 'none is installed'}. {INSTALL}", "access"
    )


def _could_not_start(cause: str) -> NotJudged:
    return NotJudged(f"The sandbox did not start the command ({one_line(cause, 300)}). {INSTALL}")


def _shared_folders(private: Collection[str]) -> tuple[str, ...]:
    """They come from the environment alone, so a repository cannot widen its own sandbox."""
    given = filter(None, os.environ.get("AGENTEVAL_SANDBOX_PATHS", "").split(os.pathsep))
    folders = [Path(each).expanduser().absolute() for each in given]
    for folder in folders:
        real = folder.resolve()
        if not real.is_dir():
            raise InputError(
                f"AGENTEVAL_SANDBOX_PATHS names {folder}, which is no folder", remedy="Correct it."
            )
        if ".agenteval" in real.parts or any(Path(each).is_relative_to(real) for each in private):
            raise InputError(
                f"AGENTEVAL_SANDBOX_PATHS names {folder}, which would show commands the repository, "
                "its results or your home folder",
                remedy="Name only the folder of the programs, such as .venv.",
            )
    return tuple(
        dict.fromkeys(os.path.normpath(each) for folder in folders for each in (folder, folder.resolve()))
    )


@cache
def _proved(sandbox: Sandbox) -> Sandbox:
    if fault := sandbox.fault():
        raise NotJudged(fault)
    return sandbox


@cache
def _system_paths() -> list[str]:
    return [*(path for path in _SYSTEM if Path(path).exists()), *map(str, Path("/etc").glob("java*"))]


def _launching_environment(scratch: Scratch) -> dict[str, str]:
    """A command can read the environment of the sandbox's own process, so that holds no key either."""
    own = str(scratch.real("/etc"))
    return {"PATH": os.environ.get("PATH", os.defpath), "HOME": own, "TMPDIR": own}
