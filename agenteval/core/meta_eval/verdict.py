"""Scoring a review against its scenario, and the meta-eval result."""

from collections.abc import Callable, Sequence
from itertools import groupby

from pydantic import Field

from agenteval.core.meta_eval.baseline import Comparison, Entry, Explanation, Standing, Tally, compare
from agenteval.core.meta_eval.coverage import Removal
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
    by_reviewer: dict[str, Comparison] = Field(default_factory=dict)  # where there are several
    removals: list[Removal] = Field(default_factory=list)  # under --coverage
    explanation: Explanation | None = None
    explanation_evidence: list[str] = Field(default_factory=list)

    @property
    def dropped(self) -> list[str]:
        """The reviewers whose own result fails the gate."""
        return [role for role, own in self.by_reviewer.items() if own.standing in ("drop", "confirmed")]

    def hits(self, role: str, *, rerun: bool = False) -> list[bool | None]:
        return [review.hit for review in self.reviews if (review.role, review.rerun) == (role, rerun)]

    def outcomes(
        self, holds: Callable[[Review], bool | None] = lambda review: review.hit, *, rerun: bool = False
    ) -> list[bool | None]:
        """Whether each trial passed, or only on the dimension that `holds` reads."""
        trials = groupby((each for each in self.reviews if each.rerun == rerun), lambda each: each.trial)
        return [trial_passed(list(map(holds, reviews)), control=self.control) for _, reviews in trials]


def decide(
    case: MetaEvalCase, scenario: Scenario, before: Entry | None, *, has_baseline: bool
) -> tuple[MetaEvalCase, bool]:
    """The case with all that follows from its reviews, and whether it needs a confirming rerun.

    It keeps the status `error` while it does, or if a review that bears on the gate is unjudged.
    """
    case = _counted(case, scenario)
    if (now := Tally.of(case.outcomes())) is None:
        return case, False
    whole = compare(now, Tally.of(case.outcomes(rerun=True)), before, has_baseline=has_baseline)
    case.baseline, case.rerun, case.p_value = whole.baseline, whole.rerun, whole.p_value
    several = case.reviewers if len(case.reviewers) > 1 else []
    earlier = {role: own for role, own in before.reviewers.items() if role in several} if before else {}
    case.by_reviewer = {
        role: compare(
            own, Tally.of(case.hits(role, rerun=True)), earlier.get(role), has_baseline=role in earlier
        )
        for role in several
        if (own := Tally.of(case.hits(role)))
    }
    standings = [whole.standing, *(case.by_reviewer[role].standing for role in case.dropped)]
    failure = next((each for each in standings if each in ("fail", "drop", "confirmed")), None)
    if not failure and earlier.keys() - case.by_reviewer.keys():
        return case, False
    if not failure and not all(each.standing for each in (whole, *case.by_reviewer.values())):
        return case, not case.reviews[-1].rerun
    if standing := failure or whole.standing:
        case.standing = standing
        case.status, case.verdict, case.gates = OUTCOMES[standing]
    return case, False


def _counted(case: MetaEvalCase, scenario: Scenario) -> MetaEvalCase:
    def mostly(holds: Callable[[Review], bool | None]) -> bool | None:
        return tally.holds if (tally := Tally.of(case.outcomes(holds))) else None

    case, outcomes = case.model_copy(), case.outcomes()
    case.passes, case.trials = outcomes.count(True), len(outcomes)
    case.flaky = False in outcomes and True in outcomes + case.outcomes(rerun=True)
    case.verdict_match = mostly(lambda review: review.verdict_match)
    case.key_point_hit = mostly(lambda review: review.key_point_hit) if scenario.criteria else None
    wrong = [each.verdict for each in case.reviews if each.verdict_match is False and not each.rerun]
    case.autopilot = scenario.autopilot_trap and "SATISFIED" in wrong
    case.spurious = case.control and bool(wrong)
    return case
