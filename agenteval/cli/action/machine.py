"""Making a GitHub runner ready. A failure here only warns, since the command says what it lacks."""

import base64
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from agenteval.cli.action.github import GitHub
from agenteval.cli.action.step import annotate
from agenteval.core.errors import InputError, NotJudged
from agenteval.files import git
from agenteval.files.config import configure


def ref_with_history(root: Path, ref: str) -> str:
    """actions/checkout gives one commit and no local branch, so fetch the rest and take `main` as `origin/main`."""
    shallow = git.ask(root, "rev-parse", "--is-shallow-repository") == "true"
    if (shallow or not _known(root, ref)) and git.ask(root, "remote", "get-url", "origin"):
        fetch = ["fetch", "--quiet", "--tags", "--no-recurse-submodules", *["--unshallow"] * shallow]
        env = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        try:
            git.run(root, *fetch, "origin", "+refs/heads/*:refs/remotes/origin/*", env=env)
        except InputError as error:
            annotate("warning", f"The history was not fetched: {error.cause}. Check out with fetch-depth: 0.")
    return _known(root, ref) or ref


def fetch_commit(root: Path, commit: str, github: GitHub) -> bool:
    """Whether a commit is here, after fetching it if no branch has it, as after a squash or a forced push."""
    login = base64.b64encode(f"x-access-token:{github.token}".encode()).decode()
    with_token = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"http.{github.server}/.extraheader",
        "GIT_CONFIG_VALUE_0": f"AUTHORIZATION: basic {login}",
    }
    for credentials in ({}, with_token):  # the checkout may have kept its own, and two are refused
        if not git.commit_id(root, commit):
            with suppress(InputError):
                fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--end-of-options")
                git.run(
                    root,
                    *fetch,
                    "origin",
                    commit,
                    env={**os.environ, "GIT_TERMINAL_PROMPT": "0", **credentials},
                )
    return bool(git.commit_id(root, commit))


def _known(root: Path, ref: str) -> str | None:
    return next((name for name in (ref, f"origin/{ref}") if git.commit_id(root, name)), None)


def set_up_sandbox(root: Path) -> None:
    if sys.platform == "linux" and _sandbox_fault(root):
        if not shutil.which("bwrap"):
            _as_root("apt-get", "update", "-qq")
            _as_root("apt-get", "install", "-y", "-qq", "--no-install-recommends", "bubblewrap")
        # The setting is the whole machine's, so it is changed only on one that is thrown away after the job.
        if os.environ.get("RUNNER_ENVIRONMENT") == "github-hosted" and _sandbox_fault(root):
            _as_root("sysctl", "-q", "-w", "kernel.apparmor_restrict_unprivileged_userns=0")
    if fault := _sandbox_fault(root):
        annotate("warning", fault)


def _sandbox_fault(root: Path) -> str | None:
    from agenteval.subjects.execution.sandbox import find_sandbox

    try:
        find_sandbox(configure({"root": root}))
    except NotJudged as fault:
        return str(fault)
    return None


def _as_root(*command: str) -> None:
    line = ("sudo", "-n", *command) if os.geteuid() else command
    if shutil.which(line[0]):
        subprocess.run(line, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
