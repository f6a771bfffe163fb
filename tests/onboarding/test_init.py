import os
import re
import subprocess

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
    # Whether there is a sandbox depends on the machine.
    checks = [case["status"] for case in cli("doctor --json").json["cases"] if case["id"] != "sandbox"]
    assert sorted(checks) == ["inconclusive"] + ["pass"] * 7 + ["skipped"] * 2
    assert cli("meta-eval starter --trials 1 --dry-run --json").json["plan"]["calls"] == 2
    starter = repo / "_docs/model-tests/starter.md"
    starter.write_text(starter.read_text().replace("your-skill", "notes").replace(") EXEMPTED", ")"))
    assert [cli("ab-test --json").case[key] for key in ("id", "verdict")] == ["notes", "PASS"]


def test_the_starters_cost_nothing_and_exempt_nothing_until_they_are_edited(cli, server, repo, team):
    cli("init")
    repo.write(".claude/skills/notes/SKILL.md", "Edited.")
    repo.git("add", "-A")
    ran = cli("hook")
    assert (ran.status, server.calls) == (0, []) and "The skill notes changed" in ran.err


def test_an_empty_folder_gets_valid_files_too(cli, server):
    assert [case["verdict"] for case in cli("init --json").json["cases"]] == ["Wrote"] * 2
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


def hook_messages(ran):
    return {
        case["id"]: case["message"]
        for case in ran.json["cases"]
        if not re.search("starter|agenteval", case["id"])
    }


def test_a_hook_for_a_root_below_the_top_judges_that_root(cli, repo, tmp_path_factory):
    repo.write("my svc/README.md", "")
    repo.write("other/README.md", "")
    repo.commit()
    cli("init --hooks --root 'my svc'")
    program = tmp_path_factory.mktemp("bin") / "agenteval"
    program.write_text('#!/bin/sh\nprintf "%s|" "$@"; cat; exit 1\n')
    program.chmod(0o755)
    env = {"PATH": f"{program.parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        [".git/hooks/pre-push", "origin", "url"],
        input=b"a b c d\n",
        capture_output=True,
        env=env,
        check=False,
    )
    assert (done.returncode, done.stdout) == (1, b"hook|--push|--root=my svc|a b c d\n")
    assert set(hook_messages(cli("init --hooks --json --root 'my svc'")).values()) == {"It exists already."}
    assert "Add other to its line `for root in 'my svc'; do`" in cli("init --hooks --root other").out


@pytest.mark.parametrize("installed", [True, False])
def test_under_husky_hooks_go_where_it_keeps_them(cli, repo, team, installed):
    repo.write(".husky/pre-push", "npm test\n")
    if installed:
        repo.git("config", "core.hooksPath", ".husky/_")
        for name in ("pre-push", "pre-merge-commit"):
            repo.write(f".husky/_/{name}", "husky's")
    said = hook_messages(cli("init --hooks --json"))
    assert "Add `agenteval hook --push` to it" in said[".husky/pre-push"]
    assert ("npx husky" in said[".husky/pre-merge-commit"]) != installed
    assert "agenteval hook" in (repo / ".husky/pre-merge-commit").read_text()


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("lefthook.yml", "", "`run: agenteval hook --push` and `use_stdin: true`"),
        ("package.json", '{"simple-git-hooks": {}}', '"pre-push": "agenteval hook --push"'),
        (".git/hooks/pre-push", "# File generated by pre-commit", "to .pre-commit-config.yaml"),
        (".git/hooks/pre-push", "# agenteval hook --push", "It does not run the gates"),
        (".git/hooks/pre-push", "agenteval hook --push", "not executable"),
    ],
)
def test_where_a_hook_would_not_run_it_says_what_to_add(cli, repo, team, file, text, said):
    repo.write(file, text)
    assert said in hook_messages(cli("init --hooks --json"))[file]
    assert (repo / file).read_text() == text
    assert (repo / ".git/hooks/pre-push").exists() == file.startswith(".git")
