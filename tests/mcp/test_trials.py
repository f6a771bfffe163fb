"""The tools that run subjects, and what holds for every tool: progress, cancellation, and nothing accepted."""

import asyncio
import json
import threading

import pytest
from mcp import Client

from agenteval.mcp.server import build_server
from tests.mcp.test_tools import call, verdict
from tests.support.server import HANG
from tests.workflows.ab_test.cases import FILE, by_skill, prompts

SKILL = "skills/notes/SKILL.md"


@pytest.fixture(autouse=True)
def team(repo, server):
    repo.write(SKILL, "Write sound notes.\n")
    repo.write(FILE, prompts(count=2))
    repo.commit()
    repo.write(SKILL, "Write curt notes.\n")
    server.respond = by_skill({"curt": {"G2": "unmet"}, "sound": {}})


def test_an_agent_hears_of_progress_and_gets_the_culprit_but_cannot_accept_it(server, monkeypatch):
    monkeypatch.setenv("AGENTEVAL_ACCEPT", "notes")
    heard = []

    async def listen(progress, total, message):
        heard.append(progress)

    async def run():
        async with Client(build_server({"accept": "notes"})) as client:
            return await client.call_tool("ab_test", {"accept": ["notes"]}, progress_callback=listen)

    found = asyncio.run(run()).structured_content
    (skill,) = found["skills"]
    assert (found["status"], found["exitCode"], skill["verdict"]) == ("blocked", 1, "FAIL")
    assert (skill["culprits"][0]["file"], skill["worse"][0]["text"]) == (SKILL, "Is polite")
    assert heard and heard == sorted(set(heard)) and "accept" not in json.dumps(skill)


def test_try_returns_the_answer_and_the_scores():
    (case,) = verdict("try", {"name": "notes"})["cases"]
    assert (case["verdict"], [score["good"] for score in case["scores"]]) == ("MISSED", [True, False, True])
    assert case["answer"].endswith("Written from curt")
    assert call("try", {"name": "../notes", "prompt": "Hi"}).is_error


@pytest.mark.parametrize(("tool", "given"), [("ab_test", {}), ("try", {"name": "notes"})])
def test_over_the_budget_it_returns_the_estimate_and_spends_nothing(repo, server, tool, given):
    served = build_server({"max_cost": 0.0001})
    free = {"input": 0, "output": 0}
    repo.write(
        "agenteval.yaml",
        json.dumps({"max_cost": 99, "prices": {"claude-opus-5-6": free, "claude-sonnet-5-5": free}}),
    )
    found = verdict(tool, given, served)
    assert (found["status"], found["budgetUsd"], server.calls, repo.runs) == ("over_budget", 0.0001, [], [])
    assert found["estimate"]["costUsd"] > 0.0001 and found["estimate"]["calls"] > 0


def test_the_budget_is_five_dollars_unless_set_and_needs_no_known_price(repo, server):
    assert verdict("try", {"name": "notes", "model": "openai:unheard-of"})["status"] == "done"
    server.calls.clear()
    repo.write("agenteval.yaml", "prices: {claude-opus-5-6: {input: 9000, output: 9000}}")
    found = verdict("ab_test", {})
    assert (found["status"], found["budgetUsd"], server.calls) == ("over_budget", 5, [])


@pytest.mark.parametrize("tool", ["ab_test", "try"])
def test_a_skills_own_file_cannot_pick_a_program(repo, fake_claude, tool):
    repo.write(SKILL, "---\nmodel: claude-code:sonnet\n---\nWrite curt notes.\n")
    result = call(tool, {"name": "notes"})
    assert result.is_error and "was not started with" in result.content[0].text and fake_claude.runs == []


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("ab_test", {}),
        ("try", {"name": "notes"}),
        ("evaluate", {"output": "Hello", "criteria": ["It is polite"]}),
        ("acceptance_eval", {"specPath": "spec.md"}),
    ],
)
def test_a_cancelled_call_stops_and_keeps_its_run(repo, server, tool, given):
    repo.write("spec.md", "## Success Criteria\n\n- It works\n")
    called = threading.Event()
    server.respond = lambda call: (called.set(), HANG)[1]

    async def run():
        async with Client(build_server({})) as client:
            pending = asyncio.ensure_future(client.call_tool(tool, given))
            assert await asyncio.to_thread(called.wait, 30)
            pending.cancel()
            async with asyncio.timeout(30):
                while not (repo.runs[-1] / "result.json").exists():
                    await asyncio.sleep(0.01)

    asyncio.run(run())
    assert json.loads((repo.runs[-1] / "result.json").read_text())["exitCode"] == 130
