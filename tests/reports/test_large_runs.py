"""A large run keeps its cases on disk. Here every run counts as large."""

import errno
import json
import re
import shutil
import tracemalloc

import pytest

from agenteval import api
from agenteval.core.on_demand import OnDemand
from agenteval.core.result import Case, Output
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Suite
from agenteval.files.config import configure
from agenteval.reports.brief import brief_report
from agenteval.reports.views import show
from agenteval.runs import record_file
from agenteval.runs.observer import Observer, observed_by
from agenteval.runs.result_file import result_json
from tests.conftest import KEY
from tests.reports.commands import COMMANDS
from tests.reports.test_every_command import timeless
from tests.support.suite import KIND


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(record_file, "IN_MEMORY", 0)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_view_is_the_same_as_from_memory(cli, project, monkeypatch, command):
    on_disk = cli(COMMANDS[command], "--json", "--junit", "first.xml")
    assert json.loads((project.runs[-1] / "result.json").read_text()) == on_disk.json
    cli("report --markdown again.md --junit again.xml")
    assert (project / "again.md").read_text() == project.report
    assert (project / "again.xml").read_text() == (project / "first.xml").read_text()
    monkeypatch.setattr(record_file, "IN_MEMORY", 10**9)
    shutil.rmtree(project / ".agenteval")
    assert timeless(cli(COMMANDS[command], "--json").json) == timeless(on_disk.json)


@pytest.mark.parametrize("indent", [None, 1, 2, 4])
def test_a_result_is_read_however_it_is_laid_out(cli, project, indent):
    first = cli("ab-test --trials 1 --json").json
    project.write("saved.json", json.dumps(first, indent=indent).replace("\n", "\r\n"))
    assert cli("report saved.json --json").json["cases"] == first["cases"]


def test_the_page_is_the_same_as_from_memory(cli, project):
    cli("ab-test --models opus,haiku --trials 10")
    cli("report --html --out on-disk.html")
    api.report(html="in-memory.html")
    assert (project / "on-disk.html").read_text() == (project / "in-memory.html").read_text()


def test_a_result_that_is_cut_short_is_refused(cli, project):
    text = cli("ab-test --trials 1 --json").out
    project.write("saved.json", text[: text.index("\n    },") + 8])
    ran = cli("report saved.json")
    assert ran.status == 2 and "damaged" in ran.err


def test_the_api_gives_ordinary_records_and_the_json_is_theirs(project):
    result = api.ab_test(trials=1)
    assert {type(case) for case in result.cases} == {api.AbTestCase}
    assert {type(output) for case in result.cases for output in case.outputs} == {Output}
    for cases in (result.cases, []):
        result.cases = cases
        assert "".join(result_json(result)) == result.model_dump_json(indent=2)


def test_advice_is_added_to_a_case_on_disk(cli, project, server):
    project.write("test_shop.py", "def test_one(): ...")
    judge, gap = server.respond, {"target": "Two coupons apply", "message": "No test."}
    server.respond = lambda call: judge(call) if "measurability" in call.keys else {"coverageFindings": [gap]}
    (case,) = cli("acceptance specs/good --tests test_shop.py --json").json["cases"]
    assert (case["coverageFindings"][0]["message"], case["usage"]["calls"]) == ("No test.", 2)


def test_a_key_in_a_text_reaches_no_view(cli, project):
    ran = cli("evaluate --output - --criterion 'It is brief' --json", stdin=f"The key is {KEY}." * 9)
    assert "(redacted)" in ran.json["cases"][0]["outputs"][0]["text"] and KEY not in ran.out + project.report


def test_a_repositorys_template_reaches_the_fields_and_no_more(cli, project):
    project.write("agenteval.yaml", "report_templates: ours\n")
    project.write("ours/ab-test.md.j2", "{{ result.cases[0].outputs[0].scores[0].criterion }}")
    assert (cli("ab-test --trials 1 --json").json["warnings"], project.report.splitlines()[0]) == (
        [],
        "It is polite",
    )
    project.write("ours/ab-test.md.j2", "{{ result.cases[0].parse_file('plan.yaml') }}")
    assert re.search("SecurityError.*parse_file", cli("ab-test --trials 1 --json").json["warnings"][0])


def test_with_no_room_on_disk_the_cases_stay_in_memory(cli, project, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(record_file.tempfile, "TemporaryFile", full)
    assert [case["verdict"] for case in cli("ab-test --trials 1 --json").json["cases"]] == [
        "PASS",
        "FAIL",
        "PASS",
    ]


def test_accept_marks_a_case_on_disk(cli, project):
    ran = cli("ab-test --trials 1 --json")
    (failed,) = (case for case in ran.json["cases"] if case["status"] == "fail")
    ran = cli("ab-test --trials 1 --json --accept", (failed["acceptNames"] or [failed["id"]])[0])
    assert ran.status == 0 and failed["id"] in [
        case["id"] for case in ran.json["cases"] if case["failureAccepted"]
    ]


def test_memory_does_not_grow_with_the_texts(repo):
    class Printing(Observer):
        wants_whole_result = False

    words = "word " * 20_000

    def job(number):
        text = f"{number} {words}"

        async def work(scope):
            return Case(id="case", status="pass", outputs=[Output(label="text", text=text * 2)])

        return Job(Case(id="case", status="error"), work, inputs=text)

    def peak(cases):
        tracemalloc.start()
        try:
            with observed_by(Printing()):
                result = run_suite(Suite(KIND, OnDemand(cases, job)), configure({}))
            show(result, repo.path, as_json=False)
            brief_report(result)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few, many = peak(40), peak(160)
    assert (repo.runs[-1] / "result.json").stat().st_size > 32_000_000
    assert many - few < 2_000_000


def test_a_total_does_not_hold_every_cases_usage():
    tracemalloc.start()
    try:
        total = api.Usage.total(
            api.Usage(calls=2, cost_usd=0.5, answered_by={"a": ["b"]}) for _ in range(5000)
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (total.calls, total.cost_usd, total.answered_by) == (10_000, 2500, {"a": ["b"]})
    assert peak < 500_000
