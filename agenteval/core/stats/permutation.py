"""The permutation test: is the proposed side worse? Outputs move between the sides only within their own prompt.

Each count's distribution over all such moves is worked out exactly, so a p-value can be as small as a run of
hundreds of skills needs, and the same outputs always give the same p-value.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from math import ceil, comb, sqrt
from statistics import NormalDist

# One output: for each criterion, whether it came out on the good side.
Outcomes = Sequence[bool]
# Each output's faults on some criteria of one prompt: the baseline's outputs, then the proposed side's.
Column = tuple[int, ...]

ALPHA = 0.05
_NEGLIGIBLE = 1e-18
_HEAVIEST = 20  # weights are rounded to whole numbers up to this, which keeps the exact distribution small


@dataclass(frozen=True)
class Stratum:
    """One prompt's outputs, as many on each side. Criteria of different prompts that share a name are pooled."""

    baseline: Sequence[Outcomes]
    proposed: Sequence[Outcomes]
    names: Sequence[Hashable] = ()
    weights: Sequence[float] = ()  # of the criteria in the total; equal if empty

    def swapped(self) -> "Stratum":
        return Stratum(self.proposed, self.baseline, self.names, self.weights)


def p_value(strata: Sequence[Stratum]) -> float:
    """At most how often chance alone gives a decline as large as the largest one seen, in standard errors.

    A decline is looked for in each criterion, each prompt, each pooled criterion, and everything together.
    """
    counts = _counts(strata)
    if not counts:
        return 1.0
    errors = [sqrt(sum(_split_error(column) ** 2 for column in count)) for count in counts]
    observed = max(sum(map(_excess, count)) / error for count, error in zip(counts, errors, strict=True))
    chances = (
        _tail(count, ceil(sum(map(sum, count)) / 2 + observed * error - 1e-9))
        for count, error in zip(counts, errors, strict=True)
    )
    return min(1.0, sum(chances))


def smallest_p_value(prompts: int, trials: int) -> float:
    """What a side that is wholly broken gets against a flawless one."""
    return float((1 / comb(2 * trials, trials)) ** prompts)


def drop_p_value(before: tuple[int, int], after: tuple[int, int]) -> float:
    """The p-value for one pass rate, from (passes, trials) on each side. The sides may differ in size.

    With a single criterion the permutation test is Fisher's exact test.
    """
    passes, trials = before[0] + after[0], before[1] + after[1]
    ways = sum(comb(passes, dealt) * comb(trials - passes, after[1] - dealt) for dealt in range(after[0] + 1))
    return ways / comb(trials, after[1])


def rate_fell(before: tuple[int, int], after: tuple[int, int], alpha: float = ALPHA) -> bool:
    """Whether a pass rate fell by more than chance explains. Repeated looks must share `alpha` between them."""
    return drop_p_value(before, after) <= alpha


def trials_to_show(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes], level: float) -> int | None:
    """About how many trials would bring the p-value below `level` if the rates held. None if nothing declined.

    A normal approximation, with a continuity correction and Bonferroni's bar, stands in for the test.
    """
    columns = [column for (column,) in _counts([Stratum(baseline, proposed)])]
    bar = NormalDist().inv_cdf(1 - level / max(1, len(columns)))
    needs = []
    for column in columns:
        extra, spread = _excess(column), bar * _split_error(column)
        if extra > 0:
            # With f times the trials it takes extra * f - 1/2 >= spread * sqrt(f).
            root = (spread + sqrt(spread**2 + 2 * extra)) / (2 * extra)
            needs.append(max(len(proposed) + 1, ceil(len(proposed) * root**2)))
    return min(needs, default=None)


def _counts(strata: Sequence[Stratum]) -> list[list[Column]]:
    """Each count to be tested, as its columns. One that never varies, or repeats another, is left out."""
    groups: list[list[tuple[int, Column]]] = []
    totals, pooled = [], defaultdict(list)
    weights = [weight for stratum in strata for weight in stratum.weights] or [1]
    unit = max(min(weights), max(weights) / _HEAVIEST)
    for prompt, stratum in enumerate(strata):
        faults = [[int(not good) for good in output] for output in (*stratum.baseline, *stratum.proposed)]
        whole = [max(1, round(weight / unit)) for weight in stratum.weights] or [1] * len(faults[0])
        totals.append((prompt, tuple(sum(compress(whole, output)) for output in faults)))
        columns = list(zip(*faults, strict=True))
        groups += [[(prompt, column)] for column in (*columns, totals[-1][1])]
        for name, column in dict(zip(stratum.names, columns, strict=False)).items():
            pooled[name].append((prompt, column))
    distinct = {}
    for group in (*groups, *pooled.values(), totals):
        if varying := [(prompt, column) for prompt, column in group if min(column) < max(column)]:
            distinct[_shape(varying)] = [column for _, column in varying]
    return list(distinct.values())


def _shape(columns: Sequence[tuple[int, Column]]) -> Hashable:
    """Counts that differ only by a constant or a factor move together, and are one test."""
    scale = max(max(column) - min(column) for _, column in columns)
    return tuple((prompt, _scaled(column, scale)) for prompt, column in columns)


@lru_cache(maxsize=4096)
def _scaled(column: Column, scale: int) -> tuple[float, ...]:
    least = min(column)
    return tuple((count - least) / scale for count in column)


def _tail(columns: Iterable[Column], needed: int) -> float:
    """The chance that the proposed side is dealt this many faults or more."""
    first, *others = (_dealt(tuple(sorted(column))) for column in columns)
    chances = dict(first)
    for other in others:
        combined: dict[int, float] = defaultdict(float)
        for more, share in other:
            for faults, chance in chances.items():
                combined[faults + more] += chance * share
        chances = {faults: chance for faults, chance in combined.items() if chance > _NEGLIGIBLE}
    return sum(chance for faults, chance in chances.items() if faults >= needed)


@lru_cache(maxsize=4096)
def _dealt(column: Column) -> list[tuple[int, float]]:
    """Each number of faults that half of these outputs can hold, and its chance. `column` is sorted.

    `ways[k]` counts the choices of k outputs by their faults. It is one integer with a lane for each number
    of faults, so that adding an output is a shift and a sum.
    """
    half, least, lane = len(column) // 2, column[0], len(column)
    plain = column.count(least)
    ways = [comb(plain, chosen) for chosen in range(half + 1)]
    for count in column[plain:]:
        for chosen in range(half, 0, -1):
            ways[chosen] += ways[chosen - 1] << (count - least) * lane
    lanes = range(ways[half].bit_length() // lane + 1)
    found = ((faults, ways[half] >> faults * lane & (1 << lane) - 1) for faults in lanes)
    splits = comb(len(column), half)
    return [(faults + least * half, number / splits) for faults, number in found if number]


def _excess(column: Sequence[int]) -> float:
    """The proposed model's faults beyond an even share."""
    return sum(column[len(column) // 2 :]) - sum(column) / 2


def _split_error(column: Sequence[int]) -> float:
    """The standard deviation, over all splits, of the faults that land in the proposed half."""
    size = len(column)
    return sqrt((size * sum(count * count for count in column) - sum(column) ** 2) / (4 * (size - 1)))
