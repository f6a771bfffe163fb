from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import MAIN, Changed, workflow_command

ORDER = 10


def register(app: typer.Typer) -> None:
    @workflow_command(app, "meta-eval", example="agenteval meta-eval all", panel=MAIN)
    def meta_eval(
        scenarios: Annotated[
            list[str] | None, typer.Argument(help="Scenario ids, or `all`, which is the default.")
        ] = None,
        reviewer_model: Annotated[
            str | None,
            typer.Option(
                metavar="MODEL", help="Every reviewer's model. Default: its role's own, else sonnet."
            ),
        ] = None,
        sample_team: Annotated[
            bool, typer.Option("--sample-team", help="Test the bundled team, not the repository's.")
        ] = False,
        save_baseline: Annotated[
            bool, typer.Option("--save-baseline", help="Record these results for later runs to compare with.")
        ] = False,
        changed: Changed = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Do your reviewers still catch what they should?

        Shows each reviewer work with a known flaw, or with none, and scores its verdict and its findings.
        With a saved baseline, only a new and confirmed failure fails the gate.
        """
        return api.meta_eval(
            scenarios or "all",
            reviewer_model=reviewer_model,
            sample_team=sample_team,
            save_baseline=save_baseline,
            changed=changed,
            **options,
        )
