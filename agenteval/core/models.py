"""Model names: `[provider:]name`, and the three tiers."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from agenteval.core.errors import InputError, did_you_mean, nearest

PROVIDERS = ("anthropic", "claude-code", "openai", "local")
TIERS = {"opus": "claude-opus-5-6", "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}


@dataclass(frozen=True)
class ModelRef:
    provider: str
    name: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    def identity(self) -> dict[str, str]:
        return {"provider": self.provider, "name": self.name}


def resolve_model(text: str, provider: str, tiers: Mapping[str, str]) -> ModelRef:
    """Turn what a user wrote into a provider and an id. `tiers` remaps tier names."""
    provider, name = _split(text, provider)
    if name.lower() in tiers:
        provider, name = _split(tiers[name.lower()], provider)
    if name.lower() in TIERS:
        if provider == "local":
            raise InputError(
                f"the local provider has no model for the tier '{name.lower()}'",
                remedy=f"Map it with --tier {name.lower()}=MODEL, giving a Hugging Face id or a folder.",
            )
        name = TIERS[name.lower()]
    elif provider in ("anthropic", "claude-code"):
        # Sent as it is, a misspelt tier would only ever get a 404, and turn an advisory gate off.
        for tier in TIERS:
            if (
                sorted(name.lower()) == sorted(tier)
                or SequenceMatcher(None, name.lower(), tier).ratio() >= 0.8
            ):
                raise InputError(f"'{name}' is not a tier or a model's id", remedy=f"Did you mean '{tier}'?")
    return ModelRef(provider, name)


def is_same_model(asked: str, served: str) -> bool:
    """Whether a server's name for a model is the one asked for, give or take a date suffix."""
    suffix = served.removeprefix(asked).replace("-", "")
    return served == asked or (served.startswith(asked) and len(suffix) == 8 and suffix.isdigit())


def _split(text: str, provider: str) -> tuple[str, str]:
    text = text.strip()
    head, colon, tail = text.partition(":")
    if colon and head.lower() in PROVIDERS:
        provider, text = head.lower(), tail
    elif colon and provider == "anthropic" and nearest(head, PROVIDERS):
        # Any other colon belongs to the name, as in Ollama's `llama3:8b`.
        raise InputError(f"'{head}' is not a provider", remedy=did_you_mean(head, PROVIDERS))
    if not text:
        raise InputError("a model name is empty", remedy="Write a tier such as sonnet, or [provider:]name.")
    return provider, text
