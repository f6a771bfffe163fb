"""The demo's files and its script, with no model. tests/live runs the whole of it with the real one."""

import os
import shutil
import subprocess

import pytest

from tests.support.repo import CHECKOUT

SKILL = "skills/shop-help/SKILL.md"
# It stands in for agenteval, and as the hook gives the verdict that the test asks for.
STAND_IN = """\
#!/bin/sh
case $1 in
init) printf '#!/bin/sh\\nagenteval hook\\n' >.git/hooks/pre-merge-commit && chmod +x .git/hooks/pre-merge-commit ;;
hook) mkdir -p .agenteval/runs/1 && echo "## shop-help: $VERDICT" >.agenteval/runs/1/report.md && exit "$STATUS" ;;
*) echo "ran $*" && touch .agenteval/runs/1/report.html ;;
esac
"""


@pytest.fixture(autouse=True)
def demo(repo):
    ignored = shutil.ignore_patterns(".agenteval")
    shutil.copytree(CHECKOUT / "docs/examples/demo", repo.path, ignore=ignored, dirs_exist_ok=True)


def test_the_demo_resolves_to_the_two_open_models(cli):
    found = cli("ab-test --models sonnet,haiku --dry-run --json").json
    models = {request["model"] for request in found["plan"]["requests"]}
    assert models == {f"local:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("360M", "135M")}
    assert found["warnings"] == []


def test_one_of_the_four_hunks_loses_what_the_cases_ask_for(cli, repo, server):
    repo.commit()
    shutil.copy(repo / "edited-skill.md", repo / SKILL)
    server.respond = lambda call: call.system
    (skill,) = cli("ab-test --against main --bisect --json --provider anthropic").json["skills"]
    assert (skill["verdict"], skill["search"]["hunks"]) == ("FAIL", 4)
    assert [(each["file"], each["start"], each["end"]) for each in skill["culprits"]] == [(SKILL, 14, 14)]


@pytest.mark.parametrize(
    ("verdict", "hook_status", "status", "said"),
    [
        ("FAIL", 1, 0, "verdict FAIL, and the merge was stopped"),
        ("UNTESTED", 0, 0, "verdict UNTESTED, and the merge went through"),
        ("NOT JUDGED", 3, 3, "reached no verdict"),
    ],
)
def test_any_verdict_is_a_success_and_having_none_is_not(repo, verdict, hook_status, status, said):
    repo.write("bin/agenteval", STAND_IN).chmod(0o755)
    path = f"{repo / 'bin'}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "VERDICT": verdict, "STATUS": str(hook_status)}
    done = subprocess.run(["sh", "run.sh"], env=variables, capture_output=True, text=True, check=False)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr
    assert ("ran ab-test --against main --bisect" in done.stdout) == (verdict == "FAIL")
