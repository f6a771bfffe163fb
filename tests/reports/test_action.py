"""The composite action's own scripts, run as a runner would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import JUnitXml
from ruamel.yaml import YAML

from tests.support.repo import CHECKOUT

ACTION = YAML(typ="safe").load(CHECKOUT / "action.yml")
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


@pytest.fixture
def step(tmp_path_factory, repo):
    """Run one step. Returns its exit status, its log and its outputs."""
    temp = tmp_path_factory.mktemp("runner")

    def run(name, python=sys.executable, **inputs):
        known = {
            f"inputs.{key}": inputs.get(key, each.get("default")) for key, each in ACTION["inputs"].items()
        }
        known["steps.install.outputs.python"] = python
        given = {key: known[text.strip("${ }")] for key, text in STEPS[name]["env"].items()}
        (temp / "step.sh").write_text(STEPS[name]["run"])
        (temp / "output").write_text("")
        runner = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": CHECKOUT,
            "GITHUB_OUTPUT": temp / "output",
            "GITHUB_STEP_SUMMARY": repo / "summary.md",
            "RUNNER_TEMP": temp,
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", temp / "step.sh"],
            env={**os.environ, **given, **runner},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout, dict(re.findall(r"(.+?)=(.*)", (temp / "output").read_text()))

    return run


def test_inputs_reach_the_shell_only_as_variables():
    assert [name for name, each in STEPS.items() if "${{" in each["run"]] == []


@pytest.mark.system
def test_a_failed_gate_fails_the_step_and_leaves_every_report(cli, project, step):
    name = "it's $(touch ran) a spec.md"
    shutil.copy(project / "specs/vague/spec.md", project / name)
    project.write("json.py", "raise SystemExit('The repository was imported.')")
    cli("acceptance", name)  # the step will find this judgment cached
    status, log, outputs = step("run", command=f'acceptance "{name}"')
    results = Path(outputs["results"])
    assert (status, outputs["exit-code"], log.count("::error file=it's $(touch ran)")) == (1, "1", 1), log
    assert "0/1 passed, 1 blocking" in log
    assert (project / "summary.md").read_text().count("# Acceptance report") == 1
    assert JUnitXml.fromfile(str(results / "junit.xml")).failures == 1
    link = re.search(r'href="(cases/[^"]+)"', (results / "report.html").read_text())[1]
    assert (results / link / "measurability.call.md").is_file()
    assert not (project / "ran").exists()


@pytest.mark.system
def test_wrong_input_fails_the_step_and_an_outage_need_not(project, step, monkeypatch):
    lenient = {"fail-on-outage": "false"}
    assert step("run", command="acceptance 'open", **lenient)[0] == 2
    assert step("run", command="acceptance --nonsense", **lenient)[0] == 2
    assert step("run", command="acceptance", changed="$(touch ran)", **lenient)[0] == 2
    assert not (project / "ran").exists()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert step("run", command="ab-test")[0] == 3
    status, _, outputs = step("run", command="ab-test", **lenient)
    assert (status, outputs["exit-code"]) == (0, "3")


@pytest.mark.system
def test_the_action_installs_itself_runs_shards_and_merges_them(project, step):
    status, log, installed = step("install", extras="openai")
    assert status == 0, log
    project.git("init", "-q", "-b", "main")
    project.git("commit", "-q", "--allow-empty", "-m", "Start")
    for index in (1, 2):
        _, log, outputs = step("run", **installed, command="ab-test", changed="main", shard=f"{index}/2")
        assert "::error" not in log
        shutil.copytree(outputs["results"], project / f"shards/{index}")
        status, log, outputs = step("run", **installed, command="report shards")
        assert status == {1: 2, 2: 1}[index], log
    assert "::error file=_docs/model-tests/writers.md" in log
    assert len(list(Path(outputs["results"], "cases").iterdir())) == 3


@pytest.mark.system
def test_actionlint_accepts_the_example_and_its_use_of_the_action(repo):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    example = (CHECKOUT / "docs/examples/ci/agenteval.yml").read_text()
    repo.write(".github/workflows/example.yml", example)
    # For an action in the repository, actionlint checks the inputs and outputs too.
    repo.write(".github/workflows/local.yml", example.replace("YOUR-ORG/agenteval@main", "./action"))
    repo.write("action/action.yml", (CHECKOUT / "action.yml").read_bytes())
    repo.commit()
    done = subprocess.run(["actionlint"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
