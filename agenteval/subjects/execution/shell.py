"""A trial's commands. Each one's output and its changes to the files are journalled, so none is run twice."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import ValidationError

from agenteval.core import caps
from agenteval.core.records import Record, digest
from agenteval.core.transcript_text import shortened
from agenteval.runs.scope import Scope
from agenteval.subjects.execution.command_effects import pack, unpack
from agenteval.subjects.execution.sandbox import Sandbox, find_sandbox
from agenteval.subjects.execution.scratch import Scratch


class WorkspaceLost(Exception):
    """A resumed trial's files cannot be put back as they were, so it must start again."""


class Ran(Record):
    """How a command ended, and what it did to the files."""

    status: int | None  # None: it was stopped
    output: str
    seconds: float
    overfull: bool = False
    changes: str | None = None  # None: more than the journal can keep

    @property
    def failed(self) -> bool:
        return self.status != 0 or self.overfull

    @property
    def ending(self) -> str:
        if self.overfull:
            return f"The workspace grew past its limit, {caps.WORKSPACE_SIZE}."
        if self.status is None:
            return "The command ran out of time, and was stopped."
        return f"Exit code {self.status}."


async def run_and_record(
    sandbox: Sandbox, scratch: Scratch, command: str, env: Mapping[str, str], seconds: float
) -> Ran:
    before = scratch.listing()
    finished = await sandbox.run(scratch, command, env, seconds)
    scratch.require_disk(finished.stdout)
    after = scratch.listing()
    return Ran(
        status=finished.status,
        output=shortened(finished.stdout, caps.RESULT_CHARS),
        seconds=round(finished.seconds, 3),
        overfull=after is None,
        changes=None if before is None or after is None else pack(scratch, before, after),
    )


@dataclass(frozen=True)
class SharedCommands:
    """Results that two trials with equal workspaces share, until either writes or runs a text that fits `until`."""

    until: re.Pattern[str]
    results: dict[str, Ran] = field(default_factory=dict)


class Shell:
    """Runs one trial's commands. `replayable` is false once a command has changed more than the journal keeps."""

    def __init__(
        self, scope: Scope, label: str, scratch: Scratch, env: Mapping[str, str], start: object
    ) -> None:
        self.replayable = True
        self._scope, self._label, self._scratch, self._env = scope, label, scratch, env
        self.shared: SharedCommands | None = None
        self._history, self._trail = [start], ""  # the trail is the same for two trials that did the same

    def note(self, event: object) -> None:
        """Something else that may have changed the files. A command is replayed only after the same history."""
        self._history.append(event)
        self._extend_trail(event)

    async def run(self, command: str, seconds: float) -> Ran:
        key = digest(self._history, command)
        self._extend_trail(command)
        ran = self._replay(key, seconds) or self._borrow(key) or await self._live(key, command, seconds)
        self._history = [digest(key, ran)]
        if self.shared:
            self.shared.results[self._trail] = ran
            self._trail = digest(self._trail, ran)
        return ran

    def _extend_trail(self, event: object) -> None:
        if self.shared and self.shared.until.search(str(event)):
            self.shared = None
        elif self.shared:
            self._trail = digest(self._trail, event)

    def _borrow(self, key: str) -> Ran | None:
        ran = self.shared.results.pop(self._trail, None) if self.shared else None
        if ran is None or ran.changes is None:
            return None
        if not unpack(self._scratch, ran.changes):
            raise WorkspaceLost
        self._scope.remember(self._label, key, ran.model_dump_json())
        return ran

    async def _live(self, key: str, command: str, seconds: float) -> Ran:
        ran = await run_and_record(
            find_sandbox(self._scope.config), self._scratch, command, self._env, seconds
        )
        self.replayable &= ran.changes is not None
        self._scope.remember(self._label, key, ran.model_dump_json())
        return ran

    def _replay(self, key: str, seconds: float) -> Ran | None:
        if (kept := self._scope.recall(self._label, key)) is None:
            return None
        try:
            ran = Ran.model_validate_json(kept)
        except ValidationError:
            raise WorkspaceLost from None
        if ran.status is None and ran.seconds < seconds and not ran.overfull:
            return None  # it has been given more time
        if ran.changes is None or not unpack(self._scratch, ran.changes):
            raise WorkspaceLost
        return ran
