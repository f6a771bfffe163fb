"""The little that a run holds of each case until its turn, when its job is asked for again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heapreplace
from itertools import groupby

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import file_name
from agenteval.core.messages import Request
from agenteval.core.records import digest
from agenteval.core.result import CaseT
from agenteval.engine.suite import Job, JointJob, Suite
from agenteval.runs.planning import Planned
from agenteval.runs.prices import rough_cost

_NO_TEXT = Request("", "")


@dataclass(frozen=True, slots=True)
class QueuedCase:
    """A case before its turn. `slug` is its id as a file name, `calls` have no texts, and `inputs` is a hash."""

    id: str
    slug: str
    inputs: str
    calls: tuple[Planned, ...]
    works: bool
    advises: bool
    after: Sequence[str]
    position: int  # of its job in the suite. The cases of a joint job share it.


def queue_cases(suite: Suite[CaseT]) -> list[QueuedCase]:
    """Slugs differ even where case does not count. A repeated id is numbered."""
    _require_few(len(suite.jobs))
    queued_cases: list[QueuedCase] = []
    empty = True
    taken: set[str] = set()
    last_number: dict[str, int] = {}
    shared: dict[tuple[Planned, ...], tuple[Planned, ...]] = {}
    for position, job, works in cases_of(suite):
        _require_few(len(queued_cases) + 1)
        name, number = job.case.id, last_number.get(job.case.id, 1)
        while (slug := file_name(name)).lower() in taken:
            number += 1
            name = f"{job.case.id}-{number}"
        taken.add(slug.lower())
        last_number[job.case.id] = number
        empty &= not works and job.case.status == "skipped"
        sizes = tuple(replace(call, request=_NO_TEXT, unseen_tokens=call.tokens.input) for call in job.calls)
        queued = QueuedCase(
            id=name,
            slug=slug,
            inputs=digest(list(job.calls), job.inputs)[:16],
            calls=shared.setdefault(sizes, sizes),
            works=works,
            advises=job.advise is not None,
            after=job.after,
            position=position,
        )
        queued_cases.append(queued)
    if suite.if_empty and empty:
        raise InputError(
            f"the selection holds nothing for {suite.kind.command} to run", remedy=suite.if_empty
        )
    return queued_cases


def cases_of(suite: Suite[CaseT]) -> Iterator[tuple[int, Job[CaseT], bool]]:
    """Each case as a job, with the position of the job that holds it, and whether it has work to do."""
    for position, job in enumerate(suite.jobs):
        if isinstance(job, JointJob):
            yield from ((position, part, True) for part in job.parts)
        else:
            yield position, job, job.work is not None


def _require_few(cases: int) -> None:
    if cases > limits.CASES:
        raise InputError(f"{cases:,} cases is over the limit of {limits.CASES:,}", remedy="Select fewer.")


def grouped(queued_cases: Iterable[QueuedCase]) -> list[list[QueuedCase]]:
    """The cases of each job, in order."""
    return [list(group) for _, group in groupby(queued_cases, key=lambda queued: queued.position)]


def of_shard(queued_cases: list[QueuedCase], shard: tuple[int, int] | None) -> list[QueuedCase]:
    """Deal out the jobs that have work, the costliest first, each to the shard that has least so far.

    The others go to the first shard.
    """
    if shard is None:
        return queued_cases
    index, count = shard
    working = [group for group in grouped(queued_cases) if any(queued.works for queued in group)]
    costs = {group[0].position: _planned_cost(group) for group in working}
    loads, dealt = [(0, number) for number in range(1, min(count, len(costs)) + 1)], {}
    for position in sorted(costs, key=lambda position: -costs[position]):
        load, dealt[position] = loads[0]
        heapreplace(loads, (load + costs[position], dealt[position]))
    return [queued for queued in queued_cases if dealt.get(queued.position, 1) == index]


def _planned_cost(group: Iterable[QueuedCase]) -> int:
    """In millionths of a dollar, and at least one. It ignores the store, so that every machine deals alike."""
    calls = (call for queued in group for call in queued.calls)
    return 1 + sum(call.times * round(rough_cost(call.model, call.tokens) * 1e6) for call in calls)
