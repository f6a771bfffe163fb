"""The Messages API, through the official SDK. The clouds' providers change only its client and credentials."""

import asyncio
import os
from typing import Any

import anthropic

from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request
from agenteval.providers import messages_format
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import HttpProvider

# Below this, the prompt cache saves too little to hold every other call back until the first reply starts.
_WORTH_WAITING_CHARS = 4096
_WORKSPACE = "anthropic-workspace-id"
_NO_CREDENTIALS = (
    "no Anthropic credentials were found. Set ANTHROPIC_API_KEY, "
    "or pass --provider claude-code to use a Claude Code login"
)


class AnthropicProvider(HttpProvider):
    sdk = anthropic
    prefix, key = "ANTHROPIC", "ANTHROPIC_API_KEY"
    batches = True
    credential_errors: tuple[type[Exception], ...] = (anthropic.AnthropicError,)

    def connect(self, **options: Any) -> Any:
        # The SDK reads this variable only for federation, though a key of several workspaces needs it too.
        workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
        keyed = os.environ.get(self.key) or os.environ.get("ANTHROPIC_AUTH_TOKEN")
        if workspace and keyed and _WORKSPACE not in os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").lower():
            options["default_headers"] = {_WORKSPACE: workspace}
        try:
            return anthropic.AsyncAnthropic(**options)
        except anthropic.CredentialsError as error:
            raise ProviderError("no_key", f"{_NO_CREDENTIALS} ({str(error).partition('. ')[0]})") from None

    def wire(self, without: frozenset[str]) -> Any:
        return messages_format

    def check(self) -> None:
        if self.client.credentials is None and self.header_names().isdisjoint(("x-api-key", "authorization")):
            raise ProviderError("no_key", _NO_CREDENTIALS)

    async def prepare(self, model: str) -> None:
        await asyncio.to_thread(self.check)  # a cloud's library can take seconds to find credentials

    def caches(self, request: Request) -> bool:
        described = sum(len(tool.description) for tool in request.tools)
        return len(request.system) + described >= _WORTH_WAITING_CHARS

    async def _send(self, *arguments: Any, **options: Any) -> Reply:
        try:
            return await super()._send(*arguments, **options)
        except self.credential_errors as error:
            raise self.unusable(error) from None

    def header_names(self) -> set[str]:
        """Those that go with every request, ANTHROPIC_CUSTOM_HEADERS among them."""
        return {name.lower() for name, value in self.client.default_headers.items() if value}

    def unusable(self, error: Exception) -> ProviderError:
        said = one_line(str(error), 500).rstrip(".")
        return ProviderError("access", f"the credentials could not be used ({said}). Check {self.key}")
