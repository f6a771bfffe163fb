"""Getting one reply out of a provider: the budget, timeouts, bounded retries, and knowing when to stop."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from math import inf

from agenteval.core.errors import FailureKind, NotJudged
from agenteval.core.escape import encodable
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.secrets import redact
from agenteval.core.usage import dollars
from agenteval.files.config import Config
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.patience import patience
from agenteval.providers.registry import open_provider
from agenteval.runs.budget import Budget
from agenteval.runs.observer import Observer
from agenteval.runs.planning import Planned
from agenteval.runs.throttle import Throttle

# Attempts at one call. A run of 429s starts over whenever another call gets through.
ATTEMPTS = {"outage": 4, "timeout": 2, "throttled": 8}
MOST_ATTEMPTS = 100
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
# After this many calls in a row have used up their attempts, the model is taken to be down.
GIVE_UP_AFTER = 16


@dataclass
class _Lane:
    """One model's share of the gateway."""

    provider: Provider
    throttle: Throttle
    ready: "asyncio.Future[None]"
    exhausted: int = 0
    warming: dict[str, asyncio.Event] = field(default_factory=dict)


class Gateway:
    def __init__(self, config: Config, observer: Observer, spent: float = 0.0) -> None:
        self.budget = Budget(config, spent)
        self.prices = self.budget.prices
        self.notes: list[str] = []  # what servers left out of the requests
        self._config = config
        self._observer = observer
        self._providers: dict[str, Provider] = {}
        self._lanes: dict[ModelRef, _Lane] = {}
        self._stopped: dict[str, str] = {}  # by provider, by model, or "" for everything
        self._last_notice = float("-inf")

    def stop(self, reason: str) -> None:
        """Start no more calls."""
        self._stopped.setdefault("", reason)

    def check_budget(self) -> None:
        if self.budget.left <= 0:
            self.stop(
                f"The --max-cost limit of {dollars(self.budget.cap)} was reached. Raise it and add --resume."
            )
        if "" in self._stopped:
            raise NotJudged(self._stopped[""], "stopped")

    def charge(self, source: str, cost: float | None) -> None:
        """Count spending against --max-cost."""
        if cost is None and self.budget.cap is not None:
            self.stop(f"{source} reported no usage, so --max-cost cannot be kept. Run without it.")
        self.budget.spent += cost or 0.0

    async def complete(self, model: ModelRef, request: Request) -> Reply:
        sendable = request.mapped(encodable)
        claim = self.budget.claim([Planned("", model, request)])
        return await self._paid(model, claim, lambda: self._with_retries(model, sendable))

    async def run_program(self, source: ModelRef | str, work: Callable[[], Awaitable[Reply]]) -> Reply:
        """A program that calls a model by itself. It is paid for like a call, but never timed or retried.

        Nothing bounds what it spends, so under --max-cost it runs alone.
        """
        return await self._paid(source, inf, work)

    async def _paid(
        self, source: ModelRef | str, claim: float, work: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        async with self.budget.calls.hold(claim):
            self.check_open(source)
            try:
                return self.accept(source, await work())
            except ProviderError as error:
                raise self.failure(source, error) from None

    def accept(self, source: ModelRef | str, reply: Reply, rate: float = 1.0) -> Reply:
        """Charge for a reply, and make it safe to store."""
        cost = reply.cost_usd
        if cost is None and isinstance(source, ModelRef):
            cost = self.prices.of_reply(source, reply.model, reply.tokens)
        cost = cost and cost * rate
        self.charge(str(source), cost)
        if reply.note and (note := f"{source}: {reply.note}.") not in self.notes:
            self.notes.append(note)
            self._observer.notice(note)
        return replace(
            reply.mapped(lambda text: encodable(redact(text, self._config.secrets))), cost_usd=cost
        )

    def failure(self, source: ModelRef | str, error: ProviderError) -> NotJudged:
        """The error for a case. One that no call could escape also stops the others, with one message."""
        subject = _provider_of(source) if error.kind == "access" else str(source)
        message = redact(f"{subject}: {error}.", self._config.secrets)
        if error.kind in ("access", "model"):
            message = self._stopped.setdefault(subject, message)
        return NotJudged(message, error.kind)

    async def close(self) -> None:
        for lane in self._lanes.values():
            lane.ready.cancel()
        for provider in self._providers.values():
            await provider.close()

    def check_open(self, source: ModelRef | str) -> None:
        self.check_budget()
        if reason := self._stopped.get(_provider_of(source)) or self._stopped.get(str(source)):
            raise NotJudged(reason, "stopped")

    def _lane(self, model: ModelRef) -> _Lane:
        if model not in self._lanes:
            if model.provider not in self._providers:
                self._providers[model.provider] = open_provider(model.provider)
            provider = self._providers[model.provider]
            ready = asyncio.ensure_future(provider.prepare(model.name))
            self._lanes[model] = _Lane(provider, Throttle(provider.concurrency), ready)
        return self._lanes[model]

    async def _with_retries(self, model: ModelRef, request: Request) -> Reply:
        lane = self._lane(model)
        await asyncio.shield(lane.ready)
        warmed = await _wait_for_prompt_cache(lane, request)
        failures: Counter[str] = Counter()
        successes = lane.throttle.successes
        try:
            for attempt in range(1, MOST_ATTEMPTS + 1):
                async with lane.throttle as era, lane.provider.turn():
                    self.check_open(model)
                    try:
                        return await self._attempt(lane, model, request)
                    except TimeoutError:
                        limit = self._config.settings.timeout
                        error = ProviderError("timeout", f"no answer within {limit:g} s (--timeout)")
                    except ProviderError as raised:
                        if raised.kind not in ATTEMPTS:
                            raise
                        error = raised
                    kind = error.kind
                    warmed.set()
                    if kind == "throttled":
                        lane.throttle.slow_down(era)
                        if lane.throttle.successes > successes:
                            successes, failures[kind] = lane.throttle.successes, 0
                    failures[kind] += 1
                    wait = backoff(error, failures[kind])
                    if failures[kind] >= ATTEMPTS[kind] or wait > LONGEST_WAIT or attempt == MOST_ATTEMPTS:
                        break
                    slower = f", at most {lane.throttle.limit} at once" if kind == "throttled" else ""
                    self._tell(f"{model}: {error}. Waiting {wait:.1f} s to retry{slower}.")
                    await asyncio.sleep(wait)  # inside the throttle, so that no other call takes its place
        finally:
            warmed.set()
        lane.exhausted += 1
        ending = f"it asks for a wait of {wait:.0f} s" if wait > LONGEST_WAIT else "retries did not help"
        final: FailureKind = "model" if lane.exhausted >= GIVE_UP_AFTER else "request"
        raise ProviderError(final, f"{error}, and {ending}. Try again later")

    async def _attempt(self, lane: _Lane, model: ModelRef, request: Request) -> Reply:
        settings, started = self._config.settings, time.monotonic()
        async with patience(settings.timeout):
            reply = await lane.provider.complete(model.name, request, settings.max_tokens)
        lane.throttle.succeeded()
        lane.exhausted = 0
        return reply if reply.seconds else replace(reply, seconds=round(time.monotonic() - started, 3))

    def _tell(self, message: str) -> None:
        """Many calls meet the same trouble at once; one line in a few seconds says enough."""
        if time.monotonic() - self._last_notice > 5:
            self._last_notice = time.monotonic()
            self._observer.notice(redact(message, self._config.secrets))


def backoff(error: ProviderError, failures: int) -> float:
    """Seconds to wait after this many failures: what the server asks for, else twice as long each time."""
    if error.retry_after is not None:
        return error.retry_after
    return FIRST_WAIT * 2.0 ** (failures - 1) * random.uniform(0.75, 1)


def _provider_of(source: ModelRef | str) -> str:
    return source if isinstance(source, str) else source.provider


async def _wait_for_prompt_cache(lane: _Lane, request: Request) -> asyncio.Event:
    """Simultaneous requests all miss the prompt cache, so the first with a long prefix goes alone.

    The caller sets the returned event after its first attempt.
    """
    own = asyncio.Event()
    if lane.provider.caches(request) and (first := lane.warming.setdefault(request.system, own)) is not own:
        await first.wait()
    return own
