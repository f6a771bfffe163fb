"""Cases as users write them, from the file to the scores."""

import json

import pytest

from agenteval.core.records import digest
from agenteval.files.config import configure
from agenteval.subjects.running import runner_for
from tests.support.server import Use
from tests.support.suites import acting, one, plugin, plugin_case, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, case

GET = "mcp__plugin_shop_desk__get"


def results(found):
    return [score["result"] for score in found["outputs"][-1]["scores"]]


def test_a_conversation_is_graded_by_a_hidden_script(cli, server, repo, no_sandbox):
    def respond(call):
        if "waiting" in call.keys:
            return {"waiting": "Written." not in call.prompt, "reply": "2.1"}
        if call.tool_results:
            return "Written."
        return (
            Use("Write", {"file_path": "v", "content": "2.1"}) if call.prompt == "2.1" else "Which version?"
        )

    skill(repo)
    written = case(green=["`run: sh checks/version.sh`", "`run: test -e tag`"], red=["`contains: ZEBRA`"])
    repo.write(FILE, written + "**User:** The version is 2.1.\n")
    repo.write("_docs/model-tests/checks/version.sh", "grep -qx 2.1 v # ZEBRA")
    server.respond = respond
    assert results(cli("ab-test --allow-commands --trials 1 --json").case) == ["met", "unmet", "unmet"]
    assert not any("ZEBRA" in call.everything or "version.sh" in call.everything for call in server.calls)


@pytest.mark.parametrize(("ticket", "result"), [(7, "met"), ("seven", "unmet")])
def test_a_plugin_case_with_mocks_a_history_and_a_baseline(cli, server, repo, ticket, result):
    plugin(repo)
    graders = [
        {"type": "tool_used", "tool": GET},
        {"type": "regex", "pattern": '"output":"Ticket 7"', "target": "mock_calls"},
        {"type": "baseline", "baseline_file": "good.jsonl", "criteria": "Is as brief"},
    ]
    plugin_case(repo, *graders, context={"history_file": "before.jsonl"})
    for name, answer in (("before", "Hello, Ann."), ("good", "It is closed.")):
        lines = [{"type": role, "message": {"content": answer}} for role in ("user", "assistant")]
        repo.write(f"evals/first/{name}.jsonl", "\n".join(map(json.dumps, lines)))
    repo.write("evals/mocks/desk/get.md", "---\nexpect: {id: number}\n---\nTicket {{input.id}}")
    server.respond = acting(Use(GET, {"id": ticket}), "Closed.")
    assert results(cli("ab-test evals --trials 4 --json").case) == [result] * 3
    for call in server.calls:
        assert "Hello, Ann." in call.everything
        assert ("It is closed." in call.everything) == call.is_scoring


@pytest.mark.parametrize("criterion", ["`run: true`", "`used: Bash`", "Runs the tests"])
@pytest.mark.parametrize("red", [False, True])
def test_a_criterion_that_the_flag_would_let_run_is_named(repo, criterion, red):
    skill(repo)
    repo.write(FILE, case(green=["Is polite", *[criterion] * (not red)], red=["Is rude", *[criterion] * red]))
    ((without,), (allowed,)) = setups(tools=True), setups(tools=True, allow_commands=True)
    assert (len(without.case.criteria), len(allowed.case.criteria)) == (2, 3)
    assert [criterion in str(each) and "--allow-commands" in str(each) for each in without.warnings] == [True]


def inputs(repo, **options):
    config, (prepared,) = configure(options), setups(**options)
    subject = prepared.subject(config.model("sonnet"))
    return digest(runner_for(subject).inputs(config, subject))


def test_a_runners_inputs_are_what_the_subject_could_receive_and_what_is_captured(repo):
    skill(repo)
    suite(repo, [one(expectations=["Is polite", "`run: true`"])])
    seen = [inputs(repo, allow_commands=True)]
    skill(repo, more="version: 2\nlicense: MIT\nmetadata:\n  by: us\n")
    suite(repo, [one(expectations=["Is kind", "`run: true`"])])
    assert inputs(repo, allow_commands=True, judge="haiku") == seen[0]
    for change in (
        lambda: repo.write("skills/notes/references/a.md", "A"),
        lambda: repo.write("skills/notes/evals/checks/a.sh", "A"),
        lambda: suite(repo, [one(expectations=["`run: false`"])]),
        lambda: suite(repo, [one(expectations=["`run: false`", "`file-matches: a b`"])]),
        lambda: suite(repo, [one()]),
        lambda: suite(repo, [one(turns=["More."])]),
        lambda: suite(repo, [one(user="Is new.")]),
    ):
        change()
        seen.append(inputs(repo, allow_commands=True))
    assert len({*seen, inputs(repo, allow_commands=True, judge="haiku")}) == len(seen) + 1


def test_a_skills_named_arguments_are_filled(repo):
    skill(repo, body="Greet $who in ${CLAUDE_PROJECT_DIR}.", more="arguments: [who]\n")
    suite(repo, [one(prompt="Ann now")])
    assert "Greet Ann in /workspace." in setups()[0].subject(configure({}).model("sonnet")).request.system
