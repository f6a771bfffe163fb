from collections import Counter
from math import comb

import pytest

from agenteval.core.meta_eval.baseline import Tally
from agenteval.core.meta_eval.coverage import ROUNDS, judge_removal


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
