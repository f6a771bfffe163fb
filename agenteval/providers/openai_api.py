"""Any chat-completions server, through the official SDK."""

import os
from typing import Any

import openai

from agenteval.providers import chat_format
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import HttpProvider


class OpenAIProvider(HttpProvider):
    sdk, wire, path, reply_name = openai, chat_format, "/chat/completions", "a chat completion"
    prefix, key = "OPENAI", "OPENAI_API_KEY"

    def connect(self, **options: Any) -> Any:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ProviderError("access", "no server is named. Set OPENAI_BASE_URL, OPENAI_API_KEY or both")
        # Servers on one's own machine want no key, but the SDK insists on having one.
        return openai.AsyncOpenAI(api_key=key or "unused", **options)

    def streaming(self, without: frozenset[str]) -> dict[str, Any]:
        usage = {} if without & {"stream", "usage"} else {"stream_options": {"include_usage": True}}
        return super().streaming(without) | usage
