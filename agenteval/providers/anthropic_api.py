"""The Messages API, through the official SDK."""

from typing import Any

import anthropic

from agenteval.core.messages import Reply, Request
from agenteval.providers import messages_format
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import HttpProvider

# Below this, the prompt cache saves too little to hold every other call back for the first one's reply.
_WORTH_WAITING_CHARS = 4096
_NO_CREDENTIALS = (
    "no Anthropic credentials were found. Set ANTHROPIC_API_KEY, "
    "or pass --provider claude-code to use a Claude Code login"
)


class AnthropicProvider(HttpProvider):
    sdk, wire, path, reply_name = anthropic, messages_format, "/v1/messages", "a Messages API reply"
    prefix, key = "ANTHROPIC", "ANTHROPIC_API_KEY"
    batches = True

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
        return len(request.system) >= _WORTH_WAITING_CHARS

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        try:
            return await super().complete(model, request, max_tokens)
        except anthropic.AnthropicError as error:
            raise ProviderError("access", f"the credentials could not be used ({error})") from None
