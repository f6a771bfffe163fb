import pytest

from agenteval.core.calibrate.verdict import ACCURACY, THRESHOLDS, CalibrationCase, standing, verdict

LABELS = {"m": "met", "u": "unmet", "w": "weak", "v": "vague"}
STATUSES = {"+": "pass", "-": "fail", "?": "error"}


def cases(items):
    """Such as "m+ u- u?": the judge agreed on a met item, was wrong on an unmet one, and did not judge a third."""
    return [
        CalibrationCase(id=str(n), group=str(n), label=LABELS[label], status=STATUSES[status])
        for n, (label, status) in enumerate(items.split())
    ]


@pytest.mark.parametrize(
    ("label", "let_through", "stopped"),
    [
        ("met", "AGREE", "FALSE_FAIL"),
        ("unmet", "FALSE_PASS", "AGREE"),
        ("measurable", "AGREE", "FALSE_BLOCK"),
        ("weak", "AGREE", "FALSE_BLOCK"),
        ("vague", "MISSED_BLOCK", "AGREE"),
    ],
)
def test_each_mistake_has_its_name(label, let_through, stopped):
    assert [verdict(label, let_through=each) for each in (True, False)] == [let_through, stopped]


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("min-accuracy", 3 / 5),
        ("max-false-pass", 1 / 3),
        ("max-false-fail", 1 / 2),
        ("min-kappa", 1 / 6),
        ("max-false-block", 1),
    ],
)
def test_each_figure_counts_its_own_judged_items(flag, value):
    assert THRESHOLDS[flag].estimate(cases("m+ m- u+ u+ u- u? w- v+")).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("items", "known"), [("m+ m?", True), ("m- m? m?", False), ("m? w+ w+", False), ("w+", False)]
)
def test_a_figure_needs_half_of_its_items(items, known):
    assert ACCURACY.is_known(cases(items)) is known


@pytest.mark.parametrize(
    ("flag", "limit", "items", "expected"),
    [
        ("min-accuracy", 0.75, "m+ m+ u+ u- w-", "kept"),
        ("min-accuracy", 0.76, "m+ m+ u+ u-", "missed"),
        ("min-accuracy", 0.75, "m+ m+ u- u?", "unsettled"),
        ("min-accuracy", 0, "w+", "missed"),
        ("max-false-pass", 0.25, "u+ u+ u+ u- m-", "kept"),
        ("max-false-pass", 0.24, "u+ u+ u+ u-", "missed"),
        ("max-false-pass", 0, "u+ u?", "unsettled"),
        ("min-kappa", 1, "m+ u+", "kept"),
        ("min-kappa", 0.01, "m+ m+ m+ u-", "missed"),
    ],
)
def test_an_unjudged_item_neither_keeps_a_threshold_nor_misses_it(flag, limit, items, expected):
    assert standing(THRESHOLDS[flag], limit, cases(items)) == expected
