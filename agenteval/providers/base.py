"""The interface that a provider implements. Retries, timeouts and prices are the gateway's job."""

import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from agenteval.core.errors import FailureKind
from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request


class ProviderError(Exception):
    def __init__(self, kind: FailureKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Provider(ABC):
    concurrency = 512  # the most calls that it can serve at once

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
        """Whether later requests with this system prompt are cheaper once one has been answered."""
        return False

    async def close(self) -> None:  # noqa: B027
        """Release what the provider holds."""


def http_error(status: int, body: object, headers: Mapping[str, str], model: str, key: str) -> ProviderError:
    """What an HTTP failure means for the rest of the run. `key` names the provider's key variable."""
    detail = body.get("error", body) if isinstance(body, dict) else body
    said = one_line(str(detail.get("message", detail) if isinstance(detail, dict) else detail), 2000).rstrip(
        "."
    )
    what = f"the server answered {status}" + (f" ({said})" if body else "")
    if status in (401, 402, 403):
        return ProviderError("access", f"{what}. Check {key} and the account behind it")
    if status == 404 or (status == 400 and model in said and "not found" in said):
        return ProviderError("model", f"{what}. Check the model's name, or remap a tier with --tier")
    if status == 429:
        return ProviderError("throttled", what, _retry_after(headers))
    if status in (408, 409) or status >= 500:
        return ProviderError("outage", what, _retry_after(headers))
    return ProviderError("request", what)


def unreachable(scheme: str, variable: str) -> ProviderError:
    """`variable` may name the server. Its value is never shown, as an address can hold a password."""
    if scheme not in ("http", "https"):
        return ProviderError("access", f"{variable} must start with http:// or https://")
    named = f" that {variable} names" if os.environ.get(variable) else ""
    return ProviderError("outage", f"the server{named} could not be reached")


def missing_extra(extra: str) -> ProviderError:
    return ProviderError(
        "access",
        f"the {extra} provider is not installed. Install agenteval with its '{extra}' extra, "
        f'such as pip install ".[{extra}]" in a clone',
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    try:
        return max(0.0, float(value))
    except ValueError:
        from email.utils import mktime_tz, parsedate_tz
        from time import time

        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time()) if date else None
