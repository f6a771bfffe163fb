"""--batch: calls wait until no case can go on without a reply, and then leave together.

No case knows of this. A call takes longer, and whatever follows from its reply joins the next batch.
"""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import TYPE_CHECKING

from agenteval.core.errors import NotJudged
from agenteval.core.escape import encodable
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.usage import Tokens, dollars
from agenteval.files.concurrency import LocalWork
from agenteval.files.config import Config
from agenteval.files.garbage_collector import quick_import
from agenteval.providers.base import ProviderError
from agenteval.runs.budget import BATCH_RATE, USUAL_REPLY
from agenteval.runs.gateway import ATTEMPTS, Gateway, given_up
from agenteval.runs.journal import Journal, SentBatch
from agenteval.runs.observer import Observer
from agenteval.runs.planning import Planned

if TYPE_CHECKING:
    from agenteval.providers.message_batches import Body, Outcome
    from agenteval.runs.batch_delivery import Delivery

PROVIDER = "anthropic"
# A batch leaves after this many turns of the event loop in a row that brought no call and had no local work.
QUIET_TURNS, TURN = 20, 0.01


@dataclass(frozen=True)
class _Waiting:
    case: str
    call: Planned
    body: "Body"
    outcome: "asyncio.Future[Outcome]"


class Batches:
    def __init__(self, config: Config, gateway: Gateway, journal: Journal, observer: Observer) -> None:
        self.local_work = LocalWork(config.settings.jobs or 8) if config.batch else None
        self._config = config
        self._gateway = gateway
        self._journal = journal
        self._observer = observer
        self._waiting: dict[str, _Waiting] = {}
        self._sender: asyncio.Future[None] | None = None
        self._rejoined: dict[int, asyncio.Future[dict[str, Outcome]]] = {}
        self._reply_tokens: dict[ModelRef, list[int]] = defaultdict(list)

    async def complete(self, key: str, case: str, model: ModelRef, request: Request) -> Reply | None:
        """From the batch that an earlier attempt at the run paid for, or a new one. None: call directly."""
        sent = self._journal.batch_of.get(key)
        if sent or self._config.batch:
            call = Planned("", model, request.mapped(encodable))
            try:
                reply = await self._rejoin(sent, key, call) if sent else None
                if reply is None and self._config.batch:
                    reply = await self._with_retries(key, case, call)
            except ProviderError as error:
                raise self._gateway.failure(model, error) from None
            if reply:
                self._reply_tokens[model].append(reply.tokens.output)
                return self._gateway.accept(model, reply, BATCH_RATE)
        return None

    async def close(self) -> None:
        """Stop waiting. What has been sent goes on running."""
        tasks = [task for task in (self._sender, *self._rejoined.values()) if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if "_delivery" in vars(self):
            await self._delivery.close()

    @cached_property
    def _delivery(self) -> "Delivery":
        with quick_import():
            from agenteval.providers.message_batches import MessageBatches
            from agenteval.runs.batch_delivery import Delivery

        return Delivery(MessageBatches(self._config.settings.timeout), self._journal, self._observer)

    async def _rejoin(self, batch: SentBatch, key: str, call: Planned) -> Reply | None:
        """None if that batch did not answer the call."""
        if batch.number not in self._rejoined:
            self._rejoined[batch.number] = asyncio.ensure_future(self._delivery.rejoin(batch))
        outcomes = await asyncio.shield(self._rejoined[batch.number])
        with suppress(ProviderError):
            return self._delivery.service.read(outcomes.pop(key), call.model.name, call.request)
        return None

    async def _with_retries(self, key: str, case: str, call: Planned) -> Reply:
        if call.model.provider != PROVIDER:
            raise ProviderError("access", "this provider has no batches. Run without --batch")

        async def send(body: "Body") -> "Outcome":
            self._gateway.check_open(call.model)
            waiting = self._waiting[key] = _Waiting(case, call, body, asyncio.Future())
            if self._sender is None or self._sender.done():
                self._sender = asyncio.ensure_future(self._send_all())
            return await waiting.outcome

        failures: Counter[str] = Counter()
        while True:
            max_tokens = self._gateway.max_tokens(call.model, call.request)
            try:
                return await self._delivery.service.complete(call.model.name, call.request, max_tokens, send)
            except ProviderError as error:
                if self._gateway.lower_max_tokens(call.model, max_tokens, error):
                    continue
                if error.kind not in ATTEMPTS or error.stops_model:
                    raise
                failures[error.kind] += 1
                if failures[error.kind] >= ATTEMPTS[error.kind]:
                    raise given_up(error) from None

    async def _send_all(self) -> None:
        """One round at a time: calls that fell out of step would make many small batches."""
        from agenteval.providers.message_batches import within_limits

        while self._waiting:
            await self._quiet()
            taken = self._take_affordable()
            parts = within_limits({key: each.body for key, each in taken.items()})
            await asyncio.gather(*(self._send({key: taken[key] for key in part}) for part in parts))

    async def _quiet(self) -> None:
        turns = 0
        while turns < QUIET_TURNS:
            before = len(self._waiting)
            await asyncio.sleep(TURN)
            working = self.local_work and self.local_work.unfinished
            rejoining = not all(task.done() for task in self._rejoined.values())
            turns = 0 if working or rejoining or len(self._waiting) != before else turns + 1

    def _take_affordable(self) -> dict[str, _Waiting]:
        """As many calls as --max-cost has room for, those of the cases furthest along first."""
        waiting = {key: each for key, each in self._waiting.items() if not each.outcome.done()}
        budget, self._waiting = self._gateway.budget, {}
        if budget.cap is None:
            return waiting
        usual = {model: round(mean(counts)) for model, counts in self._reply_tokens.items()}
        taken, left = {}, budget.left
        refusal = (
            f"The next batch would pass the --max-cost limit of {dollars(budget.cap)}, so it was not sent. "
            "Raise it and add --resume."
        )
        for key, each in sorted(waiting.items(), key=lambda pair: -self._journal.usage[pair[1].case].calls):
            model, request = each.call.model, each.call.request
            expected = min(usual.get(model, USUAL_REPLY), self._gateway.max_tokens(model, request))
            left -= budget.claim_call(model, Tokens(each.call.tokens.input, expected))
            if left >= 0:
                taken[key] = each
            elif taken:
                self._waiting[key] = each
            else:
                self._gateway.stop(refusal)
                each.outcome.set_exception(NotJudged(refusal, "budget"))
        return taken

    async def _send(self, calls: dict[str, _Waiting]) -> None:
        try:
            outcomes = await self._delivery.send({key: each.body for key, each in calls.items()})
        except Exception as error:  # whatever it is, the cases must hear of it, or they would wait for ever
            for each in calls.values():
                if not each.outcome.done():
                    each.outcome.set_exception(error)
            return
        for key, each in calls.items():
            if not each.outcome.done():
                each.outcome.set_result(outcomes[key])
