import random
from itertools import combinations, product
from statistics import pstdev

import pytest
from scipy import stats

from agenteval.core.stats.difference import Sample, difference, pooled_difference, student_t
from agenteval.core.stats.stratified import Stratum, p_value, smallest_p_value

GOOD, BAD = (True, True), (False, False)


def stratum(baseline, proposed, names=None):
    return Stratum(baseline, proposed, names or [object() for _ in baseline[0]])


def by_enumeration(strata):
    """The true share of deals, within each prompt, whose largest decline reaches the observed one."""

    def deals(each):
        outputs = [*each.baseline, *each.proposed]
        for chosen in reversed(list(combinations(outputs, len(each.proposed)))):
            faults = [sum(not good for good in column) for column in zip(*chosen, strict=True)]
            yield [*faults, sum(faults)]

    rows = [
        [*(count for part in deal for count in part), sum(part[-1] for part in deal)]
        for deal in product(*map(deals, strata))
    ]
    columns = [(c, sum(c) / len(c), pstdev(c)) for c in zip(*rows, strict=True) if len(set(c)) > 1]
    largest = [max((c[row] - mean) / error for c, mean, error in columns) for row in range(len(rows))]
    return sum(each >= largest[0] - 1e-9 for each in largest) / len(rows)


@pytest.mark.parametrize("seed", range(12))
def test_the_p_value_is_never_below_the_true_one_and_near_it_when_small(seed):
    rng = random.Random(seed)

    def outputs(rate):
        return [tuple(rng.random() < rate for _ in range(3)) for _ in range(3)]

    strata = [stratum(outputs(0.9), outputs(0.45)) for _ in range(2)]
    true, ours = by_enumeration(strata), p_value(strata)
    assert ours >= true - 1e-12
    assert true > 0.05 or ours <= 1.5 * true


@pytest.mark.parametrize(("trials", "before", "after"), [(5, 0, 4), (12, 3, 9), (200, 10, 31)])
def test_one_criterion_is_fishers_test(trials, before, after):
    sides = ([(False,)] * faults + [(True,)] * (trials - faults) for faults in (before, after))
    table = [[after, trials - after], [before, trials - before]]
    assert p_value([stratum(*sides)]) == pytest.approx(stats.fisher_exact(table, "greater").pvalue)


def test_criteria_that_always_fail_together_are_one_piece_of_evidence():
    assert p_value([stratum([GOOD] * 2, [BAD] * 2)] * 1) == pytest.approx(1 / 6)
    assert p_value([stratum([GOOD] * 2, [BAD] * 2) for _ in range(6)]) == pytest.approx(
        smallest_p_value(6, 2)
    )


def test_a_hard_prompt_beside_an_easy_one_is_neither_a_decline_nor_noise():
    easy, hard = stratum([GOOD] * 9, [GOOD] * 9), stratum([BAD] * 9, [BAD] * 9)
    assert p_value([easy, hard]) == 1
    assert pooled_difference([easy, hard], 0.95) == pooled_difference([easy, easy], 0.95)


def test_a_criterion_that_prompts_share_is_tested_across_them():
    noise = [(True, True), (True, False)]
    lost = [(False, True), (False, True)]
    apart = [stratum(noise, lost) for _ in range(4)]
    shared = [stratum(noise, lost, ["cites", number]) for number in range(4)]
    assert p_value(shared) == pytest.approx(1 / 6**4)
    assert p_value(apart) > 0.05


def test_the_pooled_interval_of_one_prompt_is_welchs_when_criteria_fail_together():
    baseline, proposed = [(True,) * 9] * 8 + [(False,) * 9] * 2, [(True,) * 9] * 6 + [(False,) * 9] * 4
    expected = difference(Sample.of(baseline), Sample.of(proposed))
    assert pooled_difference([stratum(baseline, proposed)], 0.95) == pytest.approx(expected)


def test_flawless_outputs_leave_wilsons_interval_open():
    low = pooled_difference([stratum([GOOD] * 5, [GOOD] * 5)] * 2, 0.95)[1]
    assert low == pytest.approx(stats.binomtest(20, 20).proportion_ci(method="wilson").low - 1)


@pytest.mark.parametrize("freedom", [1, 2, 7, 200])
def test_students_t_at_another_confidence(freedom):
    assert student_t(freedom, 0.985) == pytest.approx(stats.t.ppf(0.9925, freedom))
