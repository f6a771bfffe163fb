"""The hooks, run by real git and real pre-commit. Each merge or push starts the program afresh, which is slow."""

import json
import os
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.reports.commands import GOOD, VAGUE, furnish
from tests.support.repo import CHECKOUT, Repo
from tests.support.server import Fail

SCRIPT = CHECKOUT / "templates/init/git-hook.sh"
HOOKS = YAML(typ="safe").load(CHECKOUT / ".pre-commit-hooks.yaml")


def run(*command, **more):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **more
    )
    return done.returncode, done.stdout


def install_script(repo, names=("pre-merge-commit", "pre-push")):
    for name in names:
        shutil.copy(SCRIPT, repo / f".git/hooks/{name}")


def install_pre_commit(repo, source):
    repo.write(".pre-commit-config.yaml", json.dumps({"repos": [source]}))
    repo.commit()
    repo.git("push", "-q", "origin", "main")
    assert run("pre-commit", "install", "-t", "pre-merge-commit", "-t", "pre-push")[0] == 0


@pytest.fixture(autouse=True)
def private_pre_commit_home(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))


@pytest.fixture(params=["script", pytest.param("pre-commit", marks=pytest.mark.system)])
def hooked(request, repo, server):
    if request.param == "script":
        install_script(repo)
    else:
        install_pre_commit(
            repo, {"repo": "local", "hooks": [{**hook, "language": "system"} for hook in HOOKS]}
        )
    return repo


def topic(repo, text):
    repo.git("switch", "-q", "-C", "topic", "main")
    repo.write("changes/spec.md", text)
    repo.commit()
    repo.git("switch", "-q", "main")


def merge():
    return run("git", "merge", "--no-ff", "--no-edit", "topic")


def test_a_merge_that_brings_in_an_unmeasurable_spec_is_stopped_and_so_is_its_fast_forward(cli, hooked):
    topic(hooked, VAGUE)
    hooked.git("switch", "-q", "topic")
    assert cli("acceptance changes").status == 1  # the hook will find this judgment cached
    hooked.git("switch", "-q", "main")
    before = hooked.git("rev-parse", "main")

    status, said = merge()
    assert (status, hooked.git("rev-parse", "main")) == (1, before)
    assert 'changes/spec.md:5: "Users are happy": Unobservable.' in said

    hooked.git("merge", "--abort")
    hooked.git("merge", "-q", "--ff-only", "topic")
    status, said = run("git", "push", "origin", "main")
    assert (status, "NOT_MEASURABLE" in said, hooked.git("rev-parse", "origin/main")) == (1, True, before)
    command = said.partition("To accept this: ")[2].splitlines()[0]
    if shutil.which("ps"):
        assert command == "AGENTEVAL_ACCEPT=changes/spec.md git push origin main"


@pytest.mark.system
def test_a_good_spec_goes_through_with_its_advice_in_sight(hooked, server):
    advice = [{"target": "Two coupons apply", "message": "Say in which order."}]
    reply = {"rationale": "Scripted.", "criteriaFindings": advice, "coverageFindings": []}
    server.script({**reply, "measurability": "MEASURABLE", "confidence": "high"})
    topic(hooked, GOOD)
    status, said = merge()
    assert (status, "Say in which order." in said) == (0, True), said
    assert (run("git", "push", "origin", "main")[0], len(server.calls)) == (0, 1)
    assert hooked.git("status", "--porcelain") == ""


@pytest.mark.system
def test_an_outage_stops_no_gate(hooked, server):
    server.script(Fail(500))
    furnish(hooked)
    hooked.commit()
    hooked.git("switch", "-q", "-c", "topic")
    hooked.write("new/spec.md", GOOD)
    hooked.write("skills/weak/SKILL.md", "Write badly.\n")
    hooked.commit()
    hooked.git("switch", "-q", "main")
    status, said = merge()
    assert (status, "Nothing was judged" in said, "does not stop git" in said) == (0, True, True), said


@pytest.mark.system
def test_a_branch_that_is_not_checked_out_is_judged_and_can_be_deleted(hooked):
    topic(hooked, VAGUE)
    assert run("git", "push", "origin", "topic")[0] == 1
    hooked.git("push", "-q", "--no-verify", "origin", "topic")
    assert run("git", "push", "origin", ":topic")[0] == 0


@pytest.mark.system
def test_a_partial_commit_in_a_linked_work_tree_is_judged_and_its_index_is_left_alone(
    repo, server, tmp_path_factory
):
    linked = Repo(tmp_path_factory.mktemp("linked") / "tree")
    repo.git("worktree", "add", "-q", linked.path)
    install_script(repo, ["pre-commit"])
    linked.write("a/spec.md", GOOD)
    linked.write("b/spec.md", VAGUE)
    linked.git("add", "-A")
    assert run("git", "commit", "-m", "Good", "a", cwd=linked.path)[0] == 0
    assert linked.git("status", "--porcelain") == "A  b/spec.md"
    assert run("git", "commit", "-am", "Vague", cwd=linked.path)[0] == 1


@pytest.mark.system
def test_a_file_name_cannot_turn_the_gate_off_and_all_files_means_every_spec(repo, server):
    install_pre_commit(repo, {"repo": "local", "hooks": [{**HOOKS[0], "language": "system"}]})
    repo.write("--dry-run", "A file.\n")
    topic(repo, VAGUE)
    assert merge()[0] == 1
    repo.git("commit", "-q", "--no-verify", "--no-edit")
    assert run("pre-commit", "run", "acceptance")[0] == 0
    assert run("pre-commit", "run", "acceptance", "--all-files")[0] == 1


def test_without_agenteval_on_path_the_script_warns(tmp_path):
    assert run(SCRIPT, env={"PATH": str(tmp_path)}) == (
        0,
        "agenteval is not on PATH, so nothing was judged.\n",
    )


@pytest.mark.system
def test_pre_commit_builds_the_hooks_from_this_repository(repo, server, tmp_path_factory, monkeypatch):
    source = Repo(tmp_path_factory.mktemp("source"))
    for name in ("agenteval", "templates", "scenarios", "battery"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, source / name)
    source.commit()
    hooks = [{"id": hook["id"]} for hook in HOOKS]
    install_pre_commit(
        repo, {"repo": str(source.path), "rev": source.git("rev-parse", "HEAD"), "hooks": hooks}
    )
    # From here on, the only agenteval is the one that pre-commit installs.
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv(
        "PATH", os.pathsep.join(each for each in folders if not shutil.which("agenteval", path=each))
    )
    topic(repo, VAGUE)
    status, said = merge()
    assert (status, "NOT_MEASURABLE" in said, said.count("Passed")) == (1, True, 2), said
    repo.git("merge", "--abort")
    topic(repo, GOOD)
    assert merge()[0] == 0
