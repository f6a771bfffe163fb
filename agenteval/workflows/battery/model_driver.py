"""The `model` driver. Each turn is one schema-constrained action, so it needs no provider's own tool calling."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agenteval.core.battery.investigation import Outcome, Stance, Value
from agenteval.core.messages import Message
from agenteval.core.models import ModelRef
from agenteval.core.schema import Lower, brief, few
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, ask, question
from agenteval.runs.scope import Scope
from agenteval.workflows.battery import tools
from agenteval.workflows.battery.driver import Driver, estimated, task_prompt
from agenteval.workflows.battery.investigation import Assignment, Investigation, Limits


class _Claim(BaseModel):
    model_config = ConfigDict(defer_build=True)

    statement: Annotated[str, brief(300)]
    evidence: Annotated[list[Annotated[str, brief(8)]], few(6)] = Field(default=[])
    stance: Annotated[Stance, Lower] = "supports"


class _Action(BaseModel):
    """Every tool's arguments side by side, because not every provider takes a union."""

    model_config = ConfigDict(defer_build=True)

    tool: tools.ToolName
    query: Annotated[str, brief(100)] = ""
    path: Annotated[str, brief(200)] = ""
    start: int = 0
    end: int = 0
    claims: Annotated[list[_Claim], few(8)] = Field(default=[])
    value: Annotated[Value, brief(500)] = ""
    reason: Annotated[str, brief(240)] = ""
    outcome: Annotated[Literal["none", Outcome], Lower] = "none"

    @property
    def arguments(self) -> dict[str, Any]:
        """Those that this tool takes, and that were filled in."""
        taken = tools.TOOLS[self.tool].model_fields
        return {name: value for name, value in self.model_dump().items() if name in taken and value}


class ModelDriver(Driver):
    def __init__(self, model: ModelRef) -> None:
        self._model = model

    def plan(self, assignment: Assignment, limits: Limits, trials: int) -> list[Planned]:
        request = _turn(task_prompt(assignment.target, limits), ()).request
        return [estimated(self._model, request, limits, trials)]

    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        text = task_prompt(investigation.assignment.target, investigation.limits)
        history: tuple[Message, ...] = ()
        while investigation.is_open:
            asked = _turn(text, history)
            answer = await ask(scope, f"{label}-step{len(history) // 2 + 1:02}", self._model, asked)
            action, investigation.model = answer.value, answer.model
            response = investigation.call(
                action.tool, action.arguments, cost_usd=answer.cost_usd, seconds=answer.seconds
            )
            history += (asked.request.messages[-1], Message.of("assistant", answer.text))
            text = prompt("battery-result", tool=action.tool, result=json.dumps(response, ensure_ascii=False))


def _turn(text: str, history: tuple[Message, ...]) -> Question[_Action]:
    return question(_Action, prompt("battery-system", tools=tools.descriptions()), text, history=history)
