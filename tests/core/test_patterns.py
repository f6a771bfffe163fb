import pytest

from agenteval.core.code_criteria import code_span, validate_criterion
from agenteval.core.errors import InputError
from agenteval.core.patterns import pattern_fault
from tests.support.growth import assert_linear


@pytest.mark.parametrize(
    "pattern",
    [
        "^.{10000000}$",
        "a{10000000,}",
        "((a{100}){100}){100}",
        "(?:[)]a{1000}\\)){1000}",
        "(?x) a { 1 000 000 }",
        "(?x)(a{1000}#(\n){1000}",
        "(a{1000}(?#(){1000})",
        "a{" + "9" * 5000 + "}",
        "a{60000}b{60000}",
    ],
    ids=range(9),
)
def test_a_pattern_that_would_fill_the_memory_is_refused_with_its_line(pattern):
    with pytest.raises(InputError, match=r"cases\.md:7: .* limit of 100,000"):
        validate_criterion(f"`regex: {pattern}`", "cases.md", 7)


@pytest.mark.parametrize(
    "pattern",
    [".{0,10000000}", "(?s).{2000,}", r"\{1000000\}", "[{1000000}]", r"\d{100}-\d{100}-\d{100}", "(?i)a{2}"],
)
def test_ordinary_repeats_are_allowed(pattern):
    assert pattern_fault(pattern) is None


@pytest.mark.parametrize(
    ("text", "inner"),
    [("`a`", "a"), ("`` `a` ``", "`a`"), ("`a` and `b`", ""), ("`a` b", ""), ("``", ""), ("``a`", "")],
)
def test_a_code_span(text, inner):
    assert code_span(text) == inner


def test_checking_a_criterion_is_linear():
    pieces = ["`", "``", "{", "{9", "}", "[", "]", "(?", "\\", "x", ")"]
    assert_linear(validate_criterion, pieces, within=["{}", "`{}`", "`regex: .{1000000}{}`"], shapes=60)
