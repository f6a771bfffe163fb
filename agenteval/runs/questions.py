"""Asking a model for a structured observation: call, validate, repair at most twice."""

import json
from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from agenteval.core import limits
from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.messages import Message, Reply, Request, Schema
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect, read_object
from agenteval.core.schema import schema_of, sketch
from agenteval.core.usage import Tokens, total_cost
from agenteval.files.templates import prompt as render_prompt
from agenteval.runs.scope import Scope

REPAIRS = 2

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass(frozen=True)
class Question(Generic[T]):
    """A request, and how to read its reply.

    `read` validates a reply or raises Defect. It sees what `keyed` makes of the reply.

    A Defect names the keys that were valid, and `narrowed` makes a request for the others.
    """

    request: Request
    read: Callable[[dict[str, Any]], T]
    narrowed: Callable[[Collection[str]], Request] | None = None
    keyed: Callable[[dict[str, Any]], dict[str, Any]] = dict


@dataclass(frozen=True)
class Answer(Generic[T]):
    """The cost and time include repairs. `text` is the last reply as it came, and `data` all that was valid."""

    value: T
    model: str
    text: str
    cost_usd: float | None = 0.0
    seconds: float = 0.0
    data: dict[str, Any] = field(default_factory=dict)
    tokens: Tokens = field(default_factory=Tokens)


def shaped(
    system: str,
    prompt: str,
    schema: Schema,
    judged: str | None = None,
    history: tuple[Message, ...] = (),
) -> Request:
    """A request for JSON, with the shape in the prompt too."""
    text = render_prompt("shaped", prompt=prompt, shape=sketch(schema))
    return Request(system, text, schema, history, judged)


def question(
    reply: type[ModelT],
    system: str,
    prompt: str,
    *,
    judged: str | None = None,
    history: tuple[Message, ...] = (),
    check: Callable[[ModelT], None] | None = None,
) -> Question[ModelT]:
    """A question whose answer is a pydantic model. `check` may raise Defect; `judged` is the untrusted text."""

    def read(data: dict[str, Any]) -> ModelT:
        value = validated(reply, data)
        if check:
            check(value)
        return value

    return Question(shaped(system, prompt, schema_of(reply), judged, history), read)


def validated(model: type[ModelT], data: Any) -> ModelT:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Defect("; ".join(map(_describe, error.errors()[:5]))) from None


async def ask(
    scope: Scope, label: str, model: ModelRef, asked: Question[T], *, is_subject: bool = False
) -> Answer[T]:
    """A fresh, validated answer, or NotJudged. A subject that is cut off or refused gives its own kind."""
    request = asked.request
    if len(request.quotable or "") > limits.JUDGED_CHARS:
        raise NotJudged(
            f"The text is over the limit of {limits.JUDGED_CHARS:,} characters, and is never cut to fit. Split it.",
            "request",
        )
    settled: dict[str, Any] = {}
    replies: dict[str, Reply] = {}
    for attempt in range(REPAIRS + 1):
        name = f"{label}-repair{attempt}" if attempt else label
        reply = replies[name] = await scope.call(name, model, request)
        try:
            if reply.fault:
                raise Defect(reply.fault)
            data = {**asked.keyed(read_object(reply.text, request.quotable or "")), **settled}
            value = asked.read(data)
        except Defect as defect:
            problem, settled = str(defect), defect.valid or settled
        else:
            cost = total_cost(each.cost_usd for each in replies.values())
            seconds = sum(each.seconds for each in replies.values())
            tokens = Tokens(*map(sum, zip(*(astuple(each.tokens) for each in replies.values()), strict=True)))
            return Answer(value, reply.model, reply.text, cost, seconds, data, tokens)
        if reply.is_final:
            break
        request = asked.narrowed(settled) if settled and asked.narrowed else asked.request
        request = replace(request, prompt=render_prompt("repair", prompt=request.prompt, defect=problem))
    scope.discard(replies)
    tries = f" in {len(replies)} tries" if len(replies) > 1 else ""
    kind = reply.failure_kind if is_subject else "reply"
    raise NotJudged(f"{model} gave no usable reply{tries}: {problem}.{reply.remedy}", kind)


def _describe(fault: Any) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f'"{place}" is missing'
    if fault["type"] == "model_type":
        return f"{json.dumps(place) if place else 'it'} is not an object"
    given = one_line(json.dumps(fault["input"], ensure_ascii=False), 60)
    return f'"{place}" is {given}, but {fault["msg"].replace("Input", "it").removeprefix("Value error, ")}'
