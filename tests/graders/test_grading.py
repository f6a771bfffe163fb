"""Criteria that are decided from a transcript. tests/live holds the same graders against the reference."""

from agenteval.files import javascript_regex
from tests.support.server import Use
from tests.support.suites import acting, one, plugin, plugin_case, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, case

STEPS = [
    Use("Read", {"file_path": "notes.txt"}),
    Use("Edit", {"file_path": "notes.txt", "old_string": "draft", "new_string": "final"}),
    Use("Write", {"file_path": "out/a.md", "content": "Version 2.1"}),
    Use("Write", {"file_path": ".cache/calls", "content": "logged"}),
    "I ran Grep, and wrote b.md.",
]


def met(found):
    return [score["result"] == "met" for score in found["outputs"][-1]["scores"]]


def test_a_definition_is_scored_on_what_the_subject_did(cli, server, repo):
    expected = {
        "`used: Edit`": True,
        r'`used: Write "out/\w+\.md"`': True,
        r"`used: Write b\.md`": False,
        "`used: Grep`": False,
        "`file: **/*.md`": True,
        "`file: notes.txt`": True,
        "`file: kept.txt`": False,
        "`file: b.md`": False,
        "`file-matches: notes.txt ^final`": True,
        "`file-matches: kept.txt same`": True,
        "`file-matches: .cache/calls logged`": True,
        "`file-matches: b.md .`": False,
        "`contains: Version 2.1`": True,
        "`contains: only read`": False,
    }
    skill(repo)
    repo.write("_docs/model-tests/start/notes.txt", "draft\n\n\n\n\nonly read\n")
    repo.write("_docs/model-tests/start/kept.txt", "same")
    repo.write(FILE, case(green=expected, red=["`used: Glob`"]) + "**Workspace:** start\n")
    server.respond = acting(*STEPS)
    assert met(cli("ab-test --trials 1 --json").case) == [*expected.values(), False]
    assert not any(call.is_scoring for call in server.calls)


def test_a_plugin_cases_graders(cli, server, repo):
    in_file = {"source": "file", "path": "out/a.md"}
    expected = [
        ({"type": "regex", "pattern": "GREP", "flags": "i"}, True),
        ({"type": "regex", "pattern": "Version"}, False),
        ({"type": "regex", "pattern": r"\d", "match": "count:2", "target": in_file}, True),
        (
            {"type": "regex", "pattern": "x", "match": "not_contains", "target": in_file | {"path": "b"}},
            False,
        ),
        ({"type": "regex", "pattern": '"name":"Edit"', "target": "trace"}, True),
        ({"type": "regex", "pattern": r"^\.cache/calls\nout/a\.md$", "target": "files"}, True),
        ({"type": "tool_used", "tool": "Read", "min": 2}, False),
        ({"type": "tool_used", "tool": "Write", "min": 0, "max": 0, "input_match": "b.md"}, True),
        ({"type": "tool_order", "before": "Read", "after": "Write"}, True),
        ({"type": "tool_order", "before": "Write", "after": "Read"}, False),
        ({"type": "file_exists", "path": "*.md"}, False),
        ({"type": "file_exists", "path": "b.md", "exists": False}, True),
        ({"type": "llm", "criteria": "PASS if it has a version.", "focus": in_file}, True),
        ({"type": "llm", "criteria": "PASS if it is there.", "focus": in_file | {"path": "b"}}, False),
    ]
    plugin(repo)
    plugin_case(repo, *(grader for grader, _ in expected))
    server.respond = acting(*STEPS)
    assert met(cli("ab-test evals --trials 4 --json").case) == [passed for _, passed in expected]
    assert {call.part() for call in server.calls if call.is_scoring} == {"Version 2.1"}


def test_a_pattern_past_the_time_limit_is_an_error_and_no_score(cli, server, repo, monkeypatch):
    monkeypatch.setattr(javascript_regex, "REGEX_SECONDS", 0.02)
    plugin(repo)
    plugin_case(repo, {"type": "regex", "pattern": "^(a+)+$"})
    server.script("a" * 60 + "!")
    ran = cli("ab-test evals --trials 4 --json")
    assert (ran.status, ran.case["status"]) == (3, "error") and "Simplify it" in ran.out


def test_a_criterion_that_needs_a_command_is_named_and_not_scored_low(cli, server, repo):
    skill(repo)
    runs = "Runs the test suite"
    suite(repo, [one(expectations=[runs, "Is polite"]), one(id=2, expectations=[runs])])
    ran = cli("ab-test --without --trials 4 --json")
    partly, skipped = ran.json["cases"]
    assert ([each["id"] for each in partly["criteria"]], met(partly)) == (["G2"], [True])
    assert f"runs without '{runs}', which needs Bash. Pass --allow-commands" in ran.err
    assert skipped["status"] == "skipped" and "needs Bash" in skipped["message"]
    assert [len(each.case.criteria) for each in setups(allow_commands=True)] == [2, 1]
