import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.outcome.verdict import (
    cut_diff,
    cut_middle,
    outcome_authority,
    outcome_status,
    satisfaction,
)
from agenteval.core.rubric import Score


@pytest.mark.parametrize("verdict", ["SATISFIED", "NOT_SATISFIED", "INCONCLUSIVE"])
@pytest.mark.parametrize("confidence", ["low", "medium", "high"])
@pytest.mark.parametrize("cut", [False, True])
def test_one_combination_blocks(verdict, confidence, cut):
    blocks = (verdict, confidence, cut) == ("NOT_SATISFIED", "high", False)
    assert outcome_authority(verdict, confidence, cut=cut) == ("blocking" if blocks else "advisory")


def file(name, size):
    return f"diff --git a/{name} b/{name}\n" + "+line\n" * (size // 6)


def test_a_long_file_does_not_push_short_ones_out():
    before, after = file("a.py", 600), file("z.py", 900)
    shown = cut_diff(before + file("lock", 90_000) + after, 5000)
    assert shown.startswith(before) and shown.endswith(after)
    assert shown.count("characters were cut here") == 1


def test_the_mark_counts_what_is_missing():
    head, mark, tail = cut_middle("x" * 10_000, 1000).split("\n")
    assert mark == f"[{10_000 - len(head) - len(tail):,} characters were cut here]"


@given(st.lists(st.integers(0, 6000), max_size=30), st.integers(500, 20_000))
def test_a_diff_is_whole_or_else_marked_and_always_fits(sizes, limit):
    diff = "".join(file(number, size) for number, size in enumerate(sizes))
    shown = cut_diff(diff, limit)
    assert len(shown) <= limit
    assert shown == diff if len(diff) <= limit else "characters were cut here" in shown


@pytest.mark.parametrize(
    ("results", "verdict", "status"),
    [
        ("met met", "SATISFIED", "pass"),
        ("met ambiguous", "INCONCLUSIVE", "inconclusive"),
        ("met ambiguous unmet", "NOT_SATISFIED", "fail"),
        ("", "INCONCLUSIVE", "inconclusive"),
    ],
)
def test_the_scores_decide(results, verdict, status):
    found = satisfaction([Score(id="C1", criterion="x", reason="", result=each) for each in results.split()])
    assert (found, outcome_status(found, "high", cut=False)) == (verdict, status)


@pytest.mark.parametrize(("size", "kept"), [(1000, 1000), (1001, 950)])
def test_a_text_is_cut_only_past_the_limit(size, kept):
    assert cut_middle("#" * size, 1000).count("#") == kept
    assert cut_middle("#" * size, 1001).count("#") == size
    assert cut_middle("#" * 2000, 1001).count("#") == 950


@pytest.mark.parametrize(("limit", "cuts"), [(2000, 4), (1999, 1)])
def test_files_are_cut_one_by_one_while_each_keeps_500_characters(limit, cuts):
    assert cut_diff("".join(file(name, 3000) for name in "abcd"), limit).count("were cut here") == cuts


def test_a_diff_of_just_the_limit_is_whole():
    diff = file("a", 60) + file("b", 120)
    assert cut_diff(diff, len(diff)) == diff
