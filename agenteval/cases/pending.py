"""What the readers accept and no runner acts on yet. A case that uses any of it is skipped."""

from agenteval.cases.case import CaseError, EvalCase
from agenteval.core.errors import InputError


def pending(case: EvalCase) -> list[InputError]:
    uses = {
        "later turns": case.turns,
        "a simulated user": case.user,
        "an earlier conversation": case.history,
        "MCP mocks": case.mocks,
        "a `run:` criterion": any(each.command for each in case.criteria),
        "a `baseline` grader": any(each.baseline for each in case.criteria),
    }
    return [
        CaseError(case, f"has {name}, which is not supported", None) for name, used in uses.items() if used
    ]
