"""The provider against a stand-in program. tests/live/ holds the real one to the same behaviour."""

import asyncio
import json
import os
from pathlib import Path

import pytest

from agenteval.core.messages import Message, Request
from agenteval.core.usage import Tokens
from agenteval.providers.base import ProviderError
from agenteval.providers.claude_code import ClaudeCodeProvider
from agenteval.providers.claude_code_program import run_claude

SCHEMA = {"type": "object", "properties": {"a": {"type": "string", "maxLength": 3}}}
USED = {"inputTokens": 100, "outputTokens": 20, "cacheReadInputTokens": 30, "cacheCreationInputTokens": 5}
PLAIN = Request("Be brief.", "Hello")


def said(text=None, model="served", shaped=None, **more):
    block = {"type": "tool_use", "input": shaped} if shaped else {"type": "text", "text": text}
    return {"type": "assistant", "message": {"model": model, "content": [block]}, **more}


def stopped(reason):
    return {"type": "stream_event", "event": {"type": "message_delta", "delta": {"stop_reason": reason}}}


def result(**more):
    return {"type": "result", "subtype": "success", "is_error": False, "modelUsage": {"asked": USED}, **more}


def failed(kind, status):
    return (
        said("It broke", "<synthetic>", error=kind, is_api_error_message=True),
        result(is_error=True, result="It broke", api_error_status=status, terminal_reason="api_error"),
    )


def complete(request=PLAIN):
    return asyncio.run(ClaudeCodeProvider().complete("asked", request, 777))


def trouble():
    with pytest.raises(ProviderError) as raised:
        complete()
    return raised.value.kind, str(raised.value)


def test_a_reply_has_its_text_model_and_tokens(fake_claude):
    fake_claude.prints("An update is available", "[1]", said("One\u2028"), said("two"), result(result="two"))
    reply = complete()
    assert (reply.text, reply.model, reply.stop) == ("One\u2028two", "served", "end")
    assert reply.tokens == Tokens(135, 20, 30, 5)


def test_the_program_runs_isolated_in_an_empty_folder(fake_claude, repo, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_CODE_MAX_RETRIES", "CLAUDE_CODE_OAUTH_TOKEN"):
        monkeypatch.setenv(name, "9")
    fake_claude.prints(said("Hi"), result())
    complete(Request("Rôle", "/help é"))
    (run,) = fake_claude.runs
    arguments, variables = run["arguments"], run["variables"]
    assert [arguments[arguments.index(flag) + 1] for flag in ("--tools", "--setting-sources")] == ["", ""]
    assert {"--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"} <= set(arguments)
    wanted = {"DISABLE_ATTACHMENTS": "1", "MAX_RETRIES": "0", "MAX_OUTPUT_TOKENS": "777", "OAUTH_TOKEN": "9"}
    assert {name: variables[f"CLAUDE_CODE_{name}"] for name in wanted} == wanted
    assert "CLAUDE_PROJECT_DIR" not in variables
    assert run["system"] == "Rôle" and run["prompt"].endswith("\n/help é") and run["prompt"][0].isalpha()
    assert run["files"] == [] and not Path(run["folder"]).exists()


def test_settings_in_the_environment_are_left_out_and_our_effort_is_passed(fake_claude, monkeypatch):
    settings = {"CLAUDE_CODE_EFFORT_LEVEL", "MAX_THINKING_TOKENS", "CLAUDE_CODE_EXTRA_BODY", "CLAUDE_EFFORT"}
    access = {"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_CLIENT_CERT", "ANTHROPIC_CUSTOM_HEADERS"}
    for name in settings | access:
        monkeypatch.setenv(name, "1")
    fake_claude.prints(said("Hi"), result())
    complete(Request("", "Hello", effort="low"))
    (run,) = fake_claude.runs
    assert run["variables"].keys() & (settings | access) == access and "--effort=low" in run["arguments"]


def test_earlier_turns_come_in_order_before_the_prompt(fake_claude):
    fake_claude.prints(said("Hi"), result())
    complete(
        Request(
            "",
            "FIFTH",
            history=tuple(map(Message.of, ["user", "assistant"] * 2, ["FIRST", "SECOND", "THIRD", "FOURTH"])),
        )
    )
    words = [line for line in fake_claude.runs[0]["prompt"].splitlines() if line.isupper()]
    assert words == ["FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH"]


@pytest.mark.parametrize(
    ("events", "text"),
    [
        ([said("Here:"), said(shaped={"a": "x"}), result()], '{"a": "x"}'),
        ([said(shaped={"b": 1}), result(is_error=True, subtype="error_max_turns")], '{"b": 1}'),
        ([said("Prose."), result(is_error=True, subtype="error_max_turns")], "Prose."),
    ],
)
def test_a_shaped_reply_comes_back_for_our_own_validation(fake_claude, events, text):
    fake_claude.prints(*events)
    assert complete(Request("", "Hello", SCHEMA)).text == text
    assert json.loads(fake_claude.runs[0]["arguments"][-1])["properties"] == {"a": {"type": "string"}}


@pytest.mark.parametrize("stop", ["max_tokens", "refusal"])
@pytest.mark.parametrize("ending", [(said("Rest"), stopped("end_turn"), result()), failed("unknown", None)])
def test_a_reply_that_the_program_carried_on_from_is_not_whole(fake_claude, stop, ending):
    fake_claude.prints(said("Start"), stopped(stop), *ending)
    reply = complete()
    assert (reply.stop, reply.tokens.output) == (stop, 20) and "It broke" not in reply.text


@pytest.mark.parametrize(
    ("kind", "status", "expected"),
    [
        ("authentication_failed", None, "access"),
        ("billing_error", 400, "access"),
        ("model_not_found", 404, "model"),
        ("rate_limit", 429, "throttled"),
        ("server_error", 529, "outage"),
        ("server_error", None, "outage"),
        ("invalid_request", 400, "request"),
    ],
)
def test_an_error_that_calls_itself_a_success(fake_claude, kind, status, expected):
    fake_claude.prints(*failed(kind, status))
    found, message = trouble()
    assert found == expected and "It broke" in message


def test_an_answer_from_the_program_itself_is_no_reply(fake_claude):
    fake_claude.prints(result(result="Usage: ...", modelUsage={}))
    assert trouble() == ("request", "claude answered without asking the model")


def test_a_program_that_leaves_no_result(fake_claude):
    fake_claude.prints(err="unknown option --tools", status=1)
    found, message = trouble()
    assert found == "access" and "unknown option --tools" in message and "claude update" in message
    fake_claude.prints(said("Half"), status=1)
    assert trouble()[0] == "outage"


def test_a_missing_or_broken_program_is_named(monkeypatch, repo):
    with pytest.raises(ProviderError, match="--version` failed"):
        ClaudeCodeProvider().check()
    monkeypatch.setenv("PATH", str(repo.path))
    assert trouble() == ("no_key", "no `claude` program is on PATH. Install Claude Code and log in")


def test_a_cancelled_call_ends_the_program(fake_claude):
    fake_claude.prints(sleep=60)

    async def cancel_once_started():
        call = asyncio.ensure_future(ClaudeCodeProvider().complete("asked", PLAIN, 1))
        while not (call.done() or fake_claude.runs):
            await asyncio.sleep(0.01)
        call.cancel()
        await asyncio.wait([call])

    asyncio.run(cancel_once_started())
    with pytest.raises(ProcessLookupError):
        os.kill(fake_claude.runs[0]["pid"], 0)
    with pytest.raises(TimeoutError):
        asyncio.run(run_claude("asked", "", "Hello", max_tokens=1, timeout=0))


@pytest.mark.parametrize(("model", "cost"), [("claude-sonnet-5-6", 0.0004155), ("unheard-of", None)])
def test_cost_comes_from_our_prices_and_not_the_programs_guess(fake_claude, cli, repo, model, cost):
    repo.write("spec.md", "## Overview\n\nIt works well.")
    verdict = {
        "rationale": "",
        "criteriaFindings": [],
        "measurability": "NOT_MEASURABLE",
        "confidence": "high",
    }
    fake_claude.prints(said(shaped=verdict, model=model), result(total_cost_usd=9))
    ran = cli(f"acceptance spec.md --json --judge claude-code:{model}")
    assert (ran.status, ran.json["usage"]["costUsd"]) == (1, cost)
