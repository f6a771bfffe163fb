"""The Responses API, through the real SDK against the scripted server."""

import json
from dataclasses import replace

import pytest

from agenteval.core.messages import Request, Tool, ToolResult
from agenteval.core.usage import Tokens
from agenteval.providers import chat_format, responses_format
from agenteval.providers.base import ProviderError
from agenteval.providers.http_api import read_answer
from agenteval.providers.registry import open_provider
from tests.providers.calling import complete
from tests.support.server import Fail, Say, Use
from tests.support.wire import server_sent

ASKED = Request("Be brief.", "Read it.", tools=(Tool("Read", "Reads.", {"type": "object"}),), effort="max")
DEMAND = Fail(
    400, "Function tools with reasoning_effort are not supported here. Please use /v1/responses instead."
)


@pytest.mark.parametrize(
    ("address", "wire"),
    [
        (None, responses_format),
        ("https://eu.api.openai.com/v1", responses_format),
        ("https://api.openai.com.example/v1", chat_format),
        ("http://127.0.0.1:1/v1", chat_format),
    ],
)
def test_only_openais_own_service_starts_with_it(monkeypatch, address, wire):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    monkeypatch.setenv("OPENAI_BASE_URL", address) if address else monkeypatch.delenv("OPENAI_BASE_URL")
    assert open_provider("openai").wire(frozenset()) is wire  # no call is made


def test_a_server_that_demands_it_gets_tools_and_effort_there_and_its_reasoning_back(server):
    replies = [Say(Use("Read", {"path": "a"}), thinking="Look first."), "It says A."]
    server.respond = lambda call: DEMAND if "messages" in call.body else replies[len(call.tool_results)]
    first = complete("openai", ASKED)
    (call,) = first.calls
    assert (call.name, call.arguments, first.stop, first.note) == ("Read", {"path": "a"}, "end", "")
    history, results = (*ASKED.messages, first.message), (ToolResult(call.id, "A"),)
    assert (
        complete("openai", replace(ASKED, history=history, results=results, prompt="")).text == "It says A."
    )
    sent = server.calls[-1]
    assert (sent.path, sent.system, sent.body["reasoning"]) == (
        "/v1/responses",
        "Be brief.",
        {"effort": "xhigh"},
    )
    _, thought, used, result = sent.body["input"]
    assert (thought["encrypted_content"], used["call_id"], result["call_id"]) == ("sealed", call.id, call.id)
    assert sent.body["store"] is False and "stream_options" not in sent.body


@pytest.mark.parametrize(("sent", "stop"), [("end_turn", "end"), ("max_tokens",) * 2, ("refusal",) * 2])
def test_a_shaped_reply_and_its_stop(server, sent, stop):
    server.respond = lambda call: DEMAND if "messages" in call.body else Say("{}", sent)
    schema = {"type": "object", "properties": {}}
    reply = complete("openai", Request("", "Hi", schema))
    assert (reply.text, reply.stop, reply.tokens, server.calls[-1].schema) == (
        "{}",
        stop,
        Tokens(100, 20),
        schema,
    )


def read(*events):
    return read_answer(responses_format, server_sent(events), "text/event-stream", "m", "KEY")


def test_items_that_come_only_one_by_one_and_a_cached_prompt():
    item = {"type": "message", "content": [{"type": "output_text", "text": "Yes."}]}
    usage = {"input_tokens": 9, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 4}}
    reply = read(
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"usage": usage}},
    )
    assert (reply.text, reply.stop, reply.tokens) == ("Yes.", "end", Tokens(9, 2, 4))


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        ({"type": "response.created", "response": {}}, "outage"),
        ({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}}, "throttled"),
        ({"type": "error", "code": "insufficient_quota", "message": "No"}, "access"),
    ],
    ids=json.dumps,
)
def test_a_stream_that_ends_badly(event, kind):
    with pytest.raises(ProviderError) as raised:
        read(event)
    assert raised.value.kind == kind
