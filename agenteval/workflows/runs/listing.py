"""Reading what each run folder says of itself. A damaged one is listed as such, and stops nothing."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import AwareDatetime, Field

from agenteval.core.errors import InputError
from agenteval.core.records import LaterFormat, Record
from agenteval.core.result import Status, Summary
from agenteval.core.usage import Usage
from agenteval.runs.folder import MANIFEST, MERGED, RESULT, command_of, read_manifest, started_at
from agenteval.runs.journal import JOURNAL, Journal, in_use
from agenteval.runs.result_file import read_result
from agenteval.runs.store import Store
from agenteval.workflows.runs.history import PastRun, RunVerdict

_STARTING = 60  # seconds in which a new folder may not have its journal yet, or a merge its result


class _Verdict(Record):
    status: Status
    gates: bool = True


class _Result(Record):
    """The little that is needed of a result, whatever its command."""

    command: str
    started_at: AwareDatetime
    commit: str | None = None
    branch: str | None = None
    exit_code: int
    cases: list[_Verdict]
    skills: list[_Verdict] = Field(default_factory=list)
    summary: Summary
    usage: Usage

    @property
    def verdict(self) -> RunVerdict:
        """Exit status 0 is a pass only if something was judged, and nothing was left in doubt."""
        if self.exit_code:
            return "fail" if self.exit_code == 1 else "interrupted" if self.exit_code == 130 else "error"
        if all(each.status == "skipped" for each in self.cases):
            return "skipped"
        statuses = {each.status for each in self.skills + self.cases if each.gates}
        return "error" if "error" in statuses else "inconclusive" if "inconclusive" in statuses else "pass"


def past_runs(store: Store) -> list[PastRun]:
    """Newest first. Links, strangers' folders and runs that came with the repository are not ours to touch."""
    ours = (
        run for run in store.runs() if run.is_dir() and not run.is_symlink() and _is_untracked(store, run)
    )
    found = [past for folder in ours if (past := read_run(store, folder))]
    return sorted(found, key=lambda run: (run.started_at, run.run_id), reverse=True)


def read_run(store: Store, folder: Path) -> PastRun | None:
    if (started := started_at(folder)) is None:
        return None
    run = PastRun(run_id=folder.name, started_at=started, command=command_of(folder), verdict="unfinished")
    complete, usage = False, None
    try:
        manifest = read_manifest(folder)
    except LaterFormat:
        return run.model_copy(update={"verdict": "later format"})
    if manifest:
        run.command, run.commit, run.branch = manifest.command, manifest.commit, manifest.branch
        complete, run.continues = manifest.complete, manifest.continues
    if (folder / RESULT).is_file():
        run.verdict = "unreadable"
        with suppress(InputError):
            result = read_result(folder / RESULT, _Result)
            run.command, run.commit, run.branch = result.command, result.commit, result.branch
            run.verdict, run.exit_code, run.headline = (
                result.verdict,
                result.exit_code,
                result.summary.headline,
            )
            usage = result.usage
            if abs(result.started_at - started).total_seconds() > _STARTING:  # resumed, or merged
                run.started_at = result.started_at
    run.merged = command_of(folder).endswith(MERGED)
    if (folder / JOURNAL).is_file() and not (complete and usage):
        # A resumed run may have spent more since it last wrote a result.
        with suppress(InputError):
            journal = Journal(store, folder).peek()
            usage = Usage.total(journal.usage.values())
            run.open_batches = [batch.id or "unconfirmed" for batch in journal.open_batches]
    if usage:
        run.calls, run.cost_usd = usage.calls, usage.cost_usd
    bare = run.verdict == "unfinished" and not (folder / JOURNAL).exists()
    if in_use(folder) or (bare and time.time() - started.timestamp() < _STARTING):
        run.verdict = "running"
    return run


def _is_untracked(store: Store, folder: Path) -> bool:
    return all(store.trusts(folder / name) for name in (RESULT, MANIFEST, JOURNAL))
