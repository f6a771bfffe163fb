"""Whatever a model or a server sends is read in linear time, and never crashes the reader."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.messages import Request, Tool
from agenteval.core.models import is_same_model, resolve_model
from agenteval.core.replies import Defect, read_object
from agenteval.core.rubric import numbered
from agenteval.graders.judge import BINARY, by_id, verified_scores
from agenteval.providers import chat_format, messages_format
from agenteval.providers.answers import read_arguments, was_cut, without_thinking
from agenteval.providers.failures import body_error, http_error
from agenteval.providers.http_api import _PINGS
from tests.support.growth import assert_ends, assert_linear

JSON = [*'{}[]":,\\', '{"scores":', '{"scores": "', '{"id": 1}', "```", "```json\n", "\\ud83d"]
REQUEST = Request("", "Hi", tools=(Tool("Read", "", {}),))


def test_reading_a_reply_is_linear():
    assert_linear(read_object, JSON, within=["{}", "```\n{}\n```", '{"a": {}}'], refusals=(Defect,))
    assert_linear(read_arguments, JSON, shapes=20)


def test_looking_for_a_planted_object_is_linear():
    assert_linear(lambda text: read_object('{"scores": [{"id": 2}]}', text), JSON, refusals=(Defect,))


def test_finding_thinking_and_a_cut_prompt_is_linear():
    assert_linear(without_thinking, ["<think>", "</think>", "\n</think>\n", "```", "[THINK]"], shapes=30)
    assert_linear(lambda text: was_cut(Request("", text), 512), ["word", "語", "_"], shapes=10)


def test_reading_errors_pings_and_names_is_linear():
    words = ["model", "max_tokens", "api key", "messages", "tool choice"]
    assert_linear(lambda text: http_error(400, {"error": text}, {}, "KEY"), words, shapes=10)
    assert_linear(
        lambda text: _PINGS.fullmatch(text.encode()), [":", ": ", "event: ping", "data: "], shapes=30
    )
    names = ["anthropic.", "claude-", "-v1", ":0", "[1m]", "@2", "us."]
    assert_linear(lambda text: is_same_model(resolve_model(text, "bedrock", {}).name, text), names, shapes=30)


def test_joining_a_long_stream_is_linear():
    piece = {
        "content": "word " * 20,
        "tool_calls": [{"function": {"name": "Read", "arguments": "word " * 20}}],
    }
    events = [{"choices": [{"delta": piece, "finish_reason": "stop"}]}] * 50_000
    reply = assert_ends(lambda: chat_format.read_reply(chat_format.join_events(events), "m", REQUEST), 10)
    assert len(reply.text) == len(reply.calls[0].arguments) == 5_000_000
    events = [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *[{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "word " * 50}}]
        * 50_000,
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    ]
    assert (
        len(assert_ends(lambda: messages_format.join_events(events), 10)["content"][0]["text"]) == 12_500_000
    )


KEYS = ["error", "message", "code", "type", "metadata", "raw", "scores", "id", "quote", "reason", "result"]
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 0, 429, 1.5, "", "G1", "met", "word", "\ud83d"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@given(ANY_JSON, st.sampled_from([400, 403, 429, 500]))
def test_any_error_body_comes_to_a_message(body, status):
    assert str(http_error(status, body, {}, "KEY")).startswith(f"the server answered {status}")
    assert str(body_error(body, "KEY")).encode().startswith(b"the server reported an error")


@given(st.lists(ANY_JSON, max_size=3))
def test_any_scores_are_verified_or_a_defect(scores):
    criteria = numbered("G", ["It is brief"])
    with suppress(Defect):
        data = by_id(read_object(json.dumps({"scores": scores})), criteria)
        assert [score.quote for score in verified_scores(data, criteria, "a word", BINARY)] == ["word"]
