"""What a release stored opens whole in every later one."""

import json
import shutil

import pytest
from ruamel.yaml import YAML

from agenteval import api
from agenteval.core.messages import part_to_json
from agenteval.core.meta_eval.baseline import Baseline
from agenteval.files.config import configure
from agenteval.runs.folder import Manifest, read_record
from agenteval.runs.journal import Journal
from agenteval.runs.store import Store
from tests.support.repo import CHECKOUT

FORMAT_1 = CHECKOUT / "tests/fixtures/format-1"
(RUN,) = (FORMAT_1 / "runs").iterdir()
RELEASE = CHECKOUT / "tests/fixtures/9ce14d4"
RUNS = [RUN, *sorted(RELEASE.glob("runs/*/*"))]


def named(path):
    return path.parent.parent.name if path.name == "result.json" else path.stem


def holds(now, then):
    """Whether everything that was stored is still there. Fields may have been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize(
    "file", [*(run / "result.json" for run in RUNS), *sorted((FORMAT_1 / "results").iterdir())], ids=named
)
def test_a_result_opens_whole_and_renders(cli, repo, file):
    stored = json.loads(file.read_text())
    del stored["runDir"], stored["reports"]  # these say where the run is now
    ran = cli("report --alone --json --html --out page.html --markdown report.md --junit junit.xml", file)
    assert ran.status == stored["exitCode"]
    assert holds(ran.json, stored)
    assert stored["runId"] in (repo / "report.md").read_text()


def test_the_shards_of_a_comparison_merge_as_they_did(cli):
    merged = json.loads((RELEASE / "merged.json").read_text())
    ran = cli("report --json", RELEASE / "runs/shards")
    assert [(skill["id"], skill["verdict"]) for skill in ran.json["skills"]] == [
        ("notes", "FAIL"),
        ("brief", "PASS"),
    ]
    assert ran.json["summary"]["headline"] == merged.pop("summary")["headline"]
    assert ran.status == 1 and holds(ran.json, merged)


@pytest.mark.parametrize("run", [run for run in RUNS if run.parent.name != "shards"], ids=named)
def test_a_run_folder_keeps_its_calls(repo, run):
    journal = Journal(Store(repo.path), run).peek()
    entries = [json.loads(line) for line in (run / "journal.jsonl").read_text().splitlines()]
    calls = [entry for entry in entries if "reply" in entry]
    for call in calls:
        reply = journal.replay(call["key"])
        whole = {**vars(reply), "tokens": vars(reply.tokens), "parts": list(map(part_to_json, reply.parts))}
        assert holds(whole, call["reply"])
    stored = json.loads((run / "result.json").read_text())
    assert (len(calls), journal.damaged, journal.open_batches) == (stored["usage"]["calls"], 0, [])
    assert run.name.endswith(read_record(run / "run.json", Manifest).suffix)


def test_runs_are_listed(repo):
    for run in RUNS[1:]:
        shutil.copytree(run, repo / ".agenteval/runs" / run.name)
    assert [run.verdict for run in api.runs().runs] == ["pass", "pass", "pass", "fail", "fail"]


@pytest.mark.parametrize("folder", [FORMAT_1, RELEASE], ids=named)
def test_a_baseline_opens_whole(folder):
    file = folder / "agenteval-baseline.json"
    assert holds(read_record(file, Baseline).model_dump(mode="json"), json.loads(file.read_text()))


def test_settings_open_whole():
    written = YAML(typ="safe").load(FORMAT_1 / "agenteval.yaml")
    assert holds(configure({"root": FORMAT_1}).settings.model_dump(), written)


def test_a_scenario_still_runs(cli, repo):
    repo.write("scenarios/starter.yaml", (FORMAT_1 / "scenario.yaml").read_bytes())
    ran = cli("meta-eval starter --sample-team --dry-run")
    assert ran.status == 0
    assert "gateway.charge" in ran.out and "marked paid even when the charge fails" in ran.out
