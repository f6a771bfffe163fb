"""Model names: `[provider:]name`, and the tiers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from agenteval.core.errors import InputError, did_you_mean, nearest

CLAUDE_PROVIDERS = ("anthropic", "claude-code", "bedrock", "vertex", "foundry")
PROVIDERS = (*CLAUDE_PROVIDERS, "openai", "local")
TIERS = {
    "opus": "claude-opus-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
# Claude Code's other names for them. `opusplan` is Opus only in plan mode, which no subject is in.
_ALIASES = {"opusplan": "sonnet"}
# On other servers these may be real names.
_CLAUDE_ALIASES = {"best": "opus", "default": "opus"}
# What a cloud adds to an id, as in us.anthropic.claude-opus-4-5-20251101-v1:0 and claude-opus-4-5@20251101.
_CLOUD_ID = re.compile(r"(?:[a-z-]+\.)?anthropic\.(claude-[\w-]+?)(?:-v\d(?::\d)?)?")


@dataclass(frozen=True)
class ModelRef:
    provider: str
    name: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    def is_claude(self) -> bool:
        return self.provider in CLAUDE_PROVIDERS or "claude" in self.name

    def identity(self) -> dict[str, str]:
        return {"provider": self.provider, "name": self.name}


def resolve_model(text: str, provider: str, tiers: Mapping[str, str]) -> ModelRef:
    """Turn what a user wrote into a provider and an id. `tiers` remaps tier names."""
    provider, name = _split(text, provider)
    if (tier := tier_of(name, provider)) in tiers:
        provider, name = _split(tiers[tier], provider)
    if tier := tier_of(name, provider):
        if provider == "local":
            raise InputError(
                f"the local provider has no model for the tier '{tier}'",
                remedy=f"Map it with --tier {tier}=MODEL, giving a Hugging Face id or a folder.",
            )
        return ModelRef(provider, f"global.anthropic.{TIERS[tier]}" if provider == "bedrock" else TIERS[tier])
    if provider not in CLAUDE_PROVIDERS:
        return ModelRef(provider, name)
    # Sent as it is, a misspelt tier would only ever get a 404, and turn an advisory gate off.
    for tier in TIERS if provider != "foundry" else ():  # a deployment may have any name
        if sorted(name.lower()) == sorted(tier) or SequenceMatcher(None, name.lower(), tier).ratio() >= 0.8:
            raise InputError(f"'{name}' is not a tier or a model's id", remedy=f"Did you mean '{tier}'?")
    # Only Claude Code reads this suffix, as a request for the long context.
    return ModelRef(provider, name if provider == "claude-code" else name.removesuffix("[1m]"))


def default_max_tokens(model: ModelRef, effort: str | None = None) -> int:
    """Room for real work, thinking included. A small model may run on until it meets the limit."""
    if model.provider == "local":
        return 16_000
    return (64_000 if model.is_claude else 32_000) * (2 if effort in ("xhigh", "max") else 1)


def tier_of(name: str, provider: str = "anthropic") -> str:
    """The tier that a name such as `Opus`, `opus[1m]` or `opusplan` means, or else ""."""
    word = name.lower().removesuffix("[1m]")
    aliases = _ALIASES | _CLAUDE_ALIASES if provider in CLAUDE_PROVIDERS else _ALIASES
    return word if word in TIERS else aliases.get(word, "")


def plain_id(name: str) -> str:
    """A model's id as the Messages API has it, without what a cloud or Claude Code adds."""
    name = name.removesuffix("[1m]")
    return found[1] if (found := _CLOUD_ID.fullmatch(name)) else name.replace("@2", "-2")


def is_same_model(asked: str, served: str) -> bool:
    """Whether a server's name for a model is the one asked for, give or take a date suffix."""
    asked, served = plain_id(asked), plain_id(served)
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
