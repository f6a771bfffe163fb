import pytest

from agenteval.core.battery.grading import GradedTrial
from agenteval.core.battery.metrics import MEASURES, breaches, lift, measured
from agenteval.core.stats.intervals import rate

GOOD = GradedTrial(verdict="GROUNDED", said="proposed", allowed="proposed")
BAD = GradedTrial(verdict="UNGROUNDED", said="proposed", allowed="insufficient_evidence")
DECLINED = GradedTrial(verdict="WRONG_DECLINE", said="insufficient_evidence", allowed="insufficient_evidence")
UNJUDGED = GradedTrial()


def answerable(*trials):
    return [("proposed", [trial]) for trial in trials]


def test_repeats_do_not_pose_as_new_cases():
    once = measured(MEASURES["minPrecision"], answerable(GOOD, GOOD, BAD))
    often = measured(MEASURES["minPrecision"], [("proposed", [trial] * 20) for trial in (GOOD, GOOD, BAD)])
    assert (often.k, often.n) == (40, 60)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_lift_matches_newcombes_worked_example():
    gap = lift(rate("", 56, 70), rate("", 48, 80))
    assert (gap.value, gap.low, gap.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert lift(rate("", 0, 0), rate("", 1, 2)).value is None


@pytest.mark.parametrize(
    ("trials", "limit", "missed"),
    [
        ((GOOD, BAD), 0.5, False),
        ((GOOD, BAD), 0.51, True),
        ((DECLINED,), 0.0, True),
        ((UNJUDGED,), 1.0, False),
        ((BAD, UNJUDGED), 0.5, False),
        ((BAD, UNJUDGED), 0.6, True),
    ],
)
def test_a_threshold_is_missed_only_if_no_unjudged_trial_could_save_it(trials, limit, missed):
    assert bool(breaches({"minPrecision": limit}, answerable(*trials))) is missed
