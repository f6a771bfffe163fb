import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.meta_eval.baseline import Tally, after_rerun, drop_p_value, likelier_explanation, standing
from agenteval.core.meta_eval.verdict import OUTCOMES, trial_passed

tallies = st.integers(1, 200).flatmap(lambda n: st.builds(Tally, passes=st.integers(0, n), trials=st.just(n)))


def tally(text):
    return text and Tally(passes=text.split("/")[0], trials=text.split("/")[1])


@pytest.mark.parametrize(
    ("hits", "flawed", "control"),
    [
        ([True], True, True),
        ([False], False, False),
        ([None], None, None),
        ([True, False], True, False),
        ([True, None], True, None),
        ([False, None], None, False),
    ],
)
def test_a_trial(hits, flawed, control):
    assert (trial_passed(hits, control=False), trial_passed(hits, control=True)) == (flawed, control)


@pytest.mark.parametrize(
    ("now", "result"), [("1/1", "pass"), ("0/1", "fail"), ("1/2", "fail"), ("3/5", "pass")]
)
def test_without_a_baseline_most_trials_must_pass(now, result):
    assert standing(tally(now), None, has_baseline=False) == result


@pytest.mark.parametrize(
    ("before", "now", "result"),
    [
        ("1/1", "1/1", "pass"),
        ("0/1", "1/1", "pass"),
        ("0/1", "0/1", "known"),
        ("3/10", "1/10", "known"),
        ("1/1", "0/1", None),
        ("20/20", "0/1", None),
        ("1/1", "1/30", None),
        ("2/2", "0/2", None),
        (None, "0/1", None),
        ("3/3", "0/3", "drop"),
        ("10/10", "6/10", "drop"),
        ("5/10", "0/10", "drop"),
        ("10/10", "7/10", "pass"),
        ("7/10", "4/10", None),
    ],
)
def test_beside_a_baseline(before, now, result):
    assert standing(tally(now), tally(before), has_baseline=True) == result


@pytest.mark.parametrize(
    ("before", "first", "rerun", "result"),
    [
        ("5/5", "2/5", "2/5", "drop"),
        ("5/5", "2/5", "4/5", "noise"),
        ("7/10", "4/10", "4/10", "noise"),
        ("1/1", "2/5", "2/5", "confirmed"),
        (None, "0/1", "1/1", "unconfirmed"),
    ],
)
def test_after_a_rerun(before, first, rerun, result):
    assert after_rerun(tally(first), tally(rerun), tally(before)) == result


def test_a_wholly_broken_reviewer_fails_at_every_n_against_every_passing_baseline():
    baselines = [Tally(passes=k, trials=n) for n in (*range(1, 13), 200) for k in {n // 2 + 1, n}]
    for trials in range(1, 201):
        broken = Tally(passes=0, trials=trials)
        for before in baselines:
            result = standing(broken, before, has_baseline=True) or after_rerun(broken, broken, before)
            assert OUTCOMES[result] == ("fail", "FAIL", True), (before, trials)


@given(tallies, tallies)
def test_the_p_value_is_scipys(before, now):
    from scipy.stats import fisher_exact

    table = [[each.passes, each.trials - each.passes] for each in (now, before)]
    assert drop_p_value(before, now) == pytest.approx(fisher_exact(table, alternative="less").pvalue)


@given(tallies, tallies)
def test_doing_no_worse_than_the_baseline_never_fails(before, now):
    if now.passes * before.trials >= before.passes * now.trials:
        assert standing(now, before, has_baseline=True) in ("pass", "known")


@pytest.mark.parametrize("trials", [5, 10, 20])
@pytest.mark.parametrize("chance", [0.3, 0.5, 0.7, 0.9])
def test_an_unchanged_reviewer_rarely_shows_a_drop(trials, chance):
    from math import comb

    odds = {k: comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(trials + 1)}
    runs = [(Tally(passes=k, trials=trials), odd) for k, odd in odds.items()]

    def alarm(before, now):
        if settled := standing(now, before, has_baseline=True):
            return settled == "drop"
        return sum(odd for rerun, odd in runs if after_rerun(now, rerun, before) == "drop")

    alarms = sum(a * b * alarm(before, now) for before, a in runs for now, b in runs)
    assert alarms <= 0.05


@pytest.mark.parametrize(
    ("team", "scenario", "caught", "explanation"),
    [
        (False, False, False, "regression"),
        (True, False, False, "regression"),
        (True, True, False, "regression"),
        (False, True, False, "stale"),
        (False, False, True, "stale"),
        (True, False, True, "regression"),
    ],
)
def test_the_likelier_explanation(team, scenario, caught, explanation):
    assert (
        likelier_explanation(team_changed=team, scenario_changed=scenario, caught_earlier=caught)
        == explanation
    )
