"""Is the proposed model worse? A one-sided permutation test that moves whole outputs between the models."""

import random
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil, comb, sqrt
from statistics import NormalDist

# One output: for each criterion, whether it came out on the good side.
Outcomes = Sequence[bool]

ALPHA = 0.05
MOST_SPLITS = 13_000  # every split of up to eight trials; beyond that, a fixed sample of this many
_LANE_BYTES = 4
_LANE_TOP = 1 << (8 * _LANE_BYTES - 1)


def smallest_p_value(trials: int) -> float:
    return 1 / min(comb(2 * trials, trials), MOST_SPLITS)


def trials_to_show(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes], level: float) -> int | None:
    """About how many trials would bring the p-value below `level` if the rates held. None if nothing declined.

    A normal approximation, with a continuity correction and Bonferroni's bar, stands in for the test.
    """
    columns = set(_columns(baseline, proposed))
    bar = NormalDist().inv_cdf(1 - level / max(1, len(columns)))
    needs = []
    for column in columns:
        extra, spread = excess(column), bar * split_error(column)
        if extra > 0:
            # With f times the trials it takes extra * f - 1/2 >= spread * sqrt(f).
            root = (spread + sqrt(spread**2 + 2 * extra)) / (2 * extra)
            needs.append(max(len(proposed) + 1, ceil(len(proposed) * root**2)))
    return min(needs, default=None)


def p_value(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes]) -> float:
    """The share of splits of all the outputs whose largest decline is at least the observed one.

    Declines are in standard errors, on each criterion and on their total. The largest is a criterion's
    when that one collapses, and the total's when all slip a little.
    Both models must have the same number of outputs.
    """
    columns = _columns(baseline, proposed)
    if not columns:
        return 1.0
    observed = max(excess(column) / split_error(column) for column in columns)
    each, members = _splits(len(proposed))
    reached = 0
    for column in columns:
        needed = max(0, ceil((sum(column) / 2 + observed * split_error(column)) - 1e-9))
        if needed <= sum(sorted(column)[len(proposed) :]):
            faults = sum(member * count for member, count in zip(members, column, strict=True) if count)
            reached |= faults + each * (_LANE_TOP - needed)  # sets a lane's top bit where faults >= needed
    return (reached & each * _LANE_TOP).bit_count() / each.bit_count()


def _columns(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes]) -> list[tuple[int, ...]]:
    """Each output's faults on each criterion and in all, leaving out any count that never varies.

    Sorted, so that the order of the trials cannot move a sampled p-value.
    """
    faults = [
        [int(not good) for good in row] for rows in (baseline, proposed) for row in sorted(map(tuple, rows))
    ]
    columns = [*zip(*faults, strict=True), tuple(map(sum, faults))]
    return [column for column in columns if len(set(column)) > 1]


def excess(column: Sequence[int]) -> float:
    """The proposed model's faults beyond an even share."""
    return sum(column[len(column) // 2 :]) - sum(column) / 2


def split_error(column: Sequence[int]) -> float:
    """The standard deviation, over all splits, of the faults that land in the proposed half."""
    size = len(column)
    return sqrt((size * sum(count * count for count in column) - sum(column) ** 2) / (4 * (size - 1)))


@lru_cache(maxsize=4)
def _splits(trials: int) -> tuple[int, list[int]]:
    """Integers used as vectors with a lane for each split, so that one addition serves every split.

    The first has 1 in every lane. Then each output has 1 wherever a split deals it to the proposed model.
    """
    outputs = range(2 * trials)
    splits: Iterable[Sequence[int]] = combinations(outputs, trials)
    count = comb(2 * trials, trials)
    if count > MOST_SPLITS:
        draw, count = random.Random(trials).random, MOST_SPLITS
        sampled = (sorted(outputs, key=lambda _: draw())[:trials] for _ in range(count - 1))
        splits = [outputs[trials:], *sampled]  # the observed split counts, so p is never 0
    lanes = [bytearray(count * _LANE_BYTES) for _ in outputs]
    for number, split in enumerate(splits):
        for output in split:
            lanes[output][number * _LANE_BYTES] = 1
    members = [int.from_bytes(lane, "little") for lane in lanes]
    return sum(members) // trials, members
