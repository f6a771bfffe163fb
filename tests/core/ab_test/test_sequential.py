from itertools import product

import pytest

from agenteval.core.ab_test.sequential import LOOKS, MOST_TRIALS, Design, Prompt, decide, met_by_neither
from tests.simulation import auto

ALL, NONE = "++++++", "------"
HELPS = Design("helps")


def prompt(number, baseline, proposed):
    """Each output is a mark for each criterion, the last of which is RED; ? was not judged."""
    sides = (
        [None if each == "?" else tuple(mark == "+" for mark in each) for each in side]
        for side in (baseline, proposed)
    )
    return Prompt(*sides, [f"{number}.{index}" for index in range(6)], [False] * 5 + [True])


def settle(baseline, proposed, design=None, prompts=6, others=None):
    """Run to the end. Each side repeats its outputs in turn; with `others`, only in the first prompt."""
    trials = 0
    while True:
        sides = [(side.split() * MOST_TRIALS)[:trials] for side in (baseline, proposed)]
        rest = [[others] * trials] * 2 if others else sides
        decision = decide([prompt(n, *(rest if n else sides)) for n in range(prompts)], design or Design())
        if not decision.more:
            return decision.verdict, decision.reason, trials
        trials += decision.more


@pytest.mark.parametrize(
    ("baseline", "proposed", "design", "expected"),
    [
        (ALL, ALL, None, ("PASS", "no-worse", 4)),
        (ALL, NONE, None, ("FAIL", "worse", 2)),
        ("-+++++", "-+++++", None, ("PASS", "no-worse", 4)),  # what neither meets is not in the way
        ("-+++++", "-+++++", Design(needs_every_green=True), ("INCONCLUSIVE", "seldom-met", 4)),
        ("-----+", "-----+", None, ("INCONCLUSIVE", "empty-baseline", 4)),
        ("-----+", NONE, None, ("FAIL", "worse", 2)),
        ("+++---", ALL, None, ("PASS", "no-worse", 4)),
        (ALL, ALL, Design(trials=10), ("PASS", "no-worse", 10)),
        (ALL, NONE, Design(trials=10), ("FAIL", "worse", 10)),
        (NONE, ALL, HELPS, ("PASS", "better", 2)),
        (ALL, NONE, HELPS, ("FAIL", "worse", 2)),
        (ALL, ALL, HELPS, ("INCONCLUSIVE", "no-effect", 4)),
        ("+-----", "-+++++", HELPS, ("PASS", "better", 2)),
        ("+-++++", "-+++++", HELPS, ("INCONCLUSIVE", "suspect", MOST_TRIALS)),
        (ALL, "-+++++", Design(trials=1), ("FAIL", "worse", 1)),
        (ALL, "+++++-", Design(trials=1), ("FAIL", "worse", 1)),
        ("-+++++", "-+++++", Design(trials=1), ("PASS", "no-worse", 1)),
        ("-----+", "-----+", Design(trials=1), ("INCONCLUSIVE", "empty-baseline", 1)),
        ("-+++++", ALL, Design("helps", trials=1), ("PASS", "better", 1)),
        (ALL, "?", Design(trials=1), (None, "unjudged", 1)),
        (ALL, "?", None, (None, "unjudged", 2)),  # an outage is not paid for again and again
    ],
)
def test_the_verdict_and_where_it_stops(baseline, proposed, design, expected):
    assert settle(baseline, proposed, design) == expected


def test_one_collapsed_criterion_holds_the_pass_back_until_it_fails():
    assert settle(ALL, "-+++++", others=ALL) == ("FAIL", "worse", 5)


def test_a_larger_run_asks_for_more_evidence():
    assert [settle(ALL, NONE, Design(verdicts=n), prompts=1)[2] for n in (1, 10, 20_000)] == [5, 6, 16]


def test_at_the_cap_it_is_inconclusive():
    assert settle(ALL, ALL, Design(margin=1), prompts=1) == ("INCONCLUSIVE", "wide", MOST_TRIALS)


def test_an_unjudged_output_rules_out_a_pass_and_does_not_hide_a_fail():
    assert settle(ALL, f"? {' '.join([ALL] * 30)}", others=ALL) == (None, "unjudged", 4)
    assert settle(ALL, f"? {' '.join([NONE] * 30)}", prompts=1) == ("FAIL", "worse", 6)


@pytest.mark.parametrize(("prompts", "verdicts"), list(product((1, 2, 6, 300), (1, 10, 20_000))))
def test_the_looks_of_a_run_spend_five_percent_in_all(prompts, verdicts):
    design = Design(verdicts=verdicts)
    assert verdicts * sum(design.level(prompts, trials) for trials in LOOKS) == pytest.approx(0.05)
    assert design.can_fail(prompts)


def test_a_few_fixed_trials_can_fail_only_with_enough_prompts():
    assert [Design(trials=2).can_fail(prompts) for prompts in (1, 2)] == [False, True]
    assert [Design(trials=4, verdicts=count).can_fail(1) for count in (3, 4)] == [True, False]


def test_what_neither_side_meets():
    prompts = [prompt(0, ["-+-+++", "?"], ["-+++++", "-+++++"]), prompt(1, ["?", "?"], [NONE, NONE])]
    assert met_by_neither(prompts) == [(0, 0)]


@pytest.mark.parametrize("row", auto.edits(auto.EVEN), ids=lambda row: row.title)
def test_a_short_simulation_is_near_its_targets(row):
    """`make simulate` has the runs to hold it to the targets themselves."""
    found = auto.simulate(row, 60)
    assert all(found[key] >= least - 0.05 for key, least in row.least.items())
    assert all(found[key] <= most * 1.1 + 0.03 for key, most in row.most.items())
