"""One batch, from sending it to reading its results. It is in the journal from before it leaves."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import TypeVar

from agenteval.core.usage import plural
from agenteval.providers.base import ProviderError
from agenteval.providers.message_batches import Body, MessageBatches, NoSuchBatch, Outcome, Unconfirmed
from agenteval.runs.gateway import ATTEMPTS, LONGEST_WAIT, attempts_at, backoff, given_up
from agenteval.runs.journal import Journal, SentBatch
from agenteval.runs.observer import Observer

FIRST_POLL, LONGEST_POLL = 0.5, 60.0  # seconds; each wait is half as long again as the last
POLL_ATTEMPTS = 12  # in a row. More than a call gets, since the batch is paid for and is running anyway

T = TypeVar("T")


class Delivery:
    def __init__(self, service: MessageBatches, journal: Journal, observer: Observer) -> None:
        self.service = service
        self._journal = journal
        self._observer = observer
        self._uploads: list[asyncio.Future[None]] = []

    async def send(self, bodies: Mapping[str, Body]) -> dict[str, Outcome]:
        batch = self._journal.begin_batch(list(bodies))
        self._uploads.append(upload := asyncio.ensure_future(self._create(batch, bodies)))
        await asyncio.shield(upload)
        return await self.collect(batch)

    async def rejoin(self, batch: SentBatch) -> dict[str, Outcome]:
        self._observer.notice(f"Rejoining {batch.name}, with {plural(len(batch.keys), 'call')} to collect.")
        return await self.collect(batch)

    async def collect(self, batch: SentBatch) -> dict[str, Outcome]:
        """An outcome for every call of the batch that the journal still lacks."""
        outcomes: dict[str, Outcome] = {}
        try:
            for id in [batch.id] if batch.id else await _retried(lambda: self._candidates(batch)):
                try:
                    results = await self._wait(id, batch)
                except NoSuchBatch:
                    self._observer.notice(
                        f"The server no longer has batch {id}, so its calls are sent again."
                    )
                    continue
                ids = {key: batch.custom_id(key) for key in batch.keys}
                if outcomes := {key: results[sent] for key, sent in ids.items() if sent in results}:
                    break
        except ProviderError as error:
            # Its calls must not be sent again, which would pay twice.
            kind = "outage" if error.kind in ATTEMPTS else error.kind
            raise ProviderError(kind, f"{batch.name} could not be read: {error}", stops_model=True) from None
        for key in batch.keys:
            outcomes.setdefault(key, ProviderError("outage", "the batch held no result for the request"))
        failed = [key for key, outcome in outcomes.items() if isinstance(outcome, ProviderError)]
        self._journal.update_batch(batch, dropped=failed)
        self._observer.notice(
            f"The batch ended: {len(outcomes) - len(failed):,} of {len(outcomes):,} answered."
        )
        return outcomes

    async def close(self) -> None:
        """An upload under way may finish first, so that its id reaches the journal."""
        await asyncio.gather(*self._uploads, return_exceptions=True)
        await self.service.close()

    async def _create(self, batch: SentBatch, bodies: Mapping[str, Body]) -> None:
        async def attempt() -> str | None:
            try:
                return await self.service.create({batch.custom_id(key): body for key, body in bodies.items()})
            except Unconfirmed:
                with suppress(ProviderError):
                    if await self._candidates(batch):
                        return None  # it may have arrived, and only its results can tell
                raise

        try:
            id = await _retried(attempt)
        except ProviderError as error:
            self._journal.update_batch(batch, dropped=list(batch.keys))
            if error.kind in ATTEMPTS:
                raise given_up(error, stops_model=True) from None
            raise
        self._journal.update_batch(batch, id=id)
        self._observer.notice(f"Sent {batch.name}, with {plural(batch.size, 'call')}.")

    async def _candidates(self, batch: SentBatch) -> list[str]:
        known = {each.id for each in self._journal.batches.values()}
        try:
            return [id for id in await self.service.find(batch.at, batch.size) if id not in known]
        except NoSuchBatch:
            return []

    async def _wait(self, id: str, batch: SentBatch) -> dict[str, Outcome]:
        pause = FIRST_POLL
        while not (status := await _retried(lambda: self.service.status(id), POLL_ATTEMPTS)).ended:
            minutes = max(0, time.time() - batch.at) // 60
            self._observer.waiting(f"batch: {status.finished:,}/{batch.size:,} calls after {minutes:.0f} min")
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, LONGEST_POLL)
        return await _retried(lambda: self.service.results(status.results_url), POLL_ATTEMPTS)


async def _retried(attempt: Callable[[], Awaitable[T]], most: int | None = None) -> T:
    for failures in count(1):
        try:
            return await attempt()
        except ProviderError as error:
            if error.kind not in ATTEMPTS or failures >= (most or attempts_at(error)):
                raise
            await asyncio.sleep(min(backoff(error, failures), LONGEST_WAIT))
    raise AssertionError
