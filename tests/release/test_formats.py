"""What a release stored opens whole in every later one."""

import json
import shutil

import pytest
from ruamel.yaml import YAML

from agenteval.core.meta_eval.baseline import Baseline
from agenteval.files.config import configure
from agenteval.runs.folder import Manifest, read_record
from agenteval.runs.journal import Journal
from agenteval.runs.store import Store
from tests.support.repo import CHECKOUT

FORMAT_1 = CHECKOUT / "tests/fixtures/format-1"
(RUN,) = (FORMAT_1 / "runs").iterdir()


def holds(now, then):
    """Whether everything that was stored is still there. Fields may have been added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize(
    "file", [RUN / "result.json", *sorted((FORMAT_1 / "results").iterdir())], ids=lambda file: file.stem
)
def test_a_result_opens_whole_and_renders(cli, repo, file):
    stored = json.loads(file.read_text())
    del stored["runDir"], stored["reports"]  # these say where the run is now
    ran = cli("report --json --html --out page.html --markdown report.md --junit junit.xml", file)
    assert ran.status == stored["exitCode"]
    assert holds(ran.json, stored)
    assert stored["runId"] in (repo / "report.md").read_text()


def test_a_run_folder_keeps_its_calls(repo):
    folder = shutil.copytree(RUN, repo / RUN.name)
    journal = Journal(Store(repo.path), folder)
    assert journal.open()
    journal.close()
    entries = [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]
    assert [journal.replay(entry["key"]).text for entry in entries] == [e["reply"]["text"] for e in entries]
    assert len(entries) == 4
    assert folder.name.endswith(read_record(folder / "run.json", Manifest).suffix)


def test_a_baseline_opens_whole():
    file = FORMAT_1 / "agenteval-baseline.json"
    assert holds(read_record(file, Baseline).model_dump(mode="json"), json.loads(file.read_text()))


def test_settings_open_whole():
    written = YAML(typ="safe").load(FORMAT_1 / "agenteval.yaml")
    assert holds(configure({"root": FORMAT_1}).settings.model_dump(), written)


def test_a_scenario_still_runs(cli, repo):
    repo.write("scenarios/starter.yaml", (FORMAT_1 / "scenario.yaml").read_bytes())
    ran = cli("meta-eval starter --sample-team --dry-run")
    assert ran.status == 0
    assert "gateway.charge" in ran.out and "marked paid even when the charge fails" in ran.out
