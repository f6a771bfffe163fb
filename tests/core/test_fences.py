import pytest

from agenteval.core.fences import outer_fence, unfenced
from tests.support.growth import assert_linear


@pytest.mark.parametrize("text", ["```\na\n```", "\n~~~py\na\n~~~\n", "````{r}\na\n````", "``` c++ x\na```"])
def test_a_text_that_is_one_code_block_loses_its_fence(text):
    assert unfenced(text) == "a"


@pytest.mark.parametrize(
    "text", ["a", "```\na", "So:\n```\na\n```", "```a```", "```\na\n```\nb\n```\nc\n```"]
)
def test_any_other_text_is_left_alone(text):
    assert unfenced(text) == text


def test_lines_can_keep_their_numbers_and_fences_can_nest():
    assert unfenced("\n```\na\n```\nb\n```\n```", keep_lines=True, nested=True) == "\n\na\n```\nb\n```"


@pytest.mark.parametrize(
    "text", ['So ```json {"a": 1}``` ok', 'So ```{"a": 1}\n``` ok', 'So ```{\n"a": 1}``` ok']
)
def test_content_may_start_on_the_opening_line(text):
    fence = outer_fence(text)
    assert ("".join(fence.body.split()), fence.outside) == ('{"a":1}', "So  ok")


def test_finding_a_fence_is_linear():
    assert_linear(unfenced, ["```", "`", "~~~", "{", "}", '"', "json"])
