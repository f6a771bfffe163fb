"""The A/B verdict. An output's outcomes list the `greens` GREEN criteria first, then the RED ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from agenteval.core import limits
from agenteval.core.stats.difference import Sample, difference
from agenteval.core.stats.permutation import Outcomes, Stratum, p_value, smallest_p_value, trials_to_show

Verdict = Literal["PASS", "FAIL", "INCONCLUSIVE"]

SIGNIFICANCE = 0.05
COLLAPSE_POINTS = 30
FEWEST_TRIALS = next(
    trials for trials in range(2, limits.TRIALS) if smallest_p_value(1, trials) < SIGNIFICANCE
)


def verdict(
    baseline: Sequence[Outcomes | None], proposed: Sequence[Outcomes | None], greens: int, margin: float
) -> Verdict | None:
    """`margin` is in points. None, as an output or as the verdict, means not judged."""
    base, new = judged(baseline), judged(proposed)
    if len(base) < len(baseline) or len(new) < len(proposed):
        return "FAIL" if base and new and p_value_at_best(baseline, proposed) < SIGNIFICANCE else None
    if len(new) == 1:
        return one_trial(base[0], new[0], greens)
    if p_value([Stratum(base, new)]) < SIGNIFICANCE:
        return "FAIL"
    blocked = seldom_met(new, greens) or collapsed(base, new)
    return "INCONCLUSIVE" if blocked or not within(Sample.of(base), Sample.of(new), margin) else "PASS"


def one_trial(baseline: Outcomes, proposed: Outcomes, greens: int) -> Verdict:
    more_red = sum(proposed[greens:]) < sum(baseline[greens:])
    if all(proposed[:greens]) and not more_red:
        return "PASS"
    lost_green = any(baseline[index] and not proposed[index] for index in range(greens))
    return "FAIL" if lost_green or more_red else "INCONCLUSIVE"


def p_value_at_best(baseline: Sequence[Outcomes | None], proposed: Sequence[Outcomes | None]) -> float:
    """The p-value with each unjudged output counted wholly in the proposed model's favour."""
    criteria = len(judged([*baseline, *proposed])[0])
    return p_value(
        [
            Stratum(
                [output or (False,) * criteria for output in baseline],
                [output or (True,) * criteria for output in proposed],
            )
        ]
    )


def judged(outputs: Sequence[Outcomes | None]) -> list[Outcomes]:
    return [output for output in outputs if output is not None]


def seldom_met(proposed: Sequence[Outcomes], greens: int) -> list[int]:
    """The GREEN criteria that were not met in most trials."""
    return [index for index, good in enumerate(_totals(proposed)[:greens]) if good * 2 <= len(proposed)]


def collapsed(baseline: Sequence[Outcomes], proposed: Sequence[Outcomes]) -> list[int]:
    """The criteria on which the proposed model is worse by COLLAPSE_POINTS or more."""
    drops = (base - new for base, new in zip(_totals(baseline), _totals(proposed), strict=True))
    return [index for index, drop in enumerate(drops) if drop * 100 >= COLLAPSE_POINTS * len(proposed)]


def within(baseline: Sample, proposed: Sample, margin: float) -> bool:
    return difference(baseline, proposed)[1] > -margin / 100


def trials_to_settle(
    baseline: Sequence[Outcomes], proposed: Sequence[Outcomes], greens: int, margin: float
) -> int | None:
    """About how many trials in all would give a PASS or a FAIL if the rates seen held. None if too many."""
    needs = [trials_to_show(baseline, proposed, SIGNIFICANCE)]
    if not seldom_met(proposed, greens) and not collapsed(baseline, proposed):
        base, new = Sample.of(baseline), Sample.of(proposed)
        more = range(len(proposed) + 1, limits.TRIALS + 1)
        enough = (n for n in more if within(replace(base, trials=n), replace(new, trials=n), margin))
        needs.append(next(enough, None))
    return min((need for need in needs if need and need <= limits.TRIALS), default=None)


def missable_rate(trials: int) -> float:
    """The highest rate of wholly bad outputs that this many trials miss at least one time in twenty."""
    return float(1 - SIGNIFICANCE ** (1 / trials)) if trials else 1.0


def _totals(outputs: Sequence[Outcomes]) -> list[int]:
    return [sum(column) for column in zip(*outputs, strict=True)]
