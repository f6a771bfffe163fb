"""One scenario from start to finish: review, score, compare with the baseline, confirm, explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.core.meta_eval.baseline import Entry, Setup
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.meta_eval.verdict import MetaEvalCase, decide
from agenteval.runs.scope import Scope
from agenteval.workflows.meta_eval.diagnosis import diagnose
from agenteval.workflows.meta_eval.explanation import describe
from agenteval.workflows.meta_eval.reviewers import Reviewer, run_reviews


@dataclass(frozen=True)
class ScenarioRun:
    """`earlier` is the baseline's entry. `edited` are the inputs that `--changed` found."""

    case: MetaEvalCase
    scenario: Scenario
    reviewers: Sequence[Reviewer]
    setup: Setup
    has_baseline: bool
    earlier: Entry | None
    edited: Sequence[str]

    async def run(self, scope: Scope) -> MetaEvalCase:
        case = self.case.model_copy(deep=True)
        # A result of another version of the scenario says nothing about this one.
        wordings = (self.setup.scenario, *self.scenario.reworded_from)
        before = self.earlier if self.earlier and self.earlier.scenario in wordings else None
        for rerun in (False, True):
            for review, output in await run_reviews(scope, self.scenario, self.reviewers, rerun=rerun):
                case.reviews.append(review)
                case.outputs.append(output)
            case, needs_rerun = decide(case, self.scenario, before, has_baseline=self.has_baseline)
            if not needs_rerun:
                break
        if case.status == "fail":
            case.explanation, case.explanation_evidence = await diagnose(
                scope, self.scenario, self.setup, self.earlier, self.edited
            )
        describe(case)
        return case
