"""A model's part in a draft: the task, the flaw and the key points."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, ConfigDict

from agenteval.core.code_criteria import code_rule
from agenteval.core.meta_eval.scenario import FILL_IN, tightens
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect
from agenteval.core.schema import brief, few
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, ask, question
from agenteval.runs.scope import Scope
from agenteval.workflows.scenario.fix import Fix


class TaskReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    task: Annotated[str, brief(500)]


class KeyReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    flaw: Annotated[str, brief(400)]
    key_points: Annotated[list[Annotated[str, brief(240)]], few(3)]


@dataclass(frozen=True)
class Wording:
    """As it is made, with no model, it is left to fill in."""

    task: str = f"{FILL_IN}: what the developer was asked to build, with no hint of the bug>"
    flaw: str = ""
    key_points: list[str] = field(
        default_factory=lambda: [
            f"{FILL_IN}: what a review must say, such as 'Says that an empty list divides by zero.'>"
        ]
    )
    model: str | None = None


def plan_wording(model: ModelRef, fix: Fix) -> list[Planned]:
    return [Planned("task", model, _task(fix).request), Planned("key-points", model, _key(fix).request)]


async def draft_wording(scope: Scope, model: ModelRef, fix: Fix) -> Wording:
    task = await ask(scope, "task", model, _task(fix))
    key = await ask(scope, "key-points", model, _key(fix))
    return Wording(
        task.value.task.strip(),
        key.value.flaw.strip(),
        [point.strip() for point in key.value.key_points],
        key.model,
    )


def _task(fix: Fix) -> Question[TaskReply]:
    """The reviewer reads the task, so the call that writes it is shown nothing of the fix."""

    def check(reply: TaskReply) -> None:
        if not reply.task.strip():
            raise Defect("the task is empty")

    body = prompt("scenario-task", work=fix.work(fixed=False))
    return question(TaskReply, prompt("scenario-system"), body, judged=body, check=check)


def _key(fix: Fix) -> Question[KeyReply]:
    def check(reply: KeyReply) -> None:
        if not reply.key_points or not all(map(str.strip, reply.key_points)):
            raise Defect("there must be one to three key points, and none may be empty")
        if any(code_rule(point) or tightens(point) for point in reply.key_points):
            raise Defect('each key point must be a sentence that starts "Says that"')

    body = prompt("scenario-key-points", work=fix.work(fixed=False), message=fix.message, diff=fix.diff)
    return question(KeyReply, prompt("scenario-system"), body, judged=body, check=check)
