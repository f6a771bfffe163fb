import random
from itertools import combinations, product
from statistics import pstdev

import pytest
from scipy import stats

from agenteval.core.stats.difference import Sample, difference, pooled_difference
from agenteval.core.stats.permutation import Stratum, drop_p_value, p_value, rate_fell, smallest_p_value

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
    assert pooled_difference([easy, hard]) == pooled_difference([easy, easy])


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
    assert pooled_difference([stratum(baseline, proposed)]) == pytest.approx(expected)


def test_flawless_outputs_leave_wilsons_interval_open():
    low = pooled_difference([stratum([GOOD] * 5, [GOOD] * 5)] * 2)[1]
    assert low == pytest.approx(stats.binomtest(20, 20).proportion_ci(method="wilson").low - 1)


@pytest.mark.parametrize(
    ("before", "after"), [((5, 5), (1, 3)), ((20, 20), (0, 1)), ((3, 9), (7, 7)), ((0, 4), (0, 2))]
)
def test_a_drop_in_one_rate_is_fishers_test_at_any_sizes(before, after):
    table = [[passes, trials - passes] for passes, trials in (before, after)]
    assert drop_p_value(before, after) == pytest.approx(stats.fisher_exact(table, "greater").pvalue)


@pytest.mark.parametrize(
    ("before", "after", "alpha", "fell"),
    [((3, 3), (0, 3), (), True), ((18, 18), (0, 1), (), False), ((3, 3), (0, 3), (0.049,), False)],
)
def test_a_rate_fell_if_its_p_value_is_alpha_or_less(before, after, alpha, fell):
    assert rate_fell(before, after, *alpha) is fell


def test_weights_count_in_the_total():
    baseline, proposed = [(True, False, False, False)] * 4, [(False, True, True, True)] * 4
    assert pooled_difference([Stratum(baseline, proposed)])[0] == 0.5
    assert pooled_difference([Stratum(baseline, proposed, weights=[10, 1, 1, 1])])[0] == pytest.approx(
        -7 / 13
    )
    # A heavy criterion slips in every prompt while a light one gains: only the weighted total shows it.
    before, after = [(True, False)] * 2, [(False, True)] * 2
    assert p_value([Stratum(before, after, weights=[1000, 0.5])] * 4) == pytest.approx(1 / 6**4)
    assert p_value([Stratum(before, after)] * 4) > 0.05
