"""Claude on Microsoft Foundry."""

import os
from typing import Any

import anthropic

from agenteval.providers.anthropic_api import AnthropicProvider
from agenteval.providers.base import ProviderError


class FoundryProvider(AnthropicProvider):
    prefix, key = "ANTHROPIC_FOUNDRY", "ANTHROPIC_FOUNDRY_API_KEY"
    batches = False

    def connect(self, **options: Any) -> Any:
        key, token, address, resource = (
            os.environ.get(f"{self.prefix}_{name}")
            for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL", "RESOURCE")
        )
        if not (key or token):
            remedy = f"Set {self.key}, or {self.prefix}_AUTH_TOKEN to an Entra ID token"
            raise ProviderError("no_key", f"no Foundry credentials were found. {remedy}")
        if not (address or resource):
            remedy = f"Set {self.prefix}_RESOURCE or {self.prefix}_BASE_URL"
            raise ProviderError("access", f"no resource is named. {remedy}")
        if address:
            options["base_url"] = address
        return anthropic.AsyncAnthropicFoundry(
            azure_ad_token_provider=(lambda: token) if token else None, **options
        )

    def check(self) -> None:
        """The client does not start without its credentials."""
