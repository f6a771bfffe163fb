from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import workflow_command

ORDER = 60


def register(app: typer.Typer) -> None:
    @workflow_command(
        app,
        "outcome",
        example="agenteval outcome spec.md --base main --test-output tests.log",
        without=("strict", "trials", "allow_commands"),
        advisory=True,
    )
    def outcome(
        paths: Annotated[list[Path], typer.Argument(help="The spec, or a folder of one change's specs.")],
        diff: Annotated[
            str | None, typer.Option(metavar="FILE", help="The change, as a diff. - is standard input.")
        ] = None,
        base: Annotated[
            str | None,
            typer.Option(
                metavar="REF", help="Or take everything since the merge base with REF, new files too."
            ),
        ] = None,
        test_output: Annotated[
            str | None, typer.Option(metavar="FILE", help="What the tests printed. - is standard input.")
        ] = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Did the work meet its spec?

        Blocks only on NOT_SATISFIED with high confidence, and never when the evidence had to be cut.
        Everything else, an outage included, is advisory.
        """
        return api.outcome(paths, diff=diff, base=base, test_output=test_output, **options)
