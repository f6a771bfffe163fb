"""What the providers that reach a server through an SDK share: the client, one request, and its failures."""

import os
from abc import abstractmethod
from typing import Any

from agenteval.core.messages import Reply, Request
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.failures import http_error


class HttpProvider(Provider):
    sdk: Any  # the module; both SDKs give their errors the same names
    prefix: str  # of its variables
    path: str
    reply_name: str

    def __init__(self) -> None:
        try:
            self.client = self.connect(max_retries=0, timeout=None)
        except ProviderError:
            raise
        except Exception as error:
            cause = f"the client could not start ({error}). Check the {self.prefix}_* variables"
            raise ProviderError("access", cause) from None

    @abstractmethod
    def connect(self, **options: Any) -> Any: ...

    @abstractmethod
    def body(self, model: str, request: Request, max_tokens: int) -> dict[str, Any]: ...

    @abstractmethod
    def read(self, answer: Any, model: str) -> Reply: ...

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        body = self.body(model, request, max_tokens)
        try:
            # Plain JSON back: building the SDK's response classes would be a large part of a call's CPU.
            return self.read(await self.client.post(self.path, body=body, cast_to=object), model)
        except self.sdk.APIStatusError as error:
            key = f"{self.prefix}_API_KEY"
            raise http_error(error.status_code, error.body, error.response.headers, model, key) from None
        except self.sdk.APIConnectionError:
            raise self._unreachable() from None
        except (TypeError, LookupError, AttributeError, ValueError):
            raise ProviderError("outage", f"the server's answer is not {self.reply_name}") from None

    async def close(self) -> None:
        await self.client.close()

    def _unreachable(self) -> ProviderError:
        """The address is never shown, as it can hold a password."""
        variable = f"{self.prefix}_BASE_URL"
        if self.client.base_url.scheme not in ("http", "https"):
            return ProviderError("access", f"{variable} must start with http:// or https://")
        named = f" that {variable} names" if os.environ.get(variable) else ""
        return ProviderError("outage", f"the server{named} could not be reached")
