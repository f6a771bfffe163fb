"""Retries, limits and accounting, through the real SDKs."""

import threading
import time

import pytest

from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.models import TIERS, ModelRef
from agenteval.core.result import Case
from agenteval.core.usage import Tokens
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Suite
from agenteval.files.config import configure
from agenteval.runs import gateway
from agenteval.runs.observer import Observer, observed_by
from agenteval.runs.prices import Prices, library_cost
from tests.providers.calling import HELLO
from tests.support.server import HANG, Fail, Say
from tests.support.suite import KIND, many, run_scoring


class Listener(Observer):
    def __init__(self, agrees=True):
        self.notices, self.plans, self.agrees = [], [], agrees

    def notice(self, message):
        self.notices.append(message)

    def confirm(self, plan):
        self.plans.append(plan)
        return self.agrees


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_429_waits_as_told_and_says_so(server, monkeypatch, provider):
    waits, sleep = [], gateway.asyncio.sleep
    monkeypatch.setattr(gateway.asyncio, "sleep", lambda seconds: (waits.append(seconds), sleep(0))[1])
    server.script(Fail(429, headers={"retry-after": "7"}), lambda call: call.scores())
    with observed_by(listener := Listener()):
        assert run_scoring(provider=provider).exit_code == 0
    assert 7 in waits
    assert "Waiting 7.0 s" in listener.notices[0]


@pytest.mark.parametrize(
    ("trouble", "calls", "said"),
    [
        (Fail(500), 4, "500"),
        (Fail(529), 9, "529"),
        (Fail(429), 8, "429"),
        (Fail(429, headers={"retry-after": "3600"}), 1, "3600 s"),
        (Fail(400, "prompt is too long"), 1, "prompt is too long"),
    ],
)
def test_retries_are_bounded(server, trouble, calls, said):
    server.script(trouble)
    result = run_scoring()
    assert (result.exit_code, len(server.calls)) == (3, calls)
    assert said in result.cases[0].message


def test_a_server_that_never_answers_is_an_error(server):
    server.script(HANG)
    assert "no answer within 0.05 s" in run_scoring(timeout=0.05).cases[0].message


def test_a_refused_connection_is_an_error(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    assert "could not be reached" in run_scoring().cases[0].message


@pytest.mark.parametrize(("status", "most"), [(401, 8), (404, 8), (500, 4 * (gateway.GIVE_UP_AFTER + 8))])
def test_trouble_that_will_not_pass_stops_the_calls_with_one_message(server, status, most):
    server.script(Fail(status))
    result = run_scoring(many(200))
    assert len(server.calls) <= most
    assert len({case.message for case in result.cases}) == 1
    assert result.summary.headline == "0/200 passed, 200 not judged"


def test_nine_errors_and_a_pass_are_not_a_full_score(server):
    server.respond = lambda call: call.scores() if "number 9" in call.prompt else Fail(529)
    result = run_scoring(many(10), jobs=1)
    assert (result.summary.headline, result.exit_code) == ("1/10 passed, 9 not judged", 3)


def test_sustained_429s_lower_the_concurrency_instead_of_failing_cases(server):
    room, refused = threading.Semaphore(2), []

    def respond(call):
        if not room.acquire(blocking=False):
            refused.append(call)
            return Fail(429)
        time.sleep(0.01)
        room.release()
        return call.scores()

    server.respond = respond
    assert run_scoring(many(60), jobs=16).summary.headline == "60/60 passed"
    assert len(refused) < 60


def test_results_do_not_depend_on_jobs(server):
    def respond(call):
        number = int(call.part().split()[-1][:-1])
        time.sleep((10 - number) * 0.002)
        return call.scores(G1="unmet" if number % 3 else "met")

    server.respond = respond
    one, ten = (run_scoring(many(10), jobs=jobs, cache=False) for jobs in (1, 10))
    assert one.cases == ten.cases


def test_the_model_that_answered_is_named_and_priced(server, repo):
    server.respond = lambda call: Say(call.scores(), model=TIERS["haiku"])
    assert run_scoring().usage.cost_usd == pytest.approx(20 / 1e6)
    assert "claude-haiku-5-5 answered" in repo.report


def test_an_unknown_price_is_null_until_settings_give_one(server, repo):
    assert run_scoring(judge="openai:tiny").usage.cost_usd is None
    repo.write("agenteval.yaml", "prices:\n  tiny: {input: 1, output: 5}")
    assert run_scoring(judge="openai:tiny", cache=False).usage.cost_usd == pytest.approx(200 / 1e6)


@pytest.mark.parametrize("tier", ["opus", "sonnet", "haiku"])
@pytest.mark.parametrize("tokens", [Tokens(9000, 700, 4000, 2000), Tokens(150_000, 700)])
def test_the_tiers_prices_agree_with_the_library(tier, tokens):
    ours = Prices({}).cost(ModelRef("anthropic", TIERS[tier]), tokens)
    assert ours == pytest.approx(library_cost(f"claude-{tier}-5-5", tokens))


def test_max_cost_stops_keeps_and_resumes(server):
    stopped = run_scoring(many(10), jobs=1, max_cost=0.001, cache=False)
    assert (stopped.summary.headline, stopped.exit_code) == ("3/10 passed, 7 not judged", 3)
    assert "--resume" in stopped.cases[-1].message
    assert run_scoring(many(10), jobs=1, max_cost=0.001, cache=False, resume=True).usage.calls == 3
    finished = run_scoring(many(10), max_cost=1, cache=False, resume=True)
    assert (finished.exit_code, finished.run_id) == (0, stopped.run_id)
    assert finished.usage.calls == len(server.calls) == 10


def test_max_cost_with_an_unknown_price_spends_nothing(server):
    with pytest.raises(InputError, match="no price is known for openai:tiny"):
        run_scoring(judge="openai:tiny", max_cost=1)
    assert server.calls == []


def test_a_large_run_is_estimated_first_and_can_be_declined(server, repo):
    with observed_by(listener := Listener(agrees=False)), pytest.raises(InputError, match="declined"):
        run_scoring(many(101))
    assert (listener.plans[0].calls, server.calls, repo.runs) == (101, [], [])


def test_a_dry_run_estimates_and_writes_nothing(server, repo):
    plan = run_scoring(many(2), votes=3, dry_run=True, junit="junit.xml").plan
    assert (plan.calls, server.calls, list(repo.path.iterdir())) == (6, [], [])
    assert plan.cost_usd == pytest.approx((plan.input_tokens * 2 + plan.output_tokens * 10) / 1e6)


def test_a_long_shared_prefix_is_cached_and_sent_alone_first(server):
    import asyncio

    seen_while_first_waited = []

    def respond(call):
        if not seen_while_first_waited:
            time.sleep(0.05)
            seen_while_first_waited.append(len(server.calls))
        return "ok"

    async def three():
        door = gateway.Gateway(config := configure({}), Observer())
        await asyncio.gather(
            *(door.complete(config.judge, Request("rule " * 1000, str(n))) for n in range(3))
        )
        await door.close()

    server.respond = respond
    asyncio.run(three())
    assert seen_while_first_waited == [1]
    assert [call.body["system"][0]["cache_control"] for call in server.calls] == [{"type": "ephemeral"}] * 3


def test_an_address_with_no_scheme_is_named(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removeprefix("http://"))
    assert "ANTHROPIC_BASE_URL must start with http" in run_scoring().cases[0].message


def test_a_forwarded_call_is_retried_priced_and_journalled_but_never_replayed(server):
    async def work(scope):
        for _ in range(2):
            await scope.forward(
                "relay", scope.config.judge, 50, lambda p: p.complete(TIERS["sonnet"], HELLO, 9)
            )
        return Case(id="a", status="pass")

    def run(**options):
        return run_suite(Suite(KIND, [Job(Case(id="a", status="error"), work)]), configure(options))

    server.script(Fail(529), "Yes.")
    assert (run().usage.cost_usd, len(server.calls)) == (pytest.approx(0.0008), 3)
    resumed = run(resume=True, max_cost=0.001)
    assert (resumed.usage.calls, "--max-cost" in resumed.cases[0].message) == (3, True)


def test_a_key_of_several_workspaces_stops_once_and_works_with_the_variable(server, monkeypatch):
    refusal = Fail(400, "anthropic-workspace-id is required when the key is not scoped to a workspace")
    server.respond = lambda call: (
        call.scores() if call.headers.get("anthropic-workspace-id") == "w1" else refusal
    )
    assert "Set ANTHROPIC_WORKSPACE_ID" in run_scoring(many(5), jobs=1).cases[-1].message
    assert len(server.calls) == 1
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "w1")
    assert run_scoring().exit_code == 0
