"""Which replies are answers, and which are the server's failure to pass one on."""

import pytest

from agenteval.core.messages import Request, Text, Thinking, Tool, ToolResult
from agenteval.core.usage import Tokens
from agenteval.providers.answers import make_reply

TOOLS = (Tool("Read", "Reads.", {}),)
WITH_TOOLS = Request("", "Go.", tools=TOOLS)
AFTER_A_RESULT = Request("", "", tools=TOOLS, results=(ToolResult("1", "A"),))


@pytest.mark.parametrize(
    ("text", "stop"),
    [
        ('I will look.\n<tool_call>\n{"name": "Read", "arguments": {}}\n</tool_call>', "call_in_text"),
        ("<function=Read>\n<parameter=path>a</parameter>", "call_in_text"),
        ('[TOOL_CALLS]Read[ARGS]{"path": "a"}', "call_in_text"),
        ('{"name": "Read", "parameters": {"path": "a"}}', "call_in_text"),
        ('```json\n{\n  "name": "Read",\n  "arguments": {}\n}\n```', "call_in_text"),
        ('Qwen writes `<tool_call>{"name": "Read"}</tool_call>`.', "end"),
        ('Such as:\n```\n<tool_call>{"name": "Read"}</tool_call>\n```', "end"),
        ('{"name": "get_weather", "arguments": {}}', "end"),
        ("Read the file.", "end"),
    ],
)
def test_a_call_left_in_the_text(text, stop):
    reply = make_reply(WITH_TOOLS, [Text(text)], "m", "stop", Tokens(9, 30))
    assert (reply.stop, "AGENTEVAL_TOOL_CALLS" in reply.remedy) == (stop, stop != "end")
    assert make_reply(Request("", "Go."), [Text(text)], "m", "stop", Tokens(9, 30)).stop == "end"


@pytest.mark.parametrize(
    ("asked", "model", "parts", "written", "stop"),
    [
        (WITH_TOOLS, "m", [Text("")], 9, "text_lost"),
        (WITH_TOOLS, "m", [Text("")], 8, "end"),
        (AFTER_A_RESULT, "m", [], 40, "text_lost"),
        (AFTER_A_RESULT, "m", [Thinking("Done.")], 40, "end"),
        (AFTER_A_RESULT, "claude-haiku-5-5", [Text("")], 40, "end"),
    ],
)
def test_no_text_though_tokens_were_written(asked, model, parts, written, stop):
    assert make_reply(asked, parts, model, "stop", Tokens(9, written)).stop == stop


@pytest.mark.parametrize(
    ("schema", "blocks", "text"),
    [
        ({"type": "object"}, ["Let me see.", '{"a": 1}'], '{"a": 1}'),
        ({"type": "object"}, ['{"a": 0}', '{"a": 1}', ""], '{"a": 1}'),
        ({"type": "object"}, ['{"a":', " 1}"], '{"a": 1}'),
        (None, ["Use ", "{}"], "Use {}"),
    ],
)
def test_a_shaped_reply_is_the_last_block(schema, blocks, text):
    assert make_reply(Request("", "Go.", schema), list(map(Text, blocks)), "m", "stop", Tokens()).text == text
