"""What the outcome judge is asked: a score for each criterion, with a quote from the diff or the test output."""

from collections.abc import Sequence
from typing import Annotated, Any

from agenteval.core.acceptance.verdict import Confidence
from agenteval.core.outcome.verdict import Judgment, satisfaction
from agenteval.core.quotes import find_quote
from agenteval.core.records import Record
from agenteval.core.rubric import Criterion, Score
from agenteval.core.schema import Lower, brief, closed_object, schema_of
from agenteval.files.templates import prompt
from agenteval.graders.judge import Binary, Scheme, by_id, scores_schema, verified_scores
from agenteval.runs.questions import Question, shaped, validated
from agenteval.workflows.acceptance.sections import Section
from agenteval.workflows.outcome.evidence import Evidence


class _Conclusion(Record):
    rationale: Annotated[str, brief(400)]
    confidence: Annotated[Confidence, Lower]


def outcome_question(
    file: str, section: Section, criteria: Sequence[Criterion], evidence: Evidence
) -> Question[Judgment]:
    """The judge's question. A repair asks for all the scores again, since the confidence covers them together."""
    work = evidence.without(file)

    def vet(score: Score) -> str | None:
        if score.good and work != evidence.text and not find_quote(score.quote, work):
            return "the quote is from the specification itself, which shows nothing about the work"
        return None

    def read(data: dict[str, Any]) -> Judgment:
        scores = verified_scores(data, criteria, evidence.text, Scheme(vet=vet))
        said = validated(_Conclusion, data)
        return Judgment(scores=scores, verdict=satisfaction(scores), **dict(said))

    scores = scores_schema(Binary, [criterion.id for criterion in criteria])
    schema = closed_object({"scores": scores, **schema_of(_Conclusion)["properties"]})
    body = prompt("outcome", section=section.text, kind=section.kind, criteria=criteria, evidence=evidence)
    request = shaped(prompt("outcome-system"), body, schema, judged=evidence.text)
    return Question(request, read, keyed=lambda reply: by_id(reply, criteria))
