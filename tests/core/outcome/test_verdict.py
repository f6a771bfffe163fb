import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.outcome.verdict import cut_diff, cut_middle, outcome_authority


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
