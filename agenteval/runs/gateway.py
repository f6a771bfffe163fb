"""Getting one reply out of a provider: the budget, timeouts, bounded retries, and knowing when to stop."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf

from agenteval.core.errors import NotJudged
from agenteval.core.escape import encodable
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef, default_max_tokens
from agenteval.core.secrets import redact
from agenteval.core.usage import CLAUDE_CHARS_PER_TOKEN, Tokens
from agenteval.files.config import Config
from agenteval.providers.base import LIMIT, Overloaded, Provider, ProviderError
from agenteval.providers.patience import patience
from agenteval.providers.registry import has_key, open_provider
from agenteval.runs.budget import LONG_REPLY, Budget
from agenteval.runs.observer import Observer
from agenteval.runs.planning import Planned
from agenteval.runs.prices import Prices
from agenteval.runs.throttle import Throttle

# Attempts at one call. A run of 429s or 529s starts over whenever another call gets through.
ATTEMPTS = {"outage": 4, "timeout": 2, "throttled": 8}
OVERLOADED_ATTEMPTS = 9  # whose waits add up to between 60 and 80 seconds
MOST_ATTEMPTS = 100
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
# After this many calls in a row have used up their attempts, the model is taken to be down.
GIVE_UP_AFTER = 16
# Under a cap, a first attempt may spend this share of what is left, so that others can run beside it.
FIRST_SHARE = 1 / 16
LOWEST_LIMIT = 4000  # tokens: a default limit that a server refuses is halved, down to this
CACHE_SECONDS = 290  # a provider keeps a prefix for five minutes after its last use

Send = Callable[[Provider], Awaitable[Reply]]


@dataclass
class _Prefix:
    """A system prompt and tools. `cached` is set once the reply to the first request with them has started."""

    used_at: float
    cached: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class _Lane:
    """One model's share of the gateway."""

    provider: Provider
    throttle: Throttle
    ready: "asyncio.Future[None]"
    exhausted: int = 0  # calls in a row that used up their attempts
    prefixes: dict[int, _Prefix] = field(default_factory=dict)


class Gateway:
    def __init__(self, config: Config, observer: Observer, spent: float = 0.0) -> None:
        self.budget = Budget(config, spent)
        self.prices = Prices(config.settings.prices)
        self.notes: list[str] = []  # what servers left out of the requests
        self._config = config
        self._observer = observer
        self._providers: dict[str, Provider] = {}
        self._lanes: dict[ModelRef, _Lane] = {}
        self._lowered: dict[ModelRef, int] = {}  # limits on a reply, where the default was refused
        self._stopped: dict[str, NotJudged] = {}  # the first cause: by provider, by model, or "" for all
        self._last_notice = float("-inf")

    def stop(self, reason: str) -> None:
        """Start no more calls, as the budget cannot be kept."""
        self._stopped.setdefault("", NotJudged(reason, "budget"))

    def check_budget(self) -> None:
        if self.budget.left <= 0:
            self.stop(self.budget.spent_message)
        self._raise_if_stopped("")

    def check_open(self, source: ModelRef | str) -> None:
        """Raise the first cause, if calls to this provider or model have stopped, or all calls have."""
        self._raise_if_stopped(_provider_of(source))
        self._raise_if_stopped(str(source))
        self.check_budget()

    def charge(self, source: str, cost: float | None) -> None:
        """Count spending against --max-cost."""
        if cost is None and self.budget.cap is not None:
            self.stop(f"{source} reported no usage, so --max-cost cannot be kept. Run without it.")
        self.budget.spent += cost or 0.0

    def max_tokens(self, model: ModelRef, request: Request) -> int:
        default = default_max_tokens(model, request.effort)
        return self._config.settings.max_tokens or min(default, self._lowered.get(model, default))

    def lower_max_tokens(self, model: ModelRef, sent: int, error: ProviderError) -> bool:
        """Whether to ask again, as the server refused a limit that the user did not choose."""
        if LIMIT not in error.refused or self._config.settings.max_tokens or sent // 2 < LOWEST_LIMIT:
            return False
        self._lowered[model] = min(sent // 2, self._lowered.get(model, sent))
        return True

    async def complete(
        self, model: ModelRef, request: Request, on_waste: Callable[[Reply], None] = lambda reply: None
    ) -> Reply:
        """A reply that the budget's lower limit cuts off goes to `on_waste`, and is asked for with more room."""
        request = request.mapped(encodable)
        prompt = Planned("", model, request).tokens.input if self.budget.cap is not None else 0
        limit = self.budget.affordable(model, self.max_tokens(model, request), FIRST_SHARE)
        while True:
            claim = self.budget.claim_call(model, Tokens(prompt, limit))
            reply = await self._paid(model, claim, partial(self._within, model, request, limit))
            most = self.max_tokens(model, request)
            if reply.stop != "max_tokens" or limit >= most or reply.tokens.output < 0.9 * limit:
                return reply
            on_waste(reply)
            if (more := self.budget.affordable(model, most)) <= limit:
                raise NotJudged(self.budget.spent_message, "budget")
            limit = more

    async def forward(self, model: ModelRef, characters: int, send: Send) -> Reply:
        """A request that another program wrote. Its limit is not ours to lower, so a long reply is assumed."""
        claim = self.budget.claim_call(model, Tokens(round(characters / CLAUDE_CHARS_PER_TOKEN), LONG_REPLY))
        return await self._paid(model, claim, lambda: self._with_retries(model, send))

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
        self.charge(str(source), self.budget.assumed_cost(source, reply.tokens) if cost is None else cost)
        if reply.note and (note := f"{source}: {reply.note}.") not in self.notes:
            self.notes.append(note)
            self._observer.notice(note)
        return replace(
            reply.mapped(lambda text: encodable(redact(text, self._config.secrets))), cost_usd=cost
        )

    def failure(self, source: ModelRef | str, error: ProviderError) -> NotJudged:
        """The error for a case. One that no call could escape also stops the others, with one message."""
        of_provider = error.kind in ("no_key", "access")
        subject = _provider_of(source) if of_provider else str(source)
        # Only having no key at all lets a hook go on, or an edit could name another provider to get past it.
        others = {self._config.judge.provider, *self._providers} - {subject}
        kind = "access" if error.kind == "no_key" and any(map(has_key, sorted(others))) else error.kind
        failure = NotJudged(redact(f"{subject}: {error}.", self._config.secrets), kind)
        if of_provider or error.kind == "model" or error.stops_model:
            failure = self._stopped.setdefault(subject, failure)
        return NotJudged(str(failure), failure.kind)

    async def close(self) -> None:
        for lane in self._lanes.values():
            lane.ready.cancel()
        for provider in self._providers.values():
            await provider.close()

    def _raise_if_stopped(self, subject: str) -> None:
        if cause := self._stopped.get(subject):
            raise NotJudged(str(cause), cause.kind)

    def _lane(self, model: ModelRef) -> _Lane:
        if model not in self._lanes:
            if model.provider not in self._providers:
                self._providers[model.provider] = open_provider(model.provider)
            provider = self._providers[model.provider]
            ready = asyncio.ensure_future(provider.prepare(model.name))
            self._lanes[model] = _Lane(provider, Throttle(provider.concurrency), ready)
        return self._lanes[model]

    async def _within(self, model: ModelRef, request: Request, limit: int) -> Reply:
        def send(provider: Provider) -> Awaitable[Reply]:
            return provider.complete(model.name, request, limit)

        while True:
            limit = min(limit, self.max_tokens(model, request))
            try:
                return await self._with_retries(model, send, request)
            except ProviderError as error:
                if not self.lower_max_tokens(model, limit, error):
                    raise

    async def _with_retries(self, model: ModelRef, send: Send, request: Request | None = None) -> Reply:
        lane = self._lane(model)
        await (lane.ready if lane.ready.done() else asyncio.shield(lane.ready))
        let_others_go = await _wait_for_prompt_cache(lane, request)
        failures: Counter[str] = Counter()
        successes = lane.throttle.successes
        try:
            for attempt in range(1, MOST_ATTEMPTS + 1):
                async with lane.throttle as era, lane.provider.turn():
                    self.check_open(model)
                    outcome = await self._attempt(lane, send, let_others_go)
                    if isinstance(outcome, Reply):
                        return outcome
                    let_others_go()
                    error, overloaded = outcome, isinstance(outcome, Overloaded)
                    kind = "overloaded" if overloaded else error.kind
                    if busy := overloaded or kind == "throttled":
                        if lane.throttle.successes > successes:
                            successes, failures[kind] = lane.throttle.successes, 0
                        if not (overloaded and failures[kind]):  # a long overload is no fault of our pace
                            lane.throttle.slow_down(era)
                    failures[kind] += 1
                    wait = backoff(error, failures[kind])
                    # Once one call has waited an overload out in vain, the others need not.
                    allowed = 1 if overloaded and lane.exhausted else attempts_at(error)
                    if failures[kind] >= allowed or wait > LONGEST_WAIT or attempt == MOST_ATTEMPTS:
                        break
                    slower = f", at most {lane.throttle.limit} at once" if busy else ""
                    self._tell(f"{model}: {error}. Waiting {wait:.1f} s to retry{slower}.")
                    await asyncio.sleep(wait)  # inside the throttle, so that no other call takes its place
        finally:
            let_others_go()
        lane.exhausted += 1
        ending = f"it asks for a wait of {wait:.0f} s" if wait > LONGEST_WAIT else "retries did not help"
        raise given_up(error, ending, stops_model=lane.exhausted >= GIVE_UP_AFTER)

    async def _attempt(self, lane: _Lane, send: Send, on_start: Callable[[], None]) -> Reply | ProviderError:
        """Returns an error that is worth another try, and raises any other."""
        seconds, started = self._config.settings.timeout, time.monotonic()
        try:
            async with patience(seconds, on_start):
                reply = await send(lane.provider)
        except TimeoutError:
            return ProviderError("timeout", f"no answer within {seconds:g} s (--timeout)")
        except ProviderError as error:
            if error.kind not in ATTEMPTS:
                raise
            return error
        lane.throttle.succeeded()
        lane.exhausted = 0
        return reply if reply.seconds else replace(reply, seconds=round(time.monotonic() - started, 3))

    def _tell(self, message: str) -> None:
        """Many calls meet the same trouble at once; one line in a few seconds says enough."""
        if time.monotonic() - self._last_notice > 5:
            self._last_notice = time.monotonic()
            self._observer.notice(redact(message, self._config.secrets))


def attempts_at(error: ProviderError) -> int:
    """How often to try, given this trouble: once, if another try cannot help."""
    return OVERLOADED_ATTEMPTS if isinstance(error, Overloaded) else ATTEMPTS.get(error.kind, 1)


def backoff(error: ProviderError, failures: int) -> float:
    """Seconds to wait after this many failures: what the server asks for, else twice as long each time."""
    own = FIRST_WAIT * 2.0 ** (failures - 1)
    if isinstance(error, Overloaded):  # nobody knows when it will end, whatever the server says
        return max(error.retry_after or 0, min(own, 48 * FIRST_WAIT) * random.uniform(0.76, 1))
    return own * random.uniform(0.75, 1) if error.retry_after is None else error.retry_after


def given_up(
    error: ProviderError, ending: str = "retries did not help", *, stops_model: bool = False
) -> ProviderError:
    """The outage that is left when the attempts are used up."""
    return ProviderError("outage", f"{error}, and {ending}. Try again later", stops_model=stops_model)


def _provider_of(source: ModelRef | str) -> str:
    return source if isinstance(source, str) else source.provider


async def _wait_for_prompt_cache(lane: _Lane, request: Request | None) -> Callable[[], None]:
    """Simultaneous requests all miss the prompt cache, so the first with a long prefix goes alone.

    The caller calls what is returned as soon as its reply starts, or its attempt fails.
    """
    if request and lane.provider.caches(request):
        key, now = hash((request.system, *(tool.name for tool in request.tools))), time.monotonic()
        prefix = lane.prefixes.get(key)
        if prefix is None or now - prefix.used_at > CACHE_SECONDS:
            prefix = lane.prefixes[key] = _Prefix(now)
            return prefix.cached.set
        prefix.used_at = now
        await prefix.cached.wait()
    return lambda: None
