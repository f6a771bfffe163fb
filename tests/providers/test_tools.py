"""Native tool calls, through the real SDKs, in both protocols."""

import json
from dataclasses import replace

import pytest

from agenteval.core.messages import Request, Tool, ToolResult, part_from_json, part_to_json
from agenteval.core.secrets import redact
from agenteval.files.templates import render
from tests.providers.calling import chat, complete, stream
from tests.support.server import Raw, Say, Use

READ = Tool("Read", "Reads a file.", {"type": "object", "properties": {"file_path": {"type": "string"}}})
FIRST = Request("Be careful.", "Read a and b.", tools=(READ,))
BOTH = pytest.mark.parametrize("provider", ["anthropic", "openai"])


def answered(request, reply, *texts):
    """The next request, with the reply as a journal would give it back."""
    parts = tuple(part_from_json(json.loads(json.dumps(part_to_json(part)))) for part in reply.parts)
    results = tuple(
        ToolResult(c.id, text, text == "lost") for c, text in zip(reply.calls, texts, strict=True)
    )
    history = (*request.messages, replace(reply, parts=parts).message)
    return replace(request, history=history, prompt="", results=results)


@BOTH
def test_parallel_calls_come_in_order_and_their_results_go_back_together(server, provider):
    server.script(["Looking.", Use("Read", {"file_path": "a"}), Use("Read", {"file_path": "b"})], "Done.")
    reply = complete(provider, FIRST)
    assert (reply.stop, reply.text) == ("end", "Looking.")
    assert [call.arguments for call in reply.calls] == [{"file_path": "a"}, {"file_path": "b"}]
    assert complete(provider, answered(FIRST, reply, "one", "lost")).text == "Done."
    assert server.calls[1].tools == {"Read": READ.schema}
    turns = server.calls[1].body["messages"]
    if provider == "anthropic":
        results = [(b["tool_use_id"], b["content"], b.get("is_error")) for b in turns[-1]["content"]]
        assert results == [(reply.calls[0].id, "one", None), (reply.calls[1].id, "lost", True)]
    else:
        assert [turn["role"] for turn in turns] == ["system", "user", "assistant", "tool", "tool"]
        assert server.calls[1].tool_results == ["one", "Error: lost"]


def test_an_assistant_turn_goes_back_unchanged(server):
    content = [
        {"type": "thinking", "thinking": "", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "ZGF0YQ=="},
        {"type": "text", "text": "Looking."},
        {
            "type": "tool_use",
            "id": "t1",
            "name": "Read",
            "input": {"b": 1, "a": 2},
            "caller": {"type": "direct"},
        },
    ]
    server.script(Raw(json.dumps({"content": content, "stop_reason": "tool_use"}).encode()), "Done.")
    complete("anthropic", answered(FIRST, complete("anthropic", FIRST), "one"))
    assert server.calls[1].body["messages"][1] == {"role": "assistant", "content": content}


def test_streamed_thinking_keeps_its_signature(server):
    server.script(Say(Use("Read"), thinking="Hm."), "Done.")
    complete("anthropic", answered(FIRST, complete("anthropic", FIRST), "one"))
    thinking = server.calls[1].body["messages"][1]["content"][0]
    assert thinking == {"type": "thinking", "thinking": "Hm.", "signature": "s"}


def test_a_chat_servers_reasoning_and_signatures_go_back(server):
    reasoning = {
        "reasoning_content": "Hm.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}],
    }
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": "Read", "arguments": "{}"},
        "extra_content": {"a": 1},
    }
    server.script(stream({**reasoning, "tool_calls": [call]}), "Done.")
    complete("openai", answered(FIRST, complete("openai", FIRST), "one"))
    sent = server.calls[1].body["messages"][2]
    assert sent == {"role": "assistant", "content": "", "tool_calls": [call], **reasoning}


@BOTH
@pytest.mark.parametrize("sent", ['{"file_path": "a', "[" * 5000, '{"a":' * 400 + "1" + "}" * 400], ids=len)
def test_malformed_arguments_stay_text_and_go_back_as_an_object(server, provider, sent):
    server.script(Use("Read", sent), "Sorry.")
    reply = complete(provider, FIRST)
    assert (reply.stop, reply.calls[0].arguments) == ("end", sent)
    complete(provider, answered(FIRST, reply, "lost"))
    turn = server.calls[1].body["messages"][-2]
    back = (
        json.loads(turn["tool_calls"][0]["function"]["arguments"])
        if "tool_calls" in turn
        else turn["content"][0]["input"]
    )
    assert back == {"invalid": sent}


def piece(arguments, name=None, **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


A, B = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    "deltas",
    [
        [
            piece("", "Read", index=0, id="a"),
            piece("", "Read", index=1, id="b"),
            piece(A, index=0),
            piece(B, index=1),
        ],
        [piece(A, "Read", id="a"), piece(B[:3], "Read", id="b"), piece(B[3:])],
        [piece(A, "Read", index=0, id="a"), piece(B, "Read", index=0, id="b")],
        [piece(A, "Read"), piece(B, "Read")],
        [
            piece(A[:3], "Read", index=0, id="a"),
            piece(A[3:], "Read", index=0),
            piece(B, "Read", index=1, id="a"),
        ],
        [piece({"n": 1}, "Read", index=0), piece({"n": 2}, "Read", index=1)],
    ],
    ids=["interleaved", "no index", "one index", "no id", "repeats", "objects"],
)
def test_streamed_calls_in_each_dialect(server, deltas):
    server.script(stream(*deltas))
    reply = complete("openai", FIRST)
    assert [(call.name, call.arguments) for call in reply.calls] == [("Read", {"n": 1}), ("Read", {"n": 2})]
    again = complete("openai", answered(FIRST, reply, "", ""))
    assert len({call.id for call in reply.calls + again.calls} - {""}) == 4


@BOTH
def test_a_call_that_was_cut_off_or_never_offered_is_a_fault(server, provider):
    server.script(Say(Use("Read", '{"file'), stop="max_tokens"), Use("Read"))
    assert complete(provider, FIRST).stop == "max_tokens"
    assert complete(provider, Request("", "Hi")).stop == "tool_use"


def test_having_nothing_to_add_after_a_result_is_a_normal_end(server):
    server.script(Use("Read"), chat(content=None))
    assert complete("openai", answered(FIRST, complete("openai", FIRST), "one")).fault is None


def test_earlier_turns_are_marked_for_the_prompt_cache(server):
    server.script(Use("Read"))
    request = replace(FIRST, system="rule " * 300)
    for _ in range(4):
        request = answered(request, complete("anthropic", request), "text")
    marked = [
        [n for n, turn in enumerate(c.body["messages"]) if "cache_control" in str(turn)] for c in server.calls
    ]
    assert marked == [[0], [0, 2], [2, 4], [4, 6]]
    assert server.calls[-1].everything.count("cache_control") == 3  # the API takes four


@BOTH
def test_a_secret_can_be_taken_out_of_every_part(server, provider):
    key = "sk-0123456789abcdef"
    server.script(Say([key, Use("Read", {key: [{"deep": key}]})], thinking=key))
    reply = complete(provider, FIRST)
    assert key in repr(reply) and key not in repr(reply.mapped(lambda text: redact(text, (key,))))


def test_evidence_shows_results_thinking_and_calls(server):
    server.script(Use("Read"), Say(Use("Read", {"file_path": "b.txt"}), thinking="Now b."))
    request = answered(FIRST, complete("anthropic", FIRST), "lost")
    values = {"case": "c", "label": "l", "model": "m", "note": None}
    page = render("evidence/call.md.j2", request=request, reply=complete("anthropic", request), **values)
    for shown in (
        "## Error from call toolu_1",
        "lost",
        "Now b.",
        "## Call toolu_3: Read",
        '"file_path": "b.txt"',
    ):
        assert shown in page
