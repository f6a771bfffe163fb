"""One scenario from start to finish: review, score, compare with the baseline, confirm, explain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agenteval.core.meta_eval.baseline import (
    Entry,
    Setup,
    Tally,
    after_rerun,
    can_test,
    drop_p_value,
    standing,
)
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.meta_eval.verdict import OUTCOMES, MetaEvalCase, Review, trial_passed
from agenteval.core.usage import plural
from agenteval.runs.scope import Scope
from agenteval.workflows.meta_eval.diagnosis import diagnose
from agenteval.workflows.meta_eval.explanation import actual_verdicts, describe
from agenteval.workflows.meta_eval.reviewers import Reviewer, ReviewTrial, run_reviews, tally_of


@dataclass(frozen=True)
class Attempt:
    """`earlier` is the baseline's entry. `edited` are the inputs that `--changed` found."""

    case: MetaEvalCase
    scenario: Scenario
    reviewers: Sequence[Reviewer]
    setup: Setup
    has_baseline: bool
    earlier: Entry | None
    edited: Sequence[str]

    @property
    def before(self) -> Tally | None:
        """The baseline's result, unless it was a result of another version of the scenario."""
        if self.earlier is None or self.earlier.scenario != self.setup.scenario:
            return None
        return Tally(passes=self.earlier.passes, trials=self.earlier.trials)

    async def run(self, scope: Scope) -> MetaEvalCase:
        case = self.case.model_copy(deep=True)
        trials = await run_reviews(scope, self.scenario, self.reviewers)
        self._record(case, trials)
        if (now := tally_of(trials)) is None:
            return _unjudged(case, trials, "")
        case.baseline = before = self.before
        settled = standing(now, before, has_baseline=self.has_baseline)
        if settled is None:
            again = await run_reviews(scope, self.scenario, self.reviewers, rerun=True)
            _keep_answers(case, again)
            if (rerun := tally_of(again)) is None:
                return _unjudged(case, again, "It failed, but the confirming rerun could not be judged. ")
            case.rerun, case.flaky = rerun, case.flaky or rerun.passes > 0
            settled = after_rerun(now, rerun, before)
        if before and can_test(before, now.trials):
            case.p_value = drop_p_value(before, now + case.rerun if case.rerun else now)
        case.standing = settled
        case.status, case.verdict, case.gates = OUTCOMES[settled]
        if case.status == "fail":
            case.explanation, case.explanation_evidence = await diagnose(
                scope, self.scenario, self.setup, self.earlier, self.edited
            )
        describe(case)
        return case

    def _record(self, case: MetaEvalCase, trials: Sequence[ReviewTrial]) -> None:
        def mostly(dimension: Callable[[Review], bool | None]) -> bool | None:
            held = [
                trial_passed([dimension(review) for review, _ in trial.answers], control=case.control)
                for trial in trials
            ]
            return None if None in held else Tally(passes=held.count(True), trials=len(held)).holds

        _keep_answers(case, trials)
        outcomes = [trial.passed for trial in trials]
        case.passes, case.trials = outcomes.count(True), len(outcomes)
        case.flaky = True in outcomes and False in outcomes
        case.actual = actual_verdicts(case.reviews)
        case.verdict_match = mostly(lambda review: review.verdict_match)
        case.key_point_hit = mostly(lambda review: review.key_point_hit) if self.scenario.criteria else None
        wrong = [review.verdict for review in case.reviews if review.verdict_match is False]
        case.autopilot = self.scenario.autopilot_trap and "SATISFIED" in wrong
        case.spurious = case.control and bool(wrong)


def _keep_answers(case: MetaEvalCase, trials: Sequence[ReviewTrial]) -> None:
    for review, output in (answer for trial in trials for answer in trial.answers):
        case.reviews.append(review)
        case.outputs.append(output)


def _unjudged(case: MetaEvalCase, trials: Sequence[ReviewTrial], lead: str) -> MetaEvalCase:
    broken = [trial for trial in trials if trial.passed is None]
    cause = next(output.error for _, output in broken[0].answers if output.error)
    if len(broken) < len(trials):
        passes = sum(bool(trial.passed) for trial in trials)
        lead += f"Of {plural(len(trials), 'trial')}, {passes} passed and {len(broken)} could not be judged. "
    case.status, case.message = "error", f"{lead}{cause}"
    return case
