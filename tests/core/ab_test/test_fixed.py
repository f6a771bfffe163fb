"""A skill's verdict from a fixed number of trials."""

import pytest

from agenteval.core.ab_test.design import Design
from agenteval.core.ab_test.fixed import can_fail
from tests.core.ab_test.scripts import ALL, NONE, Run, once

LOST, RED = "-+++++", "+++++-"


@pytest.mark.parametrize(
    ("goal", "baseline", "proposed", "verdict", "reason"),
    [
        ("no-worse", ALL, ALL, "PASS", "no-worse"),
        ("no-worse", ALL, LOST, "FAIL", "worse"),
        ("no-worse", ALL, RED, "FAIL", "worse"),
        ("no-worse", "+--+++", LOST, "FAIL", "worse"),  # a lost GREEN is not made up for
        ("no-worse", LOST, LOST, "PASS", "no-worse"),
        ("no-worse", RED, ALL, "PASS", "no-worse"),
        ("no-worse", "-----+", "-----+", "INCONCLUSIVE", "empty-baseline"),
        ("no-worse", ALL, "?", None, "unjudged"),
        ("no-worse", ALL, "!", None, "often-stopped"),
        ("no-worse", "!", ALL, None, "often-stopped"),
        ("helps", LOST, ALL, "PASS", "better"),
        ("helps", ALL, LOST, "FAIL", "worse"),
        ("helps", RED, LOST, "INCONCLUSIVE", "wide"),
    ],
)
def test_a_single_trial(goal, baseline, proposed, verdict, reason):
    run = Run(baseline, proposed, Design(goal, trials=1), prompts=1)
    assert (run.decision.verdict, run.reason, run.rounds) == (verdict, reason, "1x")


@pytest.mark.parametrize(
    ("goal", "baseline", "proposed", "reason"),
    [
        ("no-worse", ALL, ALL, "no-worse"),
        ("no-worse", ALL, NONE, "worse"),
        ("no-worse", "+--+++", LOST, "worse"),
        ("no-worse", ALL, once(f"{LOST} {LOST}"), "no-worse"),  # 40 points
        ("no-worse", ALL, once(f"{LOST} {LOST} {LOST}"), "suspect"),
        ("no-worse", once(f"{LOST} {LOST} {LOST}"), ALL, "no-worse"),
        ("no-worse", ALL, once(f"{NONE} {NONE}"), "wide"),
        ("no-worse", ALL, once("?"), "unjudged"),
        ("no-worse", once("?"), NONE, "worse"),
        ("no-worse", once("? ?"), NONE, "unjudged"),  # counted in the proposed side's favour
        ("no-worse", ALL, once("? ?", NONE), "unjudged"),
        ("no-worse", ALL, once("!"), "no-worse"),
        ("no-worse", ALL, "!", "worse"),
        ("helps", NONE, ALL, "better"),
        ("helps", ALL, NONE, "worse"),
        ("helps", "+--+++", LOST, "better"),
        ("helps", RED, LOST, "suspect"),
        ("helps", once(f"{LOST} {LOST} {LOST}"), ALL, "suspect"),
        ("helps", once(f"{NONE} {NONE}"), ALL, "wide"),
        ("helps", ALL, once(f"{NONE} {NONE}"), "wide"),
        ("helps", ALL, ALL, "no-effect"),
    ],
)
def test_five_trials_of_six_prompts_of_which_one_changed(goal, baseline, proposed, reason):
    run = Run(baseline, proposed, Design(goal, trials=5), others=ALL)
    assert (run.reason, run.rounds) == (reason, "30x")


def test_an_empty_baseline_gives_no_pass():
    assert Run("-----+", "-----+", Design(trials=5)).reason == "empty-baseline"


def test_the_interval_is_at_95_percent_and_must_clear_the_margin():
    runs = [Run(ALL, ALL, Design(trials=trials), prompts=2) for trials in (6, 7)]
    assert [(run.reason, round(run.decision.difference.low, 3)) for run in runs] == [
        ("no-worse", -0.051),
        ("no-worse", -0.044),
    ]
    assert [Run(ALL, ALL, Design(trials=6, margin=margin), prompts=2).reason for margin in (5, 5.1)] == [
        "wide",
        "no-worse",
    ]


@pytest.mark.parametrize(("verdicts", "reason"), [(3, "worse"), (4, "suspect")])
def test_a_larger_run_asks_for_more_evidence(verdicts, reason):
    run = Run(ALL, NONE, Design(trials=4, verdicts=verdicts), prompts=1)
    assert (run.reason, run.decision.p_value) == (reason, pytest.approx(1 / 70))


@pytest.mark.parametrize("trials", [1, 4])
def test_weights_count_in_the_total(trials):
    reasons = [
        Run("+---", "-+++", Design("helps", trials=trials), weights=each).reason
        for each in ((), (10, 1, 1, 1))
    ]
    assert reasons == ["better", "worse"]


def test_stored_results_are_not_used():
    assert Run(ALL, LOST, Design(trials=1), old=NONE, new=ALL).reason == "worse"


@pytest.mark.parametrize(
    ("trials", "first", "reason", "rounds"),
    [
        (1, "=", "not-reached", "6x"),
        (5, "=", "not-reached", "12x"),
        (5, ALL, "no-worse", "12x, 18x"),
        (5, NONE, "worse", "12x, 18x"),
        (1, LOST, "worse", "6x"),
    ],
)
def test_a_side_file(trials, first, reason, rounds):
    run = Run(ALL, first, Design(trials=trials, side_file=True), others="=")
    assert (run.reason, run.rounds) == (reason, rounds)


@pytest.mark.parametrize(
    ("design", "prompts", "can"),
    [
        (Design(), 1, True),
        (Design(trials=1), 1, True),
        (Design(trials=2), 1, False),
        (Design(trials=2), 2, True),
        (Design(trials=3), 1, False),
        (Design(trials=4, verdicts=3), 1, True),
        (Design(trials=4, verdicts=4), 1, False),
        (Design(trials=4, verdicts=4, needs_every_green=True), 1, True),
    ],
)
def test_a_few_fixed_trials_can_fail_only_with_enough_prompts(design, prompts, can):
    assert can_fail(design, prompts) is can


def test_a_drop_of_fifty_points_is_a_suspect():
    assert Run(ALL, f"{ALL} {LOST}", Design(trials=4), others=ALL).reason == "suspect"


@pytest.mark.parametrize(("goal", "baseline", "proposed"), [("no-worse", ALL, NONE), ("helps", NONE, ALL)])
def test_a_p_value_of_exactly_alpha_settles_nothing(goal, baseline, proposed):
    assert Run(baseline, proposed, Design(goal, trials=3), prompts=1).reason == "suspect"


@pytest.mark.parametrize(
    ("baseline", "faults"), [(f"{ALL} {LOST}", 6 - 3), (f"{ALL} {LOST} {LOST}", 6 + 6 - 4)]
)
def test_an_output_that_is_cut_off_takes_the_usual_outcomes_and_fails_one_more_criterion(baseline, faults):
    run = Run(baseline, "!", Design(trials=6), prompts=1)
    assert run.decision.difference.value == pytest.approx(-faults / (6 * 7))
