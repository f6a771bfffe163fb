from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import option


@command("agenteval init --hooks", only=["root", "dry_run", "json", "junit"])
def init(
    hooks: Annotated[bool, option("--hooks", "Also install git hooks for merges and pushes.")] = False,
    ci: Annotated[
        bool, option("--ci", "Also write a GitHub workflow whose one job runs every gate.")
    ] = False,
    allow_commands: Annotated[
        bool, option("--allow-commands", "Write this flag into the hooks and the workflow.")
    ] = False,
) -> None:
    """Write starter settings, a scenario and an A/B definition.

    It looks for the repository's roles, skills and specs, and overwrites nothing.
    """
