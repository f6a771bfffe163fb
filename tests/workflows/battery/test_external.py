"""Other programs as investigators. The real Claude Code program is in tests/live."""

import json
import sys

import pytest

from agenteval.subjects import programs
from tests.support.battery import DECLINE, FREEZE, OWN, SECRET, propose

AGENT = """\
import http.client, json, os, sys
address, _, path = os.environ["BATTERY_MCP_URL"].removeprefix("http://").partition("/")
def post(arguments, path=path):
    connection = http.client.HTTPConnection(address)
    call = {"name": arguments.pop("tool"), "arguments": arguments}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    headers = {"content-type": "application/json", "accept": "application/json"}
    connection.request("POST", "/" + path, json.dumps(body), headers)
    return connection.getresponse()
"""


@pytest.fixture
def agent(cli, cases):
    def run(flags, *calls, then=""):
        cases.write("agent.py", AGENT + "".join(f"post({call!r}).read()\n" for call in calls) + then)
        return cli(f"{OWN} --json {flags} --command", f"{sys.executable} -IS agent.py")

    return run


def test_a_command_is_told_nothing_of_the_case_or_label_and_only_its_calls_count(agent, repo):
    spy = f"""
seen = [dict(os.environ), sys.stdin.read(), open(os.environ["BATTERY_MCP_CONFIG"]).read()]
json.dump(seen, open("seen.json", "w"))
assert post({DECLINE!r}, "mcp").status == 404
post({propose()!r}).read()
post({DECLINE!r}).read()
print(json.dumps({{"outcome": "conflicted", "costUsd": 0.25}}))
"""
    ran = agent("a", FREEZE, then=spy)
    assert (ran.case["verdict"], ran.json["usage"]["costUsd"]) == ("GROUNDED", 0.25)
    assert ran.case["trials"][0]["refusals"] == 1
    seen = (repo / "seen.json").read_text()
    assert not any(text in seen for text in (SECRET, str(repo / "labels"), str(repo / "cases")))
    variables, task, config = json.loads(seen)
    assert 'API field "ttl"' in task
    assert json.loads(config)["mcpServers"]["battery"]["url"] == variables["BATTERY_MCP_URL"]
    assert "not sandboxed" in repo.report


LIST = {"tool": "list_files"}


@pytest.mark.parametrize(
    ("flags", "calls", "then", "verdict", "message"),
    [
        ("", [LIST], "", "NO_ANSWER", "It stopped without submitting"),
        ("", [], "", None, "without connecting"),
        ("", [LIST], "sys.exit('no key')", None, "status 1 (no key)"),
        ("--timeout 0.2", [], "import time; time.sleep(60)", None, "within 0.2 s"),
        ("--max-steps 2", [], f"while True: post({LIST!r}).read()", "NO_ANSWER", "its 2 steps"),
        ("", [DECLINE], "open('cases/c/repo/notes.md', 'w').write('x')", None, "changed during the run"),
    ],
)
def test_how_a_command_can_end(agent, flags, calls, then, verdict, message):
    ran = agent(f"c {flags}", *calls, then=then)
    assert (ran.case["verdict"], ran.status) == (verdict, 0 if verdict else 3)
    assert message in ran.case["message"]
    assert ran.json["usage"]["costUsd"] is None


def test_a_finished_investigation_survives_resume_and_counts_against_the_budget(agent, repo):
    spend = "open('ran', 'a').write('x'); print('{\"costUsd\": 0.5}')"
    first = agent("a c --jobs 1 --max-cost 0.4", FREEZE, propose(), then=spend)
    assert [case["status"] for case in first.json["cases"]] == ["pass", "error"]
    again = agent("a c --resume", FREEZE, propose(), then=spend)
    assert [case["verdict"] for case in again.json["cases"]] == ["GROUNDED", "UNGROUNDED"]
    assert again.json["cases"][0]["trials"] == first.json["cases"][0]["trials"]
    assert ((repo / "ran").read_text(), again.json["usage"]["costUsd"]) == ("xx", 1.0)


def test_claude_without_a_login_is_started_once(cli, cases, fake_claude):
    failed = {
        "type": "assistant",
        "error": "authentication_failed",
        "is_api_error_message": True,
        "message": {},
    }
    fake_claude.prints(failed, {"type": "result", "is_error": True, "result": "Not logged in"})
    ran = cli(f"{OWN} --driver claude-code --provider claude-code --jobs 1")
    assert (ran.status, len(fake_claude.runs), ran.err.count("Not logged in")) == (3, 1, 1)


@pytest.mark.parametrize(
    ("prices", "bound"), [("", 0.05), ("prices: {sonnet: {input: 8, output: 40}}", 0.0125)]
)
def test_claude_may_spend_only_what_is_left_of_the_runs_budget(cli, cases, fake_claude, prices, bound):
    cases.write("agenteval.yaml", prices)
    fake_claude.prints({"type": "result", "is_error": True, "subtype": "error_max_budget_usd"})
    ran = cli(f"{OWN} a --driver claude-code --provider claude-code --max-cost 0.05 --json")
    arguments = fake_claude.runs[0]["arguments"]
    assert float(arguments[arguments.index("--max-budget-usd") + 1]) == bound
    assert (ran.status, ran.case["verdict"], "--max-cost limit" in ran.case["message"]) == (3, None, True)


def test_nothing_is_spent_when_the_judge_has_no_key(cli, cases, fake_claude):
    ran = cli(f"{OWN} --driver claude-code")
    assert (ran.status, fake_claude.runs) == (3, [])
    assert "--provider claude-code" in ran.err


def test_the_missing_extra_is_named(cli, cases, monkeypatch):
    monkeypatch.setattr(programs, "find_spec", lambda name: None)
    ran = cli(f"{OWN} --command true")
    assert ran.status == 2
    assert "'mcp' extra" in ran.err
