import random

import pytest
from scipy.stats import binomtest

from agenteval.core.result import Case, RunResult, tally
from agenteval.core.stats.intervals import grouped_rate, rate


def result(*statuses, strict=False):
    return RunResult(command="c", strict=strict, cases=[Case(id="x", status=status) for status in statuses])


def test_unjudged_cases_stay_in_the_denominator():
    assert tally(result("pass", *["error"] * 9).cases) == "1/10 passed, 9 not judged"


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 10), (3, 10), (10, 10), (199, 200)])
def test_wilson_agrees_with_scipy(k, n):
    ours = rate("r", k, n)
    assert (ours.low, ours.high) == pytest.approx(tuple(binomtest(k, n).proportion_ci(method="wilson")))


def test_rates_read_honestly():
    assert rate("r", 0, 0).text == "n/a (0/0)"
    assert rate("r", 499, 500).text.startswith("499/500 = 99.8%")


@pytest.mark.parametrize("cases", [[1, 1, 1, 0, 0], [1] * 5])
def test_repeating_a_case_does_not_narrow_the_interval(cases):
    once, repeated = rate("r", sum(cases), 5), grouped_rate("r", [(k * 20, 20) for k in cases])
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_a_grouped_interval_covers_the_truth_when_groups_differ():
    draw = random.Random(1)

    def covers():
        chances = [draw.betavariate(2, 1) for _ in range(20)]
        found = grouped_rate("r", [(sum(draw.random() < p for _ in range(10)), 10) for p in chances])
        return found.low <= 2 / 3 <= found.high

    assert sum(covers() for _ in range(1000)) >= 925
