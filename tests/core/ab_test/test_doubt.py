"""The parts of `--trials auto`, each at its boundaries."""

from itertools import product
from math import prod

import pytest

from agenteval.core.ab_test.allocation import first_steps, for_suspects, round_size, to_narrow
from agenteval.core.ab_test.bets import Bets
from agenteval.core.ab_test.design import Design, Trial
from agenteval.core.ab_test.doubt import bar_for, doubt, suspects
from agenteval.core.ab_test.evidence import FINISHED, USABLE, Evidence, baseline_is_empty
from agenteval.core.stats.betting import bet_on_criterion, bet_on_drop, collapse_factor
from tests.core.ab_test.scripts import prompt, result


def evidence(old="", new="", size=None, number=0, **options):
    size = size or len(f"{old} {new}".split()[0])
    return Evidence(prompt(number, size, old, new, **options), uses_stored=True)


@pytest.mark.parametrize(
    ("old", "new", "bar", "expected"),
    [
        ((2, 2), (1, 2), 3, 3.9),
        ((2, 2), (1, 2), collapse_factor((2, 2), (1, 2)), 0),
        ((4, 4), (3, 5), 0, 3.1),
        ((8, 8), (5, 8), 0, 0),
        ((4, 4), (2, 3), 0, 1.8),
        ((3, 4), (1, 2), 0, 1.1),  # 25 points down
        ((4, 5), (3, 5), 0, 0),
        ((7, 10), (2, 4), 0, 0),  # 20 points
        ((3, 4), (2, 6), 0, 3.4),  # 42 points count with four outputs a side
        ((4, 5), (2, 5), 0, 0),  # 40 do not with five
        ((19, 20), (10, 20), 0, 0),
        ((5, 6), (2, 6), 0, 9.7),
        ((0, 0), (0, 3), 0, 0),
        ((3, 3), (0, 0), 0, 0),
    ],
)
def test_a_suspect(old, new, bar, expected):
    assert round(doubt(old, new, bar), 1) == expected


@pytest.mark.parametrize(("unsteady", "bar"), [(0, 0.7), (2, 1), (5, 2.5), (7, 3)])
def test_the_bar_rises_with_the_criteria_that_fail_half_the_time(unsteady, bar):
    assert bar_for([evidence("+" * 50, "-" * unsteady + "+" * (50 - unsteady))]) == pytest.approx(bar)


@pytest.mark.parametrize(
    ("slipped", "prompts", "alike", "found"),
    [(3, 7, True, 3), (4, 10, True, 0), (5, 12, True, 5), (2, 2, True, 0), (3, 7, False, 0)],
)
def test_a_shared_criterion_is_in_doubt_beyond_ten_points_and_beyond_chance(slipped, prompts, alike, found):
    all_ = [
        evidence(
            "++ ++ ++ ++", "++ ++ ++ " + ("-+" if number < slipped else "++"), number=number, alike=alike
        )
        for number in range(prompts)
    ]
    assert suspects(all_, Bets(all_)) == {(number, 0): 20 for number in range(found)}


@pytest.mark.parametrize(
    ("old", "empty"),
    [
        ("+----+ -----+", True),
        ("++---+ -----+", False),
        ("+--------+", False),
        ("+----+ " + "-----+ " * 7, True),
        ("", False),
    ],
)
def test_a_baseline_is_empty_at_a_tenth_of_its_green_scores(old, empty):
    assert baseline_is_empty([evidence(old, "-" * len(f"{old} ------".split()[0]))]) is empty


def test_the_two_criteria_that_every_prompt_has():
    each = evidence("+----- -----+ ! ?")
    assert (each.old.count(FINISHED), each.old.count(USABLE), each.old.count(0)) == ((2, 3), (1, 2), (1, 2))
    found = [
        [each.outcome(result(marks), index) for index in (FINISHED, USABLE, 0)]
        for marks in ("-+----", "-----+", "!", "?")
    ]
    assert found == [[True, True, False], [True, False, False], [False, None, None], [None] * 3]


def test_eight_fresh_results_replace_the_stored():
    each, seen = evidence("+ " * 20), []
    for _ in range(8):
        each.add("baseline", Trial((False,)))
        seen.append(each.old.count(0))
    assert seen[-2:] == [(8, 15), (0, 8)]


def test_a_drop_and_its_variance():
    variance = (1 / 4 + 0.12 / 2) / 4
    each = evidence("++ ++", "+- +-")
    assert each.drop() == pytest.approx((0.5, variance / 2, 1.5 * variance / 2))
    each.add("both", Trial(tie=True))
    each.add("both", Trial(tie=True))
    assert each.drop() == pytest.approx((0.25, variance / 8, 1.5 * variance / 8 + 0.5**2 * 0.25 / 4))
    assert evidence("", "+- +-").drop() == pytest.approx((0.5, 0, 1.5 * 0.06 / 4))
    assert evidence("", "+- +- +-").drop() == pytest.approx((0.5, 0, 0.06 / 9))
    assert evidence("!", "+- +-", 2).drop() == evidence("++", "!").drop() == (0, 0, 0)


@pytest.mark.parametrize(("new", "sides"), [("++--- " * 8, "baseline"), ("++--- " * 7 + "+----", "both")])
def test_the_baseline_starts_in_pairs_under_forty_percent(new, sides):
    assert [step.sides for step in first_steps([evidence("", new)], Design())] == [sides] * 8


def test_rounds_grow():
    assert [round_size(Design(), count) for count in range(1, 8)] == [2, 2, 2, 4, 8, 24, 24]
    assert [round_size(Design(few_rounds=True), count) for count in range(1, 5)] == [6, 12, 24, 24]


def test_near_certain_suspects_get_the_pairs_that_a_fail_should_take():
    assert for_suspects({0: 399, 1: 400}, 2, 0.05) == {0: 2, 1: 6}
    assert for_suspects({0: 400, 1: 400}, 2, 0.05) == {0: 3, 1: 3}
    assert for_suspects({0: 400}, 2, 0) == {0: 17}


@pytest.mark.parametrize(
    ("variances", "left", "needed", "size", "counts"),
    [
        ((1, 1), (9, 9), 1.5, 2, {0: 6, 1: 6}),
        ((1, 1), (9, 9), 1, 2, {0: 2, 1: 2}),
        ((1, 1), (9, 9), 9, 2, {0: 8, 1: 8}),
        ((1, 1), (9, 9), 9, 8, {0: 16, 1: 16}),
        ((99, 1), (9, 9), 9, 2, {0: 11, 1: 5}),
        ((99, 1), (9, 9), 1, 2, {0: 3, 1: 0}),
        ((1, 1), (0, 1), 9, 2, {1: 8}),
        ((0, 1), (9, 0), 9, 2, {}),
    ],
)
def test_trials_that_narrow_the_interval(variances, left, needed, size, counts):
    assert to_narrow([evidence("", "+ " * 8)] * 2, variances, left, needed, size) == counts


@pytest.mark.parametrize(
    ("old", "new"), [((0, 0), (0, 0)), ((8, 8), (0, 8)), ((3, 9), (1, 9)), ((0, 24), (24, 24))]
)
def test_no_bet_on_a_criterion_gains_unless_its_rate_fell(old, new):
    for before, after in product([0, 0.1, 0.5, 0.6, 0.95, 1], repeat=2):
        mean = sum(
            (before if a else 1 - before) * (after if b else 1 - after) * bet_on_criterion(a, b, old, new)
            for a, b in product((True, False), repeat=2)
        )
        assert mean <= 1 + 1e-12 or after < before


def test_the_size_of_the_bets():
    assert bet_on_criterion(True, False, (0, 0), (0, 0)) == pytest.approx(0.95 * 0.8 / (0.575 * 0.425))
    assert bet_on_drop(0.3, 2) + bet_on_drop(-0.3, 2) == pytest.approx(2)
    assert collapse_factor((2, 2), (0, 2)) == pytest.approx(19 / 21 * 72 / 110 / (0.8 * 1.8 * 0.2 * 1.2 / 24))
    bets = Bets([evidence(size=1)])
    bets.settle({0: [Trial((True,), (False,))]})
    total = sum(bet_on_drop(1, boldness) for boldness in (0.6, 1.6, 4)) / 3
    criteria, shared = (1 + 0.19 / 0.575**2 + 0.76 / (0.575 * 0.425)) / 3, (1 + bet_on_drop(1, 1)) / 2
    assert bets.e_value == pytest.approx(0.45 * total + 0.45 * criteria + 0.1 * shared)


@pytest.mark.parametrize("rise", [False, True])
def test_the_e_value_of_equal_sides_has_a_mean_of_at_most_one_whatever_was_stored(rise):
    """Every result of two rounds of a pair, on criteria that fall together, after a lucky stored baseline."""
    chances, mean = {"++": 0.5, "+-": 0.1, "--": 0.3, "!": 0.1}, 0
    for outputs in product(chances, repeat=4):
        each = evidence("++ ++ ++ ++", "-- -- --", weights=[3, 1])
        bets = Bets([each], rise=rise)
        for pair in (outputs[:2], outputs[2:]):
            trial = Trial(*map(result, pair))
            bets.settle({0: [trial]})
            each.add("both", trial)
        mean += prod(map(chances.get, outputs)) * bets.e_value
    assert 0.5 < mean <= 1 + 1e-12
