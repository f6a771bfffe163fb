"""What the providers that reach a server through an SDK share: the client, one request, and its failures."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import httpx2

from agenteval.core.messages import Reply, Request
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.failures import body_error, http_error
from agenteval.providers.optional import OptionalParts
from agenteval.providers.patience import arriving

REPLY_BYTES = 100_000_000  # as sent; a stream spends some hundred bytes on each token
_PINGS = re.compile(rb'(?:\s|:[^\n]*+|event: ping|data: \{"type": ?"ping"\})*+')


class HttpProvider(Provider):
    native_tools = True
    sdk: Any  # the module; both SDKs give their errors the same names
    wire: Any  # the module with `build_body`, `join_events` and `read_reply`
    prefix: str  # of its variables
    key: str  # what to check when the server refuses the credentials
    path: str
    reply_name: str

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

    def streaming(self, without: frozenset[str]) -> dict[str, Any]:
        """Only a stream shows that a long reply is still arriving."""
        return {} if "stream" in without else {"stream": True}

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        return await self._optional.send(
            model,
            lambda without: (
                self.wire.build_body(model, request, max_tokens, without) | self.streaming(without)
            ),
            lambda body: self._send(body, model, request),
        )

    async def close(self) -> None:
        await self.client.close()

    def events(self, data: bytes, content_type: str) -> Iterator[Any]:
        """The JSON of each server-sent event. Older llama.cpp servers send an error in a field of that name."""
        for line in data.splitlines():
            name, _, value = line.partition(b":")
            if name in (b"data", b"error") and value.strip() not in (b"", b"[DONE]"):
                event = json.loads(value.decode(errors="replace"))
                yield event if name == b"data" else {"error": event}

    async def _send(self, body: dict[str, Any], model: str, request: Request) -> Reply:
        try:
            # The bare response: building the SDK's classes for each event would be most of a call's CPU.
            response = await self.client.post(self.path, body=body, cast_to=httpx2.Response, stream=True)
            data = await _receive(response)
        except self.sdk.APIStatusError as error:
            raise http_error(error.status_code, error.body, error.response.headers, self.key) from None
        except self.sdk.APIConnectionError:
            raise self._unreachable() from None
        except httpx2.HTTPError:
            raise ProviderError("outage", "the connection broke while the reply was arriving") from None
        except ValueError as error:  # such as a model's name that cannot stand in a path
            raise ProviderError("request", f"the client could not send the request ({error})") from None
        try:
            answer = self._answer(data, response.headers.get("content-type", ""))
            reply: Reply = self.wire.read_reply(answer, model, request)
        except (TypeError, LookupError, AttributeError, ValueError, OverflowError, RecursionError):
            raise ProviderError("outage", f"the server's answer is not {self.reply_name}") from None
        return reply

    def _answer(self, data: bytes, content_type: str) -> Any:
        """A server may send one JSON document though it was asked for a stream."""
        if "stream" not in content_type and not data.lstrip().startswith((b"data:", b"event:", b":")):
            return self._checked(json.loads(data.decode(errors="replace")))
        if data.lstrip().startswith(b"{"):
            return self._answer(data, "")
        if answer := self.wire.join_events(map(self._checked, self.events(data, content_type))):
            return answer
        raise ProviderError("outage", "the reply broke off before its end")

    def _checked(self, answer: Any) -> Any:
        """Once a server has sent status 200, an error can only come in the body."""
        for each in (answer, *(answer.get("choices") or ())):
            if each.get("error") or "error" in (each.get("object"), each.get("finish_reason")):
                raise body_error(each, self.key)
        return answer

    def _unreachable(self) -> ProviderError:
        """The address is never shown, as it can hold a password."""
        variable = f"{self.prefix}_BASE_URL"
        if self.client.base_url.scheme not in ("http", "https"):
            return ProviderError("access", f"{variable} must start with http:// or https://")
        named = f" that {variable} names" if os.environ.get(variable) else ""
        return ProviderError("outage", f"the server{named} could not be reached")


async def _receive(response: httpx2.Response) -> bytes:
    data = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            arriving(ping=bool(_PINGS.fullmatch(chunk)))
            data += chunk
            if len(data) > REPLY_BYTES:
                raise ProviderError("request", f"the reply is over the limit of {REPLY_BYTES:,} bytes")
    finally:
        await response.aclose()
    return bytes(data)
