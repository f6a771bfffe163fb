"""What a gate returns: the rows of the table in docs/hooks.md, and the exit status that follows from them."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Protocol

from agenteval.core.errors import FailureKind
from agenteval.core.records import Record

GATES = ("acceptance", "meta-eval", "ab-test", "outcome")  # the commands that take --accept
SETTINGS = "settings"  # the name that accepts today's settings file


class Row(StrEnum):
    """What a gate found out about an edit."""

    NO_WORSE = "no_worse"  # or nothing that a subject receives differs
    ADDED_OR_REMOVED = "added_or_removed"  # a skill is new or gone, or a case was retired
    UNTESTED = "untested"  # no case tests the edit
    INCONCLUSIVE = "inconclusive"  # still open at the cap, and worse by less than the margin
    WORSE = "worse"
    STOPS_CASES = "stops_cases"  # the edit keeps its own cases from running, or alone names no real model
    UNMEASURED = "unmeasured"  # the user has a remedy: a flag, a budget, a key, another judge
    OUTAGE = "outage"  # or there is no key at all


class Notice(Record):
    """What a gate found that has no case, such as an untested edit. `--accept` takes its `name`."""

    name: str
    row: Row
    message: str
    file: str | None = None
    error_kind: FailureKind | None = None
    accepted: bool = False


class Result(Protocol):
    """The part of a run's result that the gate reads."""

    strict: bool
    require_cases: bool

    @property
    def standing(self) -> Sequence[Notice]: ...


def row_of_failure(*kinds: FailureKind | None) -> Row:
    """The row for broken measurements. It is an outage only if every one of them is known to be."""
    outages = ("no_key", "outage", "timeout", "throttled")
    return Row.OUTAGE if kinds and all(kind in outages for kind in kinds) else Row.UNMEASURED


def status_of(row: Row, *, strict: bool = False, require_cases: bool = False) -> int:
    """The table's exit status for one row."""
    return {
        Row.NO_WORSE: 0,
        Row.ADDED_OR_REMOVED: 0,
        Row.UNTESTED: int(require_cases),
        Row.INCONCLUSIVE: int(strict),
        Row.WORSE: 1,
        Row.STOPS_CASES: 1,
        Row.UNMEASURED: 3,
        Row.OUTAGE: 3,
    }[row]


def obstacles(
    result: Result, *, advisory: bool = False, among_gates: bool = False, forgive_outage: bool = False
) -> list[tuple[int, Notice]]:
    """All that keeps a result from exit status 0, each with the status that it calls for.

    An `advisory` command has no status 3, unless it runs `among_gates` and lacked a key or a budget.
    The hook always forgives an outage, and the action does with `fail-on-outage: false`.
    """
    found = []
    for notice in result.standing:
        status = status_of(notice.row, strict=result.strict, require_cases=result.require_cases)
        unpaid = among_gates and notice.error_kind in ("no_key", "access", "budget")
        forgiven = (advisory and not unpaid) or (forgive_outage and notice.row is Row.OUTAGE)
        if status and not notice.accepted and not (status == 3 and forgiven):
            found.append((status, notice))
    return found


def exit_status(
    result: Result, *, advisory: bool = False, among_gates: bool = False, forgive_outage: bool = False
) -> int:
    """What the command line, the API, the hook and the action return for a result."""
    found = obstacles(result, advisory=advisory, among_gates=among_gates, forgive_outage=forgive_outage)
    return worst(status for status, _ in found)


def worst(statuses: Iterable[int]) -> int:
    """One exit status for several: an interruption, then wrong input, then a failure, then no verdict."""
    return max(statuses, key=(0, 3, 1, 2, 130).index, default=0)
