"""The workflow that `init --ci` writes, run by act on this machine, with no Docker and no network.

act does the checkout itself. Stand-ins replace the steps that need GitHub or a package index: the action's
install, which has a test of its own, the cache and the artifact.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from agenteval.core.escape import without_colour
from agenteval.onboarding.workflow import WORKFLOW
from tests.support.github import REPOSITORY
from tests.support.repo import CHECKOUT, Repo
from tests.workflows.ab_test.cases import FILE, by_skill, prompts
from tests.workflows.meta_eval.team import SCENARIO

pytestmark = pytest.mark.system

NOTES, ROLE = "skills/notes/SKILL.md", ".claude/agents/architect.md"
COPY = 'for folder in $FOLDERS; do mkdir -p "{0}" "{1}"; cp -pR "{0}/." "{1}"; done'
KEPT = "$STAND_IN_CACHE/${folder##*/}"


def stand_in(script):
    step = {"shell": "bash", "env": {"FOLDERS": "${{ inputs.path }}"}, "run": script}
    return json.dumps(
        {"name": "Stand-in", "inputs": {"path": {}}, "runs": {"using": "composite", "steps": [step]}}
    )


def respond(call):
    if call.is_scoring and "G1" not in call.ids:
        return call.scores()
    if "Add an average" in call.everything and not call.is_scoring:
        verdict = "UNSATISFIED" if "Find every flaw" in call.system else "SATISFIED"
        review = {"findings": ["An empty list divides by zero."], "verdict": verdict}
        return review if call.schema else f"An empty list divides by zero.\nVERDICT: {verdict}"
    return by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})(call)


@pytest.fixture
def act(cli, repo, server, github, tmp_path_factory):
    if not shutil.which("act"):
        pytest.skip("act is not on PATH")
    server.respond = respond
    repo.write(NOTES, "Write sound notes.\n")
    repo.write(FILE, prompts(count=4).replace(" (Opus -> Haiku)", ""))
    repo.write(ROLE, "---\nname: architect\n---\nFind every flaw.\n")
    repo.write("scenarios/X1.yaml", SCENARIO)
    repo.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false}\n")
    repo.commit()
    assert cli("init --ci").status == 0
    repo.commit()
    repo.git("switch", "-q", "-c", "topic")

    outside = Repo(tmp_path_factory.mktemp("act"))
    action = YAML(typ="safe").load(CHECKOUT / "action.yml")
    action["runs"]["steps"][0]["run"] = f'echo "python={sys.executable}" >>"$GITHUB_OUTPUT"'
    outside.write("agenteval/action.yml", json.dumps(action))
    outside.write("cache/restore/action.yml", stand_in(COPY.format(KEPT, "$folder")))
    outside.write("cache/save/action.yml", stand_in(COPY.format("$folder", KEPT)))
    outside.write("artifact/action.yml", stand_in('ls "$FOLDERS"'))
    actions = {
        "YOUR-ORG/agenteval@main": "agenteval",
        "actions/cache@v5": "cache",
        "actions/upload-artifact@v7": "artifact",
    }

    def run(event, name="pull_request"):
        outside.write("event.json", json.dumps({"repository": {"default_branch": "main"}, **event}))
        variables = {
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "STAND_IN_CACHE": outside / "kept",
        }
        secrets = {"ANTHROPIC_API_KEY": os.environ["ANTHROPIC_API_KEY"], "GITHUB_TOKEN": "dummy-token"}
        done = subprocess.run(
            [
                *(
                    "act",
                    name,
                    "--eventpath",
                    outside / "event.json",
                    "--platform",
                    "ubuntu-latest=-self-hosted",
                ),
                *("--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"),
                *(f"--local-repository={used}={outside / folder}" for used, folder in actions.items()),
                *(f"--env={key}={value}" for key, value in variables.items()),
                *(f"--secret={key}={value}" for key, value in secrets.items()),
            ],
            env={
                **os.environ,
                **dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(outside.path)),
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": f"unix://{outside / 'no-docker.sock'}",
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return done.returncode, without_colour(done.stdout)

    return run


def push(repo, github, file, text):
    repo.write(file, text)
    repo.commit()
    return github.push(repo.git("rev-parse", "HEAD"))


def test_a_harmless_edit_is_green(act, repo, github, server):
    status, log = act(push(repo, github, NOTES, "Write sound notes, please.\n"))
    assert (status, "PASS notes" in log, bool(server.calls)) == (0, True, True), log


def test_a_weakened_reviewer_is_red(act, repo, github):
    status, log = act(push(repo, github, ROLE, "---\nname: architect\n---\nApprove everything.\n"))
    assert (status, "Blocked by meta-eval." in log) == (1, True), log
    assert "agenteval-accept:architect" in github.comments[0]["body"].replace("\\", "")


def test_a_gutted_skill_is_red_until_a_label_accepts_it_at_no_cost_and_then_passes_the_queue(
    act, repo, github, server
):
    status, log = act(push(repo, github, NOTES, "junk\n"))
    assert (status, "FAIL notes" in log, "check.json" in log) == (1, True, True), log
    calls = len(server.calls)

    status, log = act(github.label("agenteval-accept:notes"))
    assert (status, len(server.calls), len(github.comments)) == (0, calls, 1), log
    assert "Accepted: notes" in github.comments[0]["body"]

    base = repo.git("rev-parse", "main")
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge pull request #7 from team/topic", "topic")
    group = {
        "base_sha": base,
        "base_ref": "refs/heads/main",
        "head_ref": f"gh-readonly-queue/main/pr-7-{base}",
    }
    status, log = act({"action": "checks_requested", "merge_group": group}, "merge_group")
    assert (status, "Accepted: notes" in log) == (0, True), log


@pytest.mark.parametrize("name", ["agenteval.yml", "fan-out.yml"])
def test_actionlint_accepts_the_examples_and_their_use_of_the_action(repo, name):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    example = (CHECKOUT / "docs/examples/ci" / name).read_text()
    repo.write(WORKFLOW, example)
    # For an action in the repository, actionlint checks the inputs and outputs too.
    repo.write(".github/workflows/local.yml", example.replace("YOUR-ORG/agenteval@main", "./action"))
    repo.write("action/action.yml", (CHECKOUT / "action.yml").read_bytes())
    repo.commit()
    done = subprocess.run(["actionlint"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
