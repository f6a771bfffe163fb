"""The demo's script, with a stand-in for the program. tests/live runs it with the real models."""

import os
import shutil
import subprocess

import pytest

from tests.support.repo import CHECKOUT


@pytest.fixture(autouse=True)
def demo(repo):
    shutil.copytree(
        CHECKOUT / "docs/examples/demo", repo / "demo", ignore=shutil.ignore_patterns(".agenteval")
    )


def test_the_demo_resolves_to_the_two_open_models(cli):
    found = cli("ab-test --root demo --dry-run --json").json
    models = {request["model"] for request in found["plan"]["requests"]}
    assert models == {f"local:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "135M")}
    assert found["warnings"] == []


@pytest.mark.parametrize(
    ("verdict", "status", "expected"), [("PASS", 0, 0), ("FAIL", 1, 0), ("NOT JUDGED", 3, 3), (None, 1, 3)]
)
def test_any_verdict_is_a_success_and_having_none_is_not(repo, verdict, status, expected):
    report = repo.write("demo/.agenteval/results/smaller-model-report.md", "### Verdict: PASS\n")
    writing = f"echo '### Verdict: {verdict}' > '{report}'" if verdict else ""
    repo.write("bin/agenteval", f"#!/bin/sh\n{writing}\nexit {status}\n").chmod(0o755)
    path = f"{repo / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "demo/run.sh"], env={"PATH": path}, capture_output=True, text=True, check=False
    )
    assert (done.returncode, "not fit" in done.stdout) == (expected, expected == 0)
