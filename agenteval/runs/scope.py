"""What one case may do while it runs: call models and keep evidence."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import TypeVar

from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.files.config import Config
from agenteval.files.templates import render
from agenteval.runs.batches import Batches
from agenteval.runs.cache import JudgmentCache
from agenteval.runs.gateway import Gateway, Send
from agenteval.runs.journal import Journal
from agenteval.runs.observer import Observer
from agenteval.runs.store import Store

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    """What the cases of one run share. `folder` is None when evidence cannot be kept."""

    config: Config
    store: Store
    folder: Path | None
    journal: Journal
    cache: JudgmentCache
    gateway: Gateway
    batches: Batches
    observer: Observer


class Scope:
    """A label names one call within the case, and its evidence file: give each call its own."""

    def __init__(self, run: Run, case_id: str, slug: str) -> None:
        self.run = run
        self.config = run.config
        self.case_id = case_id
        self.slug = slug  # the case's id as a file name that no other case has
        self.usage = run.journal.usage[case_id]
        self.evidence: str | None = None
        self._keys: dict[str, str] = {}

    async def call(self, label: str, model: ModelRef, request: Request) -> Reply:
        """One reply, whole or not, on disk before it is returned. Raises NotJudged if none can be had."""

        async def work() -> Reply:
            reply = await self.run.batches.complete(self._keys[label], self.case_id, model, request)
            return reply or await self.run.gateway.complete(model, request, partial(self._record_cost, model))

        try:
            reply = await self.step(label, str(model), request, work)
        except NotJudged as error:
            self.keep_exchange(label, model, request, None, str(error))
            raise
        self.keep_exchange(label, model, request, reply)
        return reply

    async def step(
        self, label: str, source: str, inputs: object, work: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        """Costly work, journalled and counted as a call, which a resumed run does not repeat."""
        key = self._keys[label] = digest(self.case_id, label, source, inputs)
        reply = self.run.journal.replay(key)
        if reply is None:
            if self.run.store.required and self.run.store.fault:
                raise NotJudged(self.run.store.fault)
            if self.case_id in self.config.unpaid:
                raise NotJudged("It is accepted, and was not run, as that would pass the budget.", "budget")
            reply = await work()
            self.run.journal.record(key, self.case_id, source, reply)
        self.usage.note_answer(source, reply.model)
        self.run.observer.call_finished()
        return reply

    async def forward(self, label: str, model: ModelRef, characters: int, send: Send) -> Reply:
        """A request of this size that a relay sends itself: budgeted, retried, priced and journalled as a call.

        It is never replayed, as a real program's requests differ each time.
        """
        return await self.step(
            label, str(model), token_hex(), lambda: self.run.gateway.forward(model, characters, send)
        )

    def remember(self, label: str, inputs: object, text: str) -> None:
        """Journal the result of work that is no model call, such as a command."""
        self.run.journal.note(digest(self.case_id, label, inputs), text)

    def recall(self, label: str, inputs: object) -> str | None:
        """What the run being resumed remembered under this label and these inputs."""
        return self.run.journal.recall(digest(self.case_id, label, inputs))

    def discard(self, labels: Iterable[str]) -> None:
        """These replies led to an error, so a resumed run must ask again."""
        self.run.journal.void(self._keys[label] for label in labels)

    def keep(self, name: str, text: str) -> str | None:
        """Write an evidence file. Returns its path within the run folder."""
        folder = f"cases/{self.slug}"
        path = f"{folder}/{file_name(name)}"
        if self.run.folder is None or not self.run.store.write(self.run.folder / path, text):
            return None
        self.evidence = folder
        return path

    def _record_cost(self, model: ModelRef, unused: Reply) -> None:
        self.run.journal.record(token_hex(), self.case_id, str(model), unused)

    def keep_exchange(
        self, label: str, model: ModelRef, request: Request, reply: Reply | None, note: str | None = None
    ) -> None:
        values = {"case": self.case_id, "label": label, "model": model, "note": note}
        self.keep(f"{label}.call.md", render("evidence/call.md.j2", request=request, reply=reply, **values))


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Run all at once. If one fails the others still finish, so nothing that was paid for is lost."""
    work = list(work)
    if len(work) == 1:
        return [await work[0]]
    results: list[T] = []
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
