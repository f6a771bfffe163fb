"""Asking again without an optional part of a request that a server refuses."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from agenteval.core.messages import Reply
from agenteval.providers.base import ProviderError

T = TypeVar("T")

# The other parts change only how a reply travels.
_NOTES = {
    "schema": "the server refused the reply's schema, so only the prompt states it; replies are still checked",
    "effort": "this model takes no such effort level, so it ran with its default",
}


class OptionalParts:
    """What each model has refused in this run. A part counts as refused once a call has worked without it."""

    def __init__(self) -> None:
        self._refused: dict[str, frozenset[str]] = {}

    async def send(
        self, model: str, build: Callable[[frozenset[str]], T], send: Callable[[T], Awaitable[Reply]]
    ) -> Reply:
        """`build` makes the request without the parts that it is given."""
        without = self._refused.get(model, frozenset())
        while True:
            built = build(without)
            try:
                reply = await send(built)
                break
            except ProviderError as error:
                sent = (part for part in error.refused if build(without | {part}) != built)
                if not (part := next(sent, None)):
                    raise
                without |= {part}
        if not without:
            return reply
        self._refused[model] = without | self._refused.get(model, without)
        lacking = [
            note for part, note in _NOTES.items() if part in without and build(without - {part}) != built
        ]
        return replace(reply, note="; ".join(lacking))
