"""Anthropic's Message Batches: one attempt at each operation, in plain JSON."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2

from agenteval.core.messages import Reply, Request
from agenteval.providers.anthropic_api import AnthropicProvider
from agenteval.providers.base import ProviderError
from agenteval.providers.failures import body_error, http_error
from agenteval.providers.messages_format import build_body, read_reply
from agenteval.providers.optional import OptionalParts

MOST_REQUESTS = 100_000
MOST_BYTES = 255_000_000  # the service takes 256 MB
_PATH = "/v1/messages/batches"
_CLOCKS_DIFFER = 120  # seconds

Body = dict[str, Any]
Outcome = Body | ProviderError  # a message, or why there is none


class NoSuchBatch(ProviderError):
    def __init__(self) -> None:
        super().__init__("request", "the server does not know that batch")


class Unconfirmed(ProviderError):
    """No answer came, so the server may or may not have acted."""


@dataclass(frozen=True)
class Status:
    ended: bool
    finished: int
    results_url: str


def within_limits(bodies: Mapping[str, Body]) -> Iterator[dict[str, Body]]:
    """The requests, split into as few batches as the service allows."""
    batch: dict[str, Body] = {}
    size = 0
    for key, body in bodies.items():
        more = len(json.dumps({"custom_id": key, "params": body}))
        if batch and (len(batch) >= MOST_REQUESTS or size + more > MOST_BYTES):
            yield batch
            batch, size = {}, 0
        batch[key], size = body, size + more
    if batch:
        yield batch


class MessageBatches:
    def __init__(self, timeout: float) -> None:
        self._provider = AnthropicProvider()
        self._provider.check()
        self._client = self._provider.client
        self._timeout = timeout
        self._optional = OptionalParts()

    async def complete(
        self, model: str, request: Request, max_tokens: int, send: Callable[[Body], Awaitable[Outcome]]
    ) -> Reply:
        """As a direct call would be made, but for `send`, which puts the request in a batch."""

        async def exchange(body: Body) -> Reply:
            return self.read(await send(body), model, request)

        return await self._optional.send(
            model, lambda without: build_body(model, request, max_tokens, without), exchange
        )

    def read(self, outcome: Outcome, model: str, request: Request) -> Reply:
        if isinstance(outcome, ProviderError):
            raise outcome
        try:
            return read_reply(outcome, model, request)
        except (TypeError, LookupError, AttributeError, ValueError, OverflowError):
            raise ProviderError("outage", "the batch's result is not a Messages API reply") from None

    async def create(self, bodies: Mapping[str, Body]) -> str:
        requests = [{"custom_id": key, "params": body} for key, body in bodies.items()]
        try:
            async with self._attempt():
                return str(
                    (await self._client.post(_PATH, body={"requests": requests}, cast_to=object))["id"]
                )
        except NoSuchBatch:
            raise ProviderError("access", "this server has no Message Batches. Run without --batch") from None

    async def find(self, since: float, size: int) -> list[str]:
        """The batches that could be one whose id we never heard, oldest first."""
        async with self._attempt():
            page = await self._client.get(f"{_PATH}?limit=100", cast_to=object)
            return [
                str(batch["id"])
                for batch in reversed(page["data"])
                if sum(batch["request_counts"].values()) == size
                and -_CLOCKS_DIFFER
                <= datetime.fromisoformat(batch["created_at"]).timestamp() - since
                <= self._timeout + _CLOCKS_DIFFER
            ]

    async def status(self, id: str) -> Status:
        async with self._attempt():
            batch = await self._client.get(_path_of(id), cast_to=object)
            if batch.get("archived_at"):
                raise NoSuchBatch
            counts, url = batch["request_counts"], httpx2.URL(batch.get("results_url") or "")
            return Status(
                batch["processing_status"] == "ended",
                sum(counts.values()) - counts["processing"],
                # Behind a gateway this names the service itself, which must not be sent the gateway's key.
                str(url) if url.netloc == self._client.base_url.netloc else f"{_path_of(id)}/results",
            )

    async def results(self, url: str) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        async with self._attempt() as limit:
            response = await self._client.get(url, cast_to=httpx2.Response, stream=True)
            try:
                async for line in _lines(response):
                    limit.reschedule(asyncio.get_running_loop().time() + self._timeout)
                    if line.strip():
                        entry = json.loads(line)
                        outcomes[entry["custom_id"]] = self._outcome(entry["result"])
            finally:
                await response.aclose()
        return outcomes

    async def cancel(self, id: str) -> None:
        if not (await self.status(id)).ended:
            async with self._attempt():
                await self._client.post(f"{_path_of(id)}/cancel", cast_to=object)

    async def close(self) -> None:
        await self._provider.close()

    def _outcome(self, result: Body) -> Outcome:
        match result["type"]:
            case "succeeded":
                return dict(result["message"])
            case "errored":
                return body_error(result["error"], self._provider.key)
            case "canceled":
                return ProviderError("stopped", "the batch was cancelled. --resume sends the rest again")
        return ProviderError("outage", "the request expired in its batch")

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[asyncio.Timeout]:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                yield limit
        except anthropic.APIStatusError as error:
            if error.status_code == 404:
                raise NoSuchBatch from None
            raise http_error(
                error.status_code, error.body, error.response.headers, self._provider.key
            ) from None
        except TimeoutError:
            raise Unconfirmed("timeout", f"no answer within {self._timeout:g} s (--timeout)") from None
        except (anthropic.APIConnectionError, httpx2.HTTPError):
            raise Unconfirmed("outage", "the server could not be reached") from None
        except anthropic.AnthropicError as error:
            raise ProviderError("access", f"the credentials could not be used ({error})") from None
        except (TypeError, LookupError, AttributeError, ValueError, RecursionError, httpx2.InvalidURL):
            raise Unconfirmed("outage", "the server's answer is not from the Message Batches API") from None


def _path_of(id: str) -> str:
    return f"{_PATH}/{quote(id, safe='')}"


async def _lines(response: httpx2.Response) -> AsyncIterator[bytes]:
    """`aiter_lines` would also split at the Unicode line ends that a reply's text can hold."""
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line
    yield rest
