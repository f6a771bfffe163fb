import json
import shutil
import subprocess
import sys

import pytest

from agenteval import api
from tests.support.docs import tested_commands

FAILING, PASSING = "acceptance specs/vague", "acceptance specs/good"


def edit(folder, change):
    document = json.loads((folder / "result.json").read_text())
    change(document)
    (folder / "result.json").write_text(json.dumps(document))


@pytest.fixture
def run(cli, project):
    assert cli(FAILING).status == 1
    return project.runs[-1]


@pytest.fixture
def shards(cli, project):
    for index in (1, 2, 3):
        cli(f"acceptance specs --shard {index}/3")
    return project.runs


def test_a_run_is_named_by_id_prefix_folder_or_file_and_is_otherwise_the_latest(cli, project, run):
    cli(PASSING)
    assert cli("report").status == 0
    for name in (run.name, run.name[:18], run, run / "result.json", run.relative_to(project.path)):
        ran = cli("report --json", name)
        assert (ran.status, ran.json["runId"]) == (1, run.name)
    assert api.report(run.name).cases[0].authority == "blocking"


def test_the_screen_is_what_the_run_showed(cli, project):
    ran, again = cli("acceptance specs"), cli("report")
    assert (ran.status, ran.out) == (again.status, again.out)
    # Only the run itself knows the command line that would accept its failure.
    assert ran.err.partition("To accept this:")[0] == again.err


def test_a_name_that_fits_no_run_or_several_lists_them(cli, project, run):
    cli(PASSING)
    for name, cause in [("2", "start of 2 run ids"), ("nope", "no such run"), ("", "no such run")]:
        ran = cli("report", name)
        assert (ran.status, cause in ran.err, run.name in ran.err) == (2, True, True)


def test_with_nothing_stored_it_says_so(cli, repo):
    assert (cli("report").status, cli("report .").status) == (2, 2)
    assert "no run is stored" in cli("report").err
    assert not (repo / ".agenteval").exists()


def test_a_run_with_no_result_points_to_resume(cli, project, run):
    cli(PASSING)
    killed = project.runs[-1]
    (killed / "result.json").unlink()
    for name in (killed.name, killed):
        ran = cli("report", name)
        assert (ran.status, "--resume" in ran.err) == (2, True)
    latest = cli("report")
    assert (latest.status, f"{killed.name} is newer" in latest.err) == (1, True)


def test_a_run_that_came_with_the_repository_is_never_the_latest(cli, project, run):
    planted = shutil.copytree(run, run.with_name("99999999-planted"))
    edit(planted, lambda document: document.update(exitCode=0))
    project.commit()
    project.git("add", "-f", planted)
    assert cli("report").status == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format": 2, "cases": "new"}, "this is format 2"),
        ({"command": "os.system"}, "a run of 'os.system'"),
        ({"cases": [{"id": "x"}]}, "damaged"),
        ({"exitCode": 256}, "256 is not an exit status"),
        ({"shard": {"index": 3, "count": 2, "caseIds": []}}, "no shard 3/2"),
        ({"summary": {"tables": [{"title": "T", "columns": ["a"], "rows": [[]]}]}}, "wrong length"),
        ({"summary": {"estimates": [{"label": "x", "value": float("nan")}]}}, "not a number"),
        ({"plan": {"calls": 0, "inputTokens": 0, "outputTokens": 0, "costUsd": 0}}, "dry run"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_refused_by_name(cli, run, fields, cause):
    edit(run, lambda document: document.update(fields))
    ran = cli("report --html")
    assert (ran.status, cause in ran.err, "result.json" in ran.err) == (2, True, True)


def test_stored_paths_lead_nowhere_else(cli, project, run, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "report.md").write_text("Private.")

    def forge(document):
        document.update(runDir=str(outside), reports=[str(outside / "report.md"), f"{outside}/../../x"])
        output = {"label": "A", "text": "Hello.", "path": "javascript:alert(1)"}
        document["cases"][0].update(evidence="cases/../../..", outputs=[output])

    edit(run, forge)
    ran = cli("report --html --json")
    here = ran.json["runDir"]
    assert (project / here, ran.json["reports"]) == (run, [f"{here}/report.md", f"{here}/report.html"])
    assert (ran.case["evidence"], ran.case["outputs"][0]["path"]) == (None, None)
    assert [path.name for path in outside.iterdir()] == ["report.md"]


def test_a_saved_json_document_is_a_run_too(cli, project):
    project.write("saved.json", cli(FAILING, "--json").out)
    shutil.rmtree(project / ".agenteval")
    assert cli("report saved.json --html").status == 1
    assert "Unobservable." in (project / "saved.html").read_text()


def test_html_goes_to_the_run_folder_or_where_asked_and_never_swallows_the_run(cli, project, run):
    cli(PASSING)
    assert cli("report --html", run.name).status == 1
    assert 'href="cases/' in (run / "report.html").read_text()
    assert cli("report --html --out site/a.html", run.name).status == 1
    assert cli("report --html b.html", run.name).status == 1
    assert (project / "site/a.html").read_text() == (project / "b.html").read_text()
    assert 'href="cases/' not in (project / "b.html").read_text()
    assert "Add --html" in cli("report --out c.html").err


def test_a_report_that_cannot_be_written_says_why(cli, project, run):
    assert "specs could not be written" in cli("report --html --out specs").err
    (run / "report.html").symlink_to(project / "plan.yaml")
    assert "it is a link" in cli("report --html").err
    assert "the stored result itself" in cli("report --markdown", run / "result.json").err
    assert cli("report").status == 1


def test_a_repository_template_shapes_the_markdown(cli, project, run):
    project.write("agenteval.yaml", "report_templates: ours\n")
    project.write("ours/acceptance.md.j2", "{{ result.cases[0].authority }}")
    cli("report --markdown out.md")
    assert (project / "out.md").read_text() == "blocking\n\n<!-- agenteval report -->\n"


def test_no_sdk_is_imported(run):
    command = [sys.executable, "-X", "importtime", "-m", "agenteval", "report", "--html"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, imported & {"jinja2", "anthropic", "openai"}) == (1, {"jinja2"})


def test_the_latest_shard_brings_its_fellows_and_a_merge_can_be_repeated(cli, project, shards):
    for line in ("report", "report .agenteval/runs", f"report {' '.join(run.name for run in shards)}"):
        ran = cli(line, "--json")
        assert (ran.status, len(ran.json["cases"]), ran.json["shard"]) == (1, 4, None)
    assert cli("report --alone --json", shards[1]).json["shard"]["index"] == 2


def test_a_missing_or_doubled_shard_is_refused(cli, project, shards):
    one, two, three = shards
    for given, cause in [
        ([one, three], "shard 2/3 is missing"),
        ([two], "shards 1/3, 3/3 are missing"),
        ([one, two, three, two], "shard 2/3 is doubled"),
        (["--alone", one, two], "--alone shows one run"),
    ]:
        ran = cli("report", *given)
        assert (ran.status, cause in ran.err) == (2, True), ran.err
    assert project.runs == shards


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"exitCode": 130}, "shard 2/3 was interrupted"),
        ({"version": "9.0"}, "differ in the version"),
        ({"strict": True}, "differ in --strict"),
        ({"shard": None}, "a whole run"),
        ({"cases": []}, "hold 0 results for specs/"),
    ],
)
def test_a_shard_that_does_not_belong_is_refused(cli, shards, fields, cause):
    edit(shards[1], lambda document: document.update(fields))
    ran = cli("report", *shards)
    assert (ran.status, cause in ran.err) == (2, True), ran.err


def test_a_shard_of_another_commit_is_refused(cli, project, shards):
    project.write("specs/good/spec.md", "## Success Criteria\n\n- Three coupons apply\n")
    cli("acceptance specs --shard 3/3")
    ran = cli("report", *shards[:2], project.runs[-1])
    assert (ran.status, "differ in their inputs" in ran.err) == (2, True)


def test_shards_of_a_change_that_affects_nothing_merge_into_a_pass(cli, project):
    project.commit()
    for index in (1, 2):
        cli(f"ab-test --trials 1 --changed main --shard {index}/2")
    ran = cli("report .agenteval")
    assert (ran.status, "affects no case" in ran.out) == (0, True)


def test_a_merge_follows_no_link(cli, project, shards, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "private.txt").write_text("Private.")
    (first,), (second,) = (shard.glob("cases/*") for shard in shards[:2])
    (first / "link.txt").symlink_to(outside / "private.txt")
    shutil.rmtree(second)
    second.symlink_to(outside)
    merged = project / cli("report --json", *shards).json["runDir"]
    assert {path.name for path in merged.glob("cases/*/*")} == {"measurability.call.md"}


def test_a_merge_that_cannot_be_stored_keeps_its_verdict(cli, project, shards):
    shutil.move(project / ".agenteval", project / "downloads")
    project.write(".agenteval", "In the way.")
    ran = cli("report downloads")
    assert (ran.status, "The merged run was not stored" in ran.err) == (1, True)


@pytest.mark.parametrize("page", ["docs/reports.md", "docs/ci.md", "docs/runs.md"])
def test_the_documented_commands_run(cli, project, run, page):
    for command in tested_commands(page):
        ran = cli(command.removeprefix("agenteval ").partition(" #")[0])
        assert ran.status in (0, 1), ran.err
