import os

import pytest


@pytest.fixture
def team(repo):
    repo.write(".claude/agents/code-reviewer.md", "Review the code.")
    repo.write(".claude/agents/shop-architect.md", "Review the design.")
    repo.write(".claude/skills/notes/SKILL.md", "Write release notes.")
    repo.write("docs/a/spec.md", "## Overview\nText.")
    repo.commit()


def everything(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


def test_what_it_writes_is_sound_and_runs(cli, server, repo, team):
    ran = cli("init")
    assert ran.out.endswith("Found 2 roles, 1 skill and 1 spec.\n")
    assert '["database", "llm-expert"]' in (repo / "agenteval.yaml").read_text()
    assert cli("doctor --json").json["summary"]["headline"] == "7/7 checks passed"
    assert cli("meta-eval starter --dry-run --json").json["plan"]["calls"] == 2
    assert [cli("ab-test --json").case[key] for key in ("id", "verdict")] == ["notes", "PASS"]


def test_an_empty_folder_gets_valid_files_too(cli, server):
    assert [case["verdict"] for case in cli("init --json").json["cases"]] == ["Wrote"] * 3
    assert cli("doctor").status == 0


def test_it_overwrites_nothing(cli, repo, team):
    for name in ("scenarios/starter.yaml", "_docs/model-tests/starter.md", ".git/hooks/pre-push"):
        repo.write(name, "mine")
    repo.write("agenteval.yaml", "judge: haiku")
    before = everything(repo)
    ran = cli("init --hooks")
    assert everything(repo).items() >= before.items()
    assert "Kept .git/hooks/pre-push: It does not run the gates. Add `agenteval hook --push`" in ran.out
    assert os.access(repo / ".git/hooks/pre-merge-commit", os.X_OK)


def test_hooks_come_only_on_request_and_a_dry_run_writes_nothing(cli, repo, team):
    before = everything(repo)
    assert cli("init --hooks --dry-run").out.count("Would write") == 5
    assert everything(repo) == before
    cli("init")
    assert not (repo / ".git/hooks/pre-push").exists()


def test_hooks_outside_git_are_refused_before_anything_is_written(cli, repo):
    ran = cli("init --hooks")
    assert (ran.status, everything(repo)) == (2, {})
    assert "git init" in ran.err


def test_hooks_are_not_installed_for_other_repositories(cli, repo, team, tmp_path_factory):
    shared = tmp_path_factory.mktemp("hooks")
    repo.git("config", "core.hooksPath", shared)
    ran = cli("init --hooks --json")
    assert (ran.status, list(shared.iterdir())) == (2, [])
    assert "core.hooksPath" in ran.json["error"]
