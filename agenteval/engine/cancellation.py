"""Stopping a run from another thread, as Ctrl-C does from the terminal."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cancellation:
    """A run started under `applied()` stores what has finished and raises Interrupted once `cancel` is called."""

    def __init__(self) -> None:
        self._cancelled = False
        self._listeners: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def cancel(self) -> None:
        """From any thread, at any time. A run that has not begun its jobs makes no call."""
        with self._lock:
            self._cancelled = True
            for listener in self._listeners:
                listener()

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


@contextmanager
def on_cancel(handle: Callable[[], None]) -> Iterator[None]:
    """Have the running event loop call `handle` when the current cancellation is triggered."""
    current, loop = _current.get() or Cancellation(), asyncio.get_running_loop()

    def listener() -> None:
        loop.call_soon_threadsafe(handle)

    with current._lock:
        current._listeners.append(listener)
        if current._cancelled:
            handle()
    try:
        yield
    finally:
        with current._lock:
            current._listeners.remove(listener)
