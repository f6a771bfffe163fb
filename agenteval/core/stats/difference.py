"""How far apart two models are: the share of its criteria that an output gets right, with 95% intervals.

Each interval is the wider of two. Student's treats the output as the unit, so criteria that fail together
widen it. Wilson's treats every score as a unit, and holds it open when a rubric has few criteria.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from math import atan, cos, hypot, pi, sin, sqrt
from statistics import fmean

from agenteval.core.stats.intervals import Estimate, wilson
from agenteval.core.stats.permutation import Outcomes, Stratum

# Trials that look alike do not show that the next would. So the spread is never taken to be less than
# if one output had differed from the rest on this share of the criteria.
UNSEEN_SLIP = 0.2
_NEARLY_NORMAL = 200  # degrees of freedom


@dataclass(frozen=True)
class Sample:
    """One model's outputs, two or more. `variance` is that of a single output's share."""

    mean: float
    variance: float
    trials: int
    criteria: int

    @classmethod
    def of(cls, outputs: Sequence[Outcomes]) -> "Sample":
        trials, criteria = len(outputs), len(outputs[0])
        mean = sum(map(sum, outputs)) / (trials * criteria)
        variance = sum((sum(output) / criteria - mean) ** 2 for output in outputs) / (trials - 1)
        return cls(mean, variance, trials, criteria)

    @property
    def error(self) -> float:
        return max(sqrt(self.variance / self.trials), UNSEEN_SLIP / self.trials)

    @property
    def wilson_reach(self) -> tuple[float, float]:
        """How far Wilson's interval runs below the mean, and above it."""
        scores = self.trials * self.criteria
        low, high = wilson(self.mean * scores, scores)
        return self.mean - low, high - self.mean


def share(label: str, sample: Sample) -> Estimate:
    reach = student_t(sample.trials - 1) * sample.error
    below, above = sample.wilson_reach
    low, high = sample.mean - max(reach, below), sample.mean + max(reach, above)
    return Estimate(label=label, value=sample.mean, low=max(0.0, low), high=min(1.0, high))


def difference(baseline: Sample, proposed: Sample) -> tuple[float, float, float]:
    """Proposed minus baseline, then its interval: Welch's or Newcombe's, whichever runs further."""
    error = hypot(baseline.error, proposed.error)
    freedom = error**4 / sum(side.error**4 / (side.trials - 1) for side in (baseline, proposed))
    reach = student_t(int(freedom + 1e-9)) * error
    (base_below, base_above), (below, above) = baseline.wilson_reach, proposed.wilson_reach
    value = proposed.mean - baseline.mean
    low, high = value - max(reach, hypot(below, base_above)), value + max(reach, hypot(above, base_below))
    return value, max(-1.0, low), min(1.0, high)


def pooled_difference(strata: Sequence[Stratum]) -> tuple[float, float, float]:
    """The same over several prompts, each with two trials or more. Scores count by their weights.

    Only what varies between the trials of one prompt is noise: that some prompts are harder is not.
    """
    trials = len(strata[0].baseline)
    scores = trials * sum(len(stratum.baseline[0]) for stratum in strata)
    sides = [stratum.baseline for stratum in strata], [stratum.proposed for stratum in strata]
    weights = [stratum.weights or [1.0] * len(stratum.baseline[0]) for stratum in strata]
    scale = scores / trials / sum(map(sum, weights))  # so that the mean weight is 1
    before, after = (
        [
            [scale * sum(compress(each, output)) for output in outputs]
            for outputs, each in zip(side, weights, strict=True)
        ]
        for side in sides
    )
    value = round((sum(map(sum, after)) - sum(map(sum, before))) / scores, 12)

    parts = [trials * _variance(totals) for totals in (*before, *after)]
    seen, unseen = sum(parts), (UNSEEN_SLIP * max(len(stratum.baseline[0]) for stratum in strata)) ** 2
    # Welch's degrees of freedom need a spread to be worked out from.
    independent = seen**2 / sum(part**2 for part in parts) if seen > unseen else len(parts)
    freedom = min(int(independent * (trials - 1) + 1e-9), _NEARLY_NORMAL)
    reach = student_t(freedom) * sqrt(max(seen, unseen)) / scores

    (base_in, base_out), (new_in, new_out) = (_wilson_reach(side, scores) for side in sides)
    low, high = value - max(reach, hypot(new_in, base_out)), value + max(reach, hypot(base_in, new_out))
    return value, max(-1.0, low), min(1.0, high)


def _wilson_reach(side: Sequence[Sequence[Outcomes]], scores: int) -> tuple[float, float]:
    """How far Wilson's interval runs towards a half, and away, at the rate that is as noisy as these criteria."""
    spread = fmean(_variance(column) for outputs in side for column in zip(*outputs, strict=True))
    rate = (1 + sqrt(max(0.0, 1 - 4 * spread))) / 2
    low, high = wilson(rate * scores, scores)
    return rate - low, high - rate


def _variance(values: Sequence[float]) -> float:
    count = len(values)
    return (count * sum(value * value for value in values) - sum(values) ** 2) / (count * (count - 1))


@cache
def student_t(freedom: int) -> float:
    """The t that holds 95% of Student's distribution between -t and t, by bisection."""
    low, high = 0.0, 100.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < 0.95 else (low, middle)
    return high


def _within(t: float, freedom: int) -> float:
    """P(|T| < t), which is a finite series for whole degrees of freedom."""
    angle, odd = atan(t / sqrt(freedom)), freedom % 2
    term, series = cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + sin(angle) * series) * 2 / pi if odd else sin(angle) * series
