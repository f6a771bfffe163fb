"""`init --ci`: the GitHub workflow."""

import json
from pathlib import Path

from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.paths import find_root, inside
from agenteval.files.templates import render

WORKFLOW = ".github/workflows/agenteval.yml"
NEXT_STEPS = (
    f"In {WORKFLOW}, replace YOUR-ORG/agenteval with your copy of agenteval. Then add the secret "
    "ANTHROPIC_API_KEY, and require the check named agenteval."
)


def workflow_for(config: Config) -> tuple[Path, str]:
    """Its path, which is at the top of the repository whatever the root, and its text."""
    top = find_root(config.root)
    trunk = (git.ask(top, "symbolic-ref", "--short", "refs/remotes/origin/HEAD") or "").removeprefix(
        "origin/"
    )
    inputs = {"allow-commands": "true"} if config.allow_commands else {}
    if config.root != top:
        inputs["working-directory"] = json.dumps(config.root.relative_to(top).as_posix())
    branches = "main, master" if trunk in ("", "main", "master") else json.dumps(trunk)
    return inside(top, WORKFLOW), render("init/workflow.yml.j2", branches=branches, inputs=inputs)
