"""`runs`: list the stored runs with their cost, and remove old ones."""

from datetime import UTC, datetime
from math import ceil

from agenteval import __version__
from agenteval.core.errors import InputError, first_few
from agenteval.core.result import Table
from agenteval.core.usage import dollars, plural
from agenteval.engine.scheduler import block_on
from agenteval.files.config import configure
from agenteval.files.paths import StrPath
from agenteval.files.text import why
from agenteval.runs.folder import ID_TIME
from agenteval.runs.store import TRIAL_LIFETIME, Store
from agenteval.workflows.runs.cleaning import cancel_batches, entries, remove_leftovers, remove_run
from agenteval.workflows.runs.history import History, Moment, PastRun, old_runs, read_moment
from agenteval.workflows.runs.listing import past_runs


def runs(
    *,
    since: Moment | None = None,
    prune: bool = False,
    keep: int | None = None,
    older_than: Moment | None = None,
    cancel: str | None = None,
    dry_run: bool = False,
    root: StrPath | None = None,
) -> History:
    """The stored runs, newest first, and what they cost.

    `since` and `older_than` are an age, such as "7d", or a date. `prune` first removes the runs that neither `keep`
    nor `older_than` keeps, and stale trials and judgments. `cancel` names a run whose batches are to be cancelled.
    """
    now = datetime.now(UTC)
    start = None if since is None else read_moment("--since", since, now)
    before = None if older_than is None else read_moment("--older-than", older_than, now)
    _check_flags(prune, keep, before, cancel, dry_run)
    config = configure({"root": root})
    store = Store(config.store, config.secrets)
    history = History(command="runs", version=__version__, started_at=now.isoformat(timespec="seconds"))
    if cancel is not None:
        folder = store.path / "runs" / _one_named(past_runs(store), cancel)
        block_on(cancel_batches(store, folder, config, history.summary.notes))
    history.runs = past_runs(store)
    if prune:
        _prune(history, store, keep, before, now, dry_run=dry_run)
    history.runs = [run for run in history.runs if start is None or run.started_at >= start]
    _summarize(history, listed=not prune and cancel is None)
    _size_trials(history, store)
    history.exit_code = 3 if history.error else 0
    return history


def _check_flags(
    prune: bool, keep: int | None, before: datetime | None, cancel: str | None, dry_run: bool
) -> None:
    limited = keep is not None or before is not None
    if prune and not limited:
        raise InputError("--prune needs to know what is old", remedy="Add --keep N or --older-than AGE.")
    if (limited or dry_run) and not prune:
        raise InputError("--keep, --older-than and --dry-run are for pruning", remedy="Add --prune.")
    if keep is not None and keep < 0:
        raise InputError(f"--keep is {keep}", remedy="Give 0 or more.")
    if cancel is not None and dry_run:
        raise InputError("--cancel has no dry run", remedy="Run them one at a time.")


def _one_named(found: list[PastRun], name: str) -> str:
    matches = [run.run_id for run in found if name and run.run_id.startswith(name)]
    if len(matches) != 1:
        known = matches or [run.run_id for run in found if run.open_batches]
        remedy = f"Name one: {first_few(known, 5)}." if known else "No run here has an open batch."
        raise InputError(f"'{name}' is the start of {plural(len(matches), 'run id')}", remedy=remedy)
    return matches[0]


def _prune(
    history: History, store: Store, keep: int | None, before: datetime | None, now: datetime, *, dry_run: bool
) -> None:
    notes, old = history.summary.notes, old_runs(history.runs, keep, before)
    for run in old:
        try:
            if not run.is_active and (dry_run or remove_run(store.path / "runs" / run.run_id)):
                history.removed.append(run)
            else:
                reason = "is of a later format" if run.verdict == "later format" else "is running"
                notes.append(f"Kept {run.run_id}: it {'has an open batch' if run.open_batches else reason}.")
        except OSError as error:
            history.error = f"{run.run_id} could not be removed ({why(error)})."
    removed = {run.run_id for run in history.removed}
    history.runs = [run for run in history.runs if run.run_id not in removed]
    # An entry is stale if it is older than every run that stays. A trial also expires.
    stale = min([before or now, *(run.started_at for run in history.runs)]).timestamp()
    history.removed_cache_entries = _remove_entries(history, store, "cache", stale, dry_run=dry_run)
    expired = max(stale, now.timestamp() - TRIAL_LIFETIME)
    history.removed_trial_entries = _remove_entries(history, store, "trials", expired, dry_run=dry_run)
    if not dry_run:
        remove_leftovers(store)
    elif history.removed:
        history.summary.tables.append(_table("Would be removed", history.removed))
    notes.append(
        f"{'Would remove' if dry_run else 'Removed'} {plural(len(removed), 'run')} "
        f"and {plural(history.removed_cache_entries, 'cached judgment')}."
    )
    if history.removed_trial_entries:
        count = plural(history.removed_trial_entries, "entry", "entries")
        notes.append(f"{'Would remove' if dry_run else 'Removed'} {count} from the store of trials.")


def _remove_entries(history: History, store: Store, folder: str, before: float, *, dry_run: bool) -> int:
    removed = 0
    for path, status in entries(store, folder).items():
        if status.st_mtime < before:
            try:
                if not dry_run:
                    path.unlink(missing_ok=True)
                removed += 1
            except OSError as error:
                history.error = f"{path} could not be removed ({why(error)})."
    return removed


def _size_trials(history: History, store: Store) -> None:
    sizes = [status.st_size for status in entries(store, "trials").values()]
    history.trial_entries, history.trial_bytes = len(sizes), sum(sizes)
    if sizes:
        size = f"{sum(sizes) / 1e6:,.1f} MB" if sum(sizes) >= 1e6 else f"{ceil(sum(sizes) / 1e3)} kB"
        history.summary.notes.append(
            f"The store of trials holds {plural(len(sizes), 'entry', 'entries')}, {size}."
        )


def _summarize(history: History, *, listed: bool) -> None:
    summary, continued = history.summary, {run.continues for run in history.runs}
    spenders = [run for run in history.runs if not run.merged and run.run_id not in continued]
    history.cost_usd = round(sum(run.cost_usd or 0.0 for run in spenders), 10)
    unknown = sum(run.cost_usd is None for run in spenders)
    summary.headline = (
        f"{plural(len(history.runs), 'run')}{'' if listed else ' left'}, {dollars(history.cost_usd)} in all"
    )
    summary.headline += f", leaving out {unknown:,} of unknown cost" if unknown else ""
    if not listed or not history.runs:
        return
    summary.tables.append(_table("Runs, newest first", history.runs))
    if any(run.merged for run in history.runs):
        summary.notes.append("A merged run's cost, in brackets, is its shards', and is not added again.")
    summary.notes += [
        f"Run {run.run_id[:ID_TIME]} has an open batch: --resume on its command rejoins it, and --cancel cancels it."
        for run in history.runs
        if run.open_batches and run.verdict != "running"
    ]


def _table(title: str, found: list[PastRun]) -> Table:
    rows = [
        [
            run.run_id[:ID_TIME],
            f"{run.started_at.astimezone(UTC):%Y-%m-%d %H:%M}",
            run.command,
            (run.commit or "-")[:7],
            run.branch or "-",
            run.verdict,
            f"({dollars(run.cost_usd)})" if run.merged else dollars(run.cost_usd),
        ]
        for run in found
    ]
    return Table(
        title=title,
        columns=["Run", "Date (UTC)", "Command", "Commit", "Branch", "Verdict", "Cost"],
        rows=rows,
    )
