"""Where estimates fall on an interval plot, as percentages of its width."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from agenteval.core.stats.intervals import Estimate

_AXES = {
    "rate": (0.0, 1.0, ("0%", "50%", "100%")),
    "difference": (-1.0, 1.0, ("-100", "0", "+100")),
}


@dataclass(frozen=True)
class Mark:
    estimate: Estimate
    at: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Plot:
    ticks: tuple[str, ...]  # left, middle and right
    marks: list[Mark]


def plots(estimates: Sequence[Estimate]) -> list[Plot]:
    """Neighbours on the same scale share an axis."""
    return [_plot(scale, list(group)) for scale, group in groupby(estimates, key=lambda each: each.scale)]


def _plot(scale: str, estimates: list[Estimate]) -> Plot:
    if scale in _AXES:
        left, right, ticks = _AXES[scale]
    else:
        values = [x for each in estimates for x in (each.value, each.low, each.high) if x is not None]
        right = max([1.0, *map(abs, values)])
        left = -right if any(x < 0 for x in values) else 0.0
        ticks = (f"{left:.3g}", f"{(left + right) / 2:.3g}", f"{right:.3g}")

    def place(x: float | None) -> float | None:
        return None if x is None else round(min(max((x - left) / (right - left), 0), 1) * 100, 2)

    return Plot(
        ticks, [Mark(each, place(each.value), place(each.low), place(each.high)) for each in estimates]
    )
