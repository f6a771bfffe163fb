"""Any chat-completions server, through the official SDK."""

import os
from typing import Any

import openai

from agenteval.core.messages import Request
from agenteval.providers.base import ProviderError
from agenteval.providers.chat_format import messages, read_reply
from agenteval.providers.http_api import HttpProvider


class OpenAIProvider(HttpProvider):
    sdk, prefix, path, reply_name = openai, "OPENAI", "/chat/completions", "a chat completion"
    read = staticmethod(read_reply)

    def connect(self, **options: Any) -> Any:
        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ProviderError("access", "no server is named. Set OPENAI_BASE_URL, OPENAI_API_KEY or both")
        # Servers on one's own machine want no key, but the SDK insists on having one.
        return openai.AsyncOpenAI(api_key=key or "unused", **options)

    def body(self, model: str, request: Request, max_tokens: int) -> dict[str, Any]:
        # OpenAI's newer models refuse the old name; other servers often know no other.
        hosted = self.client.base_url.host.endswith((".openai.com", ".azure.com"))
        limit = "max_completion_tokens" if hosted else "max_tokens"
        body: dict[str, Any] = {"model": model, "messages": messages(request), limit: max_tokens}
        if request.schema:
            shape = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return body
