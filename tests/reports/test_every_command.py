"""What holds for every command's result: it is shown again unchanged, its JUnit is right, and its shards merge."""

import json
import re
import shutil
from collections import Counter

import pytest
from junitparser import JUnitXml

from agenteval.workflows import registry
from tests.reports.commands import COMMANDS, SHARDED

OF_THE_MOMENT = {"runId", "runDir", "reports", "startedAt", "seconds", "secondsPerCall"}


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(each) for key, each in value.items() if key not in OF_THE_MOMENT}
    if isinstance(value, str) and re.fullmatch(r"\d+\.\d\d", value):
        return "seconds, in a table"
    return [timeless(each) for each in value] if isinstance(value, list) else value


def test_each_command_is_known_by_its_own_name():
    kinds = {command: kind.command for command in registry.COMMANDS if (kind := registry.kind_of(command))}
    assert kinds == {command: command for command in (*COMMANDS, "scenario", "draft", "try")}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_stored_run_is_shown_again_in_every_form_with_no_call(cli, project, server, command):
    first = cli(COMMANDS[command], "--json", "--junit", "first.xml")
    assert first.json["cases"], first.err
    server.calls.clear()
    again = cli("report --json --junit again.xml")
    assert (again.status, again.json) == (first.status, first.json)
    assert (project / "again.xml").read_text() == (project / "first.xml").read_text()

    shown = cli("report --html --markdown again.md")
    assert shown.status == first.status
    assert first.json["summary"]["headline"] in shown.out
    assert (project / "again.md").read_text() == project.report
    assert (project.runs[-1] / "report.html").read_text().count("<article") == len(first.json["cases"])
    assert server.calls == []

    (suite,) = JUnitXml.fromfile(str(project / "first.xml"))
    found = Counter(type(outcome).__name__ for test in suite for outcome in test.result)
    statuses = Counter(case["status"] for case in first.json["cases"])
    assert [test.name for test in suite][: statuses.total()] == [case["id"] for case in first.json["cases"]]
    assert (suite.failures, suite.errors, suite.skipped) == (
        found["Failure"],
        found["Error"],
        found["Skipped"],
    )
    assert (suite.failures > 0, suite.errors) == (first.status == 1, statuses["error"])


@pytest.mark.parametrize("line", COMMANDS.values(), ids=COMMANDS)
def test_every_stored_record_has_a_format_number(cli, project, line):
    cli(line)
    store = project / ".agenteval"
    records = [file.read_text() for file in store.rglob("*.json")]
    records += [line for file in store.rglob("*.jsonl") for line in file.read_text().splitlines()]
    assert len(records) >= 2 and {json.loads(record)["format"] for record in records} == {1}


@pytest.mark.parametrize("command", SHARDED)
def test_merged_shards_are_the_run_that_one_machine_gives(cli, project, command):
    whole = cli(COMMANDS[command], "--json", "--no-cache")
    assert len(whole.json["cases"]) > 2, whole.err
    (folder,) = project.runs
    evidence = sorted(path.relative_to(folder) for path in folder.glob("cases/*/*"))
    report = project.report
    for index in (2, 3, 1):
        cli(COMMANDS[command], "--no-cache", "--shard", f"{index}/3")
        shutil.move(project.runs[-1], project / f"downloads/job-{4 - index}")

    merged = cli("report downloads --json")

    assert (merged.status, timeless(merged.json)) == (whole.status, timeless(whole.json))
    folder = project / merged.json["runDir"]
    assert evidence == sorted(path.relative_to(folder) for path in folder.glob("cases/*/*")) != []
    vary = r"\d{8}-\d{9}-[\w -]+?-[0-9a-f]{8}|\d{4}-\d\d-\d\dT[\d:+]+|[\d.]+ ?s\b|\| \d+\.\d\d "
    assert re.sub(vary, "", (folder / "report.md").read_text()) == re.sub(vary, "", report)
    assert cli("report --json").json == merged.json
