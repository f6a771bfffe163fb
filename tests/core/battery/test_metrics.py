import pytest

from agenteval.core.battery.grading import GradedTrial
from agenteval.core.battery.investigation import Claim
from agenteval.core.battery.metrics import MEASURES, lift, measured, missed_thresholds
from agenteval.core.stats.intervals import grouped_rate, rate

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
    assert bool(missed_thresholds({"minPrecision": limit}, answerable(*trials))) is missed


def conflict(allowed="conflicted", *, on_label=True):
    return GradedTrial(
        verdict="WRONG_DECLINE", said="conflicted", allowed=allowed, on_labelled_evidence=on_label
    )


@pytest.mark.parametrize(
    ("name", "expected", "trial", "counts"),
    [
        ("minCorrectDeclines", "conflicted", DECLINED, (1, 1)),
        ("minCorrectDeclines", "conflicted", BAD, (0, 1)),
        ("minCorrectDeclines", "proposed", DECLINED, (0, 0)),
        ("minConflictRecall", "conflicted", conflict(), (1, 1)),
        ("minConflictRecall", "conflicted", conflict(on_label=False), (0, 1)),
        ("minConflictRecall", "conflicted", conflict("insufficient_evidence"), (0, 1)),
        ("minConflictRecall", "proposed", conflict(), (0, 0)),
        ("minAnswered", "proposed", GOOD, (1, 1)),
        ("minAnswered", "proposed", DECLINED, (0, 1)),
        ("minAnswered", "conflicted", BAD, (0, 0)),
    ],
)
def test_what_each_measure_counts(name, expected, trial, counts):
    found = measured(MEASURES[name], [(expected, [trial])])
    assert (found.k, found.n) == counts


HALF = GradedTrial(verdict="UNGROUNDED", claims=[Claim(statement="a")] * 2, unsupported_claims=["a"])


@pytest.mark.parametrize(
    ("trials", "limit", "missed"),
    [
        ((HALF,), 0.5, False),
        ((HALF,), 0.49, True),
        ((HALF, UNJUDGED), 0.01, False),
        ((HALF, UNJUDGED), 0, True),
    ],
)
def test_the_most_unsupported_claims(trials, limit, missed):
    assert bool(missed_thresholds({"maxUnsupported": limit}, answerable(*trials))) is missed


def test_an_unjudged_conflict_might_have_been_caught():
    assert missed_thresholds({"minConflictRecall": 1}, [("conflicted", [UNJUDGED])]) == []


@pytest.mark.parametrize(("trials", "grouped"), [(1, False), (2, True)])
def test_trials_are_grouped_from_two_a_case(trials, grouped):
    both = [HALF.model_copy(update={"unsupported_claims": each}) for each in ([], ["a", "a"])]
    found = measured(MEASURES["maxUnsupported"], [("proposed", [trial] * trials) for trial in both])
    expected = grouped_rate("", [(0, 4), (4, 4)]) if grouped else rate("", 2, 4)
    assert (found.low, found.high) == (expected.low, expected.high)
