import pytest

from agenteval.core.battery.grading import BatteryCase, GradedTrial
from agenteval.core.battery.verdict import decide


@pytest.mark.parametrize(
    ("trials", "status", "verdict", "gates"),
    [
        (["GROUNDED"], "pass", "GROUNDED", False),
        (["NO_ANSWER", "UNGROUNDED"], "fail", "NO_ANSWER", False),
        (["CORRECT_DECLINE", "UNGROUNDED"], "inconclusive", "FLAKY", True),
        (["GROUNDED", None], "error", None, False),
        (["GROUNDED", "UNGROUNDED", None], "error", None, False),
    ],
)
def test_the_trials_decide_the_case(trials, status, verdict, gates):
    blank = BatteryCase(id="a", status="error")
    case = decide(blank, [GradedTrial(verdict=each) for each in trials])
    assert (case.status, case.verdict, case.gates, blank.trials) == (status, verdict, gates, [])


@pytest.mark.parametrize(
    ("trials", "rates", "notes"),
    [
        (["GROUNDED"], [], []),
        (["GROUNDED", "GROUNDED"], [(2, 2)], []),
        (["GROUNDED", None], [(1, 2)], ["Trials: 1 GROUNDED, 1 not judged."]),
    ],
)
def test_several_trials_get_a_rate_and_mixed_trials_a_note(trials, rates, notes):
    case = decide(BatteryCase(id="a", status="error"), [GradedTrial(verdict=each) for each in trials])
    assert ([(each.k, each.n) for each in case.estimates], case.notes) == (rates, notes)
