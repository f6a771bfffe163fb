"""The demo's script, with a scripted server in place of the model. tests/live runs it with the real one."""

import os
import shutil
import subprocess

import pytest

from tests.support.repo import CHECKOUT
from tests.support.server import Fail


@pytest.fixture(autouse=True)
def demo(repo):
    shutil.copytree(
        CHECKOUT / "docs/examples/demo", repo / "demo", ignore=shutil.ignore_patterns(".agenteval")
    )


def test_the_demo_resolves_to_the_two_open_models(cli):
    found = cli("ab-test --root demo --models sonnet,haiku --dry-run --json").json
    models = {request["model"] for request in found["plan"]["requests"]}
    assert models == {f"local:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "135M")}
    assert found["warnings"] == []


@pytest.mark.parametrize(
    ("respond", "status", "said"),
    [
        (lambda call: call.system, 0, "verdict FAIL, and the merge was stopped"),
        (lambda call: "No idea.", 0, "verdict INCONCLUSIVE, and the merge went through"),
        (lambda call: Fail(401), 3, "reached no verdict"),
    ],
)
def test_any_verdict_is_a_success_and_having_none_is_not(server, respond, status, said):
    server.respond = respond
    variables = {**os.environ, "AGENTEVAL_PROVIDER": "anthropic"}
    done = subprocess.run(["sh", "demo/run.sh"], env=variables, capture_output=True, text=True, check=False)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr
