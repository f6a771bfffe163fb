"""What a call costs: the user's prices first, then the tiers' own, then the genai-prices library."""

from collections.abc import Mapping
from functools import cache

from agenteval.core.models import TIERS, ModelRef, is_same_model, plain_id, resolve_model
from agenteval.core.usage import Price, Tokens

# Kept here because the library lags new ids, and takes most of a second to load.
TIER_PRICES = {
    TIERS["opus"]: {"input": 4, "output": 20, "cache_read": 0.2, "cache_write": 5},
    TIERS["sonnet"]: {"input": 2, "output": 10, "cache_read": 0.1, "cache_write": 2.5},
    TIERS["haiku"]: {"input": 0.1, "output": 0.5, "cache_read": 0.01, "cache_write": 0.125},
}
# Past this many input tokens, the whole call costs this many times more.
_LONG_CONTEXT = {TIERS["haiku"]: (100_000, 5)}
_REGIONAL = 1.1  # on Bedrock, for any id but a global one


class Prices:
    def __init__(self, overrides: Mapping[str, Price]) -> None:
        # A bare name holds under any provider.
        self._overrides = {resolve_model(name, "", {}): price for name, price in overrides.items()}

    def cost(self, model: ModelRef, tokens: Tokens) -> float | None:
        """None when the price is unknown."""
        name = plain_id(model.name)
        for known in (model, ModelRef("", model.name), ModelRef("", name)):
            if own := self._overrides.get(known):
                return own.of(tokens)
        if model.provider == "local":
            return 0.0
        regional = model.provider == "bedrock" and name != model.name and not model.name.startswith("global.")
        if name in TIER_PRICES:
            start, factor = _LONG_CONTEXT.get(name, (0, 1))
            cost = _tier_price(name).of(tokens) * (factor if tokens.input > start else 1)
            return cost * _REGIONAL if regional else cost
        listed = (model.name, "aws") if regional else (name, None)
        return library_cost(listed[0], tokens, listed[1]) if _is_listed(*listed) else None

    def of_reply(self, asked: ModelRef, served: str, tokens: Tokens) -> float | None:
        """At the price of the model that answered, where that differs and has one."""
        if tokens == Tokens() and asked.provider != "local":
            return None  # the server reported no usage
        if not is_same_model(asked.name, served):
            cost = self.cost(ModelRef(asked.provider, served), tokens)
            if cost is not None:
                return cost
        return self.cost(asked, tokens)


def rough_cost(model: ModelRef, tokens: Tokens) -> float:
    """At the price of the tier in the model's name, else Sonnet's. No setting or installed library changes it."""
    family = next(
        (id for tier, id in TIERS.items() if tier in model.name and id in TIER_PRICES), TIERS["sonnet"]
    )
    return _tier_price(family).of(tokens)


def library_cost(name: str, tokens: Tokens, seller: str | None = None) -> float | None:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )
    try:
        return float(calc_price(usage, name, provider_id=seller).total_price)
    except (LookupError, ValueError):
        return None


@cache
def _tier_price(name: str) -> Price:
    return Price.model_validate(TIER_PRICES[name])


@cache
def _is_listed(name: str, seller: str | None) -> bool:
    return library_cost(name, Tokens(1, 1), seller) is not None
