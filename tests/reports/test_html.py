import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.result import Case, Output
from agenteval.core.rubric import Score
from agenteval.core.stats.intervals import Estimate, rate
from agenteval.reports.html_layout import case_views, column
from agenteval.reports.html_plots import plots
from tests.reports.pages import TEXT, compared, hostile, html_report, page_of, scored


@given(
    st.text("ab\n😀<", max_size=12), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=4)
)
def test_the_pieces_are_the_text_and_each_quote_is_marked_exactly(text, spans):
    scores = [
        Score(id="G1", criterion="", reason="", result="met", quote=text[a:b], span=(a, b)) for a, b in spans
    ]
    laid = column(Output(label="A", text=text, scores=scores), "o")
    assert "".join(piece.text for piece in laid.pieces) == text
    for each in laid.scores:
        assert "".join(piece.text for piece in laid.pieces if each in piece.quotes) == each.score.quote
        assert sum(each in piece.starting for piece in laid.pieces) == bool(each.score.quote)
        assert not each.span or each.span[0] == each.score.span[0]


@pytest.mark.parametrize(("quote", "span"), [("Returns", (2, 9)), ("Not in the text", None)])
def test_wrong_offsets_never_mark_other_words(quote, span):
    score = scored("G1", "free").model_copy(update={"quote": quote})
    assert column(Output(label="A", text=TEXT, scores=[score]), "o").scores[0].span == span


def test_failures_come_first_and_a_trial_puts_its_outputs_abreast():
    statuses = ["skipped", "pass", "inconclusive", "error", "fail"]
    views = case_views(page_of(*(compared(status, status) for status in statuses)))
    assert [(view.case.id, view.failure) for view in views] == list(
        zip(statuses[::-1], [1, 1, 0, 0, 0], strict=True)
    )
    for trial in views[0].trials:
        (abreast,) = trial.comparisons
        assert [(c.output.label, c.output.trial) for c in abreast.columns] == [
            ("A", trial.number),
            ("B", trial.number),
        ]
        assert [(score.id, len(cells)) for score, cells in abreast.rows] == [("G1", 2), ("G2", 2), ("R1", 2)]


def test_estimates_fall_where_their_scale_puts_them():
    difference = Estimate(label="d", value=-0.5, low=-1.2, high=0, scale="difference")
    number = Estimate(label="n", value=2, low=1, high=4, scale="number")
    drawn = plots([rate("a", 1, 2), rate("b", 0, 0), difference, number])
    assert [[(mark.low, mark.at, mark.high) for mark in plot.marks] for plot in drawn] == [
        [(9.45, 50, 90.55), (None, None, None)],
        [(0, 25, 50)],
        [(25, 50, 100)],
    ]


@pytest.mark.parametrize(
    ("statuses", "exit_code", "title"),
    [
        (["pass", "skipped"], 0, "Passed"),
        (["pass", "error"], 0, "Not blocking"),
        (["inconclusive"], 0, "Not blocking"),
        ([], 0, "Nothing to run"),
        (["pass"], 1, "Failed"),
        (["error"], 3, "Not judged"),
    ],
)
def test_only_a_real_pass_is_called_one(statuses, exit_code, title):
    page = html_report(page_of(*(Case(id="a", status=status) for status in statuses), exit_code=exit_code))
    assert f"<title>{title}: " in page


def test_every_link_stays_on_the_page_and_has_one_target():
    page = html_report(page_of(compared("a", "fail"), compared("a", "pass")))
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href|src)="([^"]+)"', page)) <= {f"#{id}" for id in ids}


def test_markup_is_escaped_in_every_field():
    page = html_report(hostile(), linked=True)
    assert not re.search(r"<script|<img|\x1b", page)
    assert page.count("</style>") == 1
    assert "{{ 7*7 }}" in page
