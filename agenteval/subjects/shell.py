"""A trial's commands. Each one's output and its changes to the files are journalled, so none is run twice."""

from collections.abc import Mapping

from pydantic import ValidationError

from agenteval.core import caps
from agenteval.core.records import Record, digest
from agenteval.core.transcript_text import shortened
from agenteval.runs.scope import Scope
from agenteval.subjects.changes import pack, unpack
from agenteval.subjects.sandbox import Sandbox, find_sandbox
from agenteval.subjects.scratch import Scratch


class WorkspaceLost(Exception):
    """A resumed trial's files cannot be put back as they were, so it must start again."""


class Ran(Record):
    status: int | None  # None: it was stopped
    output: str
    seconds: float
    overfull: bool = False
    changes: str | None = None  # None: too much to keep


async def run_and_record(
    sandbox: Sandbox, scratch: Scratch, command: str, env: Mapping[str, str], seconds: float
) -> Ran:
    before = scratch.listing()
    finished = await sandbox.run(scratch, command, env, seconds)
    after = scratch.listing()
    return Ran(
        status=finished.status,
        output=shortened(finished.stdout, caps.RESULT_CHARS),
        seconds=round(finished.seconds, 3),
        overfull=after is None,
        changes=None if before is None or after is None else pack(scratch, before, after),
    )


class Shell:
    """`replayable` is false once a command has changed more than the journal keeps."""

    def __init__(
        self, scope: Scope, label: str, scratch: Scratch, env: Mapping[str, str], start: object
    ) -> None:
        self.replayable = True
        self._scope, self._label, self._scratch, self._env = scope, label, scratch, env
        self._history = [start]

    def note(self, event: object) -> None:
        """Something else that may have changed the files. A command is replayed only after the same history."""
        self._history.append(event)

    async def run(self, command: str, seconds: float) -> Ran:
        key = digest(self._history, command)
        ran = self._replay(key, seconds) or await self._live(key, command, seconds)
        self._history = [digest(key, ran)]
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
