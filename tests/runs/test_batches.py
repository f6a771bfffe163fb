"""--batch, with the real SDK against the scripted server."""

import asyncio
import json
import signal
from collections import Counter

import pytest

from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.result import Case
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Suite
from agenteval.files.config import configure
from agenteval.files.process import run_process
from agenteval.providers import message_batches
from agenteval.runs import batch_delivery, batches
from agenteval.runs.observer import observed_by
from agenteval.trials.rounds import fixed, run_trials
from tests.runs.test_calls import Listener
from tests.runs.test_storage import specs  # noqa: F401
from tests.support.batches import EXPIRED, BatchService
from tests.support.forked import Forked
from tests.support.server import Fail
from tests.support.suite import KIND, many, run_scoring
from tests.workflows.acceptance.test_command import verdict


@pytest.fixture
def service(server, monkeypatch):
    monkeypatch.setattr(batch_delivery, "FIRST_POLL", 0.001)
    monkeypatch.setattr(batches, "TURN", 0.001)
    return BatchService(server)


def batched(count, **options):
    return run_scoring(many(count), **{"batch": True, "cache": False, **options})


def failing(service, action, *troubles):
    left = list(troubles)
    service.trouble = lambda asked: left.pop(0) if asked == action and left else None


def test_verdicts_equal_a_direct_runs_at_half_the_price_and_repairs_form_a_later_batch(server, service):
    def respond(call):
        if "number 3" in call.prompt and "prose" not in seen:
            return seen.append("prose") or "prose"
        scores = call.scores(G1="unmet" if "number 1" in call.prompt else "met")
        scores["G2"]["reason"] = "Two\u2028lines."
        return scores

    server.respond, seen = respond, []
    result = batched(12, jobs=1)
    assert (service.sizes, server.calls) == ([12, 1], [])
    seen.clear()
    direct = batched(12, batch=False)
    assert [(case.status, case.outputs) for case in result.cases] == [
        (case.status, case.outputs) for case in direct.cases
    ]
    assert result.usage.cost_usd == pytest.approx(direct.usage.cost_usd / 2)
    assert batched(12, dry_run=True).plan.cost_usd == batched(12, dry_run=True, batch=False).plan.cost_usd / 2


def test_trials_groups_locks_and_slow_commands_neither_split_a_batch_nor_hang_it(service, repo):
    config, barrier, lock = configure({"batch": True, "jobs": 1}), asyncio.Barrier(3), asyncio.Lock()

    def job(name):
        async def work(scope):
            async def trial(number):
                await scope.call(f"first{number}", config.judge, Request("rule " * 2000, "Go."))
                if (name, number) == ("b", 2):
                    await run_process(["sleep", "0.2"], cwd=repo.path, timeout=30)
                await scope.call(f"second{number}", config.judge, Request("", "Go on."))

            await run_trials(trial, fixed(4))
            await barrier.wait()
            async with lock:
                await scope.call("alone", config.judge, Request("", "Last."))
            return Case(id=name, status="pass")

        return Job(Case(id=name, status="error"), work)

    assert run_suite(Suite(KIND, [job(name) for name in "abc"]), config).exit_code == 0
    assert service.sizes == [12, 12, 1, 1, 1]


@pytest.mark.parametrize(
    ("trouble", "sizes", "said"),
    [
        (EXPIRED, [3, 1, 1, 1], "expired in its batch, and retries did not help"),
        (Fail(529), [3, 1, 1, 1], "retries did not help"),
        (Fail(400, "prompt is too long"), [3], "prompt is too long"),
    ],
    ids=["expired", "overloaded", "invalid"],
)
def test_failed_requests_are_sent_again_within_bounds(server, service, trouble, sizes, said):
    server.respond = lambda call: trouble if "number 1" in call.prompt else call.scores()
    result = batched(3)
    assert (service.sizes, result.summary.headline, result.warnings) == (
        sizes,
        "2/3 passed, 1 not judged",
        [],
    )
    assert said in result.cases[1].message
    server.respond = lambda call: call.scores()
    assert (batched(3, resume=True).exit_code, service.sizes) == (0, [*sizes, 1])


def test_a_refused_schema_is_left_out_of_the_next_batch(server, service):
    server.respond = lambda call: (
        Fail(400, "The compiled grammar is too large") if call.schema else call.scores()
    )
    result = batched(3)
    assert (result.exit_code, service.sizes, len(result.warnings)) == (0, [3, 3], 1)


def test_a_batch_is_split_at_the_limits(service, monkeypatch):
    monkeypatch.setattr(message_batches, "MOST_REQUESTS", 4)
    assert (batched(10).exit_code, sorted(service.sizes)) == (0, [2, 4, 4])
    monkeypatch.setattr(
        message_batches, "MOST_BYTES", 2.5 * len(json.dumps(service.batches["msgbatch_1"]["requests"][0]))
    )
    assert (batched(5).exit_code, sorted(service.sizes[3:])) == (0, [1, 2, 2])


def test_polls_slow_down_and_show_progress(service, monkeypatch):
    class Watching(Listener):
        def waiting(self, progress):
            seen.append(progress)
            service.hold = len(seen) < 40

    seen, waits, sleep, service.hold = [], [], asyncio.sleep, True
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: (waits.append(seconds), sleep(0))[1])
    with observed_by(Watching()):
        batched(2)
    polls = [wait for wait in waits if wait > 0.001]
    assert (polls == sorted(polls), polls[-1], seen[0]) == (True, 60, "batch: 0/2 calls after 0 min")


def test_max_cost_is_checked_before_a_batch_leaves(service):
    result = batched(5, max_cost=0.001)
    assert (result.exit_code, service.sizes, len({case.message for case in result.cases})) == (3, [], 1)
    assert "so it was not sent" in result.cases[0].message
    assert (batched(5, max_cost=0.03, resume=True).exit_code, service.sizes) == (0, [2, 3])
    assert (batched(50, max_cost=1).exit_code, service.sizes[2:]) == (0, [50])


@pytest.mark.parametrize("provider", ["openai", "claude-code"])
def test_other_providers_refuse_the_flag(server, repo, provider):
    with pytest.raises(
        InputError, match=f"--batch needs the anthropic provider, and this run calls {provider}:"
    ):
        batched(1, provider=provider)
    assert repo.runs == []


@pytest.mark.parametrize("action", ["create", "status", "results"])
@pytest.mark.parametrize("trouble", [Fail(529), "hang up"], ids=["refused", "unanswered"])
def test_a_passing_fault_pays_for_nothing_twice(service, action, trouble):
    failing(service, action, trouble, trouble)
    assert (batched(3).exit_code, service.sizes) == (0, [3])


@pytest.mark.parametrize(
    ("trouble", "said"),
    [(Fail(401), "ANTHROPIC_API_KEY"), (Fail(404), "no Message Batches"), (Fail(529), "retries")],
)
def test_a_batch_that_cannot_be_sent_is_one_message(service, trouble, said):
    failing(service, "create", *[trouble] * 9)
    result = batched(3)
    ((message, count),) = Counter(case.message for case in result.cases).items()
    assert (said in message, count, result.warnings, service.sizes) == (True, 3, [], [])


@pytest.fixture
def abandoned(service):
    """A run that lost touch with its batch."""
    service.trouble = lambda action: Fail(503) if action == "status" else None
    result = batched(3)
    assert result.exit_code == 3 and "3 calls left in batch msgbatch_1" in result.warnings[0]
    service.trouble = lambda action: None


@pytest.mark.parametrize("options", [{}, {"batch": False}, {"max_cost": 0}], ids=str)
def test_resume_collects_what_is_paid_for_whatever_the_flags(server, service, abandoned, options):
    result = batched(3, resume=True, **options)
    assert (result.exit_code, service.sizes, server.calls) == (0, [3], [])
    assert result.usage.cost_usd == pytest.approx(3 * 0.0002)


def test_a_batch_whose_id_never_reached_the_journal_is_found(service, repo, abandoned):
    journal = repo.runs[0] / "journal.jsonl"
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    service.create(
        [
            {"custom_id": key, "params": service.batches["msgbatch_1"]["requests"][0]["params"]}
            for key in "abc"
        ]
    )
    service.batches = dict(reversed(service.batches.items()))  # so that another's batch is tried first
    assert (batched(3, resume=True).exit_code, service.sizes) == (0, [3, 3])


def test_a_batch_that_the_server_has_forgotten_is_sent_again(service, abandoned):
    service.batches.clear()
    with observed_by(listener := Listener()):
        assert (batched(3, resume=True).exit_code, service.sizes) == (0, [3])
    assert any("no longer has batch msgbatch_1" in notice for notice in listener.notices)


def test_a_batch_that_someone_cancels_is_not_sent_again_until_a_resume(service):
    service.trouble = lambda action: action == "status" and service.cancel("msgbatch_1") and None
    assert ("was cancelled" in batched(2).cases[0].message, service.sizes) == (True, [2])
    assert (batched(2, resume=True).exit_code, service.sizes) == (0, [2, 2])


@pytest.mark.usefixtures("specs")
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_leaves_the_batch_running_and_resume_rejoins_it(cli, server, service, repo, number, status):
    server.script(verdict())
    service.hold = True
    process = Forked("acceptance", "specs", "--batch")
    assert service.polled.wait(60)
    process.send_signal(number)
    _, said = process.communicate(timeout=60)
    assert process.returncode == status and "Sent batch msgbatch_1, with 4 calls" in said
    assert (
        number == signal.SIGKILL or f"rejoins it, and `agenteval runs --cancel {repo.runs[0].name}`" in said
    )
    service.hold = False
    ran = cli("acceptance specs --batch --resume --json")
    assert (ran.json["summary"]["headline"], ran.json["usage"]["calls"], service.sizes) == (
        "4/4 passed",
        4,
        [4],
    )


def test_a_lost_upload_never_takes_the_replies_of_an_earlier_run(server, service, monkeypatch):
    assert batched(3).exit_code == 0
    create = message_batches.MessageBatches.create

    async def lost(*_):
        monkeypatch.setattr(message_batches.MessageBatches, "create", create)
        raise message_batches.Unconfirmed("outage", "the server could not be reached")

    monkeypatch.setattr(message_batches.MessageBatches, "create", lost)
    server.respond = lambda call: call.scores(G1="unmet")
    assert ([case.status for case in batched(3).cases], service.sizes) == (["fail"] * 3, [3, 3])
