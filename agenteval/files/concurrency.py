"""Limits on work at once, which give way when a run's calls go in batches.

There, holding a call back would only put it in a later batch. It is the work on this machine that is limited
instead, and watched, so that a batch leaves when nothing more can join it.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any


class LocalWork:
    def __init__(self, at_once: int) -> None:
        self.places = asyncio.Semaphore(at_once)
        self.unfinished = 0


_batching: ContextVar[LocalWork | None] = ContextVar("batching", default=None)


@contextmanager
def batching(work: LocalWork | None) -> Iterator[None]:
    token = _batching.set(work)
    try:
        yield
    finally:
        _batching.reset(token)


def limit(at_once: int) -> AbstractAsyncContextManager[Any]:
    """A semaphore for work that calls models."""
    return nullcontext() if _batching.get() else asyncio.Semaphore(at_once)


@asynccontextmanager
async def local_work() -> AsyncIterator[None]:
    """Goes around a wait for a process or a thread. No model may be called inside."""
    if (work := _batching.get()) is None:
        yield
        return
    work.unfinished += 1
    try:
        async with work.places:
            yield
    finally:
        work.unfinished -= 1
