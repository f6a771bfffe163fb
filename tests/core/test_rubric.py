import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core import patterns
from agenteval.core.code_criteria import decide, validate_criterion
from agenteval.core.errors import InputError, NotJudged
from agenteval.core.rubric import Criterion, Score, majority


def scored(id, result):
    return Score(id=id, criterion="c", reason="r", result=result)


@pytest.mark.parametrize(
    ("id", "result", "word"),
    [
        ("G1", "met", "pass"),
        ("G1", "unmet", "fail"),
        ("G1", "ambiguous", "fail"),
        ("C1", "partial", "partial"),
        ("R1", "met", "triggered"),
        ("R1", "unmet", "clean"),
        ("R1", "ambiguous", "triggered"),
    ],
)
def test_only_a_clear_result_on_the_right_side_is_good(id, result, word):
    assert (scored(id, result).word, scored(id, result).good) == (word, word in ("pass", "clean"))


@given(st.sampled_from(["G1", "R1"]), st.lists(st.sampled_from(["met", "unmet", "ambiguous"]), min_size=1))
def test_a_good_outcome_needs_more_than_half_of_the_votes(id, results):
    votes = [scored(id, result) for result in results]
    assert majority(votes).good == (2 * sum(vote.good for vote in votes) > len(votes))


@pytest.mark.parametrize(
    ("criterion", "text", "result", "quote"),
    [
        ("`contains: cart`", "one\nthe cart total", "met", "cart"),
        ("`contains: Cart total`", "one\nthe cart", "unmet", "the cart"),
        ("`not-contains: a.b`", "axb", "met", "axb"),
        ("`not-contains: TODO`", "x TODO", "unmet", "TODO"),
        ("`regex: ^fix(\\(\\w+\\))?:`", "hello\nfix(a): b", "met", "fix(a):"),
        ("`` contains: `x` ``", "a `x` b", "met", "`x`"),
        ("`valid-json`", '{"a": 1}', "met", '{"a": 1}'),
        ("`valid-json`", '```json\n["a"]\n```', "met", "```json"),
        ("`valid-json`", '{"a": NaN}', "unmet", '{"a": NaN}'),
        ("`valid-json`", "", "unmet", ""),
    ],
)
def test_code_decides_a_rule(criterion, text, result, quote):
    score = decide(Criterion(id="G1", text=criterion), text)
    assert (score.result, score.quote, score.decided_by) == (result, quote, "code")


@pytest.mark.parametrize(
    "text", ["contains: cart", "It `contains: cart`", "`contains: a` or `contains: b`", "`x`"]
)
def test_anything_but_one_whole_span_is_for_the_judge(text):
    assert decide(Criterion(id="G1", text=text), "cart") is None


@pytest.mark.parametrize("text", ["`regex: (`", "`contains:`"])
def test_a_rule_that_cannot_be_decided_is_refused(text):
    with pytest.raises(InputError, match=r"^cases\.md:4: "):
        validate_criterion(text, "cases.md", 4)


def test_a_runaway_pattern_is_not_a_verdict(monkeypatch):
    monkeypatch.setattr(patterns, "REGEX_SECONDS", 0.01)
    with pytest.raises(NotJudged):
        decide(Criterion(id="G1", text="`regex: (a|aa)+$`"), "a" * 80 + "!")
