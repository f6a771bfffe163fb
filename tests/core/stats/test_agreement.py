import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agenteval.core.calibrate.verdict import (
    ACCURACY,
    FALSE_BLOCKS,
    FALSE_PASSES,
    KAPPA,
    THRESHOLDS,
    CalibrationCase,
    standing,
    verdict,
)
from agenteval.core.stats import agreement
from agenteval.core.stats.agreement import grouped_gain, grouped_kappa, kappa

ANSWERS = [(True, True), (True, False), (False, True), (False, False)]


def apart(*cells):
    """Items that are each a group."""
    answers = [pair for pair, count in zip(ANSWERS, cells, strict=True) for _ in range(count)]
    return [(str(number), *pair) for number, pair in enumerate(answers)]


def textbook(a, b, c, d):
    n = a + b + c + d
    observed, chance = (a + d) / n, ((a + b) * (a + c) + (c + d) * (b + d)) / n**2
    return (observed - chance) / (1 - chance)


@pytest.mark.parametrize(
    ("cells", "value"),
    [((20, 5, 10, 15), 0.4), ((5, 0, 0, 5), 1), ((0, 5, 5, 0), -1), ((7, 0, 3, 0), 0), ((9, 0, 0, 0), None)],
)
def test_kappa(cells, value):
    assert kappa(cells) == value


@given(st.tuples(*[st.integers(1, 500)] * 4))
def test_kappa_is_agreement_beyond_chance(cells):
    assert kappa(cells) == pytest.approx(textbook(*cells))


@pytest.mark.parametrize("cells", [(40, 10, 15, 35), (15, 0, 0, 15), (30, 0, 30, 0)])
def test_independent_items_get_the_dirichlet_interval(cells):
    draws = stats.dirichlet(np.array(cells) + 0.5).rvs(50_000, random_state=1)
    low, high = np.quantile(textbook(*draws.T), [0.025, 0.975])
    found = grouped_kappa("", apart(*cells))
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.02)
    assert found.high - found.low > 0.1


def test_grouped_items_agree_with_scipys_bootstrap_over_groups():
    rng = np.random.default_rng(0)
    groups = np.array([rng.multinomial(8, rng.dirichlet([2, 0.5, 0.5, 2])) for _ in range(80)])
    pairs = [(str(n), *pair[1:]) for n, cells in enumerate(groups) for pair in apart(*cells)]
    wanted = stats.bootstrap(
        (np.arange(80),), lambda picks: textbook(*groups[picks].sum(0)), n_resamples=2000, rng=rng
    ).confidence_interval
    found = grouped_kappa("", pairs)
    assert (found.low, found.high) == pytest.approx(tuple(wanted), abs=0.015)


@pytest.mark.parametrize("cells", [(8, 2, 2, 8), (10, 0, 0, 10)])
def test_copies_within_a_group_add_no_confidence(cells):
    once, often = grouped_kappa("", apart(*cells)), grouped_kappa("", apart(*cells) * 10)
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_interval_is_seeded_and_ignores_order():
    pairs = [(str(n % 7), *pair[1:]) for n, pair in enumerate(apart(9, 3, 4, 8))]
    assert grouped_kappa("", pairs) == grouped_kappa("", pairs[::-1])


def test_the_interval_covers_the_truth_when_mistakes_come_in_groups(monkeypatch):
    monkeypatch.setattr(agreement, "DRAWS", 200)
    rng, covered = random.Random(0), 0
    for _ in range(100):
        pairs = []
        for group in range(20):
            accuracy = rng.choice([0.6, 1.0])  # 0.8 on even labels, which is a kappa of 0.6
            pairs += [(str(group), met, met == (rng.random() < accuracy)) for met in (True, False) * 4]
        found = grouped_kappa("", pairs)
        covered += found.low <= 0.6 <= found.high
    assert covered >= 90


def test_a_gain_is_paired_and_never_certain():
    assert grouped_gain("", apart(70, 5, 15, 10)).value == pytest.approx(0.1)
    alike = grouped_gain("", apart(20, 0, 0, 0))
    assert alike.low < -0.05 < alike.value == 0 < 0.05 < alike.high
    assert grouped_gain("", []).value is None


@pytest.mark.parametrize(
    ("label", "if_let_through", "if_stopped"),
    [
        ("met", "AGREE", "FALSE_FAIL"),
        ("unmet", "FALSE_PASS", "AGREE"),
        ("measurable", "AGREE", "FALSE_BLOCK"),
        ("weak", "AGREE", "FALSE_BLOCK"),
        ("vague", "MISSED_BLOCK", "AGREE"),
    ],
)
def test_verdict(label, if_let_through, if_stopped):
    assert verdict(label, let_through=True) == if_let_through
    assert verdict(label, let_through=False) == if_stopped


def cases(**marks):
    """For each label: + agreed, - did not, ? not judged."""
    status = {"+": "pass", "-": "fail", "?": "error"}
    return [
        CalibrationCase(id="x", status=status[mark], label=label) for label in marks for mark in marks[label]
    ]


@pytest.mark.parametrize(
    ("measure", "limit", "marks", "wanted"),
    [
        (ACCURACY, 0.9, {"met": "+++++", "unmet": "++++-"}, "kept"),
        (ACCURACY, 0.91, {"met": "+++++", "unmet": "++++-"}, "missed"),
        (ACCURACY, 0.9, {"met": "+????", "unmet": "?????"}, "unsettled"),
        (ACCURACY, 0.9, {"met": "-????", "unmet": "?????"}, "unsettled"),
        (ACCURACY, 0.9, {"met": "--???", "unmet": "?????"}, "missed"),
        (ACCURACY, 0.5, {"met": "+++?"}, "kept"),
        (ACCURACY, 1, {"met": "+", "weak": "-"}, "kept"),
        (FALSE_PASSES, 0, {"met": "---", "unmet": "++"}, "kept"),
        (FALSE_PASSES, 0, {"unmet": "+?"}, "unsettled"),
        (FALSE_PASSES, 0.25, {"met": "++++", "unmet": "++-"}, "missed"),
        (KAPPA, 0.1, {"met": "+++++++++", "unmet": "-"}, "missed"),
        (FALSE_BLOCKS, 0, {"weak": "+", "measurable": "+", "vague": "-"}, "kept"),
        (FALSE_BLOCKS, 0.4, {"weak": "-", "measurable": "+"}, "missed"),
    ],
)
def test_standing(measure, limit, marks, wanted):
    assert standing(measure, limit, cases(**marks)) == wanted


MARKS = st.text("+-", min_size=1, max_size=8)


@given(MARKS, MARKS, MARKS, st.sampled_from(list(THRESHOLDS.values())), st.floats(0, 1), st.data())
def test_losing_judgments_can_only_unsettle_a_threshold(met, unmet, weak, measure, limit, data):
    whole = cases(met=met, unmet=unmet, weak=weak)
    lost = [
        case.model_copy(update={"status": "error"}) if data.draw(st.booleans()) else case for case in whole
    ]
    assert standing(measure, limit, lost) in (standing(measure, limit, whole), "unsettled")
