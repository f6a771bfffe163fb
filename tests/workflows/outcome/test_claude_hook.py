"""The documented hook, with a stand-in for agenteval and with the real thing."""

import json
import os
import subprocess

import pytest

from tests.support.repo import CHECKOUT

EXAMPLES = CHECKOUT / "docs/examples/claude-code"


def run_hook(repo, event, *arguments):
    return subprocess.run(
        ["sh", EXAMPLES / "agenteval-hook.sh", *arguments],
        input=json.dumps(event),
        cwd=repo.path.parent,
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(repo.path)},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def stand_in(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{repo / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda body: repo.write("bin/agenteval", f"#!/bin/sh\n{body}\n").chmod(0o755)


@pytest.mark.parametrize(
    ("ours", "active", "theirs"),
    [(0, False, 0), (1, False, 2), (2, False, 1), (3, False, 1), (130, False, 1), (0, True, 0), (1, True, 1)],
)
def test_only_a_failed_gate_blocks_and_only_once(repo, stand_in, ours, active, theirs):
    stand_in(f'[ "$1" = --version ] && exit 0\necho "because $2"\nexit {ours}')
    event = {"stop_hook_active": active, "last_assistant_message": '{"stop_hook_active": true}'}
    done = run_hook(repo, event, "outcome", "my spec.md")
    assert (done.returncode, done.stdout) == (theirs, "")
    assert ("because my spec.md" in done.stderr) == (theirs != 0)


def test_an_install_that_cannot_start_does_not_block(repo, stand_in):
    stand_in("echo ModuleNotFoundError >&2\nexit 1")
    assert run_hook(repo, {}, "outcome").returncode == 1


def test_a_judge_out_of_reach_is_shown_and_does_not_block(repo):
    repo.write("spec.md", "## Overview\n\nTwo coupons apply.")
    repo.write("change.diff", "+LIMIT = 2")
    done = run_hook(repo, {}, "outcome", "spec.md", "--diff", "change.diff", "--judge", "claude-code:sonnet")
    assert done.returncode == 1 and "could not judge (exit status 0)" in done.stderr


def test_the_page_shows_the_settings_that_are_tested():
    settings = (EXAMPLES / "settings.json").read_text()
    assert f"```json\n{settings}```" in (CHECKOUT / "docs/api.md").read_text(encoding="utf-8")
