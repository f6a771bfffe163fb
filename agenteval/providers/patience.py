"""A time limit on silence, so that a long reply is not cut off while it is still arriving."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

# A model that hides its thinking sends only pings meanwhile. So does a proxy in front of a dead server.
PINGS_ALONE = 4  # times the limit


@dataclass
class _Heard:
    anything: float
    content: float
    on_content: Callable[[], None]


_heard: ContextVar[_Heard | None] = ContextVar("heard", default=None)


@asynccontextmanager
async def patience(seconds: float, on_content: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    """Raises TimeoutError once the work inside has gone this long without calling `arriving`."""
    loop, heard = asyncio.get_running_loop(), _Heard(monotonic(), monotonic(), on_content)
    timer: asyncio.TimerHandle

    def look() -> None:
        nonlocal timer
        left = min(heard.anything + seconds, heard.content + seconds * PINGS_ALONE) - monotonic()
        if left > 0:
            timer = loop.call_later(left, look)
        else:
            limit.reschedule(loop.time())

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(seconds, look)
        token = _heard.set(heard)
        try:
            yield
        finally:
            timer.cancel()
            _heard.reset(token)


def arriving(*, ping: bool = False) -> None:
    """More of the reply came, or with `ping` only a sign of life. A thread with our context may call it."""
    if heard := _heard.get():
        heard.anything = monotonic()
        if not ping:
            heard.content = heard.anything
            heard.on_content()
