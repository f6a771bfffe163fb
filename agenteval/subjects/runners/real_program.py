"""The runner for a real agent program: it works in our sandbox, and calls its model through our relay."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import cast
from weakref import WeakKeyDictionary

from agenteval.cases.case import Mock
from agenteval.core.errors import InputError, NotJudged
from agenteval.core.messages import Reply, Request, ToolCall, ToolResult
from agenteval.core.models import ModelRef, is_same_model
from agenteval.core.result import Output
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.config import Config
from agenteval.files.garbage_collector import quick_import
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import record_use
from agenteval.subjects.execution.sandbox import SYSTEM_PATH, Bubblewrap, find_sandbox
from agenteval.subjects.execution.scratch import Scratch, new_scratch
from agenteval.subjects.execution.trial_workspace import TrialWorkspace, trial_workspace
from agenteval.subjects.installation import PLUGINS, STATE
from agenteval.subjects.installed_files import as_it_acts
from agenteval.subjects.mocks import Mocks, mock_tool
from agenteval.subjects.programs import require_mcp
from agenteval.subjects.resuming import run_or_resume
from agenteval.subjects.runners.claude_code import ClaudeCode
from agenteval.subjects.runners.codex import Codex
from agenteval.subjects.runners.program import PROGRAM, RELAY_PORT, SOCKETS, Program, Session
from agenteval.subjects.subject import Subject
from agenteval.subjects.user import User, stand_in_model
from agenteval.subjects.workspace import Workspace

PROGRAMS: dict[str, Program] = {"claude-code": ClaudeCode(), "codex": Codex()}
AT_ONCE = 16  # programs, unless --jobs asks for more
# For estimates only: the steps that a trial is expected to take, and the tokens of each. The program's own
# prompt is some 20,000 more, but is read from the prompt cache at a tenth of the price or less.
USUAL_STEPS, TOKENS_SEEN, TOKENS_WRITTEN = 8, 8000, 400
_NO_NETWORK = "If it needs the network, give it mocks."

_places: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()


class RealProgram:
    def __init__(self, name: str) -> None:
        self.name, self.program = name, PROGRAMS[name]

    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        async def attempt(label: str) -> bool:
            at_once = max(AT_ONCE, 2 * (scope.config.settings.jobs or 0))
            async with _places.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(at_once)):
                scope.run.gateway.check_open(subject.model)
                with trial_workspace(scope, label, subject) as workspace:
                    await self._trial(scope, label, subject, workspace, output)
            return False  # its requests hold the date and random ids, so they cannot be replayed

        await run_or_resume(scope, label, subject, output, attempt)
        assert output.transcript
        output.text = transcript_text(output.transcript)

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        steps = min(1 if subject.stop_at else USUAL_STEPS, subject.max_steps or USUAL_STEPS)
        calls = times * steps * subject.usual_turns
        return Planned(label, subject.model, subject.request, calls, TOKENS_WRITTEN, TOKENS_SEEN)

    def inputs(self, config: Config, subject: Subject) -> object:
        installed = subject.installed
        files = {
            place: as_it_acts(self.name, place, file, mocked=bool(subject.mocks))
            for place, file in installed.files.items()
        }
        case = replace(subject, installed=replace(installed, files={}))
        models = self.program.other_models(config, subject), stand_in_model(config, subject)
        return case, files, self.version(), models, subject.max_steps or config.settings.max_steps

    def version(self) -> str:
        """Such as "Codex 0.177.3". With no such program it is empty, and `check` says why."""
        with suppress(NotJudged):
            return f"{self.program.title} {self.program.find().version}"
        return ""

    def check(self, config: Config, subject: Subject) -> None:
        flag, provider = f"--runner {self.name}", self.program.provider
        if not config.allow_commands:
            remedy = "If you trust this repository, pass --allow-commands."
            raise NotJudged(f"{flag} runs the repository's hooks and a model's commands. {remedy}", "access")
        if subject.model.provider != provider:
            raise InputError(f"{flag} cannot use {subject.model}", remedy=self.program.provider_remedy)
        if config.batch:
            raise InputError(f"{flag} waits for each reply, so it cannot use --batch", remedy="Drop --batch.")
        if subject.mocks:
            require_mcp("a real program with mocks")
        self.require_ready(config, mocks=bool(subject.mocks))

    def require_ready(self, config: Config, *, mocks: bool = False) -> Bubblewrap:
        """The sandbox, once all that the program needs of this machine is found. Raises NotJudged."""
        self.program.find()
        sandbox = find_sandbox(config)
        if not isinstance(sandbox, Bubblewrap):
            remedy = "Run it on Linux with bubblewrap installed, or use --runner loop."
            raise NotJudged(f"{self.program.title} cannot run under srt. {remedy}", "access")
        if (mocks or self.program.needs_socat) and not shutil.which("socat", path=SYSTEM_PATH):
            remedy = "Install it, such as with apt install socat."
            raise NotJudged(f"{self.program.title} needs socat to reach agenteval. {remedy}", "access")
        return sandbox

    async def probe(self, config: Config) -> None:
        """Start the program in the sandbox, and see its first call reach a relay that forwards none.

        Raises NotJudged.
        """
        self.require_ready(config)
        model = ModelRef(self.program.provider, "none")
        subject = Subject(model, Request("", "Hello."), Workspace(), timeout=60, runner=self.name)
        with new_scratch() as scratch:
            # With no call forwarded, nothing is journalled or asked, so there need be no run.
            session = self._session(config, cast(Scope, None), "", subject, scratch)
            await session.relay.close()
            try:
                async with AsyncExitStack() as servers:
                    await _serve(session, servers, self.program)
                    await self._within_limits(session)
            except NotJudged:
                if not session.relay.turned_away:
                    raise

    async def _trial(
        self, scope: Scope, label: str, subject: Subject, workspace: TrialWorkspace, output: Output
    ) -> None:
        await workspace.set_up()
        session = self._session(scope.config, scope, label, subject, workspace.scratch)
        workspace.mark_start()
        started = time.monotonic()
        try:
            async with AsyncExitStack() as servers:
                await _serve(session, servers, self.program)
                await self._within_limits(session)
                output.seconds = round(time.monotonic() - started, 3)
        finally:
            scope.keep(f"{label}.events.jsonl", b"".join(session.log).decode(errors="replace"))
            output.transcript = Transcript.of(
                session.events,
                steps=session.steps,
                tools=session.tools,
                ended=session.ended,
                mock_calls=session.mocks.calls,
            )
            _record_use(output, subject, session.relay.replies)
        notes = [
            *(
                f"The MCP server {name} did not start in the sandbox. {_NO_NETWORK}"
                for name in session.failed_servers
            ),
            *session.relay.refusals,
        ]
        scope.run.gateway.notes += [
            note for note in dict.fromkeys(notes) if note not in scope.run.gateway.notes
        ]
        await workspace.record(output.transcript)

    def _session(
        self, config: Config, scope: Scope, label: str, subject: Subject, scratch: Scratch
    ) -> Session:
        with quick_import():
            from agenteval.subjects.relay import Relay

        found = self.program.find()
        _require_no_links(scratch, [STATE, *subject.installed.files])
        shutil.rmtree(scratch.real(STATE), ignore_errors=True)
        for folder in (PLUGINS, SOCKETS, STATE):
            scratch.lay_out(folder, {})
        scratch.lay_out("", subject.installed.files)
        for skill in subject.preloaded:
            scratch.lay_out(skill.path, skill.files)
        mounts = [(str(found.mount), PROGRAM), *((str(scratch.real(top)), top) for top in (PLUGINS, SOCKETS))]
        models = self.program.other_models(config, subject).values()
        return Session(
            config,
            subject,
            found,
            replace(self.require_ready(config), mounts=tuple(mounts)),
            scratch,
            Relay(scope, label, self.program.wire, subject.model, models),
            User(scope, label, subject),
            Mocks(scope, label, subject.mocks),
        )

    async def _within_limits(self, session: Session) -> None:
        """Converse until the program has finished, or the trial cannot go on. Then no process is left."""
        relay, title = session.relay, self.program.title
        seconds = session.subject.most_seconds(session.config)
        tasks = [self._converse(session), relay.broken.wait(), _until_overfull(session)]
        running = conversation, *_ = list(map(asyncio.ensure_future, tasks))
        try:
            async with asyncio.timeout(seconds):
                try:
                    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for task in running:
                        task.cancel()
                    await asyncio.wait(running)
                await relay.close()
        except TimeoutError:
            await relay.abandon()
            remedy = "Raise the case's own limit." if session.subject.timeout else "Raise --timeout."
            raise NotJudged(f"{title} did not finish within {seconds:g} s. {remedy}", "cut_off") from None
        failure = None if conversation.cancelled() else conversation.exception()
        if relay.fault:
            raise relay.fault
        if relay.replies and (last := relay.replies[-1]).failure_kind in ("cut_off", "refused"):
            raise NotJudged(f"{session.subject.model}: {last.fault}.", last.failure_kind)
        if failure:
            raise failure
        if not relay.replies and session.ended == "answered":
            raise NotJudged(
                f"{title} answered without asking the model. Check the hooks, and any /command in the prompt."
            )

    async def _converse(self, session: Session) -> None:
        try:
            await self.program.converse(session)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise NotJudged(
                f"The output of {self.version()} could not be read. Its events are in the run's evidence. "
                f"Update agenteval, or install {self.program.package}@{self.program.tested}."
            ) from None


class _MockServer:
    """The mocks of one MCP server, under the short names by which a server lists its tools."""

    is_open = True

    def __init__(self, session: Session, mocks: Sequence[Mock]) -> None:
        self._session, self._names = session, {mock.tool: mock.name for mock in mocks}
        self.tools = tuple(replace(mock_tool(mock), name=mock.tool) for mock in mocks)

    def note_turn(self, reply: Reply) -> None:
        """The program runs the loop."""

    async def use(self, call: ToolCall) -> ToolResult:
        if call.name not in self._names:
            return ToolResult(call.id, f"There is no tool '{call.name}'.", failed=True)
        try:
            return await self._session.mocks.use(replace(call, name=self._names[call.name]))
        except NotJudged as fault:
            self._session.relay.fail(fault)
            return ToolResult(call.id, "The call could not be completed.", failed=True)


async def _serve(session: Session, stack: AsyncExitStack, program: Program) -> None:
    """Start the relay and the mocks, each on a socket that is named for its port in the sandbox."""
    with quick_import():
        from agenteval.subjects.serving import serving

    sockets = session.scratch.real(SOCKETS)
    await stack.enter_async_context(serving(session.relay, sockets / str(RELAY_PORT)))
    session.ports += [RELAY_PORT] if program.needs_socat else []
    by_server: dict[str, list[Mock]] = {}
    for mock in session.subject.mocks:
        by_server.setdefault(mock.name.removeprefix("mcp__").removesuffix(f"__{mock.tool}"), []).append(mock)
    for port, (name, mocks) in enumerate(by_server.items(), RELAY_PORT + 1):
        with quick_import():
            from agenteval.subjects.tool_server import ToolServer

        server = ToolServer(name, _MockServer(session, mocks))
        await stack.enter_async_context(server.serving(sockets / str(port), port))
        session.servers[name] = server.url
        session.ports.append(port)


def _require_no_links(scratch: Scratch, places: Iterable[str]) -> None:
    """The set-up script has run by now. Writing through a link that it left could reach outside the sandbox."""
    for place in places:
        if os.path.realpath(scratch.real(place)) != str(scratch.real(place)):
            raise NotJudged(
                f"The set-up script left a link on the way to {place}. Have it make a copy instead."
            )


async def _until_overfull(session: Session) -> None:
    while not session.scratch.is_overfull():
        await asyncio.sleep(2)
    session.ended = "out_of_space"


def _record_use(output: Output, subject: Subject, replies: Sequence[Reply]) -> None:
    """A subagent's calls count too, but its model is not the one that answered."""
    seconds = output.seconds
    record_use(output, sorted(replies, key=lambda reply: is_same_model(subject.model.name, reply.model)))
    output.seconds = seconds or output.seconds
