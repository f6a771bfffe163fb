"""How far apart two models are: the share of its criteria that an output gets right, with 95% intervals.

Each interval is the wider of two. Student's treats the output as the unit, so criteria that fail together
widen it. Wilson's treats every score as a unit, and holds it open when a rubric has few criteria.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import atan, cos, hypot, pi, sin, sqrt

from agenteval.core.stats.intervals import Estimate, wilson
from agenteval.core.stats.permutation import Outcomes

# Trials that look alike do not show that the next would. So the spread is never taken to be less than
# if one output had differed from the rest on this share of the criteria.
UNSEEN_SLIP = 0.2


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


@cache
def student_t(freedom: int) -> float:
    """The t that holds 95% of Student's distribution between -t and t, by bisection."""
    low, high = 0.0, 20.0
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
