"""What `runs` reports, and which runs are old enough to remove."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from pydantic import Field

from agenteval.core.errors import InputError
from agenteval.core.records import Record
from agenteval.core.result import Case, RunResult

RunVerdict = Literal[
    "pass",
    "fail",
    "inconclusive",
    "skipped",
    "error",
    "interrupted",
    "running",
    "unfinished",
    "unreadable",
    "later format",
]
Moment = str | date | timedelta

_HOURS = {"m": 1 / 60, "h": 1, "d": 24, "w": 168}
_AGE = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(min|minutes?|h|hours?|d|days?|w|weeks?|)(?: ago)?")


class PastRun(Record):
    run_id: str
    started_at: datetime
    command: str
    commit: str | None = None
    branch: str | None = None
    verdict: RunVerdict
    exit_code: int | None = None
    headline: str = ""
    calls: int = 0
    cost_usd: float | None = None
    merged: bool = False  # from shards, which did the spending
    continues: str | None = None  # the run whose calls it took over, and counts in its cost
    open_batches: list[str] = Field(default_factory=list)

    @property
    def is_active(self) -> bool:
        """A later release's run may have an open batch that we cannot see."""
        return self.verdict in ("running", "later format") or bool(self.open_batches)


class History(RunResult[Case]):
    """The past runs, and what pruning removed. `cost_usd` totals the listed runs whose cost is known."""

    runs: list[PastRun] = Field(default_factory=list)
    cost_usd: float = 0.0
    removed: list[PastRun] = Field(default_factory=list)
    removed_cache_entries: int = 0
    trial_entries: int = 0  # files in the store of trials
    trial_bytes: int = 0
    removed_trial_entries: int = 0


def old_runs(newest_first: Sequence[PastRun], keep: int | None, before: datetime | None) -> list[PastRun]:
    """With both limits, a run that either one would keep is kept."""
    return [run for run in newest_first[keep or 0 :] if before is None or run.started_at < before]


def read_moment(flag: str, given: Moment, now: datetime) -> datetime:
    """An age such as `7d`, where a bare number is days, or a date. One with no zone is in UTC, as runs are."""
    with suppress(ValueError, OverflowError):
        if isinstance(given, timedelta):
            return now - given
        if age := _AGE.fullmatch(str(given).strip().lower()):
            return now - timedelta(hours=float(age[1]) * _HOURS[age[2][:1] or "d"])
        moment = datetime.fromisoformat(str(given).strip())
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    raise InputError(
        f"{flag} is '{given}'", remedy="Write an age such as 12h, 7d or 2w, or a date such as 2026-03-01."
    )
