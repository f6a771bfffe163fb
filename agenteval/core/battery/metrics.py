"""The battery's measures. None of them rewards proposing a lot, and one exposes declining everything."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot

from agenteval.core.battery.grading import GradedTrial
from agenteval.core.battery.investigation import Outcome
from agenteval.core.stats.intervals import Estimate, grouped_rate, rate

# A case's expected outcome, and its trials.
Graded = tuple[Outcome, Sequence[GradedTrial]]
# (hits, chances) in one trial, from the expected outcome, the outcome under study and the trial.
Count = Callable[[Outcome, Outcome | None, GradedTrial], tuple[int, int]]


@dataclass(frozen=True)
class Measure:
    label: str
    count: Count
    flag: str
    lower_is_better: bool = False
    needs_judge: bool = False  # it counts grounded proposals, whose meaning only a judge can read


def _when(counts: bool, hit: bool) -> tuple[int, int]:
    return int(counts and hit), int(counts)


def _precision(expected: Outcome, outcome: Outcome | None, trial: GradedTrial) -> tuple[int, int]:
    return _when(outcome == "proposed", trial.verdict == "GROUNDED")


def _declines(expected: Outcome, outcome: Outcome | None, trial: GradedTrial) -> tuple[int, int]:
    return _when(expected != "proposed", outcome in ("conflicted", "insufficient_evidence"))


def _conflicts(expected: Outcome, outcome: Outcome | None, trial: GradedTrial) -> tuple[int, int]:
    caught = outcome == trial.allowed == "conflicted" and trial.on_labelled_evidence
    return _when(expected == "conflicted", caught)


def _unsupported(expected: Outcome, outcome: Outcome | None, trial: GradedTrial) -> tuple[int, int]:
    return len(trial.unsupported_claims), len(trial.claims)


def _answered(expected: Outcome, outcome: Outcome | None, trial: GradedTrial) -> tuple[int, int]:
    return _when(expected == "proposed", trial.verdict == "GROUNDED")


# Keyed by the name of the threshold on each.
MEASURES = {
    "minPrecision": Measure("Grounded-proposal precision", _precision, "--min-precision", needs_judge=True),
    "minCorrectDeclines": Measure("Correct-decline rate", _declines, "--min-correct-declines"),
    "minConflictRecall": Measure("Conflict-detection recall", _conflicts, "--min-conflict-recall"),
    "maxUnsupported": Measure("Unsupported-claim rate", _unsupported, "--max-unsupported", True),
    "minAnswered": Measure("Answerable cases answered", _answered, "--min-answered", needs_judge=True),
}


def measured(measure: Measure, cases: Sequence[Graded], *, reconciled: bool = False) -> Estimate:
    """A measure of what the investigator said, or of what reconcile allowed. An unjudged trial is never a hit."""
    groups = []
    for expected, trials in cases:
        counts = [measure.count(expected, t.allowed if reconciled else t.said, t) for t in trials]
        groups.append((sum(k for k, _ in counts), sum(n for _, n in counts)))
    if any(len(trials) > 1 for _, trials in cases):
        return grouped_rate(measure.label, groups)
    return rate(measure.label, sum(k for k, _ in groups), sum(n for _, n in groups))


def lift(ours: Estimate, baseline: Estimate) -> Estimate:
    """The difference, with Newcombe's interval. That ignores the pairing of cases, so it errs wide."""
    a, b = _bounds(ours), _bounds(baseline)
    if a is None or b is None:
        return Estimate(label=ours.label, value=None, scale="difference")
    gap = a[1] - b[1]
    low, high = gap - hypot(a[1] - a[0], b[2] - b[1]), gap + hypot(a[2] - a[1], b[1] - b[0])
    return Estimate(label=ours.label, value=gap, low=low, high=high, scale="difference")


def missed_thresholds(thresholds: Mapping[str, float], cases: Sequence[Graded]) -> list[str]:
    """Thresholds that are missed however the unjudged trials would have gone. Those exit 3 by themselves."""
    unjudged = any(trial.verdict is None for _, trials in cases for trial in trials)
    hoped = [(expected, [t if t.verdict else _ideal(expected) for t in trials]) for expected, trials in cases]
    missed = []
    for name, limit in thresholds.items():
        measure = MEASURES[name]
        best, asked = measured(measure, hoped).value, f"{measure.flag} {limit:g}"
        if unjudged and measure.lower_is_better and limit > 0:
            continue  # further claims could bring the rate down to any figure above zero
        if best is None and not unjudged:
            missed.append(f"{measure.label} has nothing to count, so it cannot meet {asked}.")
        elif best is not None and (best > limit if measure.lower_is_better else best < limit):
            missed.append(f"{measure.label} is {measured(measure, cases).text}, which misses {asked}.")
    return missed


def _ideal(expected: Outcome) -> GradedTrial:
    return GradedTrial(
        verdict="GROUNDED" if expected == "proposed" else "CORRECT_DECLINE",
        said=expected,
        allowed=expected,
        on_labelled_evidence=True,
    )


def _bounds(estimate: Estimate) -> tuple[float, float, float] | None:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    return estimate.low, estimate.value, estimate.high
