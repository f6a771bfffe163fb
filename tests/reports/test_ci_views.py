"""JUnit, read back by another parser, and what GitHub Actions is told."""

import re

import pytest
from junitparser import JUnitXml

from agenteval.core.result import Case, Finding, RunResult, Summary
from agenteval.reports import github
from agenteval.reports.junit import junit_report
from tests.reports.commands import HOSTILE


def result_of(*cases, **fields):
    return RunResult(command="ab-test", cases=list(cases), **fields)


def read_back(result):
    (suite,) = JUnitXml.fromstring(junit_report(result).encode())
    return list(suite)


@pytest.mark.parametrize(
    ("status", "gates", "strict", "expected"),
    [
        ("pass", True, True, []),
        ("fail", True, False, ["Failure"]),
        ("fail", False, True, ["Skipped"]),
        ("error", True, True, ["Error"]),
        ("inconclusive", True, False, ["Skipped"]),
        ("inconclusive", True, True, ["Failure"]),
        ("skipped", True, False, ["Skipped"]),
        ("skipped", True, True, ["Failure"]),
        ("skipped", False, True, ["Skipped"]),
    ],
)
def test_failure_error_and_skipped_are_kept_apart(status, gates, strict, expected):
    (test,) = read_back(result_of(Case(id="a", status=status, gates=gates), strict=strict))
    assert [type(outcome).__name__ for outcome in test.result] == expected


def test_a_missed_threshold_fails_and_a_run_that_never_started_is_an_error(cli, repo):
    (test,) = read_back(result_of(summary=Summary(breaches=["Kappa is low."])))
    assert (test.is_failure, test.result[0].message) == (True, "Kappa is low.")
    assert cli("acceptance nowhere.md --junit out.xml").status == 2
    (suite,) = JUnitXml.fromfile(str(repo / "out.xml"))
    assert (suite.tests, suite.errors) == (1, 1)


def test_any_text_survives_as_xml():
    text = f"{HOSTILE}\x00\ufffe😀"
    finding = Finding(target=text, message=text, file=text, line=3)
    case = Case(id=text, status="fail", verdict=text, message=text, file=text, findings=[finding])
    (test,) = read_back(result_of(case, started_at=f"\x00{text}", warnings=[text]))
    for field in (test.name, test.result[0].message, test.result[0].text):
        assert "<script>document.title=2</script> &amp; {{ 7*7 }}" in field
        assert field.endswith("\\x00\\ufffe😀")


def test_warnings_reach_a_reader_of_junit():
    assert "<system-err>The settings changed.<" in junit_report(result_of(warnings=["The settings changed."]))


@pytest.fixture
def actions(monkeypatch, repo):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(repo.path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(repo.write("summary.md", "Earlier.\n")))


def test_a_run_annotates_its_lines_and_adds_its_report_to_the_summary(cli, project, actions):
    ran = cli("acceptance specs --json")
    found = re.findall(
        rf"(?m)^::(\w+) file={project.path.name}/specs/(\w+)/spec.md,(?:line=(\d+),)?", ran.err
    )
    assert found == [
        ("error", "vague", "3"),
        ("warning", "vague", "5"),
        ("warning", "bare", ""),
        ("warning", "down", "3"),
    ]
    assert ran.json["exitCode"] == 1
    assert (project / "summary.md").read_text() == f"Earlier.\n{project.report}\n"


def test_a_dry_run_and_a_run_elsewhere_tell_github_nothing(cli, project, actions, monkeypatch):
    assert "::" not in cli("acceptance specs --dry-run").err
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert "::" not in cli("acceptance specs").err
    assert (project / "summary.md").read_text() == "Earlier.\n"


def test_text_cannot_end_an_annotation_or_start_another(tmp_path):
    case = Case(
        id="a,line=9::b", status="fail", message=f"{HOSTILE}\r::stop-commands::x", file="a,b:c.md", line=2
    )
    (line,) = github.annotations(result_of(case), tmp_path, tmp_path)
    head, _, message = line.removeprefix("::error ").partition("::")
    assert head == "file=a%2Cb%3Ac.md,line=2,title=agenteval ab-test%3A a%2Cline=9%3A%3Ab fail"
    assert "100%250A" in message
    assert "%0A::error::forged" in message
    assert not re.search(r"[\r\n\x1b]|##\[", line)


def test_an_outage_is_annotated_once_and_a_broken_run_is_annotated(tmp_path):
    cases = [Case(id=name, status="error", message="No key.") for name in "abc"]
    lines = github.annotations(result_of(*cases, exit_code=3, error="The disk is full."), tmp_path, tmp_path)
    assert [(line[:7], line.rpartition("::")[2]) for line in lines] == [
        ("::error", "The disk is full."),
        ("::error", "No key."),
    ]


def test_a_file_outside_the_workspace_is_not_named(tmp_path):
    for file in ("../elsewhere.md", str(tmp_path.parent / "elsewhere.md")):
        (line,) = github.annotations(result_of(Case(id="a", status="fail", file=file)), tmp_path, tmp_path)
        assert line.startswith("::error title=")


@pytest.mark.parametrize("body", ["\n## Case\n\nWords.\n", "A line of ünïcode.\n"])
def test_a_long_summary_is_cut_to_fit_and_says_so(body):
    summary = github.job_summary("# Report\n\n**1/2 passed**\n" + body * 100_000)
    assert github.SUMMARY_BYTES - 200 < len(summary.encode()) < 1024 * 1024
    assert summary.startswith("# Report\n\n**1/2 passed**\n")
    assert "cut here" in summary[-100:]
