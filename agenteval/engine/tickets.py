"""The little that a run holds of each job until its turn, when the job itself is asked for again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Generic

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import file_name
from agenteval.core.messages import Request
from agenteval.core.records import digest
from agenteval.core.result import CaseT
from agenteval.engine.suite import Job, Suite
from agenteval.runs.planning import Planned

_NO_TEXT = Request("", "")


@dataclass(frozen=True, slots=True)
class Ticket(Generic[CaseT]):
    """`slug` is the id as a file name. `calls` have their sizes and not their texts. `inputs` is a hash."""

    id: str
    slug: str
    inputs: str
    calls: tuple[Planned, ...]
    works: bool
    advises: bool
    after: Sequence[str]
    group: str | None
    _jobs: Sequence[Job[CaseT]]
    _position: int

    def job(self) -> Job[CaseT]:
        job = self._jobs[self._position]
        if job.case.id == self.id:
            return job
        return replace(job, case=job.case.model_copy(update={"id": self.id}))


def tickets_for(suite: Suite[CaseT]) -> list[Ticket[CaseT]]:
    """Slugs differ even where case does not count. A repeated id is numbered."""
    if len(suite.jobs) > limits.CASES:
        raise InputError(
            f"{len(suite.jobs):,} cases is over the limit of {limits.CASES:,}", remedy="Select fewer."
        )
    tickets, empty = [], True
    taken: set[str] = set()
    last_number: dict[str, int] = {}
    shared: dict[tuple[Planned, ...], tuple[Planned, ...]] = {}
    for position, job in enumerate(suite.jobs):
        name, number = job.case.id, last_number.get(job.case.id, 1)
        while (slug := file_name(name)).lower() in taken:
            number += 1
            name = f"{job.case.id}-{number}"
        taken.add(slug.lower())
        last_number[job.case.id] = number
        empty &= not job.work and job.case.status == "skipped"
        sizes = tuple(
            Planned(call.label, call.model, _NO_TEXT, call.times, call.output_tokens, call.tokens.input)
            for call in job.calls
        )
        ticket = Ticket(
            id=name,
            slug=slug,
            inputs=digest(list(job.calls), job.inputs)[:16],
            calls=shared.setdefault(sizes, sizes),
            works=job.work is not None,
            advises=job.advise is not None,
            after=job.after,
            group=job.group,
            _jobs=suite.jobs,
            _position=position,
        )
        tickets.append(ticket)
    if suite.if_empty and empty:
        raise InputError(
            f"the selection holds nothing for {suite.kind.command} to run", remedy=suite.if_empty
        )
    return tickets


def grouped(tickets: Iterable[Ticket[CaseT]]) -> list[list[Ticket[CaseT]]]:
    """The jobs that start together, in order. A job in no group stands alone."""
    groups: dict[object, list[Ticket[CaseT]]] = {}
    for index, ticket in enumerate(tickets):
        groups.setdefault(index if ticket.group is None else ticket.group, []).append(ticket)
    return list(groups.values())


def of_shard(tickets: list[Ticket[CaseT]], shard: tuple[int, int] | None) -> list[Ticket[CaseT]]:
    """Deal out the groups that have work in turn. The others go to the first shard."""
    if shard is None:
        return tickets
    working = [group for group in grouped(tickets) if any(ticket.works for ticket in group)]
    dealt = {ticket.slug: turn % shard[1] + 1 for turn, group in enumerate(working) for ticket in group}
    return [ticket for ticket in tickets if dealt.get(ticket.slug, 1) == shard[0]]
