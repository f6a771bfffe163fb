"""Repeating a trial of one side until a stopping rule is satisfied. For two sides, see `compare`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from agenteval.files.concurrency import limit
from agenteval.runs.scope import together

T = TypeVar("T")
StoppingRule = Callable[[Sequence[T]], int]


def fixed(count: int) -> StoppingRule[Any]:
    return lambda done: count - len(done)


async def run_trials(trial: Callable[[int], Awaitable[T]], rule: StoppingRule[T]) -> list[T]:
    """The results in order. Trials are numbered from 1, and the rule sees none of a round until all have ended."""
    done: list[T] = []
    slots = limit(1)  # one at a time, except in a batch

    async def in_turn(number: int) -> T:
        async with slots:
            return await trial(number)

    while (more := rule(done)) > 0:
        done += await together(map(in_turn, range(len(done) + 1, len(done) + more + 1)))
    return done
