"""The interface that a provider implements. Retries, timeouts and prices are the gateway's job."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agenteval.core.errors import FailureKind
from agenteval.core.messages import Reply, Request

LIMIT = "limit"  # in `refused`: the server may take a lower limit on the reply's tokens


class ProviderError(Exception):
    """Why an attempt gave no reply.

    `refused` names the optional parts of the request that the server may be objecting to. `stops_model` ends
    all calls to the model, for trouble of a kind that would otherwise cost only this one.
    """

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        retry_after: float | None = None,
        refused: tuple[str, ...] = (),
        *,
        stops_model: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.refused = refused
        self.stops_model = stops_model


class Overloaded(ProviderError):
    """An outage of the kind that passes within a minute or so, and sooner with fewer calls."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__("outage", message, retry_after)


class Provider(ABC):
    concurrency = 512  # the most calls that it can serve at once
    batches = False  # whether it has Message Batches

    async def prepare(self, model: str) -> None:  # noqa: B027
        """Slow set-up, such as loading weights. Called once for each model, outside the timeout."""

    @abstractmethod
    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        """Make one attempt, or raise ProviderError. It is cancelled when time runs out."""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Held around each attempt, for what all its models share. The wait for it is outside the timeout."""
        yield

    def check(self) -> None:  # noqa: B027
        """Raise ProviderError if it is plain, without a call, that none could work."""

    def caches(self, request: Request) -> bool:
        """Whether requests with the same system prompt and tools gain by waiting until these are cached."""
        return False

    async def close(self) -> None:  # noqa: B027
        """Release what the provider holds."""
