"""Running a tool in a thread, so that the client hears of its progress and can cancel it."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import wraps
from itertools import count
from typing import Any, TypeVar

import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from agenteval.core.usage import plural
from agenteval.engine.cancellation import Cancellation
from agenteval.engine.runner import Interrupted
from agenteval.runs.observer import Observer, observed_by

T = TypeVar("T")


class _Progress(Observer):
    """The protocol asks for a number that only grows. There is no total, as trials stop once the evidence is in."""

    def __init__(self, context: Context[Any, Any]) -> None:
        self._context, self._loop = context, asyncio.get_running_loop()
        self._events, self._calls = count(1), count(1)

    def call_finished(self) -> None:
        self.notice(f"{plural(next(self._calls), 'call')} done")

    def notice(self, message: str) -> None:
        report = self._context.report_progress(next(self._events), message=message)
        with suppress(RuntimeError):  # the server has shut down
            asyncio.run_coroutine_threadsafe(report, self._loop)


def followed(tool: Callable[..., T]) -> Callable[..., Awaitable[T]]:
    """The same tool, with one more parameter, which the SDK fills in and a client never sees."""

    @wraps(tool)
    async def run(context: Context[Any, Any], **arguments: Any) -> T:
        cancellation, progress = Cancellation(), _Progress(context)

        def work() -> T:
            try:
                with cancellation.applied(), observed_by(progress):
                    return tool(**arguments)
            except Interrupted:
                raise ToolError("The call was cancelled.") from None

        try:
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
        finally:
            cancellation.cancel()  # which does nothing once the run has ended

    signature = inspect.signature(tool)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), context])  # type: ignore[attr-defined]
    run.__annotations__ = {**tool.__annotations__, "context": Context}
    return run
