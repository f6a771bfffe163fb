"""The real Claude Code program against a scripted loopback server. No model is involved."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from agenteval.core.messages import Request
from agenteval.providers import claude_code_program
from agenteval.providers.base import ProviderError
from agenteval.providers.claude_code import ClaudeCodeProvider
from agenteval.providers.claude_code_program import mcp_arguments, run_claude
from tests.support.outcome import is_outcome, seen
from tests.support.repo import CHECKOUT
from tests.support.server import HANG, Fail, Raw, Say, Slow, Use
from tests.support.tools import run_tools

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("claude_program")]

SONNET = "claude-sonnet-5-6"
RUN = "acceptance spec.md --provider claude-code --no-cache --json"
VAGUE = {"rationale": "Vague.", "criteriaFindings": [], "coverageFindings": []}
VAGUE |= {"measurability": "NOT_MEASURABLE", "confidence": "high"}
UNMET = seen("unmet", reason="SCRIPTED-SHORTFALL")


@pytest.fixture(autouse=True)
def spec(repo, server):
    repo.write("spec.md", "## Success Criteria\n\n- It works well\n")
    server.script(VAGUE)


def complete(prompt="Hello"):
    return asyncio.run(ClaudeCodeProvider().complete(SONNET, Request("OUR-SYSTEM", prompt), 777))


def sent(server):
    return "".join(call.everything for call in server.calls)


def test_a_judgment_takes_one_call_and_is_counted(cli, server):
    ClaudeCodeProvider().check()
    ran = cli(RUN)
    (call,) = server.calls
    assert (ran.status, ran.json["usage"]["inputTokens"], ran.json["usage"]["costUsd"]) == (1, 100, 0.0004)
    assert (call.model, list(call.tools)) == (SONNET, ["StructuredOutput"])


def test_free_text_names_the_model_that_answered(server):
    server.script(Say("Hi é", model="another", thinking="Hmm"))
    reply = complete()
    assert (reply.text, reply.model, reply.stop) == ("Hi é", "another", "end")
    (call,) = server.calls
    assert call.system.endswith("OUR-SYSTEM") and (call.tools, call.body["max_tokens"]) == ({}, 777)


def test_settings_in_the_environment_change_nothing_that_is_asked(server, monkeypatch):
    complete()
    monkeypatch.setenv("CLAUDE_CODE_EFFORT_LEVEL", "low")
    monkeypatch.setenv("MAX_THINKING_TOKENS", "0")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING", "1")
    monkeypatch.setenv("CLAUDE_CODE_EXTRA_BODY", '{"top_k": 1}')
    complete()
    asyncio.run(ClaudeCodeProvider().complete(SONNET, Request("", "Hello", effort="max"), 777))
    plain, varied, ours = ({**call.body, "metadata": 0, "messages": 0, "system": 0} for call in server.calls)
    assert plain == varied and ours["output_config"]["effort"] == "max"


def test_a_subject_with_tools_keeps_its_effort(server):
    server.script("Done.")
    result = run_tools({"request": Request("Be useful.", "Do it.", effort="low")}, provider="claude-code")
    assert (result.exit_code, server.calls[-1].body["output_config"]["effort"]) == (0, "low")


def test_a_reply_that_is_still_arriving_is_not_cut_off(cli, server):
    server.script(Slow(Say(VAGUE, thinking="Hm."), pause=1, pieces=9))
    assert (cli(RUN, "--timeout", 6).status, len(server.calls)) == (1, 1)


def test_a_refused_schema_is_left_out(cli, server):
    server.respond = lambda call: Fail(400, "The compiled grammar is too large") if call.schema else VAGUE
    assert cli(RUN).status == 1 and server.calls[-1].schema is None


def test_an_at_path_in_a_judged_text_pulls_in_no_file(cli, server, repo, monkeypatch):
    key = repo.write("key.txt", "THE-ANSWER-KEY")
    repo.write("spec.md", f"## Success Criteria\n\n- It matches @{key} exactly\n")
    cli(RUN)
    assert f"@{key}" in sent(server) and "THE-ANSWER-KEY" not in sent(server)
    monkeypatch.delitem(claude_code_program._VARIABLES, "CLAUDE_CODE_DISABLE_ATTACHMENTS")
    cli(RUN)
    assert "THE-ANSWER-KEY" in sent(server), "without the guard the file leaks, or this test proves nothing"


def test_no_instructions_or_hooks_load_even_from_a_folder_above(cli, server, repo, monkeypatch):
    hook = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {repo / 'ran'}"}]}]}}
    for folder in (repo / ".claude", os.environ["CLAUDE_CONFIG_DIR"]):
        repo.write(f"{folder}/CLAUDE.md", "HOUSE-RULE")
        repo.write(f"{folder}/rules/rule.md", "HOUSE-RULE")
        repo.write(f"{folder}/settings.json", json.dumps(hook))
    for name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
        repo.write(name, "HOUSE-RULE")
    repo.commit("HOUSE-RULE")
    monkeypatch.setattr(tempfile, "tempdir", str(repo.path))
    assert cli(RUN).status == 1
    assert "HOUSE-RULE" not in sent(server) and not (repo / "ran").exists()
    subprocess.run(["claude", "-p"], input=b"Hello", capture_output=True, timeout=60, check=True)
    assert "HOUSE-RULE" in sent(server) and (repo / "ran").exists(), "a plain run loads them"


@pytest.mark.parametrize("prompt", ["/help", "/cost", "!ls", ""])
def test_any_prompt_reaches_the_model(server, prompt):
    server.script("From the server.")
    assert complete(prompt).text == "From the server." and server.calls[0].prompt.endswith(prompt)


def test_a_long_prompt_arrives_whole(server):
    complete(text := "A line of text.\n" * 35_000 + "The end.")
    assert server.calls[0].prompt.endswith(text)


@pytest.mark.parametrize("stop", ["max_tokens", "refusal"])
@pytest.mark.parametrize("recovers", [True, False])
def test_a_reply_that_was_not_whole_says_so(server, stop, recovers):
    server.script(Say("Start", stop=stop), *["Rest"] * recovers)
    reply = complete()
    assert (reply.stop, reply.tokens.output) == (stop, 20 * len(server.calls))


@pytest.mark.parametrize("first", ["Looks vague.", {"rationale": "Short of keys."}])
def test_a_reply_of_the_wrong_shape_gets_our_repair(cli, server, first):
    server.script(first, VAGUE)
    assert cli(RUN).status == 1
    assert len(server.calls) == 2 and "could not be used" in server.calls[1].prompt


def test_json_as_plain_text_is_accepted(cli, server):
    server.script(json.dumps(VAGUE))
    assert (cli(RUN).status, len(server.calls)) == (1, 1)


@pytest.mark.parametrize(
    ("reply", "trouble"),
    [
        (Fail(401), "access"),
        (Fail(403), "access"),
        (Fail(400, "Your credit balance is too low"), "access"),
        (Fail(404), "model"),
        (Fail(429), "throttled"),
        (Fail(529), "outage"),
        (Raw(b"<html>", "text/html"), "outage"),
        (Fail(400, "prompt is too long: 5 tokens > 4 maximum"), "request"),
    ],
)
def test_each_failure_has_its_trouble_at_once(server, reply, trouble):
    server.script(reply)
    with pytest.raises(ProviderError) as raised:
        complete()
    assert raised.value.kind == trouble and len(server.calls) <= 2


def test_without_a_login_the_remedy_is_given(cli, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ran = cli(RUN)
    assert ran.case["status"] == "error" and "log in" in ran.err and server.calls == []


def test_a_server_that_never_answers(cli, server):
    server.script(HANG)
    assert "no answer within 1 s" in cli(RUN, "--timeout=1").case["message"]


def test_the_program_calls_our_mcp_server_and_notices_a_broken_one(server, repo):
    def session(*command):
        gates = {"command": sys.executable, "args": ["-m", "agenteval", *command]}
        arguments = mcp_arguments(
            "gates", repo.write("mcp.json", json.dumps({"mcpServers": {"gates": gates}}))
        )
        return asyncio.run(run_claude(SONNET, "", "Go", max_tokens=777, arguments=arguments, timeout=120))

    server.script(Use("mcp__gates__acceptance_eval", {"specPath": "spec.md"}), VAGUE, "Done.")
    assert session("mcp", "--root", str(repo.path)).servers == {"gates": "connected"}
    assert json.loads(server.calls[-1].tool_results[0])["authority"] == "blocking"
    assert session("mcp", "--root", "missing").servers == {"gates": "failed"}


@pytest.mark.parametrize(
    ("judgment", "turns"),
    [(UNMET, 2), (seen(), 1), (lambda call: Fail(401), 1)],
    ids=["failed", "passed", "outage"],
)
def test_the_documented_hook_sends_claude_back_once_and_only_on_a_failure(server, repo, judgment, turns):
    (repo / ".claude/hooks").mkdir(parents=True)
    shutil.copy(CHECKOUT / "docs/examples/claude-code/settings.json", repo / ".claude")
    shutil.copy(CHECKOUT / "docs/examples/claude-code/agenteval-hook.sh", repo / ".claude/hooks")
    repo.commit()
    repo.write("shop.py", "LIMIT = 2\n")
    server.respond = lambda call: judgment(call) if is_outcome(call) else "I am done."
    subprocess.run(["claude", "-p"], input=b"Build it", capture_output=True, timeout=120, check=True)
    working = [call for call in server.calls if not call.keys]
    assert (len(working), len(server.calls) - len(working)) == (turns, 1)
    assert ("SCRIPTED-SHORTFALL" in working[-1].everything) == (turns == 2)
