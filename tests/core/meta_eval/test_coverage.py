from collections import Counter
from math import comb

import pytest

from agenteval.core.meta_eval.baseline import Tally
from agenteval.core.meta_eval.coverage import (
    ROUNDS,
    Removal,
    fails_anyway,
    judge_removal,
    section_standings,
    worth_going_on,
)


@pytest.mark.parametrize(
    ("whole", "without", "trials", "comparisons", "standing"),
    [
        (5, 0, 5, 4, "guarded"),
        (5, 0, 5, 50, "unclear"),
        (10, 0, 10, 500, "guarded"),
        (5, 5, 5, 50, "unguarded"),
        (5, 4, 5, 50, "unclear"),
        (10, 9, 10, 50, "unguarded"),
        (15, 9, 15, 50, "unclear"),
        (4, 4, 4, 50, "unguarded"),
        (3, 3, 3, 50, "unclear"),
        (1, 0, 1, 1, "unclear"),
        (1, 1, 1, 1, "unclear"),
    ],
)
def test_a_removal(whole, without, trials, comparisons, standing):
    assert (
        judge_removal(Tally(passes=whole, trials=trials), Tally(passes=without, trials=trials), comparisons)
        == standing
    )


@pytest.mark.parametrize("chance", [0.3, 0.5, 0.7, 0.9])
@pytest.mark.parametrize("comparisons", [2, 30])
def test_noise_seldom_marks_any_section_as_guarded(chance, comparisons):
    """Exactly, over every way that the rounds can fall, for a section that makes no difference."""
    odds = [comb(5, k) * chance**k * (1 - chance) ** (5 - k) for k in range(6)]
    undecided, guarded = {(0, 0): 1.0}, 0.0
    for trials in range(5, 5 * ROUNDS + 1, 5):
        reached = Counter()
        for (whole, without), odd in undecided.items():
            for a in range(6):
                for b in range(6):
                    reached[whole + a, without + b] += odd * odds[a] * odds[b]
        said = {
            pair: judge_removal(*(Tally(passes=k, trials=trials) for k in pair), comparisons)
            for pair in reached
        }
        guarded += sum(odd for pair, odd in reached.items() if said[pair] == "guarded")
        undecided = {pair: odd for pair, odd in reached.items() if said[pair] == "unclear"}
    assert guarded * comparisons <= 0.05


@pytest.mark.parametrize(
    ("passes", "trials", "fails"), [(0, 4, True), (0, 3, False), (1, 7, False), (1, 8, True)]
)
def test_a_scenario_that_fails_with_the_whole_role(passes, trials, fails):
    assert fails_anyway(Tally(passes=passes, trials=trials)) == fails


def removal(standing, section=None, passes=5):
    return Removal(role="a", section=section, standing=standing, whole=Tally(passes=passes, trials=5))


@pytest.mark.parametrize(
    ("standing", "passes", "goes_on"),
    [("guarded", 2, True), ("unclear", 3, True), ("unclear", 2, False), ("unguarded", 5, False)],
)
def test_when_sections_are_worth_removing(standing, passes, goes_on):
    assert worth_going_on(removal(standing, passes=passes)) == goes_on


@pytest.mark.parametrize(
    ("second", "standing", "scenarios"),
    [
        ([removal("guarded"), removal("guarded", "s")], "guarded", ["Y"]),
        ([removal("guarded"), removal("unguarded", "s")], "unguarded", []),
        ([], "unclear", ["Y"]),
    ],
)
def test_a_section_takes_its_best_standing(second, standing, scenarios):
    about = {
        "file": "a.md",
        "sections": [{"section": "s", "line": 1, "end": 1, "text": ""}],
        "scenarios": ["X", "Y"],
    }
    (section,) = section_standings({"X": [removal("unguarded")], "Y": second}, {"a": about})
    assert (section.standing, section.scenarios) == (standing, scenarios)
