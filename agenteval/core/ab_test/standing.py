"""Which row of the gate's table a comparison's decision falls in."""

from collections.abc import Sequence

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import Decision
from agenteval.core.ab_test.outputs import is_broken
from agenteval.core.gate import Row, row_of_failure
from agenteval.core.result import Status

STATUS: dict[Row, Status] = {
    Row.NO_WORSE: "pass",
    Row.UNTESTED: "inconclusive",
    Row.INCONCLUSIVE: "inconclusive",
    Row.WORSE: "fail",
    Row.STOPS_CASES: "fail",
    Row.UNMEASURED: "error",
    Row.OUTAGE: "error",
}


def row_of(decision: Decision, cases: Sequence[AbTestCase], *, is_edit: bool) -> Row:
    """`is_edit` says that the sides are two versions, and not two models or a skill and none."""
    if decision.blocks:
        return Row.WORSE
    if decision.reason == "often-stopped":
        return Row.UNMEASURED
    if decision.verdict is None:
        if is_edit and any(map(names_no_model, cases)):
            return Row.STOPS_CASES
        broken = (output for case in cases for output in case.outputs if is_broken(output))
        return row_of_failure(*(output.error_kind for output in broken))
    unreached = decision.reason == "not-reached" or only_tied(cases)
    if lacking_tools(cases) or (is_edit and (unreached or decision.reason == "empty-baseline")):
        return Row.UNTESTED if is_edit else Row.INCONCLUSIVE
    return Row.NO_WORSE if decision.verdict == "PASS" else Row.INCONCLUSIVE


def only_tied(cases: Sequence[AbTestCase]) -> bool:
    """Whether no trial reached the edited side files, though other cases may have tested another part of the edit."""
    ties = [output.tie for case in cases if case.side_files for output in case.outputs_of(case.proposed)]
    return bool(ties) and all(ties)


def names_no_model(case: AbTestCase) -> bool:
    """Whether the proposed side alone asks for a model that does not exist. A missing judge is not that."""
    differs = case.baseline and case.proposed and case.baseline.model != case.proposed.model
    unanswered = (output for output in case.outputs_of(case.proposed) if output.model is None)
    return bool(differs) and any(output.error_kind == "model" for output in unanswered)


def lacking_tools(cases: Sequence[AbTestCase]) -> list[str]:
    """The tools that the loop lacks, where the proposed side called for any in half of a prompt's trials or more."""
    tools: set[str] = set()
    for case in cases:
        outputs = case.outputs_of(case.proposed)
        wanted = [
            output.transcript.lacking for output in outputs if output.transcript and output.transcript.lacking
        ]
        if 2 * len(wanted) >= len(outputs):
            tools.update(*wanted)
    return sorted(tools)
