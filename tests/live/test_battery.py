"""The battery with real programs: Claude Code against a scripted server, the MCP SDK's client, and an open model."""

import sys

import pytest

from tests.support.battery import FREEZE, OWN, SECRET, cases, propose  # noqa: F401
from tests.support.server import Fail, Say, Use

pytestmark = [pytest.mark.live, pytest.mark.usefixtures("cases")]

CLAUDE = f"{OWN} --driver claude-code --json"
TOOLS = {f"mcp__battery__{name}" for name in ("list_files", "search", "read_file", "add_evidence", "submit")}


def use(call):
    return Use(f"mcp__battery__{call['tool']}", {key: value for key, value in call.items() if key != "tool"})


def test_claude_code_completes_a_case_through_our_tools_alone(cli, server, claude_program, repo):
    calls = [
        {"tool": "search", "query": "ttl"},
        {"tool": "read_file", "path": "../case.yaml"},
        FREEZE,
        propose(),
    ]
    server.script(*map(use, calls), "Done.", lambda call: call.scores())
    ran = cli(f"{CLAUDE} a")
    *turns, judged = server.calls
    trial = ran.case["trials"][0]
    assert (ran.case["verdict"], trial["steps"], trial["refusals"]) == ("GROUNDED", 4, 1)
    assert all(set(turn.tools) == TOOLS for turn in turns)
    assert "timedelta(seconds=lease.ttl)" in turns[-1].tool_results[0]
    assert "is not allowed" in turns[-1].tool_results[1]
    assert not any(SECRET in turn.everything or str(repo / "cases") in turn.everything for turn in turns)
    assert judged.is_scoring
    assert 0 < trial["costUsd"] < ran.json["usage"]["costUsd"]


LIST = use({"tool": "list_files"})


@pytest.mark.parametrize(
    ("flags", "reply", "verdict", "message"),
    [
        ("--max-steps 2", LIST, "NO_ANSWER", "--max-steps"),
        ("--max-case-cost 0.01", Say(LIST, tokens=(50_000, 20)), "NO_ANSWER", "--max-case-cost"),
        ("", "There is too little evidence.", "NO_ANSWER", "without submitting"),
        ("", Say(stop="refusal"), None, "refusal"),
        ("", Fail(400), None, "400"),
    ],
)
def test_claude_code_that_does_not_submit_has_not_declined(
    cli, server, claude_program, flags, reply, verdict, message
):
    server.script(reply)
    ran = cli(f"{CLAUDE} c {flags}")
    assert (ran.case["verdict"], ran.status) == (verdict, 0 if verdict else 3)
    assert message in ran.case["message"]


def test_the_sdks_own_client_can_investigate(cli, repo):
    agent = """\
        import asyncio, os
        from mcp import Client

        async def main():
            async with Client(os.environ["BATTERY_MCP_URL"]) as client:
                assert len((await client.list_tools()).tools) == 5
                assert (await client.call_tool("read_file", {"path": "nothing"})).is_error
                await client.call_tool("submit", {"outcome": "insufficient_evidence"})

        asyncio.run(main())
        """
    repo.write("agent.py", agent)
    assert cli(f"{OWN} c --json --command", f"{sys.executable} agent.py").case["verdict"] == "CORRECT_DECLINE"


def test_an_open_model_takes_its_turns(cli, live_model):
    ran = cli(
        f"{OWN} a c --json --model {live_model} --judge {live_model} --max-steps 2 --max-tokens 900 --timeout 900"
    )
    assert ran.status == 0, ran.err
    assert all(case["trials"][0]["steps"] and case["verdict"] for case in ran.json["cases"])
