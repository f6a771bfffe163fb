"""A heading's verdict from a fixed number of trials."""

import random
from itertools import product
from math import ceil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agenteval.core.ab_test.design import Design, Prompt, Trial
from agenteval.core.ab_test.experiment import replay
from agenteval.core.ab_test.verdict import FEWEST_TRIALS, collapsed, missable_rate, trials_to_settle
from agenteval.core.stats.difference import Sample, difference, share, student_t
from tests.simulation.noise import Rates

GOOD, BAD = (True,) * 17, (False,) * 17


def decision(baseline, proposed, greens, margin):
    size = len(next(filter(None, [*baseline, *proposed])))
    prompt = Prompt([str(index) for index in range(size)], [index >= greens for index in range(size)])
    design = Design(margin=margin, trials=len(proposed), verdicts=50, needs_every_green=True)
    return replay([prompt], design, [list(map(Trial, baseline, proposed))])


def verdict(*run):
    return decision(*run).verdict


def marks(text):
    return tuple(mark == "+" for mark in text if mark != " ")


def lacking(*indexes):
    return tuple(index not in indexes for index in range(17))


@st.composite
def runs(draw, fewest=FEWEST_TRIALS):
    trials, size = draw(st.integers(fewest, 7)), draw(st.integers(2, 6))
    outputs = st.lists(
        st.tuples(*[st.sampled_from([True, True, False])] * size), min_size=trials, max_size=trials
    )
    return draw(outputs), draw(outputs)


@pytest.mark.parametrize(
    ("baseline", "proposed", "expected"),
    [
        ("++ ++", "++ ++", "PASS"),
        ("-- --", "++ ++", "PASS"),
        ("++ -+", "++ +-", "PASS"),
        ("++ --", "++ --", "PASS"),
        ("++ ++", "++ +-", "FAIL"),
        ("++ --", "+- ++", "FAIL"),
        ("+- ++", "-+ ++", "FAIL"),
        ("+- ++", "+- -+", "FAIL"),
        ("+- ++", "+- ++", "INCONCLUSIVE"),
        ("-- -+", "+- ++", "INCONCLUSIVE"),
    ],
)
def test_one_trial_follows_the_table(baseline, proposed, expected):
    assert verdict([marks(baseline)], [marks(proposed)], 2, 10) == expected


@pytest.mark.parametrize(
    ("baseline", "proposed", "expected"),
    [
        ([GOOD] * 10, [GOOD] * 10, "PASS"),
        ([GOOD] * 5, [GOOD] * 5, "INCONCLUSIVE"),  # too few to bound the difference
        ([GOOD] * 10, [lacking(3)] * 7 + [GOOD] * 3, "FAIL"),  # one collapses
        ([GOOD] * 10, [lacking(n) for n in range(10)], "FAIL"),  # all slip a little
        ([GOOD] * 10, [lacking(12)] * 3 + [GOOD] * 7, "INCONCLUSIVE"),  # 30 points worse
        ([GOOD] * 10, [lacking(12)] * 2 + [GOOD] * 8, "PASS"),
        ([lacking(0)] * 5 + [GOOD] * 5, [lacking(0)] * 5 + [GOOD] * 5, "INCONCLUSIVE"),  # half is not most
        ([lacking(12)] * 10, [lacking(12)] * 10, "PASS"),  # a RED that both trigger
        ([GOOD] * 10, [BAD] + [GOOD] * 9, "INCONCLUSIVE"),  # one output, not 17 pieces of evidence
        ([GOOD] * 10, [None] + [GOOD] * 9, None),
        ([None] + [GOOD] * 9, [GOOD] * 10, None),
        ([GOOD] * 10, [None] + [BAD] * 9, "FAIL"),
        ([GOOD] * 4, [None] + [BAD] * 3, None),
        ([GOOD], [None], None),
    ],
)
def test_several_trials(baseline, proposed, expected):
    assert verdict(baseline, proposed, 8, 10) == expected


@pytest.mark.parametrize("trials", [*range(FEWEST_TRIALS, 13), 40])
def test_a_wholly_broken_model_fails_at_every_number_that_is_accepted(trials):
    rng = random.Random(trials)
    empty = (False,) * 8 + (True,) * 9
    for broken, _ in product((BAD, empty), range(10)):
        assert (
            verdict([Rates((0.95,) * 17).draw(rng) for _ in range(trials)], [broken] * trials, 8, 10)
            == "FAIL"
        )
    assert verdict([marks("+ -")] * trials, [marks("- +")] * trials, 1, 10) == "FAIL"


def test_one_trial_fewer_could_never_fail():
    assert verdict([GOOD] * (FEWEST_TRIALS - 1), [BAD] * (FEWEST_TRIALS - 1), 8, 10) != "FAIL"


def test_the_bound_stays_open_when_every_trial_looks_alike():
    def reach(trials, criteria):
        alike = Sample.of([(True,) * criteria] * trials)
        return round(-100 * difference(alike, alike)[1])

    assert [reach(trials, 17) for trials in (4, 5, 7, 10, 20)] == [17, 13, 9, 6, 3]
    assert [reach(trials, 2) for trials in (10, 18)] == [16, 10]


def test_the_trials_said_to_settle_it_do():
    assert trials_to_settle([GOOD] * 4, [GOOD] * 4, 8, 10) == 7
    assert [verdict([GOOD] * n, [GOOD] * n, 8, 10) for n in (6, 7)] == ["INCONCLUSIVE", "PASS"]
    assert trials_to_settle([lacking(0)] * 10, [lacking(0)] * 10, 8, 10) is None


@pytest.mark.parametrize(("trials", "slips", "needed"), [(4, 1, 18), (6, 2, 13), (10, 3, 14)])
def test_the_trials_said_to_show_a_slip_are_near_what_the_test_needs(trials, slips, needed):
    def run(count):
        bad = ceil(count * slips / trials)
        return [(True, True)] * count, [(True, False)] * bad + [(True, True)] * (count - bad)

    assert trials_to_settle(*run(trials), 1, 10) == needed
    assert [verdict(*run(count), 1, 10) for count in (needed * 2 // 3, needed)] == ["INCONCLUSIVE", "FAIL"]


def test_the_rate_that_could_be_missed():
    assert [round(missable_rate(trials), 2) for trials in (1, 10, 30)] == [0.95, 0.26, 0.10]


@settings(max_examples=50)
@given(runs(), st.randoms(use_true_random=False))
def test_order_is_no_evidence_and_an_unjudged_trial_never_passes(run, rng):
    baseline, proposed = run
    assert verdict(baseline, baseline, 1, 10) != "FAIL"
    assert verdict(baseline[::-1], rng.sample(proposed, len(proposed)), 1, 50) == verdict(
        baseline, proposed, 1, 50
    )
    assert verdict(baseline, [None, *proposed[1:]], 1, 99) in ("FAIL", None)
    assert verdict([None, *baseline[1:]], proposed, 1, 99) in ("FAIL", None)


@pytest.mark.parametrize(
    ("baseline", "proposed", "reason", "criteria"),
    [
        ([lacking(2)], [lacking(2)], "seldom-met", [2]),
        ([GOOD], [lacking(2)], "worse", []),
        ([GOOD], [GOOD], "no-worse", []),
        ([GOOD] * 10, [lacking(3)] * 7 + [GOOD] * 3, "worse", [3]),
        ([GOOD] * 10, [lacking(12)] * 3 + [GOOD] * 7, "suspect", [12]),
        ([lacking(0)] * 10, [lacking(0, 12)] * 3 + [lacking(0)] * 7, "seldom-met", [0]),
        ([GOOD] * 5, [GOOD] * 5, "wide", []),
        ([GOOD] * 3, [BAD] * 3, "seldom-met", [*range(8)]),  # p is exactly 0.05
        ([GOOD] * 10, ["stopped"] + [GOOD] * 9, "no-worse", []),
        ([GOOD] * 10, ["stopped"] * 7 + [GOOD] * 3, "worse", []),
    ],
)
def test_the_reason_and_the_criteria_behind_it(baseline, proposed, reason, criteria):
    found = decision(baseline, proposed, 8, 10)
    assert (found.reason, found.open) == (reason, [(0, index) for index in criteria])


def test_the_intervals_are_scipys():
    from scipy import stats

    for freedom in (1, 2, 3, 9, 18, 37, 398):
        assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))

    # Criteria that fail together: Welch's interval is the wider. Its degrees of freedom are rounded down.
    baseline, proposed = [GOOD] * 8 + [BAD] * 2, [GOOD] * 6 + [BAD] * 4
    shares = ([sum(output) / 17 for output in outputs] for outputs in (proposed, baseline))
    welch = stats.ttest_ind(*shares, equal_var=False).confidence_interval()
    assert difference(Sample.of(baseline), Sample.of(proposed)) == pytest.approx((-0.2, *welch), abs=0.002)

    # Few criteria and no spread: Wilson's is.
    wilson = stats.binomtest(20, 20).proportion_ci(method="wilson")
    perfect = Sample.of([(True, True)] * 10)
    assert (share("", perfect).low, share("", perfect).high) == pytest.approx(tuple(wilson))
    assert difference(perfect, perfect)[1] == pytest.approx(wilson.low - 1)


@pytest.mark.parametrize(("slips", "found"), [(5, []), (6, [3])])
def test_a_criterion_has_collapsed_at_thirty_points(slips, found):
    assert collapsed([GOOD] * 20, [lacking(3)] * slips + [GOOD] * (20 - slips)) == found
