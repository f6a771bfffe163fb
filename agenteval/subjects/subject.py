"""The thing under test, and the one way to run it."""

from dataclasses import dataclass
from typing import Any, TypeVar

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.core.result import Output
from agenteval.runs.questions import Answer, Question, ask
from agenteval.runs.scope import Scope

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    """A model and all that it is told. It is built without the criteria, so it cannot be shown them."""

    model: ModelRef
    request: Request


async def run_subject(scope: Scope, label: str, subject: Subject, output: Output) -> None:
    """Fill in `output` with what the subject writes, always afresh. Raises NotJudged unless that is whole."""
    reply = await scope.call(label, subject.model, subject.request)
    if reply.fault:
        scope.discard([label])
        raise NotJudged(f"{subject.model}: {reply.fault}.{reply.remedy}")
    _record(output, Answer(None, reply.model, reply.text, reply.cost_usd, reply.seconds))
    output.text = reply.text


async def ask_subject(scope: Scope, label: str, model: ModelRef, asked: Question[T], output: Output) -> T:
    """The same for a subject that must answer in a given shape. The caller puts the answer into words."""
    answer = await ask(scope, label, model, asked)
    _record(output, answer)
    return answer.value


def _record(output: Output, answer: Answer[Any]) -> None:
    output.model, output.cost_usd, output.seconds = answer.model, answer.cost_usd, answer.seconds
