"""The action with a command: its own scripts, run as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from junitparser import JUnitXml
from ruamel.yaml import YAML

from agenteval.cli.action import machine
from tests.support.repo import CHECKOUT, Repo
from tests.workflows.ab_test.cases import FILE, by_skill, prompts

NOTES = "skills/notes/SKILL.md"
ACTION = YAML(typ="safe").load(CHECKOUT / "action.yml")
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


def outputs_in(file):
    found = re.findall(r"(?ms)^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", file.read_text())
    return {name: line or lines for name, line, _, lines in found}


@pytest.fixture
def step(tmp_path_factory, repo):
    """Run one step. Returns its exit status, its log and its outputs."""
    temp = tmp_path_factory.mktemp("runner")

    def run(name, python=sys.executable, **inputs):
        known = {
            f"inputs.{key}": inputs.get(key, each.get("default")) for key, each in ACTION["inputs"].items()
        }
        known["steps.install.outputs.python"] = python
        given = {key: known[text.strip("${ }")] for key, text in STEPS[name].get("env", {}).items()}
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
        return done.returncode, done.stdout, outputs_in(temp / "output")

    return run


def test_inputs_reach_the_shell_only_as_variables():
    assert [name for name, each in STEPS.items() if "${{" in each.get("run", "")] == []


def test_the_store_is_cached_unless_git_tracks_files_in_it(repo, step, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(repo.path))
    repo.commit()
    assert step("store")[2] == {"folder": ".agenteval"}
    repo.write(".agenteval/trials/planted.json", "{}")
    repo.commit()
    assert step("store")[::2] == (2, {})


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
    assert (
        outputs["brief"].startswith("## agenteval acceptance: failed") and "Unobservable" in outputs["brief"]
    )
    assert (project / "summary.md").read_text().strip() == outputs["brief"]
    assert JUnitXml.fromfile(str(results / "junit.xml")).failures == 1
    link = re.search(r'href="(cases/[^"]+)"', (results / "report.html").read_text())[1]
    assert (results / link / "measurability.call.md").is_file()
    assert not (project / "ran").exists()


@pytest.mark.system
def test_wrong_input_fails_the_step_and_an_outage_need_not(project, step, monkeypatch):
    lenient = {"fail-on-outage": "false"}
    assert step("run", command="acceptance 'open", **lenient)[0] == 2
    status, _, outputs = step("run", command="acceptance --nonsense", **lenient)
    assert (status, "wrong input" in outputs["brief"], "log says why" in outputs["brief"]) == (2, True, True)
    status, log, _ = step("run", command="ab-test", without="yes")
    assert (status, log) == (2, "::error::the input without is 'yes'. Write true or false.\n")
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
        assert "::error" not in log and "shard" in outputs["brief"]
        shutil.copytree(outputs["results"], project / f"shards/{index}")
        status, log, outputs = step("run", **installed, command="report shards")
        assert status == {1: 2, 2: 1}[index], log
    assert "::error file=_docs/model-tests/writers.md" in log
    assert len(list(Path(outputs["results"], "cases").iterdir())) == 3
    assert "2/3 passed, 1 failed" in outputs["brief"] and "#### weak: FAIL" in outputs["brief"]


@pytest.fixture
def skills(repo, server):
    repo.write(NOTES, "Write sound notes.\n")
    repo.write(FILE, prompts())
    repo.commit()
    server.respond = by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})


@pytest.mark.system
@pytest.mark.parametrize("ref", ["origin/main", "main"])
def test_a_pull_request_checked_out_alone_is_compared_with_its_merge_base(
    skills, repo, step, tmp_path_factory, monkeypatch, ref
):
    repo.git("checkout", "-q", "--detach")
    for text in ("Write sound notes, please.\n", "junk\n"):
        repo.write(NOTES, text)
        repo.commit()
    repo.git("update-ref", "refs/pull/1/head", "HEAD")
    runner = Repo(tmp_path_factory.mktemp("checkout"))
    runner.git("init", "-q")
    runner.git("remote", "add", "origin", repo.path.as_uri())
    runner.git("fetch", "-q", "--depth=1", "origin", "refs/pull/1/head")
    runner.git("checkout", "-q", "FETCH_HEAD")
    monkeypatch.chdir(runner.path)
    status, log, outputs = step("run", command="ab-test", against=ref)
    assert (status, "#### notes: FAIL" in outputs["brief"]) == (1, True), log
    assert "-Write sound notes.\n+junk" in outputs["brief"]


@pytest.mark.system
@pytest.mark.parametrize(
    ("text", "expected"), [("Write sound notes.\n", (0, "nothing blocks")), ("junk\n", (1, "failed"))]
)
def test_the_examples_shards_merge_away_from_the_repository_even_if_some_are_empty(
    skills, repo, step, tmp_path_factory, monkeypatch, text, expected
):
    repo.write(NOTES, text)
    elsewhere = tmp_path_factory.mktemp("merge")
    for index in (1, 2):
        outputs = step("run", command="ab-test --max-cost 5", against="main", shard=f"{index}/2")[2]
        shutil.copytree(outputs["results"], elsewhere / f"shards/{index}")
    monkeypatch.chdir(elsewhere)
    status, log, outputs = step("run", command="report shards")
    assert (status, outputs["brief"].splitlines()[0].rpartition(": ")[2]) == expected, log
    assert (repo / "summary.md").read_text().strip() == outputs["brief"]


@pytest.mark.system
def test_the_other_comparisons_and_a_skill_with_no_case(skills, repo, step):
    for inputs in ({"without": "true"}, {"models": "opus,haiku"}):
        _, log, outputs = step("run", command="ab-test --trials 1", **inputs)
        result = json.loads(Path(outputs["results"], "result.json").read_text())
        assert [result["params"].get("comparison")] == list(inputs), log
    repo.write("skills/new/SKILL.md", "Write anything.\n")
    assert step("run", command="ab-test", against="main")[0] == 0
    status, _, outputs = step("run", command="ab-test", against="main", **{"require-cases": "true"})
    assert (status, "skills/new/SKILL.md" in outputs["brief"]) == (1, True)


@pytest.mark.system
def test_commands_are_allowed_only_when_asked_for(project, step, monkeypatch):
    if not shutil.which("bwrap"):
        pytest.skip("the action would install bubblewrap")
    monkeypatch.delenv("RUNNER_ENVIRONMENT", raising=False)
    project.write(
        "plan.yaml", "tasks:\n  - {id: a, task: Greet, command: echo Hello, criteria: [It is polite]}\n"
    )
    assert step("run", command="dispatch plan.yaml")[0] == 2
    status, log, _ = step("run", command="dispatch plan.yaml", **{"allow-commands": "true"})
    assert (status, "sandbox" in log) == (0, False), log


@pytest.mark.parametrize(
    ("runner", "cure", "expected", "warns"),
    [
        ("github-hosted", None, [], False),
        ("github-hosted", "install", ["update", "install"], False),
        ("github-hosted", "sysctl", ["update", "install", "sysctl"], False),
        ("self-hosted", "sysctl", ["update", "install"], True),
    ],
)
def test_a_runner_is_changed_no_more_than_the_sandbox_needs(
    repo, monkeypatch, capsys, runner, cure, expected, warns
):
    done = []
    monkeypatch.setenv("RUNNER_ENVIRONMENT", runner)
    monkeypatch.setenv("PATH", str(repo.path))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(machine, "_sandbox_fault", lambda root: cure and cure not in done and "No.")
    monkeypatch.setattr(
        machine, "_as_root", lambda name, verb, *rest: done.append(verb if name == "apt-get" else name)
    )
    machine.set_up_sandbox(repo.path)
    assert (done, capsys.readouterr().out) == (expected, "::warning::No.\n" * warns)
