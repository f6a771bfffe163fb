"""How much more or less the proposed side uses: tokens, steps and cost, each with a 95% interval."""

from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean, variance

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.records import Record
from agenteval.core.result import Output
from agenteval.core.stats.difference import student_t

MEASURES: dict[str, Callable[[Output], float | None]] = {
    "tokens": lambda output: (output.input_tokens or 0) + (output.output_tokens or 0),
    "steps": lambda output: output.transcript.steps if output.transcript else 1,
    "cost": lambda output: output.cost_usd,
}


class UsageChange(Record):
    """Proposed minus baseline, as a share of the baseline's mean."""

    measure: str
    value: float
    low: float
    high: float

    @property
    def text(self) -> str:
        return f"{self.measure} {self.value:+.0%} ({self.low:+.0%} to {self.high:+.0%})"


def usage_changes(cases: Sequence[AbTestCase]) -> list[UsageChange]:
    """From the prompts in which each side answered twice or more. Every prompt counts alike."""
    changes = []
    for name, measure in MEASURES.items():
        samples = [
            [
                [
                    value
                    for output in case.outputs_of(side)
                    if output.model and (value := measure(output)) is not None
                ]
                for side in (case.baseline, case.proposed)
            ]
            for case in cases
        ]
        if change := relative_change([(old, new) for old, new in samples if min(len(old), len(new)) > 1]):
            changes.append(UsageChange(measure=name, value=change[0], low=change[1], high=change[2]))
    return changes


def relative_change(
    prompts: Sequence[tuple[Sequence[float], Sequence[float]]],
) -> tuple[float, float, float] | None:
    """The change in the total of the prompts' means, and Welch's interval for it by the delta method."""
    before = sum(fmean(old) for old, _ in prompts)
    if not before:
        return None
    ratio = sum(fmean(new) for _, new in prompts) / before
    parts = [
        (scale**2 * variance(values) / len(values), len(values) - 1)
        for old, new in prompts
        for scale, values in ((ratio, old), (1.0, new))
    ]
    spread = sum(part for part, _ in parts)
    freedom = spread**2 / sum(part**2 / count for part, count in parts) if spread else 1
    reach = student_t(min(max(int(freedom), 1), 200)) * sqrt(spread) / before
    return ratio - 1, max(ratio - 1 - reach, -1.0), ratio - 1 + reach
