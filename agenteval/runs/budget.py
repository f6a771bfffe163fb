"""Keeping to --max-cost. Work sets aside what it may cost before it starts, and waits until that fits."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from math import inf
from urllib.parse import urlsplit

from agenteval.core.models import TIERS, ModelRef
from agenteval.core.usage import Tokens, dollars
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.prices import Prices

BATCH_RATE = 0.5  # of the usual price
USUAL_REPLY = 2000  # tokens: the least that a reply is expected to take, before any has been seen
LONG_REPLY = 16_000  # tokens: under a cap, a reply is allowed this many however little is left


class AssumedPrices(Prices):
    """For a budget that nobody set: a model with no known price counts as Opus, unless it runs on this machine."""

    def cost(self, model: ModelRef, tokens: Tokens) -> float:
        if (known := super().cost(model, tokens)) is not None:
            return known
        return 0.0 if _is_local(model) else super().cost(ModelRef("anthropic", TIERS["opus"]), tokens) or 0.0


def _is_local(model: ModelRef) -> bool:
    endpoint = os.environ.get(f"{model.provider.upper()}_BASE_URL", "")
    with suppress(ValueError):
        return urlsplit(endpoint).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
    return False


def budget_prices(config: Config) -> Prices:
    return (AssumedPrices if config.default_budget else Prices)(config.settings.prices)


class Budget:
    """Calls and cases reserve separately: calls so that the cap holds, cases so that begun ones can finish."""

    def __init__(self, config: Config, spent: float) -> None:
        self.prices = budget_prices(config)
        self.cap = config.settings.max_cost
        self.spent = spent
        self.calls, self.cases = Reservations(self), Reservations(self)
        self._config = config

    @property
    def left(self) -> float:
        return inf if self.cap is None else self.cap - self.spent

    @property
    def spent_message(self) -> str:
        if self._config.among_gates:
            return "The gates' budget is spent. Set AGENTEVAL_MAX_COST higher: stored trials are not paid for again."
        return f"The --max-cost limit of {dollars(self.cap)} was reached. Raise it and add --resume."

    def assumed_cost(self, source: ModelRef | str, tokens: Tokens) -> float | None:
        """What the default budget counts for a reply whose cost is unknown. One with no usage is a usual call."""
        if not self._config.default_budget:
            return None
        model = source if isinstance(source, ModelRef) else ModelRef("", source)
        return self.prices.cost(model, Tokens(USUAL_REPLY, USUAL_REPLY) if tokens == Tokens() else tokens)

    def claim_call(self, model: ModelRef, tokens: Tokens) -> float:
        """What to set aside for one call. A direct call may write its whole prompt to the cache."""
        if self.cap is None:
            return 0.0
        if self._config.batch:
            cost = self.prices.cost(model, tokens)
            return inf if cost is None else cost * BATCH_RATE
        cost = self.prices.cost(model, Tokens(tokens.input, tokens.output, 0, tokens.input))
        return inf if cost is None else cost

    def claim(self, calls: Iterable[Planned]) -> float:
        """What to set aside for a job: its likely calls, each with a reply of at least the usual length."""
        if self.cap is None:
            return 0.0
        usual = 0 if self._config.batch else min(USUAL_REPLY, self._config.settings.max_tokens or USUAL_REPLY)
        sizes = ((call, call.likely_tokens) for call in calls if call.likely)
        return sum(
            call.likely * self.claim_call(call.model, Tokens(tokens.input, max(tokens.output, usual)))
            for call, tokens in sizes
        )

    def affordable(self, model: ModelRef, limit: int, share: float = 1.0) -> int:
        """The limit on a reply's tokens, lowered to what this share of the money left would buy."""
        price = self.prices.cost(model, Tokens(0, limit)) if self.cap is not None else None
        return min(limit, max(LONG_REPLY, int(limit * self.left * share / price))) if price else limit


class Reservations:
    """First come, first served. What does not fit runs alone, so that a small cap still buys something."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._held = 0.0
        self._holders = 0
        self._first_in_line = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def hold(self, amount: float) -> AsyncIterator[None]:
        amount = min(amount, self._budget.cap or 0.0)
        async with self._first_in_line:
            # With nothing left there is no point in waiting: whatever needs money is refused.
            while self._holders and 0 < self._budget.left < self._held + amount:
                self._freed.clear()
                await self._freed.wait()
            self._held, self._holders = self._held + amount, self._holders + 1
        try:
            yield
        finally:
            self._held, self._holders = self._held - amount, self._holders - 1
            self._freed.set()
