"""The gateway by itself, over a provider that is a function."""

import asyncio

import pytest

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Reply, Request
from agenteval.core.models import TIERS, ModelRef
from agenteval.core.usage import Tokens
from agenteval.files.config import configure
from agenteval.providers.base import Overloaded, Provider, ProviderError
from agenteval.providers.failures import http_error
from agenteval.providers.patience import arriving
from agenteval.runs import gateway
from agenteval.runs.observer import Observer

OPUS, HELLO = ModelRef("anthropic", TIERS["opus"]), Request("", "Hello.")


def said(written=20, stop="end"):
    return Reply("Yes.", OPUS.name, stop, Tokens(100, written))


@pytest.fixture
def through(monkeypatch):
    """Sends requests together. `answer(limit)` gives each attempt's reply or error; returns replies or errors."""

    def run(answer, requests=(HELLO,), model=OPUS, in_turn=False, **options):
        class Scripted(Provider):
            def caches(self, request):
                return bool(request.system)

            async def complete(self, model, request, max_tokens):
                run.limits.append(max_tokens)
                if isinstance(outcome := await answer(max_tokens), Exception):
                    raise outcome
                return outcome

        async def send():
            door = gateway.Gateway(configure(options), Observer())
            calls = [door.complete(model, request, run.wasted.append) for request in requests]
            groups = [[call] for call in calls] if in_turn else [calls]
            return [each for group in groups for each in await asyncio.gather(*group, return_exceptions=True)]

        monkeypatch.setattr(gateway, "open_provider", lambda name: Scripted())
        run.limits, run.wasted = [], []
        return asyncio.run(send())

    return run


def always(outcome):
    async def answer(limit):
        await asyncio.sleep(0)
        return outcome(limit) if callable(outcome) else outcome

    return answer


def refusal(status, words="No."):
    return http_error(status, {"error": {"message": words}}, {"retry-after": "0"}, "KEY")


@pytest.mark.parametrize(
    ("outcome", "options", "kind"),
    [
        (ProviderError("no_key", "none"), {}, "no_key"),
        (refusal(401), {}, "access"),
        (refusal(404), {}, "model"),
        (refusal(400, "It needs 30-day data retention"), {}, "request"),
        (refusal(500), {}, "outage"),
        (refusal(529), {}, "outage"),
        (refusal(429), {}, "outage"),
        (TimeoutError(), {}, "outage"),
        (said(), {"max_cost": 0}, "budget"),
    ],
)
def test_calls_that_are_never_made_carry_the_first_cause(through, monkeypatch, outcome, options, kind):
    monkeypatch.setattr(gateway, "GIVE_UP_AFTER", 2)
    failures = through(always(outcome), [HELLO] * 30, in_turn=True, **options)
    assert {(type(each), each.kind, str(each)) for each in failures} == {(NotJudged, kind, str(failures[0]))}
    assert len(through.limits) <= 16


@pytest.mark.parametrize("luck", [min, max])
def test_an_overload_is_waited_out_for_60_to_90_seconds_whatever_the_server_asks(monkeypatch, luck):
    monkeypatch.setattr(gateway, "FIRST_WAIT", 0.5)
    monkeypatch.setattr(gateway.random, "uniform", luck)
    error = Overloaded("busy", retry_after=0)
    assert 60 <= sum(gateway.backoff(error, n) for n in range(1, gateway.attempts_at(error))) <= 90


def test_an_overload_that_passes_costs_no_call(through):
    answers = through(always(lambda _: refusal(529) if len(through.limits) < 14 else said()), [HELLO] * 8)
    assert [each.text for each in answers] == ["Yes."] * 8


def test_others_with_a_prefix_start_when_the_first_reply_does(through):
    async def answer(limit):
        if len(through.limits) == 1:
            await asyncio.sleep(0.01)
            seen.append(len(through.limits))
            arriving()
            await asyncio.sleep(0.01)
            seen.append(len(through.limits))
        return said()

    seen = []
    through(answer, [Request("A long skill.", "Go.")] * 3)
    assert seen == [1, 3]


@pytest.mark.parametrize(
    ("model", "effort", "given", "limit"),
    [
        (OPUS, None, None, 64_000),
        (OPUS, "max", None, 128_000),
        (OPUS, "max", 64_000, 64_000),
        (ModelRef("openai", "m"), "high", None, 32_000),
        (ModelRef("local", "m"), "max", None, 16_000),
    ],
)
def test_the_limit_on_a_reply(through, model, effort, given, limit):
    through(always(said()), [Request("", "Hi", effort=effort)], model, max_tokens=given)
    assert through.limits == [limit]


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens: 64000 > 16384, which is the maximum allowed",
        "The maximum context length is 20000 tokens. You asked (10 in the messages, 64000 in the completion)",
    ],
)
def test_a_default_limit_that_is_refused_is_lowered_once_for_the_run_and_the_users_never(through, words):
    answer = always(lambda limit: refusal(400, words) if limit > 16_384 else said())
    assert [each.text for each in through(answer, [HELLO] * 2, in_turn=True)] == ["Yes."] * 2
    assert through.limits == [64_000, 32_000, 16_000, 16_000]
    assert "--max-tokens" in str(through(answer, max_tokens=64_000)[0])


def test_five_dollars_of_opus_run_many_calls_at_once(through):
    async def answer(limit):
        await asyncio.sleep(0.01)
        at_once.append(len(through.limits))
        return said()

    at_once = []
    through(answer, [HELLO] * 30, max_cost=5)
    assert at_once[0] == 15


def test_a_reply_that_only_the_budgets_limit_cut_off_is_given_more_room(through):
    answer = always(lambda limit: said(limit, "max_tokens") if limit < 30_000 else said(30_000))
    assert through(answer, max_cost=5)[0].stop == "end"
    assert (through.limits, [each.cost_usd for each in through.wasted]) == ([16_000, 64_000], [0.3204])
    assert through(answer, max_cost=0.5)[0].kind == "budget"


def test_endless_replies_pass_the_cap_by_less_than_one_ordinary_call(through):
    through(always(lambda limit: said(limit, "max_tokens")), [HELLO] * 30, max_cost=5)
    assert sum(limit * 20 / 1e6 for limit in through.limits) < 5 + 0.33


@pytest.mark.parametrize(
    ("file", "flag", "seconds"), [("", None, 1800), ("timeout: 9", None, 9), ("", 300, 300)]
)
def test_a_trial_has_half_an_hour_unless_a_timeout_is_given(repo, file, flag, seconds):
    repo.write("agenteval.yaml", file)
    assert configure({"timeout": flag}).settings.trial_timeout == seconds
