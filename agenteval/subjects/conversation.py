"""The tool loop: a model calls tools and reads their results, until it stops or the toolbox closes."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Message, Reply, Request, ToolCall
from agenteval.core.models import ModelRef
from agenteval.core.result import Output
from agenteval.core.usage import total_cost
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.runs.questions import Answer, ask, question
from agenteval.runs.scope import Scope
from agenteval.subjects.toolbox import Toolbox

NextMessage = Callable[[], Awaitable[str | None]]  # the user's, once the model has answered


def has_native_tools(config: Config, model: ModelRef) -> bool:
    """Told by name, so that a dry run need not import the provider."""
    return config.settings.tool_calls == "native" and model.provider not in ("local", "claude-code")


def step_label(label: str, step: int) -> str:
    return f"{label}-step{step:02}"


async def run_native_loop(
    scope: Scope,
    label: str,
    model: ModelRef,
    request: Request,
    toolbox: Toolbox,
    user: NextMessage | None = None,
) -> None:
    """Earlier turns are sent back exactly as they came, which keeps them in the prompt cache."""
    request, step = replace(request, tools=toolbox.tools), 0
    while toolbox.is_open:
        step += 1
        reply = await whole_reply(scope, step_label(label, step), model, request)
        if step == 1 and not model.is_claude and _dropped_the_tools(request, reply):
            scope.discard([step_label(label, step)])
            raise NotJudged(
                f"{model}: the server counted {reply.tokens.input} tokens in, too few to include the tools. "
                "Set AGENTEVAL_TOOL_CALLS=json, or serve a model whose chat template has tools.",
                "reply",
            )
        toolbox.note_turn(reply)
        message = await user() if user and not reply.calls else None
        if not reply.calls and message is None:
            return
        results = tuple([await toolbox.use(call) for call in reply.calls])
        request = replace(
            request, history=(*request.messages, reply.message), results=results, prompt=message or ""
        )


def _dropped_the_tools(request: Request, reply: Reply) -> bool:
    """llama.cpp does so in silence if the model's chat template has no place for them. A word takes a token or more."""
    if reply.calls or not request.tools:
        return False
    text = " ".join([request.system, request.prompt, *(tool.description for tool in request.tools)])
    return 0 < reply.tokens.input < len(re.findall(r"\w+", text))


class Action(BaseModel):
    """One call as a JSON reply. A subclass has all tools' arguments side by side, as few providers take a union."""

    model_config = ConfigDict(defer_build=True)

    tool: Any

    def as_call(self, toolbox: Toolbox) -> ToolCall | str:
        """With the arguments that its tool takes, and that were filled in. A subclass may give a last message."""
        taken = next(tool.schema["properties"] for tool in toolbox.tools if tool.name == self.tool)
        return ToolCall(
            "", self.tool, {key: value for key, value in self.model_dump().items() if key in taken and value}
        )


async def run_json_loop(
    scope: Scope,
    label: str,
    model: ModelRef,
    request: Request,
    toolbox: Toolbox,
    shape: type[Action],
    user: NextMessage | None = None,
) -> None:
    """For a provider with no tool calls of its own. Each turn is one reply of the given shape."""
    text: str | None = request.prompt
    history, step = request.history, 0
    while toolbox.is_open and text is not None:
        step += 1
        asked = question(shape, request.system, text, history=history)
        answer = await ask(scope, step_label(label, step), model, asked, is_subject=True)
        history += (asked.request.messages[-1], Message.of("assistant", answer.text))
        call = answer.value.as_call(toolbox)
        if isinstance(call, str):
            toolbox.note_turn(replace(as_reply(answer), text=call))
            text = await user() if user else None
        else:
            toolbox.note_turn(replace(as_reply(answer), parts=(call,)))
            text = prompt("tool-result", tool=call.name, result=(await toolbox.use(call)).text)


async def whole_reply(scope: Scope, label: str, model: ModelRef, request: Request) -> Reply:
    reply = await scope.call(label, model, request)
    if reply.fault:
        scope.discard([label])
        raise NotJudged(f"{model}: {reply.fault}.{reply.remedy}", reply.failure_kind)
    return reply


def as_reply(answer: Answer[Any]) -> Reply:
    """What an answer and its repairs used, as if they were one call."""
    return Reply("", answer.model, tokens=answer.tokens, cost_usd=answer.cost_usd, seconds=answer.seconds)


def record_use(output: Output, replies: Sequence[Reply]) -> None:
    if replies:
        output.model = replies[-1].model
        output.cost_usd = total_cost(reply.cost_usd for reply in replies)
        output.seconds = round(sum(reply.seconds for reply in replies), 3)
        output.input_tokens = sum(reply.tokens.input for reply in replies)
        output.output_tokens = sum(reply.tokens.output for reply in replies)
