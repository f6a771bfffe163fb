"""Keeping to --max-cost. Work sets aside what it may cost before it starts, and waits until that fits."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from math import inf

from agenteval.core.usage import Tokens
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.prices import Prices

BATCH_RATE = 0.5  # of the usual price


class Budget:
    """Calls and cases reserve separately: calls so that the cap holds, cases so that begun ones can finish."""

    def __init__(self, config: Config, spent: float) -> None:
        self.prices = Prices(config.settings.prices)
        self.cap = config.settings.max_cost
        self.spent = spent
        self.calls, self.cases = Reservations(self), Reservations(self)
        self._config = config

    @property
    def left(self) -> float:
        return inf if self.cap is None else self.cap - self.spent

    def claim(self, calls: Iterable[Planned]) -> float:
        """What to set aside: enough for every reply to reach --max-tokens.

        In a batch, each wait for room would cost a whole further batch, so there it is the estimate.
        """
        if self.cap is None:
            return 0.0
        total = 0.0
        for call in calls:
            tokens, rate = call.tokens, BATCH_RATE
            if not self._config.batch:
                tokens, rate = Tokens(tokens.input, self._config.settings.max_tokens, 0, tokens.input), 1
            cost = self.prices.cost(call.model, tokens)
            total += inf if cost is None else cost * rate * call.times
        return total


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
