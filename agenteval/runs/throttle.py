"""A limit on calls in flight that halves when the server pushes back, and creeps up while it does not."""

import asyncio


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self.limit = self._ceiling = ceiling
        self.successes = 0
        self._active = 0
        self._streak = 0
        self._era = 0
        self._freed = asyncio.Event()

    async def __aenter__(self) -> int:
        """Wait for a place. The value goes to `slow_down` if the call is refused."""
        while self._active >= self.limit:
            self._freed.clear()
            await self._freed.wait()
        self._active += 1
        return self._era

    async def __aexit__(self, *_: object) -> None:
        self._active -= 1
        self._freed.set()

    def slow_down(self, era: int) -> None:
        """Halve the limit, once for all the calls that started under it."""
        self._streak = 0
        if era == self._era:
            self._era += 1
            self.limit = max(1, min(self.limit, self._active) // 2)

    def succeeded(self) -> None:
        self.successes += 1
        self._streak += 1
        if self.limit < self._ceiling and self._streak >= 4 * self.limit:
            self.limit += 1
            self._streak = 0
