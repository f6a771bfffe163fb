"""Asking a model for a structured observation: call, validate, repair at most twice, cache."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from agenteval.core import limits
from agenteval.core.base import digest
from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.messages import Message, Reply, Request, Schema
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect, read_object
from agenteval.core.schema import schema_of, sketch
from agenteval.core.usage import total_cost
from agenteval.files.templates import prompt as render_prompt
from agenteval.runs.scope import Scope, together

REPAIRS = 2

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass(frozen=True)
class Question(Generic[T]):
    """`read` validates a reply or raises Defect. `narrowed` asks again without the keys already settled."""

    request: Request
    read: Callable[[dict[str, Any]], T]
    narrowed: Callable[[Collection[str]], Request] | None = None


@dataclass(frozen=True)
class Answer(Generic[T]):
    """The cost and time include repairs. `text` is the last reply as it came."""

    value: T
    model: str
    text: str
    cost_usd: float | None = 0.0
    seconds: float = 0.0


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


async def ask(scope: Scope, label: str, model: ModelRef, asked: Question[T]) -> Answer[T]:
    """A fresh, validated answer, or NotJudged. Subjects are asked this way."""
    return (await _insist(scope, label, model, asked))[0]


async def judge(
    scope: Scope, label: str, asked: Question[T], model: ModelRef | None = None
) -> list[Answer[T]]:
    """The judge's answers, one for each vote, each from the cache or from a call of its own."""
    votes, model = scope.config.settings.votes, model or scope.config.judge
    return await together(
        _vote(scope, label if votes == 1 else f"{label}-vote{vote}", model, asked, (vote, votes))
        for vote in range(1, votes + 1)
    )


async def judge_once(scope: Scope, label: str, asked: Question[T]) -> Answer[T]:
    """One cached answer from the judge, for advice that no vote could settle."""
    return await _vote(scope, label, scope.config.judge, asked, (1, 1))


async def _vote(
    scope: Scope, label: str, model: ModelRef, asked: Question[T], vote: tuple[int, int]
) -> Answer[T]:
    key = digest(model, asked.request, vote)
    if cached := scope.run.cache.get(key):
        try:
            value = asked.read(cached.data)
        except Defect:
            pass
        else:
            reply = Reply(json.dumps(cached.data, indent=2, ensure_ascii=False), cached.model)
            scope.keep_exchange(label, model, asked.request, reply, "From the cache; no call was made.")
            scope.usage.cached_judgments += 1
            scope.usage.note_answer(str(model), cached.model)
            return Answer(value, cached.model, reply.text)
    answer, data = await _insist(scope, label, model, asked)
    scope.run.cache.put(key, data, answer.model)
    return answer


async def _insist(
    scope: Scope, label: str, model: ModelRef, asked: Question[T]
) -> tuple[Answer[T], dict[str, Any]]:
    request = asked.request
    if len(request.quotable or "") > limits.JUDGED_CHARS:
        raise NotJudged(
            f"The text is over the limit of {limits.JUDGED_CHARS:,} characters, and is never cut to fit. Split it."
        )
    settled: dict[str, Any] = {}
    replies: dict[str, Reply] = {}
    for attempt in range(REPAIRS + 1):
        name = f"{label}-repair{attempt}" if attempt else label
        reply = replies[name] = await scope.call(name, model, request)
        try:
            if reply.fault:
                raise Defect(reply.fault)
            data = {**read_object(reply.text, request.quotable or ""), **settled}
            value = asked.read(data)
        except Defect as defect:
            problem, settled = str(defect), defect.valid or settled
        else:
            cost = total_cost(each.cost_usd for each in replies.values())
            return Answer(
                value, reply.model, reply.text, cost, sum(r.seconds for r in replies.values())
            ), data
        request = asked.narrowed(settled) if settled and asked.narrowed else asked.request
        request = replace(request, prompt=render_prompt("repair", prompt=request.prompt, defect=problem))
    scope.discard(replies)
    raise NotJudged(f"{model} gave no usable reply in {REPAIRS + 1} tries: {problem}.{reply.remedy}")


def _describe(fault: Any) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f'"{place}" is missing'
    if fault["type"] == "model_type":
        return f"{json.dumps(place) if place else 'it'} is not an object"
    given = one_line(json.dumps(fault["input"], ensure_ascii=False), 60)
    return f'"{place}" is {given}, but {fault["msg"].replace("Input", "it").removeprefix("Value error, ")}'
