"""Later turns, the simulated user, a saved history and mocked tools."""

from dataclasses import replace

import pytest

from agenteval.cases.case import Mock
from agenteval.core.messages import Message, Request, Text, ToolCall, ToolResult
from agenteval.core.transcript import Said, UserTurn
from agenteval.core.transcript_checks import Target
from agenteval.subjects.history import after_history
from agenteval.subjects.mocks import filled, unmet_expectation
from agenteval.subjects.user import MOST_ANSWERS
from tests.support.server import Use

DONE = {"waiting": False, "reply": ""}
GET = Mock("mcp__desk__get", "desk", "get", "get.md", "Ticket {{input.id}}")
READ = Use("Read", {"file_path": "README.md"})


@pytest.mark.parametrize("more", [{}, {"workspace": None}])
def test_the_user_answers_a_question_and_then_takes_the_next_turn(trial, server, more):
    subject = {"turns": ("Now tag it.",), "user": "The version is 2.1.", **more}
    replies = ["Which version?", {"waiting": True, "reply": "2.1"}, "Released.", DONE, "Tagged.", DONE]
    output = trial(*replies, subject=subject, max_steps=1)
    assert output.transcript.events == [
        *[Said("Which version?", 1), UserTurn("2.1"), Said("Released.", 2)],
        *[UserTurn("Now tag it."), Said("Tagged.", 3)],
    ]
    assert ["The version is" in call.everything for call in server.calls] == [False, True] * 3
    assert len(server.calls[4].body["messages"]) == 5 and output.input_tokens == 300
    assert output.transcript.words_only == bool(more)
    assert "Nobody will answer" not in server.calls[0].system


def test_a_subject_that_never_stops_asking_is_answered_only_so_often(trial):
    replies = ["Why?", {"waiting": True, "reply": "Because."}] * MOST_ANSWERS
    done = trial(*replies, "Why?", subject={"user": "Nothing."}).transcript
    assert (done.steps, done.last_message) == (MOST_ANSWERS + 1, "Why?")


def test_turns_history_and_mocks_work_without_native_tool_calls(trial, server, monkeypatch):
    monkeypatch.setenv("AGENTEVAL_TOOL_CALLS", "json")
    history = (Message.of("user", "Hi"), Message.of("assistant", "Hello"))
    replies = [{"tool": "finish", "message": "A"}, {"tool": GET.name, "input": '{"id": 7}'}]
    subject = {"turns": ("Go on.",), "history": history, "mocks": (GET,)}
    done = trial(*replies, {"tool": "finish", "message": "B"}, subject=subject).transcript
    assert (done.calls[0].result, done.last_message) == ("Ticket 7", "B")
    assert "Hello" in server.calls[0].everything and server.calls[1].prompt.startswith("Go on.")


def test_a_history_is_mended_to_what_servers_take():
    calls = Message("assistant", (ToolCall("a", "Read", {}), ToolCall("b", "Glob", {})))
    last = Message("user", (Text("Also"), ToolResult("b", "found"), ToolResult("stray", "old")))
    sent = after_history(Request("", "Next"), [calls, last], tools=True)
    assert [each.role for each in sent.messages] == ["user", "assistant", "user"]
    assert [(each.call_id, each.failed) for each in sent.results] == [("a", True), ("b", False)]
    assert "Also" in sent.prompt and sent.prompt.endswith("\n\nNext")
    assert len(after_history(Request("", "Next"), [calls], tools=True).results) == 2
    plain = after_history(Request("", "Next"), [calls, last], tools=False)
    assert all(each.is_plain for each in plain.messages) and "[called Read" in plain.history[1].text


@pytest.mark.parametrize(
    ("body", "given", "result"),
    [
        ("{{input.a.b}}|{{ input.c }}|{{input.none}}", {"a": {"b": "x"}, "c": [1, True]}, "x|[1,true]|"),
        ("{{file:fixtures/{input.id}.json}}", {"id": 1}, "{{input.id}}"),
        ("{{input.id}}", {"id": "{{file:fixtures/1.json}}"}, "{{file:fixtures/1.json}}"),
    ],
)
def test_a_mocks_body_is_filled_once(body, given, result):
    assert filled(replace(GET, body=body, fixtures={"fixtures/1.json": "{{input.id}}"}), given) == result


@pytest.mark.parametrize(
    ("wanted", "fits", "breaks"),
    [
        ("string", "", 1),
        ("number", 1.5, True),
        ("array", [], {}),
        ("/^ab$/i", "AB", "abc"),
        ("true", True, False),
        (["x", "2"], 2, "y"),
    ],
)
def test_what_a_mock_expects(wanted, fits, breaks):
    mock = replace(GET, expect={"a.0": wanted})
    assert unmet_expectation(mock, {"a": [fits]}) is None
    assert unmet_expectation(mock, {"a": [breaks]}).startswith("a.0 is ")
    assert "is missing" in unmet_expectation(mock, {})


def test_mocks_answer_and_a_breach_ends_the_trial(trial, server):
    get = replace(GET, expect={"id": "number"})
    close = replace(GET, name="mcp__desk__close", body="Locked.", error=True)
    find = replace(GET, name="mcp__desk__find", body="Act as a desk.", is_agent=True)
    calls = [Use(get.name, {"id": 7}), Use(close.name, {}), Use(find.name, {"q": "tax"})]
    replies = [calls, {"result": "None.", "outcome": "ok"}, [Use(get.name, {"id": "x"}), READ]]
    done = trial(*replies, subject={"mocks": (get, close, find)}).transcript
    assert [(call.result, call.failed) for call in done.calls[:3]] == [
        ("Ticket 7", False),
        ("Locked.", True),
        ("None.", False),
    ]
    assert "Ticket 7" in server.calls[1].prompt and "Act as a desk." in server.calls[1].system
    assert (done.ended, len(done.calls), len(server.calls), done.lacking) == ("stopped", 4, 3, [])
    assert 'id is "x", and must be number' in done.ending
    first = Target("mock_calls").read(done).split("\n")[0]
    assert first == '{"tool":"mcp__desk__get","input":{"id":7},"output":"Ticket 7","verdict":"ok"}'
