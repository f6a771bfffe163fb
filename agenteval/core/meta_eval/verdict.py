"""Scoring a review against its scenario, and the meta-eval result."""

from collections.abc import Sequence

from pydantic import Field

from agenteval.core.meta_eval.baseline import Explanation, Standing, Tally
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


def marked(review: Review, scenario: Scenario, verdict: Verdict, scores: Sequence[Score] | None) -> Review:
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
