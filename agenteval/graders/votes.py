"""Asking the judge: one call for each vote, or a validated answer from the cache."""

import json
from typing import TypeVar

from agenteval.core.messages import Reply
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.core.replies import Defect
from agenteval.runs.questions import Answer, Question, ask
from agenteval.runs.scope import Scope, together

T = TypeVar("T")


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
    answer = await ask(scope, label, model, asked)
    scope.run.cache.put(key, answer.data, answer.model)
    return answer
