"""The action with no command, in this process. A spec stands for any subject, as it costs one call."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from ruamel.yaml import YAML

from agenteval.cli.action.__main__ import main
from agenteval.cli.action.labels import label_for
from agenteval.files.paths import bundled
from agenteval.workflows.check import budget
from tests.cli.action.test_one_command import outputs_in
from tests.reports.commands import GOOD, VAGUE, respond
from tests.support.github import REPOSITORY
from tests.support.server import Fail
from tests.workflows.ab_test.cases import FILE, by_skill, prompts

LABEL = "agenteval-accept:spec.md"
FORK = {"id": 2, "full_name": "stranger/agents"}


@dataclass
class Step:
    status: int
    log: str
    outputs: dict

    @property
    def brief(self):
        return self.outputs["brief"].replace("\\", "")


@pytest.fixture
def action(repo, server, github, tmp_path_factory, monkeypatch, capsys):
    server.respond = respond
    repo.write("README.md", "A project.\n")
    repo.commit()
    repo.git("switch", "-q", "-c", "topic")
    temp = tmp_path_factory.mktemp("runner")

    def run(event, name="pull_request", **inputs):
        (temp / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
        (temp / "output").write_text("")
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": github.url,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": temp / "event.json",
            "GITHUB_OUTPUT": temp / "output",
            "GITHUB_REPOSITORY": REPOSITORY,
            "RUNNER_TEMP": temp,
            **{f"INPUT_{key.upper()}": value for key, value in {"token": "dummy-token", **inputs}.items()},
        }
        with monkeypatch.context() as patch:
            for variable, value in variables.items():
                patch.setenv(variable, str(value))
            status = main()
        return Step(status, "".join(capsys.readouterr()), outputs_in(temp / "output"))

    return run


@pytest.fixture
def push(repo, github):
    def push(file, text, **more):
        repo.write(file, text)
        repo.commit()
        return github.push(repo.git("rev-parse", "HEAD"), **more)

    return push


def test_a_change_that_affects_nothing_is_green_with_no_key_and_no_comment(action, push, github, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    step = action(push("README.md", "A fine project.\n"))
    assert (step.status, step.outputs["calls"], github.comments) == (0, "0", [])
    assert "The change affects no gate." in step.brief


def test_one_comment_gives_the_cost_and_the_label_and_is_updated(action, push, github):
    github.comments += [{"id": n, "user": {"type": "User"}, "body": "<!-- agenteval -->"} for n in range(100)]
    step = action(push("spec.md", VAGUE))
    assert (step.status, step.brief.splitlines()[0]) == (1, "# agenteval: failed")
    assert "Cost: $0.0" in step.brief and LABEL in step.brief and "::error file=spec.md" in step.log
    assert step.outputs["brief"] in github.comments[100]["body"]
    assert action(push("spec.md", GOOD)).status == 0
    assert len(github.comments) == 101 and "agenteval: failed" not in github.comments[100]["body"]


def test_a_comment_that_cannot_be_posted_changes_no_verdict(action, push, github):
    github.refuses = True
    step = action(push("spec.md", GOOD))
    assert (step.status, "::warning::The comment was not posted" in step.log) == (0, True)


def test_a_label_accepts_a_subject_until_a_push_changes_it(action, push, github):
    push("spec.md", VAGUE)
    step = action(github.label(LABEL))
    assert (step.status, "Accepted: spec.md" in step.brief, "NOT_MEASURABLE" in step.brief) == (0, True, True)
    assert action(push("README.md", "Another file.\n")).status == 0
    step = action(push("spec.md", VAGUE + "- It feels fast\n"))
    assert (step.status, "spec.md is not as it was when the label" in step.brief) == (1, True)
    github.label(LABEL)
    assert action(push("README.md", "Once more.\n")).status == 0


def test_a_label_outlives_a_rebase_that_leaves_its_subject_alone(action, push, github, repo):
    push("spec.md", VAGUE)
    github.label(LABEL)
    repo.git("reset", "-q", "--soft", "main")
    assert action(push("README.md", "Another file.\n")).status == 0


@pytest.mark.parametrize("is_linked", [False, True])
def test_exempting_a_skill_does_not_make_its_label_last(action, push, github, repo, server, is_linked):
    if is_linked:
        (repo / "lib/notes").mkdir(parents=True)
        (repo / "skills").mkdir()
        (repo / "skills/notes").symlink_to("../lib/notes")
    server.respond = by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})
    repo.write(FILE, prompts(count=3, models="").replace(" ()", ""))
    push("skills/notes/SKILL.md", "Write sound notes.\n")
    repo.git("branch", "-f", "main")
    repo.write(FILE, "### notes EXEMPTED\n")
    push("skills/notes/SKILL.md", "Write sound notes, please.\n")
    github.label("agenteval-accept:notes")
    step = action(push("skills/notes/SKILL.md", "junk\n"))
    assert (step.status, "notes is not as it was" in step.brief) == (1, True), step.log


def test_a_label_that_names_nothing_is_wrong_input(action, push, github):
    push("spec.md", VAGUE)
    step = action(github.label("agenteval-accept:spek.md"))
    assert (step.status, f"Did you mean '{LABEL}'?" in step.brief) == (2, True)


def test_the_runner_input_is_the_flag(action, push):
    step = action(push("README.md", "Another file.\n"), runner="codx")
    assert (step.status, "--runner" in step.brief, "Did you mean 'codex'?" in step.brief) == (2, True, True)


def test_a_long_name_has_a_label_that_fits():
    one, other = (label_for(f"docs/changes/a-long-name-for-a-change/{name}/spec.md") for name in "ab")
    assert len(one) == len(other) == 50 and one != other


def test_the_settings_label_holds_for_the_file_as_it_was(action, push, github, server):
    push("spec.md", GOOD)
    step = action(push("agenteval.yaml", "judge: haiku\n"))
    assert "agenteval-accept:settings" in step.brief and "sonnet" in server.calls[-1].model
    action(github.label("agenteval-accept:settings"))
    assert "haiku" in server.calls[-1].model
    assert "settings is not as it was" in action(push("agenteval.yaml", "judge: opus\n")).brief
    assert not any("opus" in call.model for call in server.calls)


@pytest.mark.parametrize("name", ["merge_group", "push"])
def test_a_queue_and_a_push_look_up_the_labels_of_what_they_contain(action, push, github, repo, name):
    base = repo.git("rev-parse", "main")
    push("spec.md", VAGUE)
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.commit("Add a spec (#3)")  # the number of an issue
    group = {
        "base_sha": base,
        "base_ref": "refs/heads/main",
        "head_ref": f"gh-readonly-queue/main/pr-7-{base}",
    }
    event = {"merge_group": group} if name == "merge_group" else {"ref": "refs/heads/main", "before": base}
    assert action(event, name).status == 1
    github.label(LABEL)
    assert action(event, name).status == 0
    repo.write("spec.md", VAGUE + "- Another pull request's edit\n")
    repo.commit()
    assert (action(event, name).status, github.comments) == (1, [])


def test_a_second_push_to_a_branch_cannot_turn_it_green(action, push, repo):
    push("spec.md", VAGUE)
    before = repo.git("rev-parse", "HEAD")
    push("README.md", "Another file.\n")
    assert action({"ref": "refs/heads/topic", "before": before}, "push").status == 1


def test_a_checkout_that_lacks_the_pull_request_is_wrong_input(action, push, repo):
    event = push("spec.md", VAGUE)
    repo.git("switch", "-q", "main")
    assert action(event, "pull_request_target").status == 2


def test_a_fork_is_never_green_unmeasured_until_a_maintainer_accepts_it(action, push, github, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    step = action(push("spec.md", GOOD, repository=FORK), fail_on_outage="false")
    assert (step.status, "A maintainer can" in step.brief, github.comments) == (3, True, [])
    assert action(github.label(LABEL)).status == 0


def test_fail_on_outage_forgives_no_key_and_not_a_rejected_one(action, push, server, monkeypatch):
    event = push("spec.md", GOOD)
    assert action(event, fail_on_outage="no").status == 2
    server.script(Fail(401))
    assert action(event, fail_on_outage="false").status == 3
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    step = action(event, fail_on_outage="False")
    assert (action(event).status, step.status, step.outputs["exit-code"]) == (3, 0, "3")


@pytest.mark.parametrize(("shard_cost", "shards"), [(100, []), (1e-6, ["1/2", "2/2"])])
def test_only_a_costly_change_fans_out_and_the_merge_needs_every_shard(
    action, push, github, monkeypatch, tmp_path_factory, shard_cost, shards
):
    monkeypatch.setattr(budget, "SHARD_COST", shard_cost)
    push("a/spec.md", GOOD)
    event, downloads = push("b/spec.md", VAGUE), tmp_path_factory.mktemp("downloads")
    start = action(event, fan_out=8)
    assert json.loads(start.outputs.get("shards", "[]")) == shards
    shutil.copytree(start.outputs["results"], downloads / "start")
    for shard in shards:
        assert action(event, merge=downloads).status == 2
        shutil.copytree(action(event, shard=shard).outputs["results"], downloads / shard[0])
    os.chdir(downloads)
    merged = action(event, merge=".")
    assert (merged.status, "1/2 passed, 1 blocking" in merged.brief) == (1, True), merged.log
    assert "2 calls" in merged.brief and merged.outputs["brief"] in github.comments[-1]["body"]


def test_a_label_on_a_merged_pull_request_leaves_its_check_green_and_its_comment(action, push, github, repo):
    action(push("spec.md", GOOD))
    repo.git("switch", "-q", "main")
    github.pull["merged"], before = True, github.comments[0]["body"]
    assert (action(github.label("released")).status, github.comments[0]["body"]) == (0, before)


@pytest.mark.parametrize(("first_run", "status"), [("00:00:05", 0), ("09:00:00", 1)])
def test_a_label_from_before_any_run_does_not_accept_a_much_later_push(
    action, push, github, first_run, status
):
    github.label(LABEL)
    event = push("spec.md", VAGUE)
    github.runs[0]["created_at"] = f"2026-01-01T{first_run}Z"
    assert action(event).status == status


def test_each_project_of_a_repository_has_its_own_labels_and_comment(action, push, github, monkeypatch):
    push("a/spec.md", VAGUE)
    push("b/other/spec.md", GOOD)
    event = github.label(LABEL)
    for project in "ab":
        monkeypatch.setenv("AGENTEVAL_ROOT", project)
        assert action(event).status == 0
    assert len(github.comments) == 2


@pytest.mark.parametrize(
    ("folder", "root", "store"),
    [
        ("", "", ".agenteval"),
        ("a", "", ".agenteval"),
        ("", "a", "a/.agenteval"),
        ("a", ".", "a/.agenteval"),
        ("b", ".", None),
    ],
)
def test_the_cache_keeps_the_store_that_the_gates_use_unless_git_tracks_it(
    repo, tmp_path_factory, folder, root, store
):
    repo.write("a/README.md", "A project.\n")
    repo.write("b/.agenteval/trials/planted.json", "{}")
    repo.commit()
    steps = YAML(typ="safe").load(bundled("action.yml"))["runs"]["steps"]
    script = next(step["run"] for step in steps if step["id"] == "store")
    (output := tmp_path_factory.mktemp("runner") / "output").touch()
    variables = {"GITHUB_WORKSPACE": str(repo.path), "GITHUB_OUTPUT": str(output), "AGENTEVAL_ROOT": root}
    done = subprocess.run(["bash", "-ec", script], cwd=repo / folder, env=os.environ | variables, check=False)
    assert (outputs_in(output).get("folder"), done.returncode) == (store, 0 if store else 2)
