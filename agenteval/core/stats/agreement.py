"""How well two sets of yes-or-no answers agree, with intervals that resample whole groups."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import quantiles

from agenteval.core.stats.intervals import Estimate, effective_size

DRAWS = 4000

# A group's name, then the first and the second answer on one of its items.
Pair = tuple[str, bool, bool]
# How many items were yes-yes, yes-no, no-yes and no-no.
Cells = Sequence[float]


def kappa(cells: Cells) -> float | None:
    """Cohen's kappa. It has no value when both sides always give one and the same answer."""
    both, first, second, neither = cells
    room = (both + first) * (first + neither) + (both + second) * (second + neither)
    return 2 * (both * neither - first * second) / room if room else None


def gain(cells: Cells) -> float | None:
    """The second side's rate of yes, less the first's."""
    return (cells[2] - cells[1]) / sum(cells) if any(cells) else None


def cells_of(pairs: Iterable[Pair]) -> tuple[int, ...]:
    counts = Counter((first, second) for _, first, second in pairs)
    return counts[True, True], counts[True, False], counts[False, True], counts[False, False]


def grouped_kappa(label: str, pairs: Sequence[Pair]) -> Estimate:
    return _estimate(label, pairs, kappa).model_copy(update={"scale": "number"})


def grouped_gain(label: str, pairs: Sequence[Pair]) -> Estimate:
    return _estimate(label, pairs, gain).model_copy(update={"scale": "difference"})


def _estimate(label: str, pairs: Sequence[Pair], statistic: Callable[[Cells], float | None]) -> Estimate:
    """A Bayesian bootstrap: each draw gives every group a random weight.

    Resampling alone can never show an outcome that the data lack, so its interval collapses when the results
    are alike. Half an independent observation is therefore added to each cell, which is Jeffreys' prior.
    """
    value = statistic(cells_of(pairs))
    if value is None:
        return Estimate(label=label, value=None, n=len(pairs))
    members = defaultdict(list)
    for pair in pairs:
        members[pair[0]].append(pair)
    groups = [cells_of(group) for group in members.values()]
    items_per_observation = len(pairs) / effective_size([(g[0] + g[3], sum(g)) for g in groups])
    # The weights of equal groups add up to one gamma variate. Sorting makes the order of items irrelevant.
    kinds = sorted(Counter(groups).items())
    draw = random.Random(0).gammavariate
    drawn = []
    for _ in range(DRAWS):
        weighted = [(draw(count, 1), group) for group, count in kinds]
        cells = [
            draw(0.5, items_per_observation) + sum(weight * group[cell] for weight, group in weighted)
            for cell in range(4)
        ]
        drawn.append(statistic(cells) or 0.0)
    low, *_, high = quantiles(drawn, n=40)
    return Estimate(label=label, value=value, low=min(low, value), high=max(high, value), n=len(pairs))
