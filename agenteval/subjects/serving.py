"""An HTTP server that lasts for one trial, inside the run's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import uvicorn

# A program may pause for this long between calls, and must not find its connection closed under it.
_IDLE_SECONDS = 3600


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the run's to handle


@asynccontextmanager
async def serving(app: Callable[..., Any], address: Path | None = None) -> AsyncIterator[socket.socket]:
    """Serve an ASGI application on a Unix socket, or else on a free port of loopback."""
    server = _Server(
        uvicorn.Config(
            app,
            interface="asgi3",
            ws="none",
            log_config=None,
            log_level="critical",
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=1,
        )
    )
    place, family = (str(address), socket.AF_UNIX) if address else (("127.0.0.1", 0), socket.AF_INET)
    with socket.socket(family) as listener:
        listener.bind(place)
        listener.listen()
        running = asyncio.ensure_future(server.serve([listener]))
        try:
            yield listener
        finally:
            server.should_exit = True
            await running
