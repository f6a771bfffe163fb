import pytest

from agenteval.core.arguments import fill_arguments
from tests.support.growth import assert_linear


@pytest.mark.parametrize(
    ("text", "arguments", "filled"),
    [
        ("Fix $ARGUMENTS.", r"\1 $ARGUMENTS", r"Fix \1 $ARGUMENTS."),
        ("$ARGUMENTS[1]|$ARGUMENTS[0]|$ARGUMENTS[2]", 'a "b c"', "b c|a|"),
        ("$ARGUMENTS[0]", "it's late", "it's"),
        ("awk '{print $1}' $ARGUMENTS_FILE", "a b", "awk '{print $1}' $ARGUMENTS_FILE"),
        ("```\n$0 then $1, $2.\n```", 'a "b c"', "```\na then b c, $2.\n```"),
        (r"$1.00 $1,000 \$1 \$HOME $1st", "a b", r"$1.00 $1,000 $1 \$HOME $1st"),
        ("${CLAUDE_PROJECT_DIR}/a ${CLAUDE_OTHER}", "", "/workspace/a ${CLAUDE_OTHER}"),
    ],
)
def test_placeholders(text, arguments, filled):
    assert fill_arguments(text, arguments) == filled


def test_named_arguments_and_the_effort():
    filled = fill_arguments("$who|$when|$whoever|${CLAUDE_EFFORT}", "Ann", ["who", "when"], "low")
    assert filled == "Ann||$whoever|low"


def test_filling_is_linear():
    assert_linear(lambda text: fill_arguments("$ARGUMENTS[0]", text), ['"', "'", "\\", "a"], shapes=20)
    assert_linear(lambda text: fill_arguments(text, "a"), ["$ARGUMENTS", "[", "]"], shapes=20)
