from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import SHARED, workflow_command

ORDER = 70


def register(app: typer.Typer) -> None:
    kept = {"root", "dry_run", "json", "junit"}

    @workflow_command(app, "init", example="agenteval init --hooks", without=SHARED.keys() - kept)
    def init(
        hooks: Annotated[
            bool, typer.Option("--hooks", help="Also install git hooks for merges and pushes.")
        ] = False,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Write starter settings, a scenario and an A/B definition.

        It looks for the repository's roles, skills and specs, and overwrites nothing.
        """
        from agenteval.onboarding.init import init

        return init(hooks=hooks, **options)
