"""The tools that run subjects, `ab_test` and `try`: their budget, and what they return."""

from dataclasses import replace
from typing import Any

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.result import RunResult
from agenteval.core.tried import TriedCase
from agenteval.core.usage import dollars
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Suite
from agenteval.files.config import Config
from agenteval.mcp.permissions import Permissions
from agenteval.workflows.check.budget import likely_cost
from agenteval.workflows.check.gates import Gate

_OF_A_RUN = {"exit_code", "run_id", "reports", "warnings", "usage", "error"}
_OF_A_SKILL = {"id", "file", "status", "verdict", "row", "message", "notes", "difference", "worse", "better"}
_OF_A_CAUSE = {"culprits", "revert_patch", "search", "next_steps"}


def run_within_budget(suite: Suite[Any], config: Config, permissions: Permissions) -> dict[str, Any]:
    """If the likely cost is over the budget, nothing is spent, and the estimate is returned in place of a result."""
    gate, budget = Gate(suite.kind.command, config, suite), config.settings.max_cost or 0
    permissions.require_models({call.model for case in gate.queued_cases for call in case.calls})
    if (likely := likely_cost([gate])) <= budget:
        return _result(run_suite(suite, config))
    plan = run_suite(suite, replace(config, dry_run=True)).plan
    assert plan
    return {
        "status": "over_budget",
        "exitCode": 3,
        "message": f"This would likely cost {dollars(likely)}, over the server's budget of {dollars(budget)}, so "
        "nothing was run or spent. Test less at once, or ask the user to start the server with a higher --max-cost.",
        "budgetUsd": budget,
        "estimate": plan.model_dump(mode="json", exclude={"requests"}) | {"costUsd": round(likely, 4)},
    }


def _result(result: RunResult[Any]) -> dict[str, Any]:
    """The verdicts or the answers, without the many outputs that a verdict rests on."""
    skills = [each for each in result.skills if isinstance(each, SkillVerdict)]
    spoken_for = {name for skill in skills for name in skill.cases}
    found = {
        "status": {0: "done", 1: "blocked"}.get(result.exit_code, "error"),
        "message": " ".join([result.summary.headline, *result.summary.breaches]),
        **result.model_dump(mode="json", include=_OF_A_RUN),
        "cases": [_case(case) for case in result.cases if case.id not in spoken_for],
    }
    if result.command == "ab-test":
        found["skills"] = [each.model_dump(mode="json", include=_OF_A_SKILL | _OF_A_CAUSE) for each in skills]
    return found


def _case(case: Any) -> dict[str, Any]:
    found: dict[str, Any] = case.model_dump(
        mode="json", include={"id", "status", "verdict", "message", "notes"}
    )
    if isinstance(case, TriedCase):
        done = [output.transcript for output in case.outputs if output.transcript]
        found |= {
            "prompt": case.prompt,
            "steps": [f"{call.gist} ({call.outcome or 'done'})" for each in done for call in each.calls],
            "files": [f"{file.path} ({file.change})" for each in done for file in each.changed],
            "answer": case.answer,
            "scores": [score.model_dump(mode="json") for output in case.outputs for score in output.scores],
        }
    return found
