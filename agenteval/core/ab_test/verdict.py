"""A heading's rule for a fixed number of trials, and what any PASS could have missed.

An output's outcomes list the `greens` GREEN criteria first, then the RED indicators.
"""

from collections.abc import Sequence
from dataclasses import replace

from agenteval.core import limits
from agenteval.core.ab_test.design import Verdict
from agenteval.core.stats.difference import Sample, difference
from agenteval.core.stats.permutation import ALPHA, Outcomes, smallest_p_value, trials_to_show

COLLAPSE_POINTS = 30
FEWEST_TRIALS = next(trials for trials in range(2, limits.TRIALS) if smallest_p_value(1, trials) < ALPHA)


def one_trial(baseline: Outcomes, proposed: Outcomes, greens: int) -> Verdict:
    """No statistics are possible, so the scores are taken as they stand."""
    more_red = sum(proposed[greens:]) < sum(baseline[greens:])
    if all(proposed[:greens]) and not more_red:
        return "PASS"
    lost_green = any(baseline[index] and not proposed[index] for index in range(greens))
    return "FAIL" if lost_green or more_red else "INCONCLUSIVE"


def seldom_met(proposed: Sequence[Outcomes], greens: int) -> list[int]:
    """The GREEN criteria that were not met in most trials."""
    return [index for index, good in enumerate(_totals(proposed)[:greens]) if good * 2 <= len(proposed)]


def collapsed(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes]) -> list[int]:
    """The criteria on which the proposed model is worse by COLLAPSE_POINTS or more."""
    drops = (base - new for base, new in zip(_totals(baseline), _totals(proposed), strict=True))
    return [index for index, drop in enumerate(drops) if drop * 100 >= COLLAPSE_POINTS * len(proposed)]


def within(baseline: Sample, proposed: Sample, margin: float) -> bool:
    """Non-inferiority: whether the interval rules out a drop of `margin` points."""
    return difference(baseline, proposed)[1] > -margin / 100


def trials_to_settle(
    baseline: Sequence[Outcomes], proposed: Sequence[Outcomes], greens: int, margin: float
) -> int | None:
    """About how many trials in all would give a PASS or a FAIL if the rates seen held. None if too many."""
    needs = [trials_to_show(baseline, proposed, ALPHA)]
    if not seldom_met(proposed, greens) and not collapsed(baseline, proposed):
        base, new = Sample.of(baseline), Sample.of(proposed)
        more = range(len(proposed) + 1, limits.TRIALS + 1)
        enough = (n for n in more if within(replace(base, trials=n), replace(new, trials=n), margin))
        needs.append(next(enough, None))
    return min((need for need in needs if need and need <= limits.TRIALS), default=None)


def missable_rate(trials: int) -> float:
    """The highest rate of wholly bad outputs that this many trials miss at least one time in twenty."""
    return float(1 - ALPHA ** (1 / trials)) if trials else 1.0


def _totals(outputs: Sequence[Outcomes]) -> list[int]:
    return [sum(column) for column in zip(*outputs, strict=True)]
