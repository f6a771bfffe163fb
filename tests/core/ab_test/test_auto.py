"""`--trials auto`, through `Experiment`: the reason that it ends with, and the steps that it takes."""

import random
from dataclasses import replace

import pytest

from agenteval.core.ab_test.design import Design, Runs, Trial, expected_runs
from agenteval.core.ab_test.experiment import Experiment, replay
from tests.core.ab_test.scripts import ALL, NONE, Run, once, prompt
from tests.simulation import noise
from tests.simulation.comparison import Comparison
from tests.simulation.table import Row

HELPS, HEADING = Design("helps"), Design(needs_every_green=True)
SIDE_FILE, BATCH = Design(side_file=True), Design(few_rounds=True)
LOST, POOR = "-+++++", "+-----"
THIRD, HALF = f"{ALL} {ALL} {POOR}", f"{ALL} {POOR}"  # poor that often: 14 points apart
ONE, FIRST = {"prompts": 1}, {"others": ALL}
VERDICTS = {"worse": "FAIL", "no-worse": "PASS", "better": "PASS", "unjudged": None, "often-stopped": None}


def every(count, output):
    return " ".join([output, *[ALL] * (count - 1)])


def times(count, output):
    return " ".join([output] * count)


def check(baseline, proposed, design, options, reason, rounds):
    run = Run(baseline, proposed, design, **options)
    assert (run.reason, run.rounds) == (reason, rounds)
    assert run.decision.verdict == VERDICTS.get(reason, "INCONCLUSIVE")
    assert run.decision.rounds == (rounds.count(",") + 1 if rounds else 0)
    assert replay(run.prompts, run.design, run.trials) == run.decision


def table(*rows):
    return pytest.mark.parametrize("row", rows, ids=[f"{number}-{row[4]}" for number, row in enumerate(rows)])


@table(
    (ALL, ALL, None, {}, "no-worse", "18p"),
    (ALL, ALL, None, {"prompts": 20}, "no-worse", "40p"),
    (ALL, ALL, None, ONE, "no-worse", "8p"),
    ("++", "++", None, ONE, "no-worse", "8p, 8p, 8p"),
    ("+", "+", None, ONE, "wide", "8p, 8p, 8p"),  # 24 scores cannot rule out 10 points
    (LOST, LOST, None, {}, "no-worse", "18p, 18b"),
    (LOST, LOST, None, FIRST, "no-worse", "18p, 3b"),
    (LOST, LOST, None, {"old": times(3, LOST)}, "no-worse", "18p"),
    (ALL, ALL, None, {"new": times(3, ALL)}, "no-worse", ""),
    (ALL, ALL, Design(always_both=True), {}, "no-worse", "18x"),
    (ALL, ALL, Design(always_both=True), {"new": times(3, ALL), "old": ALL}, "no-worse", "12x"),
    (ALL, ALL, BATCH, {}, "no-worse", "24p"),
    (ALL, ALL, Design(margin=1), {}, "no-worse", "18p, 18p, 36p, 42p"),
    (ALL, ALL, Design(margin=0), {}, "wide", "18p, 18p, 36p, 72p"),
    (ALL, once(LOST), None, FIRST, "no-worse", "18p, 3b, 2p"),
    (ALL, once(times(2, LOST)), None, FIRST, "no-worse", "18p, 3b, 2p, 2x"),
    ("+++---", "+++++-", None, {}, "no-worse", "18p, 18b"),
    ("+++---", "+++---", None, {"old": times(24, ALL)}, "no-worse", "18p, 18x, 36x"),  # the model got worse
    ("-----+", "-----+", None, {}, "empty-baseline", "18p, 18x"),
)
def test_an_edit_that_does_no_harm(row):
    check(*row)


@table(
    (ALL, NONE, None, {}, "worse", "18p, 18x"),
    (ALL, NONE, None, ONE, "worse", "8p, 8x"),
    (ALL, "+++---", None, {}, "worse", "18p, 18b, 18x"),
    ("-----+", NONE, None, {}, "worse", "18p, 18x"),
    (ALL, LOST, None, FIRST, "worse", "18p, 3b, 2x, 3x"),
    (ALL, LOST, None, FIRST | {"old": times(4, ALL)}, "worse", "18p, 2x, 3x"),
    (ALL, LOST, Design(verdicts=20_000), FIRST, "worse", "18p, 3b, 2x, 17x"),
    (ALL, LOST, BATCH, FIRST, "worse", "24p, 4b, 6x"),
    (ALL, every(3, LOST), None, {"alike": True}, "worse", "18p, 18b, 18x, 30x"),
    (ALL, every(6, NONE), None, {}, "worse", "18p, 18b, 18x, 36x"),
    (ALL, every(6, NONE), None, ONE, "worse", "8p, 8b, 8x, 16x, 32x"),
    (THIRD, HALF, None, {}, "worse", "18p, 18b, 18x, 36x, 72x, 48x"),
)
def test_an_edit_that_does_harm(row):
    check(*row)


@table(
    (THIRD, HALF, None, ONE, "worse-at-cap", "8p, 8b, 8x, 16x, 32x, 32x"),
    (THIRD, HALF, BATCH, ONE, "worse-at-cap", "8p, 8b, 12x, 60x, 16x"),
    (THIRD, HALF, Design(margin=15), ONE, "wide", "8p, 8b, 8x, 16x, 32x, 32x"),
    (THIRD, HALF, Design(margin=30), ONE, "wide", "8p, 8b, 8x, 8x"),
    (HALF, HALF, None, ONE, "wide", "8p, 8b, 8x, 8x"),
    (THIRD, HALF, HEADING, ONE, "seldom-met", "8x, 8x, 8x"),
)
def test_at_the_cap(row):
    check(*row)


@table(
    (ALL, ALL, HEADING, ONE, "no-worse", "8x"),
    ("++", "++", HEADING, ONE, "no-worse", "8x, 8x, 8x"),
    ("+", "+", None, {"prompts": 2, "old": "+ + +"}, "no-worse", "16p, 16p, 16p"),
    (LOST, LOST, HEADING, ONE, "seldom-met", "8x, 2x"),
    (every(2, LOST), every(2, LOST), HEADING, ONE, "seldom-met", "8x, 7x, 3x, 4x, 2x"),
    (NONE, ALL, HELPS, {}, "better", "18x"),
    (ALL, NONE, HELPS, {}, "worse", "18x"),
    (ALL, ALL, HELPS, {}, "no-effect", "18x"),
    (NONE, NONE, HELPS, {}, "no-effect", "18x"),
    ("!", ALL, HELPS, {}, "better", "18x"),
    ("+-++++", LOST, HELPS, {}, "suspect", "18x, 12x, 12x, 12x, 24x, 48x, 66x"),
    ("+---", "-+++", HELPS, {}, "better", "18x"),
    ("+---", "-+++", HELPS, {"weights": [10, 1, 1, 1]}, "worse", "18x"),
    ("=", "=", SIDE_FILE, {}, "not-reached", "12x"),
    (ALL, ALL, SIDE_FILE, {"others": "="}, "no-worse", "12x, 6x"),
    (ALL, LOST, SIDE_FILE, {"others": "=", "new": times(8, ALL)}, "worse", "12x, 6x"),
    (ALL, f"= {ALL}", SIDE_FILE, {}, "no-worse", "12x, 6x"),
)
def test_headings_skills_against_none_and_side_files(row):
    check(*row)


@table(
    (ALL, "?", None, {}, "unjudged", "18p"),  # an outage is not paid for again and again
    ("?", LOST, None, {}, "unjudged", "18p, 18b"),
    (ALL, once("?"), None, FIRST, "unjudged", "18p"),
    (ALL, once("?", NONE), None, ONE, "worse", "8p, 8x"),
    (ALL, once("? ?", NONE), None, ONE, "worse", "8p, 8x"),
    (ALL, once("? ? ?", NONE), None, ONE, "unjudged", "8p"),
    (ALL, once("!"), None, FIRST, "no-worse", "18p, 3b, 2p"),
    (ALL, once("!"), None, ONE, "no-worse", "8p, 8b, 3x"),
    (ALL, "!", None, {}, "worse", "18p, 18x"),
    (ALL, "!", None, FIRST, "worse", "18p, 3b, 2x, 3x"),
    (ALL, every(3, "!"), None, {}, "worse", "18p, 18b, 12x, 12x"),
    ("!", "!", None, {}, "often-stopped", "18p, 18x"),
    ("!", "!", None, FIRST, "often-stopped", "18p, 3b"),
    ("!", LOST, None, {}, "no-worse", "18p, 18b"),
)
def test_outputs_that_are_unjudged_cut_off_or_refused(row):
    check(*row)


@pytest.mark.parametrize(
    ("baseline", "proposed", "trials", "ends"),
    [("! !", "! !", 8, False), ("! ! !", "! ! !", 8, True), ("! ! !", "! !", 8, False), ("!", "!", 3, False)],
)
def test_both_sides_are_often_stopped_beyond_a_quarter_and_a_stray_output(baseline, proposed, trials, ends):
    run = Run(once(baseline), once(proposed), Design(trials=trials), prompts=1)
    assert (run.reason == "often-stopped") is ends
    assert run.decision.stopped == (baseline.count("!"), proposed.count("!"))


def test_stored_results_alone_never_give_a_fail():
    experiment = Experiment([prompt(old=times(8, ALL), new=times(8, NONE))], Design())
    assert {step.sides for step in experiment.next_round()} == {"both"}


def test_a_fail_names_what_fell_and_carries_its_evidence():
    decision = Run(ALL, LOST, others=ALL).decision
    assert (decision.open, decision.missable_rate) == ([(0, 0)], None)
    assert decision.p_value == 1 / decision.e_value <= 0.05
    assert decision.difference.value == pytest.approx(-1 / 36)
    assert Run(NONE, ALL, HELPS).decision.p_value < 0.001
    assert Run(ALL, "!").decision.difference is None


def test_a_pass_says_what_it_could_have_missed():
    decision = Run(ALL, ALL).decision
    assert (decision.missable_rate, decision.missable_in_one_prompt) == pytest.approx(
        (0.153, 0.632), abs=0.001
    )
    assert decision.p_value == pytest.approx(1)
    assert decision.difference.text == "+0 points (95% interval -7 to +7)"
    assert decision.difference.high == pytest.approx(2.3 * (0.1 * 0.9 / 108) ** 0.5)
    assert Run(ALL, f"= {ALL}", SIDE_FILE).decision.missable_rate == decision.missable_rate


def test_a_prompt_counts_by_its_weight():
    prompts = [prompt(0, 2, "++ ++ ++", "+- +- +-", [9, 9]), prompt(1, 2, "+- +- +-", "++ ++ ++", [1, 1])]
    assert replay(prompts, Design(), [[], []]).reason == "unjudged"
    pairs = [[Trial((True, True), (True, False))] * 40, [Trial((True, False), (True, True))] * 40]
    assert replay(prompts, HELPS, pairs).difference.value == pytest.approx(-0.4)


def test_a_round_takes_a_result_for_each_step():
    with pytest.raises(ValueError, match="shorter"):
        Experiment([prompt()], Design()).record([Trial()])


@pytest.mark.parametrize("seed", range(8))
def test_any_results_end_in_a_decision_within_the_most_runs(seed):
    rng = random.Random(seed)
    for design in (Design(), Design(margin=2), HELPS, HEADING, SIDE_FILE, BATCH):
        kinds = [ALL, ALL, LOST, HALF, NONE] * 4 + ["!", "?"]
        sides = [" ".join(rng.choices(kinds + ["="] * 9 * design.side_file, k=50)) for _ in range(2)]
        run = Run(sides[0].replace("=", ALL), sides[1], design, prompts=rng.choice((1, 2, 5)))
        most = design.most_trials(len(run.prompts))
        for side in ("baseline", "proposed"):
            assert all(
                sum(getattr(each, side) is not None for each in trials) <= most for trials in run.trials
            )
        assert run.decision.rounds <= 12


def test_the_error_is_shared_among_a_runs_verdicts_and_checks():
    assert Design(verdicts=10, share=0.5).alpha == pytest.approx(0.0025)


@pytest.mark.parametrize(
    ("design", "prompts", "fewest", "most"),
    [
        (Design(), 1, 8, 96),
        (Design(), 2, 8, 48),
        (Design(), 3, 6, 32),
        (Design(), 8, 3, 32),
        (Design(), 9, 2, 32),
        (Design(), 17, 2, 32),
        (Design(), 200, 2, 32),
        (BATCH, 200, 4, 32),
        (HEADING, 1, 8, 32),
        (HELPS, 1, 8, 32),
        (Design(trials=5), 1, 5, 5),
    ],
)
def test_the_fewest_and_the_most_trials(design, prompts, fewest, most):
    assert (design.fewest_trials(prompts), design.most_trials(prompts)) == (fewest, most)


@pytest.mark.parametrize(
    ("prompts", "stored", "design"), [(1, 0, None), (6, 0, None), (6, 4, None), (6, 0, HELPS)]
)
def test_the_likely_runs_are_near_the_simulated_mean(prompts, stored, design):
    comparison = Comparison(noise.judged, prompts, design=design or Design(), stored=stored and noise.nothing)
    mean = Row("estimate", comparison, 60).means()["Runs a prompt"]
    assert 1 / 1.4 < sum(expected_runs(comparison.design, [(stored, 0)] * prompts)[0].likely) / mean < 1.4


def test_the_estimate_counts_stored_results_where_they_are_used():
    def likely(design, stored):
        return sum(expected_runs(design, [stored] * 6)[0].likely)

    assert (
        likely(Design(), (0, 0))
        > likely(Design(), (2, 0))
        > likely(Design(), (3, 0))
        > likely(Design(), (3, 3))
    )
    assert likely(HELPS, (0, 0)) == likely(HELPS, (8, 0)) == likely(SIDE_FILE, (8, 8)) > likely(HELPS, (8, 8))
    assert expected_runs(Design(trials=5), [(8, 8)]) == [Runs((5, 5), (5, 5))]
    assert expected_runs(Design(), []) == []


@pytest.mark.parametrize(
    ("edit", "column", "least"),
    [(noise.nothing, "PASS", 0.9), (noise.lowered(10), "FAIL", 0.85), (noise.collapse, "FAIL", 0.8)],
)
def test_a_short_simulation_is_near_its_targets(edit, column, least):
    """`make simulate` has the runs to hold it to the targets themselves."""
    assert Row("short", replace(Comparison(noise.judged, 6), edit=edit), 50).means()[column] >= least


def test_two_stopped_outputs_in_seven_are_often():
    assert Run(once("! !"), once("! !"), Design(trials=7), prompts=1).reason == "often-stopped"


def test_the_interval_adds_up_each_prompts_variance():
    slipping = f"{ALL} {ALL} {ALL} +++---"
    run = Run(ALL, ALL, Design(margin=50), old=slipping, new=slipping)
    variance = (2 * 0.1875 + 0.12 / 6) / 8
    assert run.decision.difference.high == pytest.approx(2.45 * (variance * (1 / 4 + 1 / 4) / 6) ** 0.5)


def test_a_noisy_prompt_gets_more_trials_than_a_steady_prompt():
    run = Run(HALF, HALF, others=ALL)
    assert run.reason == "no-worse"
    assert len(run.trials[0]) > 2 * len(run.trials[1])


@pytest.mark.parametrize(
    ("design", "stored", "likely"),
    [(Design(), (0, 0), (9.4, 10.2)), (Design(), (8, 1), (2.2 / 3, 9.2)), (HELPS, (8, 1), (10.08, 10.08))],
)
def test_the_likely_runs_of_two_prompts(design, stored, likely):
    assert expected_runs(design, [stored] * 2)[0].likely == pytest.approx(likely)
