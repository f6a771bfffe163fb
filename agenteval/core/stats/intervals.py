"""Rates with their uncertainty."""

from math import sqrt
from statistics import NormalDist
from typing import Literal

from agenteval.core.records import Record


class Estimate(Record):
    """A figure with its 95% interval. `value` is None when there was nothing to count."""

    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    k: int | None = None
    n: int | None = None
    scale: Literal["rate", "difference", "number"] = "rate"

    @property
    def text(self) -> str:
        counted = "" if self.k is None else f"{self.k}/{self.n}"
        if self.value is None:
            return f"n/a ({counted})" if counted else "n/a"
        shown = self._show(self.value) + (" points" if self.scale == "difference" else "")
        if counted:
            shown = f"{counted} = {shown}"
        if self.low is None or self.high is None:
            return shown
        return f"{shown} (95% interval {self._show(self.low)} to {self._show(self.high)})"

    def _show(self, value: float) -> str:
        if self.scale == "number":
            return f"{value:.2f}"
        if self.scale == "difference":
            return f"{round(value * 100):+d}"
        # Rounding must not turn "nearly all" into "all", or "a few" into "none".
        return f"{value:.1%}" if 0 < value < 0.01 or 0.99 < value < 1 else f"{value:.0%}"


def wilson(k: float, n: float) -> tuple[float, float]:
    """The 95% Wilson score interval. `k` and `n` may be effective counts, which are not whole."""
    z = NormalDist().inv_cdf(0.975)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return (0.0 if k == 0 else centre - half), (1.0 if k == n else centre + half)


def rate(label: str, k: int, n: int) -> Estimate:
    """k of n independent observations."""
    if n == 0:
        return Estimate(label=label, value=None, k=0, n=0)
    low, high = wilson(k, n)
    return Estimate(label=label, value=k / n, low=low, high=high, k=k, n=n)


def grouped_rate(label: str, groups: list[tuple[int, int]]) -> Estimate:
    """A pooled rate over (k, n) groups whose members are not independent: a case's trials, say.

    The interval is Wilson's, on the effective sample size.
    """
    groups = [(k, n) for k, n in groups if n]
    hits, size = sum(k for k, _ in groups), sum(n for _, n in groups)
    if size == len(groups):
        return rate(label, hits, size)
    effective = effective_size(groups)
    low, high = wilson(hits / size * effective, effective)
    return Estimate(label=label, value=hits / size, low=low, high=high, k=hits, n=size)


def effective_size(groups: list[tuple[int, int]]) -> float:
    """How many independent observations (k, n) groups are worth: their size over the design effect.

    Where the data cannot show that effect (one group, or every result alike), a group counts as one.
    """
    size, count = sum(n for _, n in groups), len(groups)
    share = sum(k for k, _ in groups) / size
    least = size * size / sum(n * n for _, n in groups)
    if count == 1 or share in (0, 1):
        return least
    variance = count / (count - 1) * sum((k - share * n) ** 2 for k, n in groups) / size**2
    return max(least, min(size, share * (1 - share) / variance)) if variance else size
