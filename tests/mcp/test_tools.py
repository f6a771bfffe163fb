"""The tools through the SDK's real client: in process for speed, and once over stdio."""

import asyncio
import json
import os
import shlex
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from agenteval import api
from agenteval.mcp.server import build_server
from tests.support.docs import tested_commands
from tests.support.outcome import is_outcome, seen
from tests.support.server import Fail

VAGUE = {"rationale": "Vague.", "criteriaFindings": [{"target": "works well", "message": "Opinion."}]}
VAGUE |= {"measurability": "NOT_MEASURABLE", "confidence": "high", "authority": "advisory"}
SPEC = "## Success Criteria\n\n- It works well\n"
DEGRADED = ["error", "INCONCLUSIVE", "low", "advisory"]
GATES = [("acceptance_eval", {}), ("outcome_eval", {"diff": "+x = 1"})]


def answer(call):
    if call.keys == ["coverageFindings"]:
        return {"coverageFindings": [{"target": "works well", "message": "Untested."}]}
    return (
        VAGUE if "measurability" in call.keys else seen("unmet")(call) if is_outcome(call) else call.scores()
    )


@pytest.fixture(autouse=True)
def outside(repo, server, tmp_path_factory, monkeypatch):
    """A folder beside the root that no call may read, and links to it from within."""
    repo.write("spec.md", SPEC)
    server.respond = answer
    folder = tmp_path_factory.mktemp("outside")
    (folder / "spec.md").write_text(SPEC + "- SECRET\n")
    (repo / "link.md").symlink_to(folder / "spec.md")
    (repo / "away").symlink_to(folder)
    monkeypatch.setenv("HOME", str(folder))
    yield folder
    assert not any("SECRET" in call.everything for call in server.calls)


def call(tool, arguments, served=None):
    async def run():
        async with Client(served or build_server({})) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(run())
    assert "A bug" not in result.content[0].text or "ZeroDivisionError" in result.content[0].text
    return result


def verdict(tool, arguments, served=None):
    result = call(tool, arguments, served)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def reading(found):
    return [found[key] for key in ("status", "verdict", "confidence", "authority")]


def test_the_documented_command_serves_its_tools_over_stdio(repo, server):
    (line,) = tested_commands("docs/api.md")
    program, *arguments = shlex.split(line)
    started = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=repo.path)
    server.script(Fail(429), answer)  # a wait is the kind of thing that gets printed
    stray = []

    async def note(message):
        stray.extend([message] if isinstance(message, Exception) else [])

    async def run():
        async with Client(started, message_handler=note) as client:
            tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            dash = await client.call_tool("outcome_eval", {"specPath": "spec.md", "diffPath": "-"})
            return tools, dash, await client.call_tool("acceptance_eval", {"specPath": "spec.md"})

    tools, dash, judged = asyncio.run(run())
    assert list(tools) == ["acceptance_eval", "outcome_eval", "evaluate", "ab_test", "try"]
    assert list(tools["acceptance_eval"]["properties"]) == ["specPath", "testGlobs", "testContent", "model"]
    assert tools["acceptance_eval"]["required"] == ["specPath"]
    assert reading(dash.structured_content) == DEGRADED
    assert (judged.structured_content["authority"], stray) == ("blocking", [])
    assert server.calls[0].model == "claude-opus-5-6"


def test_acceptance_returns_the_derived_verdict(repo, server):
    repo.write("tests/test_a.py", "FROM_A_FILE")
    given = {"specPath": "spec.md", "testGlobs": ["tests/*.py"], "testContent": '{"a": 1}', "model": "haiku"}
    found = verdict("acceptance_eval", given)
    assert (found["measurability"], found["authority"], found["exitCode"]) == (
        "NOT_MEASURABLE",
        "blocking",
        1,
    )
    assert (found["criteriaFindings"][0]["line"], found["coverageFindings"][0]["message"]) == (3, "Untested.")
    assert "FROM_A_FILE" in server.calls[1].prompt and '{"a": 1}' in server.calls[1].prompt
    assert server.calls[0].model == "claude-haiku-5-5" and (repo / found["reports"][0]).is_file()


def test_outcome_takes_texts_or_files_from_the_root(repo, server, monkeypatch, outside):
    repo.write("-", "+x = 1")
    repo.write("tests.log", "1 failed")
    served = build_server({"root": repo.path})
    monkeypatch.chdir(outside)
    for given in (
        {"diff": "+x = 1", "testOutput": "1 failed"},
        {"diffPath": "-", "testOutputPath": "tests.log"},
    ):
        found = verdict("outcome_eval", {"specPath": "spec.md", **given}, served)
        assert (found["authority"], found["unmetCriteria"][0]["line"]) == ("blocking", 3)
        assert found["scores"][0]["quote"] == "+x = 1"
    assert [(each.part("diff"), each.part("tests")) for each in server.calls] == [("+x = 1", "1 failed")]
    assert (
        "either `diff` or `diffPath`" in verdict("outcome_eval", {"specPath": "spec.md"}, served)["rationale"]
    )


@pytest.mark.parametrize(("tool", "more"), GATES)
def test_a_gate_never_throws(repo, server, monkeypatch, tool, more):
    served = build_server({})

    def reason(**given):
        found = verdict(tool, {"specPath": "spec.md", **more, **given}, served)
        assert reading(found) == DEGRADED
        return found["rationale"]

    server.script(Fail(401))
    assert "401" in reason()
    assert "not a provider" in reason(model="opnai:x")
    assert "NUL" in reason(specPath=repo.write("binary.md", b"text\0text").name)
    repo.write("agenteval.yaml", "judgee: opus")
    assert "Did you mean" in reason()
    (repo / "agenteval.yaml").unlink()
    monkeypatch.setattr(api, tool.removesuffix("_eval"), lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in reason()


def test_evaluate_gives_scores_and_keeps_the_claim_from_the_judge(repo, server):
    given = {"task": "Greet", "claim": "MY-CLAIM", "criteria": ["It is polite", "`contains:Hello`"]}
    found = verdict("evaluate", {"output": "Hello there", **given})
    assert (found["verdict"], found["scores"][0]["quote"]) == ("ACCEPT", "Hello there")
    repo.write("reply.txt", "Good day")
    found = verdict("evaluate", {"outputPath": "reply.txt", **given})
    assert (found["verdict"], found["exitCode"]) == ("REVISE", 1) and "Hello" in found["changes"][0]
    assert not any("MY-CLAIM" in each.everything for each in server.calls)
    package = (
        "GENERATOR OUTPUT:\nHello there\n\nGENERATOR CLAIM:\nDone\n\nEVALUATION CRITERIA:\n- It is polite\n"
    )
    assert verdict("evaluate", {"package": package})["verdict"] == "ACCEPT"


def test_evaluate_runs_no_command(repo, server):
    repo.write("rubric.yaml", "criteria: [It is polite]\nchecks: {own: touch ran}")
    for rubric in ("rubric.yaml", "code"):
        given = {"output": "x = 1", "rubric": rubric, "checks": ["tests=touch ran"], "reviser": "touch ran"}
        result = call("evaluate", given, build_server({"allow_commands": True}))
        assert result.is_error and "runs no commands" in result.content[0].text
    found = verdict("evaluate", {**given, "waive": ["build", "tests"]})
    assert (found["verdict"], found["waived"]) == ("ACCEPT", ["build", "tests"])
    assert not (repo / "ran").exists()


def test_evaluate_that_cannot_judge_is_an_error_and_no_verdict(server):
    server.script(Fail(401))
    result = call("evaluate", {"output": "Hello", "rubric": "content"})
    assert result.is_error and "Nothing was judged" in result.content[0].text


def test_calls_run_side_by_side_each_with_its_own_evidence(server):
    together = threading.Barrier(3, timeout=20)
    server.respond = lambda call: (together.wait(), VAGUE)[1]

    async def run():
        async with Client(build_server({"cache": False})) as client:
            calls = (client.call_tool("acceptance_eval", {"specPath": "spec.md"}) for _ in range(3))
            return [result.structured_content for result in await asyncio.gather(*calls)]

    found = asyncio.run(run())
    assert [each["authority"] for each in found] == ["blocking"] * 3
    assert len({each["runId"] for each in found}) == 3


def test_no_path_reaches_outside_the_root(repo, server, outside):
    (repo / "a/b").mkdir(parents=True)
    (repo / "deep").symlink_to(repo / "a/b")
    os.mkfifo(repo / "pipe")
    beside = f"../{outside.name}/spec.md"
    paths = [str(outside / "spec.md"), beside, "link.md", "away/spec.md", f"deep/../{beside}", "~/spec.md"]
    paths += ["-", "missing.md", ".", "pipe", "a\0b", "x" * 5000]
    served = build_server({})
    for path in paths:
        assert reading(verdict("acceptance_eval", {"specPath": path}, served)) == DEGRADED, path
        for key in ("specPath", "diffPath", "testOutputPath"):
            given = {"specPath": "spec.md", "diffPath": "spec.md", key: path}
            assert reading(verdict("outcome_eval", given, served)) == DEGRADED, given
        for key in ("outputPath", "rubric"):
            given = {"task": "Write", "outputPath": "spec.md", "rubric": "content", key: path}
            assert call("evaluate", given, served).is_error, given
    assert server.calls == []


def test_test_globs_stay_inside_the_root(outside):
    globs = [f"{outside}/*.md", f"../{outside.name}/*.md", "away/*.md", "link.md"]
    found = verdict("acceptance_eval", {"specPath": "spec.md", "testGlobs": globs})
    assert (found["authority"], found["coverageFindings"], len(found["warnings"])) == ("blocking", [], 4)


@pytest.mark.parametrize("model", ["claude-code:sonnet", " Claude-Code:opus", "local:/some/folder"])
def test_no_argument_or_later_setting_picks_a_program_or_a_local_model(repo, fake_claude, model):
    served = build_server({})
    given = {"specPath": "spec.md"}
    assert (
        "was not started with" in verdict("acceptance_eval", {**given, "model": model}, served)["rationale"]
    )
    for settings in ({"judge": model}, {"tiers": {"sonnet": model}}):
        repo.write("agenteval.yaml", json.dumps(settings))
        assert "was not started with" in verdict("acceptance_eval", given, served)["rationale"]
    assert fake_claude.runs == []


def test_a_server_started_with_such_a_provider_may_use_it(fake_claude):
    fake_claude.prints(status=1)
    verdict(
        "acceptance_eval", {"specPath": "spec.md", "model": "opus"}, build_server({"provider": "claude-code"})
    )
    assert "--model=claude-opus-5-6" in fake_claude.runs[0]["arguments"]
    given = {"specPath": "spec.md", "model": "local:/another"}
    assert (
        "was not started with"
        in verdict("acceptance_eval", given, build_server({"judge": "local:./one"}))["rationale"]
    )


def test_without_the_extra_the_command_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    ran = cli("mcp")
    assert (ran.status, ran.out) == (2, "") and "'mcp' extra" in ran.err


def test_a_remedy_names_arguments_and_not_flags(server):
    twice = "GENERATOR OUTPUT: a\nGENERATOR OUTPUT: b"
    for given in ({"output": "Hello"}, {"package": "spec.md"}, {"package": twice}):
        said = call("evaluate", given).content[0].text
        assert "`" in said and "--" not in said
    found = verdict("evaluate", {"output": "Hello", "criteria": ["`contains: Hello`"]})
    assert found["warnings"][-1].endswith("Add `task`.")
