"""The tool loop: a model calls tools and reads their results, until it stops or the toolbox closes."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from agenteval.core.messages import Message, Reply, Request, ToolCall
from agenteval.core.models import ModelRef
from agenteval.files.templates import prompt
from agenteval.runs.questions import ask, question
from agenteval.runs.scope import Scope
from agenteval.subjects.toolbox import Toolbox


class Action(BaseModel):
    """One call as a JSON reply. A subclass has all tools' arguments side by side, as few providers take a union."""

    model_config = ConfigDict(defer_build=True)

    tool: Any

    def as_call(self, toolbox: Toolbox) -> ToolCall:
        """With the arguments that its tool takes, and that were filled in."""
        taken = next(tool.schema["properties"] for tool in toolbox.tools if tool.name == self.tool)
        return ToolCall(
            "", self.tool, {key: value for key, value in self.model_dump().items() if key in taken and value}
        )


async def run_json_loop(
    scope: Scope, label: str, model: ModelRef, request: Request, toolbox: Toolbox, shape: type[Action]
) -> None:
    """For a provider with no tool calls of its own. Each turn is one reply of the given shape."""
    text = request.prompt
    history: tuple[Message, ...] = ()
    while toolbox.is_open:
        asked = question(shape, request.system, text, history=history)
        answer = await ask(scope, f"{label}-step{len(history) // 2 + 1:02}", model, asked)
        call = answer.value.as_call(toolbox)
        toolbox.note_turn(
            Reply("", answer.model, cost_usd=answer.cost_usd, seconds=answer.seconds, parts=(call,))
        )
        result = await toolbox.use(call)
        history += (asked.request.messages[-1], Message.of("assistant", answer.text))
        text = prompt("tool-result", tool=call.name, result=result.text)
