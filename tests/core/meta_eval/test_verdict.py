import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.meta_eval.baseline import (
    BaselineEntry,
    Tally,
    after_rerun,
    likelier_explanation,
    lowered,
    standing,
)
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.core.meta_eval.verdict import OUTCOMES, MetaEvalCase, Review, decide_fixed, trial_passed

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
        ("2/2", "0/5", "drop"),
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


def entry(whole, inputs=None, **own):
    reviewers = {role: tally(text) for role, text in own.items()}
    return BaselineEntry(
        **dict(tally(whole)), reviewers=reviewers, scenario="s", inputs=inputs or {}, models={}, judge="j"
    )


def decided(trials, before=None, *, control=False, trap=False):
    """`trials` has a word for each reviewer, a letter a trial: Hit, Miss or Unjudged, in lower case in a rerun."""
    right, wrong = ("SATISFIED", "UNSATISFIED")[:: 1 if control else -1]
    words = dict(zip("ab", trials.split(), strict=False))
    reviews = [
        Review(role=role, trial=number, rerun=letter.islower())
        if letter in "Uu"
        else Review(
            role=role,
            trial=number,
            rerun=letter.islower(),
            verdict=right if letter in "Hh" else wrong,
            verdict_match=letter in "Hh",
            key_point_hit=True,
        )
        for number, letters in enumerate(zip(*words.values(), strict=True))
        for role, letter in zip(words, letters, strict=True)
    ]
    scenario = Scenario(
        id="X",
        reviewers=list(words),
        expected=right,
        key_points="k",
        task="t",
        work={"a": "b"},
        autopilot_trap=trap,
    )
    case = MetaEvalCase(id="X", status="error", reviewers=list(words), control=control, reviews=reviews)
    return decide_fixed(case, scenario, before, has_baseline=before is not None)


@pytest.mark.parametrize(
    ("trials", "before", "result", "needs_rerun", "dropped"),
    [
        ("H", None, "pass", False, []),
        ("M", None, "fail", False, []),
        ("HU", None, None, False, []),
        ("M", entry("1/1"), None, True, []),
        ("Mm", entry("1/1"), "confirmed", False, []),
        ("Mh", entry("1/1"), "unconfirmed", False, []),
        ("Mu", entry("1/1"), None, False, []),
        ("H M", entry("1/1"), "pass", False, []),
        ("H U", entry("1/1"), "pass", False, []),
        ("H U", entry("1/1", b="1/1"), None, False, []),
        ("H M", entry("1/1", b="1/1"), None, True, []),
        ("Hh Mm", entry("1/1", a="1/1", b="1/1"), "confirmed", False, ["b"]),
        ("Hm Mh", entry("1/1", a="1/1", b="1/1"), "pass", False, []),
        ("HHH MMM", entry("3/3", b="3/3"), "drop", False, ["b"]),
        ("Hh Mm", entry("1/1", a="1/1"), "pass", False, []),
    ],
)
def test_a_scenario_after_fixed_trials(trials, before, result, needs_rerun, dropped):
    case, again = decided(trials, before)
    assert (case.standing, again, case.dropped) == (result, needs_rerun, dropped)


def test_what_is_reported_beside_the_standing():
    case, _ = decided("MM", entry("1/1"))
    assert (case.baseline, case.p_value, case.by_reviewer) == (tally("1/1"), None, {})
    assert list(decided("H M")[0].by_reviewer) == ["a", "b"]


@pytest.mark.parametrize(
    ("trials", "options", "marks"),
    [
        ("HH", {"trap": True}, ""),
        ("MM", {}, ""),
        ("HM", {"trap": True}, "flaky autopilot"),
        ("Mh", {"control": True}, "flaky spurious"),
        ("Hm", {"control": True}, ""),
        ("U", {"control": True}, ""),
    ],
)
def test_what_a_scenario_is_marked_as(trials, options, marks):
    case, _ = decided(trials, **options)
    assert [name for name in ("flaky", "autopilot", "spurious") if getattr(case, name)] == marks.split()


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (entry("2/4"), entry("1/2"), []),
        (entry("2/4"), entry("1/3"), ["X from 2/4 to 1/3"]),
        (entry("1/1", a="1/1", b="0/1"), entry("1/1"), ["X (a) from 1/1 to no result"]),
    ],
)
def test_what_a_new_baseline_lowers(before, after, said):
    assert lowered({"X": before}, {"X": after}) == said


def test_what_changed_since_the_baseline():
    changes = entry("1/1", {"b": "2", "c": "1"}).changes_since(entry("1/1", {"a": "1", "b": "1"}))
    assert changes == ["a was removed", "b changed", "c was added"]
