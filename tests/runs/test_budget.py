"""--max-cost, with many calls wanting to start at once. A scripted call costs $0.0004."""

import threading

import pytest

from tests.support.server import Say
from tests.support.suite import many, run_scoring


def test_a_small_cap_holds_whatever_the_jobs_and_still_buys_whole_cases(server):
    result = run_scoring(many(40), jobs=32, votes=3, max_cost=0.0035, cache=False)
    assert [case.status for case in result.cases[:4]] == ["pass", "pass", "pass", "error"]
    assert (len(server.calls), result.exit_code) == (9, 3)


@pytest.mark.parametrize("cap", [0.1, 1, 3])
def test_the_longest_replies_pass_the_cap_by_less_than_one_call(server, cap):
    server.respond = lambda call: Say(call.scores(), tokens=(100, 16_000))
    result = run_scoring(many(40), jobs=32, votes=3, max_cost=cap, cache=False)
    assert cap <= result.usage.cost_usd < cap + 0.1602
    assert sum(case.status == "error" and case.usage.calls > 0 for case in result.cases) <= 1


def test_a_roomy_cap_leaves_calls_in_parallel(server):
    together = threading.Barrier(8, timeout=30)
    server.respond = lambda call: (together.wait(), call.scores())[1]
    assert run_scoring(many(8), max_cost=2).exit_code == 0


def test_a_cap_of_nothing_makes_no_call(server):
    assert (run_scoring(many(3), max_cost=0).exit_code, server.calls) == (3, [])
