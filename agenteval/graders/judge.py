"""Scoring one text against criteria. No score leaves here without a quote that code found in the text."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from agenteval.core.code_criteria import code_rule, decide
from agenteval.core.escape import one_line
from agenteval.core.messages import Request, Schema
from agenteval.core.models import ModelRef
from agenteval.core.quotes import find_quote, is_quotable
from agenteval.core.replies import Defect
from agenteval.core.required_actions import uphold
from agenteval.core.rubric import Criterion, Score, majority
from agenteval.core.schema import Lower, brief, closed_object, schema_of
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import quote_in_a_body
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.graders.votes import judge
from agenteval.runs.planning import Planned
from agenteval.runs.questions import Question, shaped, validated
from agenteval.runs.scope import Scope

TOKENS_PER_SCORE = 90


class _Observed(BaseModel):
    model_config = ConfigDict(defer_build=True)

    quote: Annotated[str, brief(240)]
    reason: Annotated[str, brief(240)]


class Binary(_Observed):
    result: Annotated[Literal["met", "unmet", "ambiguous"], Lower]


class Graded(_Observed):
    """With partial credit, and what must change when the work falls short."""

    result: Annotated[Literal["met", "partial", "unmet", "ambiguous"], Lower]
    change: Annotated[str, brief(300)] = ""


@dataclass(frozen=True)
class Scheme:
    """How a command has its texts scored. `vet` names a further defect in a score, to be repaired."""

    system: str = "judge-system"
    shape: type[Binary] | type[Graded] = Binary
    vet: Callable[[Score], str | None] | None = None
    transcript: Transcript | None = None


BINARY = Scheme()


async def score(
    scope: Scope,
    label: str,
    *,
    task: str,
    text: str,
    criteria: Sequence[Criterion],
    scheme: Scheme = BINARY,
    model: ModelRef | None = None,
    transcript: Transcript | None = None,
) -> list[Score]:
    """A score for every criterion, in order, or NotJudged. The text must already be on disk.

    Give the `transcript` when the text is its rendering, so that a deed is met only by a call.
    """
    scheme = replace(scheme, transcript=transcript) if transcript else scheme
    scores = {criterion.id: found for criterion in criteria if (found := decide(criterion, text))}
    rest = [criterion for criterion in criteria if criterion.id not in scores]
    if not is_quotable(text):
        reason = "The text holds no words." if text.strip() else "The text is empty."
        scores |= {criterion.id: Score.of(criterion, "unmet", reason, None, "code") for criterion in rest}
    elif rest:
        answers = await judge(scope, label, _question(task, text, rest, scheme), model)
        for votes in zip(*(answer.value for answer in answers), strict=True):
            scores[votes[0].id] = majority(votes)
    return [scores[criterion.id] for criterion in criteria]


def plan_scoring(
    config: Config,
    label: str,
    *,
    task: str,
    criteria: Sequence[Criterion],
    text: str | None = None,
    times: int = 1,
    scheme: Scheme = BINARY,
    model: ModelRef | None = None,
) -> list[Planned]:
    """The calls that `score` would make. Without `text`, for an output that is yet to be written."""
    rest = [criterion for criterion in criteria if not code_rule(criterion.text)]
    if not rest or (text is not None and not is_quotable(text)):
        return []
    return [
        Planned(
            label,
            model or config.judge,
            _question(task, text or "(the output, once it exists)", rest, scheme).request,
            times * config.settings.votes,
            output_tokens=300 + TOKENS_PER_SCORE * len(rest),
            unseen_tokens=0 if text else 1000,
        )
    ]


def scores_schema(shape: type[BaseModel], ids: Sequence[str]) -> Schema:
    """The list that stands under "scores". Only its `enum` grows with the criteria: servers refuse large schemas."""
    entry = closed_object({"id": {"type": "string", "enum": list(ids)}, **schema_of(shape)["properties"]})
    return {"type": "array", "items": entry, "minItems": len(ids), "maxItems": len(ids)}


def by_id(reply: dict[str, Any], criteria: Sequence[Criterion]) -> dict[str, Any]:
    """The reply with each score under its criterion's id, so that a repair can keep the valid ones.

    An id that came more than once has a list. A score for anything that was not asked is dropped.
    """
    if not isinstance(scores := reply.get("scores"), list):
        raise Defect('there is no list of "scores"')
    ids = {criterion.id.lower(): criterion.id for criterion in criteria}
    found = defaultdict(list)
    for entry in scores:
        if isinstance(entry, dict) and (id := ids.get(str(entry.get("id")).strip().lower())):
            found[id].append(entry)
    others = {key: value for key, value in reply.items() if key != "scores" and key.lower() not in ids}
    return others | {id: entries[0] if len(entries) == 1 else entries for id, entries in found.items()}


def verified_scores(
    data: dict[str, Any], criteria: Sequence[Criterion], text: str, scheme: Scheme
) -> list[Score]:
    """A score for each criterion from what `by_id` gave, or a Defect that keeps those that were valid."""
    scores, defects = [], []
    for criterion in criteria:
        try:
            scores.append(_verified(criterion, data.get(criterion.id), text, scheme))
        except Defect as defect:
            defects.append(f"{criterion.id}: {defect}")
    if defects:
        raise Defect("; ".join(defects), {each.id: data[each.id] for each in scores})
    return scores


def _question(task: str, text: str, criteria: Sequence[Criterion], scheme: Scheme) -> Question[list[Score]]:
    def request(settled: Collection[str]) -> Request:
        wanted = [criterion for criterion in criteria if criterion.id not in settled]
        schema = closed_object({"scores": scores_schema(scheme.shape, [each.id for each in wanted])})
        body = prompt("judge", task=task, text=text, criteria=wanted)
        system = prompt(scheme.system)
        if scheme.transcript:
            kind = "conversation" if scheme.transcript.words_only else "transcript"
            system = prompt(f"judge-{kind}", system=system)
        return shaped(system, body, schema, judged=text)

    return Question(
        request(()),
        lambda data: verified_scores(data, criteria, text, scheme),
        request,
        lambda reply: by_id(reply, criteria),
    )


def _verified(criterion: Criterion, entry: Any, text: str, scheme: Scheme) -> Score:
    if entry is None:
        raise Defect("there is no score")
    if isinstance(entry, list):
        raise Defect(f"it is scored {len(entry)} times, and must be scored once")
    seen: Any = validated(scheme.shape, entry)
    span = (quote_in_a_body if scheme.transcript else find_quote)(seen.quote, text)
    if span is None and find_quote(seen.quote, text):
        raise Defect("the quote is only a section's opening line. Quote from the text under it")
    if span is None:
        quoted = json.dumps(one_line(seen.quote, 80), ensure_ascii=False)
        raise Defect(
            f"the quote {quoted} is not in the text" if is_quotable(seen.quote) else "there is no quote"
        )
    change = getattr(seen, "change", "").strip() if seen.result != "met" else ""
    found = Score.of(criterion, seen.result, seen.reason.strip(), span, "judge", change or None)
    if scheme.vet and (defect := scheme.vet(found)):
        raise Defect(defect)
    return uphold(found, scheme.transcript, text) if scheme.transcript else found
