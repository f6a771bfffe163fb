"""`init --ci`, and the flag that `init` writes into the hooks and the workflow."""

from ruamel.yaml import YAML

from agenteval.onboarding.workflow import WORKFLOW
from tests.support.repo import CHECKOUT


def test_the_written_workflow_is_the_documented_one_and_its_job_cannot_be_skipped(cli, repo):
    repo.commit()
    assert cli("init --ci").status == 0
    assert (repo / WORKFLOW).read_text() == (CHECKOUT / "docs/examples/ci/agenteval.yml").read_text()
    ((name, job),) = YAML(typ="safe").load(repo / WORKFLOW)["jobs"].items()
    assert name == "agenteval" and not {"if", "needs", "continue-on-error"} & job.keys()


def test_the_root_the_default_branch_and_allowing_commands_are_written_in(cli, repo):
    repo.write("my app/README.md", "An app.\n")
    repo.commit()
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert cli("init --ci --hooks --allow-commands --root 'my app'").status == 0
    workflow = YAML(typ="safe").load(repo / WORKFLOW)
    assert workflow["on"]["push"] == {"branches": ["trunk"]}
    assert workflow["jobs"]["agenteval"]["steps"][1]["with"] == {
        "allow-commands": True,
        "working-directory": "my app",
    }
    assert "agenteval hook $push --allow-commands --root" in (repo / ".git/hooks/pre-push").read_text()


def test_an_existing_hook_is_not_changed_to_allow_commands(cli, repo):
    repo.commit()
    cli("init --hooks")
    assert "Add --allow-commands after" in cli("init --hooks --allow-commands").out
    assert "--allow-commands" not in (repo / ".git/hooks/pre-push").read_text()
    assert cli("init --allow-commands").status == 2
