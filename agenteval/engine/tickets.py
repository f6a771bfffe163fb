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
class Ticket:
    """`slug` is the id as a file name. `calls` have their sizes and not their texts. `inputs` is a hash."""

    id: str
    slug: str
    inputs: str
    calls: tuple[Planned, ...]
    works: bool
    advises: bool
    after: Sequence[str]
    position: int  # of its job in the suite. The cases of a joint job share it.


def tickets_for(suite: Suite[CaseT]) -> list[Ticket]:
    """Slugs differ even where case does not count. A repeated id is numbered."""
    _require_few(len(suite.jobs))
    tickets: list[Ticket] = []
    empty = True
    taken: set[str] = set()
    last_number: dict[str, int] = {}
    shared: dict[tuple[Planned, ...], tuple[Planned, ...]] = {}
    for position, job, works in cases_of(suite):
        _require_few(len(tickets) + 1)
        name, number = job.case.id, last_number.get(job.case.id, 1)
        while (slug := file_name(name)).lower() in taken:
            number += 1
            name = f"{job.case.id}-{number}"
        taken.add(slug.lower())
        last_number[job.case.id] = number
        empty &= not works and job.case.status == "skipped"
        sizes = tuple(replace(call, request=_NO_TEXT, unseen_tokens=call.tokens.input) for call in job.calls)
        ticket = Ticket(
            id=name,
            slug=slug,
            inputs=digest(list(job.calls), job.inputs)[:16],
            calls=shared.setdefault(sizes, sizes),
            works=works,
            advises=job.advise is not None,
            after=job.after,
            position=position,
        )
        tickets.append(ticket)
    if suite.if_empty and empty:
        raise InputError(
            f"the selection holds nothing for {suite.kind.command} to run", remedy=suite.if_empty
        )
    return tickets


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


def grouped(tickets: Iterable[Ticket]) -> list[list[Ticket]]:
    """The tickets of each job, in order."""
    return [list(group) for _, group in groupby(tickets, key=lambda ticket: ticket.position)]


def of_shard(tickets: list[Ticket], shard: tuple[int, int] | None) -> list[Ticket]:
    """Deal out the jobs that have work, the costliest first, each to the shard that has least so far.

    The others go to the first shard.
    """
    if shard is None:
        return tickets
    index, count = shard
    working = [group for group in grouped(tickets) if any(ticket.works for ticket in group)]
    costs = {group[0].position: _planned_cost(group) for group in working}
    loads, dealt = [(0, number) for number in range(1, min(count, len(costs)) + 1)], {}
    for position in sorted(costs, key=lambda position: -costs[position]):
        load, dealt[position] = loads[0]
        heapreplace(loads, (load + costs[position], dealt[position]))
    return [ticket for ticket in tickets if dealt.get(ticket.position, 1) == index]


def _planned_cost(group: Iterable[Ticket]) -> int:
    """In millionths of a dollar, and at least one. It ignores the store, so that every machine deals alike."""
    calls = (call for ticket in group for call in ticket.calls)
    return 1 + sum(call.times * round(rough_cost(call.model, call.tokens) * 1e6) for call in calls)
