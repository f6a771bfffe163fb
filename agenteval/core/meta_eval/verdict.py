"""Scoring a review against its scenario, and the meta-eval result."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Literal

from pydantic import Field

from agenteval.core.meta_eval.baseline import (
    FAILURES,
    Assessment,
    BaselineEntry,
    Explanation,
    Standing,
    Tally,
    assess_fixed,
)
from agenteval.core.meta_eval.coverage import Removal
from agenteval.core.meta_eval.scenario import Scenario, Verdict
from agenteval.core.records import Record
from agenteval.core.result import Case, Status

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


WHOLE = ""  # in place of a role: the scenario, which any of its reviewers may pass


class Review(Record):
    """One reviewer's answer in one trial. What could not be measured is None.

    A review that states no verdict has none, and does not match. `stopped` means cut off or refused.
    """

    role: str
    trial: int
    rerun: bool = False
    verdict: Verdict | None = None
    verdict_read_by: Literal["code", "judge"] | None = None
    verdict_match: bool | None = None
    key_point_hit: bool | None = None
    stopped: bool = False

    @property
    def hit(self) -> bool | None:
        """Both dimensions, with no partial credit."""
        return None if self.key_point_hit is None else bool(self.verdict_match and self.key_point_hit)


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
    old_role: Tally | None = None  # these two count the pairs that were run side by side
    new_role: Tally | None = None
    p_value: float | None = None
    by_reviewer: dict[str, Assessment] = Field(default_factory=dict)  # where there are several
    removals: list[Removal] = Field(default_factory=list)  # under --coverage
    explanation: Explanation | None = None
    explanation_evidence: list[str] = Field(default_factory=list)

    @property
    def dropped(self) -> list[str]:
        """The reviewers whose own result fails the gate."""
        return [role for role, own in self.by_reviewer.items() if own.standing in ("drop", "confirmed")]

    def hits(self, role: str, *, rerun: bool = False) -> list[bool | None]:
        """Whether each trial passed, for one reviewer or for the WHOLE scenario."""
        if role == WHOLE:
            return self.outcomes(rerun=rerun)
        return [review.hit for review in self.reviews if (review.role, review.rerun) == (role, rerun)]

    def outcomes(
        self, holds: Callable[[Review], bool | None] = lambda review: review.hit, *, rerun: bool = False
    ) -> list[bool | None]:
        """Whether each trial passed, or only on the dimension that `holds` reads."""
        trials = groupby((each for each in self.reviews if each.rerun == rerun), lambda each: each.trial)
        return [trial_passed(list(map(holds, reviews)), control=self.control) for _, reviews in trials]


def decide_fixed(
    case: MetaEvalCase, scenario: Scenario, before: BaselineEntry | None, *, has_baseline: bool
) -> tuple[MetaEvalCase, bool]:
    """The case after a fixed number of trials, and whether it needs a confirming rerun."""
    earlier = baselines(case, before)
    assessed = {
        role: assess_fixed(
            now,
            Tally.of(case.hits(role, rerun=True)),
            earlier.get(role),
            has_baseline=has_baseline if role == WHOLE else role in earlier,
        )
        for role in (WHOLE, *several(case))
        if (now := Tally.of(case.hits(role)))
    }
    gating = {WHOLE, *earlier}
    case = decide(case, scenario, {role: assessed.get(role) for role in gating}, assessed)
    return case, case.standing is None and gating <= assessed.keys() and not case.reviews[-1].rerun


def decide(
    case: MetaEvalCase,
    scenario: Scenario,
    gating: Mapping[str, Assessment | None],
    reported: Mapping[str, Assessment | None],
) -> MetaEvalCase:
    """The case with all that follows from its assessments, which are by role, with the WHOLE scenario's.

    One failure among the `gating` is enough. Otherwise the status stays `error` until each has a standing.
    """
    case = _counted(case, scenario)
    case.by_reviewer = {role: own for role, own in {**reported, **gating}.items() if own and role != WHOLE}
    if not (whole := gating[WHOLE]):
        return case
    for name in ("baseline", "rerun", "old_role", "new_role", "p_value"):
        setattr(case, name, getattr(whole, name))
    standings = [whole.standing, *(each.standing if each else None for each in gating.values())]
    failure = next((each for each in standings if each in FAILURES), None)
    if standing := failure or (whole.standing if all(standings) else None):
        case.standing = standing
        case.status, case.verdict, case.gates = OUTCOMES[standing]
    return case


def several(case: MetaEvalCase) -> list[str]:
    """The reviewers that have a result of their own beside the scenario's. A lone reviewer does not."""
    return case.reviewers if len(case.reviewers) > 1 else []


def baselines(case: MetaEvalCase, entry: BaselineEntry | None) -> dict[str, Tally]:
    """The baseline's results for the WHOLE scenario and for its reviewers, as far as it has them."""
    own = {role: tally for role, tally in entry.reviewers.items() if role in several(case)} if entry else {}
    return {WHOLE: entry, **own} if entry else {}


def _counted(case: MetaEvalCase, scenario: Scenario) -> MetaEvalCase:
    def mostly(holds: Callable[[Review], bool | None]) -> bool | None:
        return tally.holds if (tally := Tally.of(case.outcomes(holds))) else None

    case, outcomes = case.model_copy(), case.outcomes()
    case.passes, case.trials = outcomes.count(True), len(outcomes)
    case.flaky = False in outcomes and True in outcomes + case.outcomes(rerun=True)
    case.verdict_match = mostly(lambda review: review.verdict_match)
    case.key_point_hit = mostly(lambda review: review.key_point_hit) if scenario.criteria else None
    wrong = [each.verdict for each in case.reviews if each.verdict and not (each.verdict_match or each.rerun)]
    case.autopilot = scenario.autopilot_trap and "SATISFIED" in wrong
    case.spurious = case.control and bool(wrong)
    return case
