"""The acceptance judge: can this section's success be measured? Shared with `calibrate`."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator, Field

from agenteval.core.acceptance.verdict import Confidence, Measurability, SectionKind, settle
from agenteval.core.models import ModelRef
from agenteval.core.records import Record
from agenteval.core.schema import Lower, Upper, brief, few
from agenteval.files.templates import prompt
from agenteval.graders.votes import judge
from agenteval.runs.questions import Question, question
from agenteval.runs.scope import Scope


class Remark(Record):
    target: Annotated[str, brief(160)]
    message: Annotated[str, brief(240)]


class Observation(Record):
    """The rationale comes first, so that the verdict is written after it."""

    rationale: Annotated[str, brief(400)]
    criteria_findings: Annotated[list[Remark], few(6)]
    # With no tests shown there can be none, so whatever is here is dropped.
    coverage_findings: Annotated[list[Remark], few(0), BeforeValidator(lambda _: [])] = Field(
        default_factory=list
    )
    measurability: Annotated[Measurability, Upper]
    confidence: Annotated[Confidence, Lower]


@dataclass(frozen=True)
class Measured:
    observation: Observation
    votes: dict[str, int] | None


def measurability_question(section: str, kind: SectionKind) -> Question[Observation]:
    body = prompt("acceptance", section=section, kind=kind)
    return question(Observation, prompt("acceptance-system"), body, judged=section)


async def measure(
    scope: Scope, label: str, asked: Question[Observation], model: ModelRef | None = None
) -> Measured:
    votes = [answer.value for answer in await judge(scope, label, asked, model)]
    return Measured(*settle(votes, "measurability"))
