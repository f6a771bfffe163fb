"""What a case holds beside its prompt: turns, a user, history, mocks and commands."""

import json

import pytest

from agenteval.cases.history import read_transcript
from agenteval.cases.json_suites import parse_suite
from agenteval.cases.markdown import parse_definitions
from agenteval.core.messages import Message, Text, ToolCall, ToolResult
from agenteval.files.source import Overlay, Tree
from agenteval.library.index import Library
from tests.support.growth import assert_linear
from tests.support.suites import one, plugin, plugin_case, read, skill, suite

FOUND = {"type": "regex", "pattern": "a"}


def transcript(*said):
    return "".join(json.dumps({"type": role, "message": {"content": text}}) + "\n" for role, text in said)


def test_markdown_has_turns_a_user_and_a_command():
    text = (
        "### .claude/CLAUDE.md\n**Test input:** Plan it.\n**Then:** Do it.\n## Both parts\n**Then:**\n```\nStop.\n```\n"
        "**User:** Wants Postgres.\n**GREEN criteria**\n- `run: sh checks/a.sh`\n\n## About\n**User:** anyone\n"
    )
    read = parse_definitions(text, "tests/a.md")
    (case,) = read.cases
    assert (case.prompt, case.turns, case.user) == (
        "Plan it.",
        ["Do it.\n## Both parts", "Stop."],
        "Wants Postgres.",
    )
    assert (case.subject, case.subject_file) == (".claude/CLAUDE.md", ".claude/CLAUDE.md")
    assert (case.criteria[0].command, case.checks) == ("sh checks/a.sh", "tests/checks")
    assert (case.files, case.problems, read.problems) == (["tests/a.md", "tests/checks"], [], [])


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("**Then:**", "nothing after"),
        ("**User:** a\n**User:** b", "a second"),
        ("**RED**\n- `run:`", "incomplete"),
    ],
)
def test_markdown_names_a_faulty_part(part, cause):
    (case,) = parse_definitions(f"### a\n**Test input:** Go\n{part}\n**GREEN**\n- Good\n", "a.md").cases
    assert [cause in each.cause for each in case.problems] == [True]


@pytest.mark.parametrize("given", [{"prompt": "A", "turns": ["B"]}, {"prompt": None, "turns": ["A", "B"]}])
def test_json_has_turns_a_user_and_sources(repo, given):
    skill(repo)
    suite(repo, [one(**given, user="Is new", sources={"Lists the change": "Write the notes."})])
    (case,) = read().cases
    assert (case.prompt, case.turns, case.user, case.problems, case.notes) == ("A", ["B"], "Is new", [], [])
    assert case.criteria[0].source == "Write the notes."


@pytest.mark.parametrize(
    ("file", "subject"), [("evals/evals.json", "AGENTS.md"), ("api/evals/x/evals.json", "api/AGENTS.md")]
)
def test_a_suite_tests_the_nearest_instruction_file(repo, file, subject):
    skill(repo, "api")
    repo.write("api/AGENTS.md", "Be brief.")
    suite(repo, {"skill_name": "AGENTS.md", "evals": [one()]}, file)
    assert [(case.subject, case.subject_file) for case in read().cases] == [(subject, subject)]


def test_a_case_overrides_mocks_file_by_file(repo):
    plugin(repo)
    plugin_case(repo, FOUND | {"target": "mock_calls"})
    schema = {"type": "object", "minProperties": 1}
    for name, text in {
        "mocks/desk/_server.md": "---\ntools: [find, get]\n---\nAct as a desk.",
        "mocks/desk/_tools.json": json.dumps(
            {"tools": [{"name": "get", "description": "Gets", "inputSchema": schema}]}
        ),
        "mocks/desk/get.md": "---\nexpect:\n  id: /^\\d+$/\n  a.b: [x, 2]\n---\n{{file:fixtures/{input.id}.json}}",
        "mocks/desk/close.md": "Closed.",
        "mocks/desk/fixtures/1.json": "old",
        "first/mocks/desk/fixtures/1.json": "new",
        "first/mocks/desk/close.md": "---\nerror: true\n---\nLocked.",
    }.items():
        repo.write(f"evals/{name}", text)
    (case,) = read().cases
    find, get, close = case.mocks
    assert (find.name, find.is_agent, close.body, close.error) == (
        "mcp__plugin_shop_desk__find",
        True,
        "Locked.",
        True,
    )
    assert (get.is_agent, get.description, get.schema) == (False, "Gets", schema)
    assert (get.expect, get.fixtures) == ({"id": "/^\\d+$/", "a.b": ["x", "2"]}, {"fixtures/1.json": "new"})
    assert (case.files, case.problems) == (["evals/first", "evals/mocks"], [])


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("mocks/a/b.md", "{{file:fixtures/c}}", "fixtures/c, which is missing"),
        ("mocks/a/b.md", "---\nexpect: {id: /(/}\n---\n", "not valid"),
        ("mocks/a/_server.md", "Act.", "names no tool"),
        ("mocks/a/_tools.json", "{}", "not a `tools/list` reply"),
        ("first/h.jsonl", '{"type": "summary"}', "holds no message"),
        ("first/h.jsonl", "{}\n{", ":2: this is not valid JSON"),
        ("first/h.jsonl", transcript(("user", [{"type": "image"}])), "attached image"),
    ],
)
def test_a_broken_mock_or_history_is_named(repo, file, text, cause):
    plugin(repo)
    plugin_case(repo, FOUND, context={"history_file": "h.jsonl"})
    repo.write("evals/first/h.jsonl", transcript(("user", "Hi")))
    repo.write(f"evals/{file}", text)
    (problem,) = read().cases[0].problems
    assert problem.file == f"evals/{file}" and cause in str(problem)


def test_history_a_baseline_a_weight_and_a_grader_that_cannot_run(repo):
    plugin(repo)
    baseline = {"type": "baseline", "baseline_file": "../h.jsonl", "criteria": "Is as brief", "weight": 3}
    image = {"type": "llm", "criteria": "x", "focus": {"source": "file", "path": "a.png"}}
    plugin_case(repo, image, baseline, context={"history_file": "../h.jsonl"})
    call = {"type": "tool_use", "id": "t", "name": "Read", "input": {"limit": 2}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "a"}]}
    thought = {"type": "thinking", "thinking": "Hm"}
    said = [
        ("user", "Hi"),
        ("assistant", [thought]),
        ("assistant", "So"),
        ("assistant", [call]),
        ("user", [result]),
    ]
    repo.write("evals/h.jsonl", transcript(*said))
    (case,) = read().cases
    assert case.history == (
        Message.of("user", "Hi"),
        Message("assistant", (Text("So"), ToolCall("t", "Read", {"limit": 2}))),
        Message("user", (ToolResult("t", "a"),)),
    )
    assert [(each.id, each.baseline, each.weight) for each in case.criteria] == [("G1", case.history, 3)]
    assert "evals/h.jsonl" in case.files and not case.problems
    assert "runs without 'g0': the judge cannot be shown an image" in str(case.unscored[0])


def test_reading_lines_of_json_is_linear(tmp_path):
    def parse(text):
        source = Overlay(Tree(tmp_path), {"evals/a.jsonl": text.encode()})
        parse_suite(Library(source), "evals/a.jsonl")
        read_transcript(source, "evals/a.jsonl")

    pieces = [
        transcript(("user", "a")),
        '{"prompt": "a", "turns": ["b"], "expected": "c"}\n',
        "{",
        ",",
        "expect",
        "- ",
    ]
    assert_linear(parse, pieces, shapes=10)
