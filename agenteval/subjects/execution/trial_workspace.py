"""A trial's workspace on disk, for any runner: it is laid out, worked in, and then recorded."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agenteval.core import caps
from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.transcript import WRITING, Transcript, workspace_path
from agenteval.runs.scope import Scope
from agenteval.subjects.execution.changes import Contents, contents, file_changes
from agenteval.subjects.execution.command_checks import run_checks
from agenteval.subjects.execution.scratch import SETUP, WORKSPACE, Scratch, new_scratch
from agenteval.subjects.execution.shell import Shell
from agenteval.subjects.subject import Subject
from agenteval.subjects.toolbox import Refused
from agenteval.subjects.workspace import Workspace


class TrialWorkspace:
    """The files of one trial, and the `shell` that runs commands on them."""

    def __init__(self, scope: Scope, label: str, subject: Subject, scratch: Scratch) -> None:
        self._config, self._subject, self._workspace = scope.config, subject, subject.workspace or Workspace()
        self._before: Contents | None = None
        self.scratch = scratch
        self.shell = Shell(scope, label, scratch, self._workspace.env, subject)

    @property
    def replayable(self) -> bool:
        """Whether the journal holds enough for a resumed run to get the same record, step by step."""
        return self.shell.replayable and not self._subject.checks

    async def set_up(self) -> None:
        """Lay out the fixture and the read-only folders, and run the set-up script."""
        workspace, scratch = self._workspace, self.scratch
        scratch.lay_out(WORKSPACE, workspace.files)
        if workspace.setup:
            scratch.lay_out(SETUP, workspace.setup_files)
            ran = await self.shell.run(workspace.setup, self._subject.most_seconds(self._config))
            if ran.failed:
                said = one_line(ran.output[-300:]).rstrip(".")
                raise NotJudged(f"The workspace's set-up script failed. {ran.ending} {said}".strip())
            shutil.rmtree(scratch.real(SETUP))
        for name, files in workspace.folders.items():
            scratch.lay_out(f"/folders/{name}", files)

    def mark_start(self) -> None:
        """Changes count from the first call to this. A trial that only reads need never make it."""
        if self._before is None:
            self._before = contents(self.scratch)

    async def record(self, transcript: Transcript) -> None:
        """Add the changed files to the transcript, and then how the `run:` criteria ended."""
        self.record_files(transcript)
        await self.record_checks(transcript)

    async def record_checks(self, transcript: Transcript) -> None:
        if not transcript.breach:
            transcript.checks = await run_checks(self._config, self.scratch, self._subject)

    def record_files(self, transcript: Transcript) -> None:
        """Raises NotJudged if the workspace is too large to read."""
        watched = self._workspace.watched
        if transcript.ended == "out_of_space" or (self._before is not None and self.scratch.is_overfull()):
            transcript.ended = "out_of_space"
            raise NotJudged(
                f"The workspace grew past its limit, {caps.WORKSPACE_SIZE}, so the work cannot be recorded. "
                "Make the task smaller.",
                "cut_off",
            )
        if self._before is not None or watched:
            self.scratch.require_disk()
            after = contents(self.scratch)
            before = after if self._before is None else self._before
            transcript.files = file_changes(before, after, watched, set(self._written_by_hand(transcript)))

    def _written_by_hand(self, transcript: Transcript) -> Iterator[str]:
        for call in transcript.calls:
            if call.tool in WRITING and not call.failed and isinstance(call.arguments, dict):
                with suppress(Refused, OSError, ValueError):
                    yield workspace_path(self.scratch.resolve(str(call.arguments.get("file_path"))))


@contextmanager
def trial_workspace(scope: Scope, label: str, subject: Subject) -> Iterator[TrialWorkspace]:
    """An empty workspace, which is removed afterwards."""
    with new_scratch() as scratch:
        yield TrialWorkspace(scope, label, subject, scratch)
