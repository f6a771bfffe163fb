"""A sandboxed program's only way out: an HTTP server for one trial's model calls.

The provider's client adds the key to each call, and the reply is passed on as it arrives. The call is retried,
priced, journalled and held to the budget like any other.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection
from math import inf
from types import ModuleType
from typing import Any

from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.messages import Reply
from agenteval.core.models import ModelRef
from agenteval.core.usage import CLAUDE_CHARS_PER_TOKEN, Tokens
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.http_api import HttpProvider
from agenteval.runs.budget import USUAL_REPLY
from agenteval.runs.scope import Scope
from agenteval.subjects.relay_rules import refusal

Message = dict[str, Any]  # of ASGI

REQUEST_BYTES = 32_000_000  # the Messages API's own limit
# These choose features of the API. Another header could choose an account, so it is not passed on.
_HEADERS = ("anthropic-beta", "anthropic-version", "x-openai-internal-codex-responses-lite")


_ESTIMATED = "a call was under way when its trial ran out of time, so its cost is an estimate"


class _Response:
    """The answer to one request. Once the program has hung up, writing does nothing."""

    def __init__(self, send: Callable[[Message], Awaitable[None]]) -> None:
        self._send = send
        self.started = False

    async def write(self, content_type: str, data: bytes, status: int = 200) -> None:
        if not self.started:
            self.started = True
            headers = [(b"content-type", content_type.encode())]
            await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def refuse(self, status: int, cause: str) -> None:
        if not self.started:
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": cause}}
            await self.write("application/json", json.dumps(error).encode(), status)

    async def end(self) -> None:
        await self._send({"type": "http.response.body"})


class Relay:
    """An ASGI application that forwards calls in the format `wire`, to `model` or one of the other `models`.

    `fault` is the failure that broke the trial, and sets `broken`. `trouble` is a failure that the program
    was left to recover from, as it would be in real life, and has not yet.
    """

    def __init__(
        self, scope: Scope, label: str, wire: ModuleType, model: ModelRef, models: Collection[str] = ()
    ) -> None:
        self.replies: list[Reply] = []
        self.refusals: list[str] = []
        self.started = 0  # calls
        self.most_calls: float = inf
        self.turned_away = False  # a call came after the last that is allowed
        self.fault: NotJudged | None = None
        self.trouble: NotJudged | None = None
        self.broken = asyncio.Event()
        self._scope, self._label, self._wire = scope, label, wire
        self._provider, self._models = model.provider, {model.name, *models}
        self._path = "/v1" + wire.PATH.removeprefix("/v1")
        self._closed = False
        self._calls: set[asyncio.Task[Any]] = set()
        self._abandoned = False
        self._deadlines: set[asyncio.Timeout] = set()  # one for each call that the provider has

    def fail(self, fault: NotJudged) -> None:
        self.fault = self.fault or fault
        self.broken.set()

    async def close(self) -> None:
        """Forward no more calls, and wait for those under way, so that all are paid for."""
        self._closed = True
        if self._calls:
            await asyncio.wait(self._calls)

    async def abandon(self) -> None:
        """Break off the calls under way. The provider bills them but reports no usage, so that is estimated."""
        self._abandoned = True
        for deadline in self._deadlines:
            deadline.reschedule(0)
        await self.close()

    async def __call__(
        self,
        request: Message,
        receive: Callable[[], Awaitable[Message]],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        if request["type"] != "http":
            return
        response = _Response(send)
        if (request["method"], request["path"]) != ("POST", self._path):
            await response.refuse(404, f"agenteval forwards only POST {self._path}.")
        else:
            await self._answer(request, await _read_body(receive), response)
        await response.end()

    async def _answer(self, request: Message, data: bytes, response: _Response) -> None:
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            body = None
        too_long = f"the request is over {REQUEST_BYTES:,} bytes" if len(data) > REQUEST_BYTES else None
        if cause := too_long or refusal(body, self._models):
            self.refusals.append(f"agenteval did not forward a call: {one_line(cause, 200)}.")
            self.trouble = NotJudged(self.refusals[-1], "request")
            await response.refuse(403, str(self.trouble))
        elif self._closed or self.started >= self.most_calls or self.fault:
            self.turned_away = True
            await response.refuse(402, "The trial is over.")  # a program does not retry this status
        else:
            given = {name.decode("latin-1"): value.decode("latin-1") for name, value in request["headers"]}
            headers = {name: given[name] for name in _HEADERS if name in given}
            task = asyncio.current_task()
            assert task
            self._calls.add(task)
            task.add_done_callback(self._calls.discard)
            await self._forward(body, len(data), headers, response)

    async def _forward(self, body: Any, size: int, headers: dict[str, str], response: _Response) -> None:
        """The reply is read to its end even if the program hangs up, since it is paid for all the same."""
        model = ModelRef(self._provider, body["model"])

        async def attempt(provider: Provider) -> Reply:
            assert isinstance(provider, HttpProvider)
            if self._abandoned:
                raise NotJudged("The trial is over.", "cut_off")
            deadline = asyncio.timeout(None)
            try:
                async with deadline:
                    self._deadlines.add(deadline)
                    return await provider.relay(self._wire, body, headers, response.write)
            except TimeoutError:
                if not deadline.expired():
                    raise
                tokens = Tokens(round(size / CLAUDE_CHARS_PER_TOKEN), USUAL_REPLY)
                return Reply("", model.name, tokens=tokens, note=_ESTIMATED)
            except ProviderError as error:
                if response.started:  # so only the program can try again
                    raise self._scope.run.gateway.failure(model, error) from None
                raise
            finally:
                self._deadlines.discard(deadline)

        try:
            self.started += 1
            label = f"{self._label}-call{self.started:02}"
            self.replies.append(await self._scope.forward(label, model, size, attempt))
            self.trouble = None
        except NotJudged as failure:
            if response.started or failure.kind == "request":
                self.trouble = failure
                await response.refuse(400, str(failure))
            else:
                self.fail(failure)
                await response.refuse(402, str(failure))


async def _read_body(receive: Callable[[], Awaitable[Message]]) -> bytes:
    data = bytearray()
    while len(data) <= REQUEST_BYTES:
        message = await receive()
        data += message.get("body", b"")
        if not message.get("more_body"):
            break
    return bytes(data)
