"""Scoring one output against a case."""

from agenteval.core.result import Output
from agenteval.core.rubric import Score
from agenteval.files.config import Config
from agenteval.judging.scoring import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.ab_test.case import EvalCase


async def score_output(scope: Scope, label: str, case: EvalCase, output: Output) -> list[Score]:
    """A score for each of the case's criteria, in order, or NotJudged."""
    return await score(scope, label, task=case.prompt, text=output.text, criteria=case.criteria)


def plan_scores(config: Config, case: EvalCase, outputs: int) -> list[Planned]:
    return plan_scoring(config, "score", task=case.prompt, criteria=case.criteria, times=outputs)
