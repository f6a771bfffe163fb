"""The ref that an event's change is judged against."""

from pathlib import Path

from agenteval.cli.action.github import GitHub
from agenteval.cli.action.machine import fetch_commit, ref_with_history
from agenteval.core.errors import InputError
from agenteval.files import git


def base_of(github: GitHub, root: Path) -> str:
    event = github.event
    if pull := github.pull_request:
        base = _branch(root, pull.get("base", {}).get("ref"), pull.get("base", {}).get("sha"))
        head = pull.get("head", {}).get("sha")
        if head and git.ask(root, "merge-base", "--is-ancestor", "--end-of-options", head, "HEAD") is None:
            raise InputError(
                "the checkout does not hold the pull request's commit, so its change would go unjudged",
                remedy="Run on `pull_request`, and give actions/checkout no `ref`.",
            )
        return base
    if group := event.get("merge_group"):
        # The group's own base is the entry ahead of it in the queue, and that may merge along with it.
        branch = _branch(root, group.get("base_ref"), group.get("base_sha"))
        return (
            git.ask(root, "merge-base", "--end-of-options", branch, group.get("base_sha") or branch) or branch
        )
    default = event.get("repository", {}).get("default_branch")
    if github.event_name != "push" or (default and event.get("ref") != f"refs/heads/{default}"):
        # Any other branch answers for all its commits, or a second push would turn its check green.
        return _branch(root, default, event.get("before"))
    before = str(event.get("before", ""))
    if not before.strip("0"):  # the first push, which has no earlier version
        return "HEAD"
    ref_with_history(root, before)
    fetch_commit(root, before, github)  # after a forced push no branch has it
    return before


def _branch(root: Path, name: str | None, otherwise: str | None) -> str:
    """The remote's branch, or else the commit that the event gives."""
    for ref in (name and f"origin/{name.removeprefix('refs/heads/')}", name, otherwise):
        if ref and git.commit_id(root, found := ref_with_history(root, ref)):
            return found
    raise InputError(
        "the base of this change was not found",
        remedy="Check out with fetch-depth: 0, or name a ref in the input `against`.",
    )
