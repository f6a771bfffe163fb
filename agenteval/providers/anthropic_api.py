"""The Messages API, through the official SDK."""

from typing import Any

import anthropic

from agenteval.core.messages import Reply, Request
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import HttpProvider
from agenteval.providers.messages_format import CACHEABLE_CHARS, build_body, read_reply

_NO_CREDENTIALS = (
    "no Anthropic credentials were found. Set ANTHROPIC_API_KEY, "
    "or pass --provider claude-code to use a Claude Code login"
)


class AnthropicProvider(HttpProvider):
    sdk, prefix, path, reply_name = anthropic, "ANTHROPIC", "/v1/messages", "a Messages API reply"
    body, read = staticmethod(build_body), staticmethod(read_reply)

    def connect(self, **options: Any) -> Any:
        try:
            return anthropic.AsyncAnthropic(**options)
        except anthropic.CredentialsError as error:
            raise ProviderError("access", f"{_NO_CREDENTIALS} ({str(error).partition('. ')[0]})") from None

    def check(self) -> None:
        headers = {name.lower() for name, value in self.client.default_headers.items() if value}
        if self.client.credentials is None and headers.isdisjoint(("x-api-key", "authorization")):
            raise ProviderError("access", _NO_CREDENTIALS)

    async def prepare(self, model: str) -> None:
        self.check()

    def caches(self, request: Request) -> bool:
        return len(request.system) >= CACHEABLE_CHARS

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        try:
            return await super().complete(model, request, max_tokens)
        except anthropic.AnthropicError as error:
            raise ProviderError("access", f"the credentials could not be used ({error})") from None
