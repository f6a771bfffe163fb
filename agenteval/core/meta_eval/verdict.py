"""Scoring a review against its scenario, and the meta-eval result."""

from collections.abc import Callable, Sequence
from itertools import groupby

from pydantic import Field

from agenteval.core.meta_eval.baseline import (
    Explanation,
    Standing,
    Tally,
    after_rerun,
    can_test,
    drop_p_value,
    standing,
)
from agenteval.core.meta_eval.scenario import Scenario, Verdict
from agenteval.core.records import Record
from agenteval.core.result import Case, Status
from agenteval.core.rubric import Score

# The status, the word in reports, and whether the status can fail the gate.
OUTCOMES: dict[Standing, tuple[Status, str, bool]] = {
    "pass": ("pass", "PASS", True),
    "fail": ("fail", "FAIL", True),
    "drop": ("fail", "FAIL", True),
    "confirmed": ("fail", "FAIL", True),
    "known": ("fail", "KNOWN_FAILURE", False),
    "noise": ("inconclusive", "INCONCLUSIVE", True),
    "unconfirmed": ("inconclusive", "INCONCLUSIVE", True),
}


class Review(Record):
    """One reviewer's answer in one trial. What could not be measured is None."""

    role: str
    trial: int
    rerun: bool = False
    verdict: Verdict | None = None
    verdict_match: bool | None = None
    key_point_hit: bool | None = None

    @property
    def hit(self) -> bool | None:
        """Both dimensions, with no partial credit."""
        return None if self.key_point_hit is None else bool(self.verdict_match and self.key_point_hit)


def scored(review: Review, scenario: Scenario, verdict: Verdict, scores: Sequence[Score] | None) -> Review:
    """`scores` is None when the judge gave none."""
    hit = None if scores is None else all(score.good for score in scores)
    return review.model_copy(
        update={"verdict": verdict, "verdict_match": verdict in scenario.expected, "key_point_hit": hit}
    )


def trial_passed(hits: Sequence[bool | None], *, control: bool) -> bool | None:
    """One reviewer's full hit catches a flaw; one reviewer's objection spoils a control."""
    deciding = not control
    return deciding if deciding in hits else None if None in hits else not deciding


class MetaEvalCase(Case):
    """One scenario. `reviews` and `outputs` are in step: the same answer stands at the same index."""

    title: str = ""
    flaw: str = ""
    control: bool = False
    reviewers: list[str] = Field(default_factory=list)
    missing_roles: list[str] = Field(default_factory=list)
    expected: list[Verdict] = Field(default_factory=list)
    actual: str = ""
    reviews: list[Review] = Field(default_factory=list)
    # Over the trials, without any rerun. The two dimensions are true when they hold in most.
    passes: int = 0
    trials: int = 0
    verdict_match: bool | None = None
    key_point_hit: bool | None = None
    flaky: bool = False
    autopilot: bool = False
    spurious: bool = False
    standing: Standing | None = None
    baseline: Tally | None = None
    rerun: Tally | None = None
    p_value: float | None = None
    explanation: Explanation | None = None
    explanation_evidence: list[str] = Field(default_factory=list)

    @property
    def unjudged(self) -> bool:
        return None in self.outcomes() or None in self.outcomes(rerun=True)

    def outcomes(
        self, holds: Callable[[Review], bool | None] = lambda review: review.hit, *, rerun: bool = False
    ) -> list[bool | None]:
        """Whether each trial passed, or only on the dimension that `holds` reads."""
        trials = groupby((each for each in self.reviews if each.rerun == rerun), lambda each: each.trial)
        return [trial_passed(list(map(holds, reviews)), control=self.control) for _, reviews in trials]


def decide(
    case: MetaEvalCase, scenario: Scenario, before: Tally | None, *, has_baseline: bool
) -> MetaEvalCase:
    """The case with all that follows from its reviews. It has no standing if it is unjudged, or needs a rerun."""
    case, outcomes = case.model_copy(), case.outcomes()
    case.passes, case.trials = outcomes.count(True), len(outcomes)
    case.flaky = False in outcomes and True in outcomes + case.outcomes(rerun=True)
    case.verdict_match = _mostly(case.outcomes(lambda review: review.verdict_match))
    if scenario.criteria:
        case.key_point_hit = _mostly(case.outcomes(lambda review: review.key_point_hit))
    wrong = [each.verdict for each in case.reviews if each.verdict_match is False and not each.rerun]
    case.autopilot = scenario.autopilot_trap and "SATISFIED" in wrong
    case.spurious = case.control and bool(wrong)
    if (now := _tally(outcomes)) is None:
        return case
    case.baseline = before = before and Tally(passes=before.passes, trials=before.trials)
    case.rerun = _tally(case.outcomes(rerun=True))
    case.standing = (
        after_rerun(now, case.rerun, before)
        if case.rerun
        else standing(now, before, has_baseline=has_baseline)
    )
    if case.standing:
        case.status, case.verdict, case.gates = OUTCOMES[case.standing]
        if before and can_test(before, now.trials):
            case.p_value = drop_p_value(before, now + case.rerun if case.rerun else now)
    return case


def _tally(outcomes: Sequence[bool | None]) -> Tally | None:
    """None unless every trial was judged: leaving some out would skew the rest."""
    return (
        Tally(passes=outcomes.count(True), trials=len(outcomes))
        if outcomes and None not in outcomes
        else None
    )


def _mostly(outcomes: Sequence[bool | None]) -> bool | None:
    return tally.holds if (tally := _tally(outcomes)) else None
