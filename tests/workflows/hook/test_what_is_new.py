"""The hook answers for what is new to the remote, in submodules too."""

import pytest

from tests.reports.commands import GOOD, VAGUE, furnish
from tests.support.submodules import add_submodule
from tests.workflows.hook.test_command import push
from tests.workflows.hook.test_real_git import install_script, run


def publish(repo, branch, files):
    repo.git("switch", "-q", *(["-c"] if not repo.git("branch", "--list", branch) else []), branch)
    for name, text in files.items():
        repo.write(name, text)
    repo.commit()
    repo.git("push", "-q", "origin", branch)
    return repo.git("rev-parse", "HEAD")


@pytest.fixture
def topic(repo, server):
    """The tip of a branch that is checked out. It and main have each published a vague spec."""
    tip = publish(repo, "topic", {"ours/spec.md": VAGUE})
    publish(repo, "main", {"theirs/spec.md": f"{VAGUE}\nMore.\n"})
    repo.git("switch", "-q", "topic")
    return tip


@pytest.mark.parametrize("how", [("rebase", "main"), ("merge", "--no-edit", "main")])
def test_catching_up_with_main_brings_in_nothing_new(cli, repo, server, topic, how):
    repo.git(*how)
    assert (push(cli, repo, "topic", topic).status, server.calls) == (0, [])
    repo.write("theirs/spec.md", f"{VAGUE}\nEdited.\n")
    repo.commit()
    ran = push(cli, repo, "topic", topic)
    assert (ran.status, "theirs/spec.md" in ran.out, "ours/spec.md" in ran.out) == (1, True, False)


@pytest.mark.parametrize("year_of_main", [2031, 2033])
def test_going_back_to_the_older_text_that_main_still_has_is_a_change(
    cli, repo, server, monkeypatch, year_of_main
):
    """Of two merge bases, git chooses by date."""
    publish(repo, "main", {"spec.md": VAGUE})
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2032-01-01T00:00:00Z")
    tip = publish(repo, "topic", {"spec.md": GOOD})
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year_of_main}-01-01T00:00:00Z")
    publish(repo, "main", {"other.txt": ""})
    repo.git("switch", "-q", "topic")
    repo.git("merge", "--no-edit", "main")
    repo.write("spec.md", VAGUE)
    repo.commit()
    assert push(cli, repo, "topic", tip).status == 1


def test_merging_main_in_goes_through_and_merging_into_main_is_judged(cli, repo, server, topic):
    install_script(repo, ["pre-merge-commit"])
    status, said = run("git", "merge", "--no-edit", "main")
    assert (status, server.calls) == (0, []), said
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-commit", "--no-ff", "origin/topic")
    assert cli("hook").status == 1


def test_pulling_main_into_main_brings_in_nothing_new(cli, repo, server, topic):
    repo.git("switch", "-q", "-C", "main", "main~1")
    repo.write("local.txt", "")
    repo.commit()
    repo.git("merge", "--no-commit", "origin/main")
    assert (cli("hook").status, server.calls) == (0, [])


@pytest.fixture
def kit(repo, server, tmp_path_factory):
    """A submodule that holds the skill `weak`, with a newer commit checked out."""
    furnish(repo)
    text = (repo / "skills/weak/SKILL.md").read_text()
    (repo / "skills/weak/SKILL.md").unlink()
    (repo / "skills/weak").rmdir()
    (repo / "skills/weak").symlink_to("../vendor/kit/weak")
    kit = add_submodule(repo, "vendor/kit", {"weak/SKILL.md": text, "README.md": ""}, tmp_path_factory)
    repo.git("config", "diff.ignoreSubmodules", "all")
    return kit


@pytest.mark.parametrize("scratch", [False, True])
@pytest.mark.parametrize(("file", "runs"), [("weak/SKILL.md", True), ("README.md", False)])
def test_a_bumped_submodule_runs_the_cases_of_what_changed_in_it(cli, repo, kit, scratch, file, runs):
    kit.write(file, "Write badly.\n")
    kit.commit()
    repo.git("add", "vendor/kit")
    if scratch:
        kit.git("checkout", "-q", "HEAD~1")
    ran = cli("hook --gate ab-test")
    assert (ran.status, "PASS weak" in ran.out) == (0, runs), ran.out + ran.err


def test_a_bumped_submodule_that_is_not_checked_out_is_named(cli, repo, kit):
    repo.git("submodule", "deinit", "-q", "vendor/kit")
    repo.git("update-index", "--cacheinfo", f"160000,{'1' * 40},vendor/kit")
    ran = cli("hook --gate acceptance")
    assert "the submodule vendor/kit, whose files are not here" in ran.out + ran.err
