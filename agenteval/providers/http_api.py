"""What the providers that reach a server through an SDK share: the client, one request, and its failures."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import httpx2

from agenteval.core.messages import Reply, Request
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.failures import body_error, http_error
from agenteval.providers.optional import OptionalParts
from agenteval.providers.patience import arriving

PassOn = Callable[[str, bytes], Awaitable[None]]  # takes the content type, and a piece of the body

REPLY_BYTES = 100_000_000  # as sent; a stream spends some hundred bytes on each token
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
_UNSEEN = Request("", "")  # a request that another program wrote
_PINGS = re.compile(rb'(?:\s|:[^\n]*+|event: ping|data: \{"type": ?"ping"\})*+')


def server_sent_events(data: bytes, content_type: str) -> Iterator[Any]:
    """The JSON of each event. Older llama.cpp servers send an error in a field of that name."""
    for line in data.splitlines():
        name, _, value = line.partition(b":")
        if name in (b"data", b"error") and value.strip() not in (b"", b"[DONE]"):
            event = json.loads(value.decode(errors="replace"))
            yield event if name == b"data" else {"error": event}


class HttpProvider(Provider):
    sdk: Any  # the module; both SDKs give their errors the same names
    prefix: str  # of its variables
    key: str  # what to check when the server refuses the credentials
    client_edits_body = False  # as a cloud's does, to move the model into the path

    def __init__(self) -> None:
        self._optional = OptionalParts()
        try:
            self.client = self.connect(max_retries=0, timeout=None)
        except (ProviderError, ModuleNotFoundError):
            raise
        except Exception as error:
            cause = f"the client could not start ({error}). Check the {self.prefix}_* variables"
            raise ProviderError("access", cause) from None

    @abstractmethod
    def connect(self, **options: Any) -> Any:
        """The SDK's client."""

    @abstractmethod
    def wire(self, without: frozenset[str]) -> Any:
        """The module of the API to speak, such as `messages_format`."""

    def extras(self, model: str, without: frozenset[str]) -> dict[str, Any]:
        """The body's fields that say how it travels. Only a stream shows that a long reply is still arriving."""
        return {} if "stream" in without else {"stream": True}

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        def build(without: frozenset[str]) -> tuple[Any, dict[str, Any]]:
            wire = self.wire(without)
            return wire, wire.build_body(model, request, max_tokens, without) | self.extras(model, without)

        return await self._optional.send(model, build, lambda built: self._send(*built, model, request))

    async def relay(self, wire: Any, body: dict[str, Any], headers: dict[str, str], pass_on: PassOn) -> Reply:
        """Send a request that another program wrote, and pass on each piece of the answer as it arrives."""
        return await self._send(wire, body, body["model"], _UNSEEN, headers, pass_on)

    async def close(self) -> None:
        await self.client.close()

    def events(self, data: bytes, content_type: str) -> Iterator[Any]:
        return server_sent_events(data, content_type)

    async def _send(
        self,
        wire: Any,
        body: dict[str, Any],
        model: str,
        request: Request,
        headers: dict[str, str] | None = None,
        pass_on: PassOn | None = None,
    ) -> Reply:
        try:
            # Bytes and the bare response: the SDK's copy of a body, and its classes for each event, cost much CPU.
            # A program that cuts a text short can leave half of a surrogate pair, which UTF-8 cannot hold.
            sent = (
                {"body": body}
                if self.client_edits_body
                else {"content": _encode(body).encode(errors="replace")}
            )
            response = await self.client.post(
                wire.PATH, **sent, cast_to=httpx2.Response, stream=True, options={"headers": headers or {}}
            )
            data = await _receive(response, pass_on)
        except self.sdk.APIStatusError as error:
            raise http_error(error.status_code, error.body, error.response.headers, self.key) from None
        except self.sdk.APIConnectionError:
            raise self._unreachable() from None
        except httpx2.HTTPError:
            raise ProviderError("outage", "the connection broke while the reply was arriving") from None
        except ValueError as error:  # such as a model's name that cannot stand in a path
            raise ProviderError("request", f"the client could not send the request ({error})") from None
        content_type = response.headers.get("content-type", "")
        return read_answer(wire, data, content_type, model, self.key, request, self.events)

    def _unreachable(self) -> ProviderError:
        """The address is never shown, as it can hold a password."""
        variable = f"{self.prefix}_BASE_URL"
        if self.client.base_url.scheme not in ("http", "https"):
            return ProviderError("access", f"{variable} must start with http:// or https://")
        named = f" that {variable} names" if os.environ.get(variable) else ""
        return ProviderError("outage", f"the server{named} could not be reached")


def read_answer(
    wire: Any,
    data: bytes,
    content_type: str,
    model: str,
    key: str,
    request: Request = _UNSEEN,
    events: Callable[[bytes, str], Iterator[Any]] = server_sent_events,
) -> Reply:
    """The reply in a body of status 200, or ProviderError. A server may send one document in place of a stream."""
    start = data.lstrip()[:10]
    streamed = "stream" in content_type or start.startswith((b"data:", b"event:", b":"))
    try:
        if streamed and not start.startswith(b"{"):
            answer = wire.join_events(_checked(event, key) for event in events(data, content_type))
            if not answer:
                raise ProviderError("outage", "the reply broke off before its end")
        else:
            answer = json.loads(data.decode(errors="replace"))
        reply: Reply = wire.read_reply(_checked(answer, key), model, request)
    except (TypeError, LookupError, AttributeError, ValueError, OverflowError, RecursionError):
        raise ProviderError("outage", f"the server's answer is not {wire.REPLY_NAME}") from None
    return reply


def _checked(answer: Any, key: str) -> Any:
    """Once a server has sent status 200, an error can only come in the body."""
    for each in (answer, *(answer.get("choices") or ())):
        if each.get("error") or "error" in (each.get("type"), each.get("object"), each.get("finish_reason")):
            raise body_error(each, key)
    return answer


async def _receive(response: httpx2.Response, pass_on: PassOn | None) -> bytes:
    data = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            arriving(ping=bool(_PINGS.fullmatch(chunk)))
            data += chunk
            if pass_on:
                await pass_on(response.headers.get("content-type", ""), chunk)
            if len(data) > REPLY_BYTES:
                raise ProviderError("request", f"the reply is over the limit of {REPLY_BYTES:,} bytes")
    finally:
        await response.aclose()
    return bytes(data)
