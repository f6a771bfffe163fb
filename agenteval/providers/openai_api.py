"""OpenAI's own service by the Responses API, and any other server by chat completions."""

import os
from typing import Any

import openai

from agenteval.providers import chat_format, responses_format
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import HttpProvider


class OpenAIProvider(HttpProvider):
    sdk = openai
    prefix, key = "OPENAI", "OPENAI_API_KEY"

    def connect(self, **options: Any) -> Any:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ProviderError("no_key", "no server is named. Set OPENAI_BASE_URL, OPENAI_API_KEY or both")
        # Servers on one's own machine want no key, but the SDK insists on having one.
        return openai.AsyncOpenAI(api_key=key or "unused", **options)

    def wire(self, without: frozenset[str]) -> Any:
        """A gateway in front of OpenAI passes on its demand for the Responses API, and then gets that."""
        own = f".{self.client.base_url.host}".endswith(".api.openai.com")
        return responses_format if own or "chat" in without else chat_format

    def extras(self, model: str, without: frozenset[str]) -> dict[str, Any]:
        extras = super().extras(model, without)
        if self.wire(without) is chat_format and not without & {"stream", "usage"}:
            extras["stream_options"] = {"include_usage": True}
        return extras
