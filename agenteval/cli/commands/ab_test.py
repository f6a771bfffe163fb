from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import MAIN, Changed, workflow_command

ORDER = 40


def register(app: typer.Typer) -> None:
    @workflow_command(
        app,
        "ab-test",
        example="agenteval ab-test _docs/model-tests/writers.md commit-message --trials 10",
        panel=MAIN,
        without=("allow_commands",),
    )
    def ab_test(
        file: Annotated[
            Path | None, typer.Argument(help="A definition file. Default: those that the settings name.")
        ] = None,
        name: Annotated[str | None, typer.Argument(help="Run the cases whose name contains this.")] = None,
        out: Annotated[
            Path | None,
            typer.Option(
                metavar="DIR", help="For outputs and the report. Default: _docs/model-tests/results."
            ),
        ] = None,
        margin: Annotated[
            float | None,
            typer.Option(
                metavar="POINTS", help="With --trials, the drop that a PASS rules out. Default: 10."
            ),
        ] = None,
        changed: Changed = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Does this skill or agent still work on a cheaper model?

        Runs each case on both models, scores every criterion with a quote, and says PASS, FAIL or
        INCONCLUSIVE. Only FAIL exits 1. One trial shows little: use --trials 10 to decide.
        """
        return api.ab_test(file, name, out=out, margin=margin, changed=changed, **options)
