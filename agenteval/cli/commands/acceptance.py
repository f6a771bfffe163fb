from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import MAIN, Changed, workflow_command

ORDER = 30


def register(app: typer.Typer) -> None:
    @workflow_command(
        app,
        "acceptance",
        example="agenteval acceptance docs/changes",
        panel=MAIN,
        without=("strict", "trials", "allow_commands"),
        advisory=True,
    )
    def acceptance(
        paths: Annotated[list[str] | None, typer.Argument(help="Specs, or folders that hold them.")] = None,
        tests: Annotated[
            list[str] | None,
            typer.Option(
                metavar="GLOB", help="Test files to check coverage against, from the root. Repeatable."
            ),
        ] = None,
        test_content: Annotated[
            str | None, typer.Option(metavar="TEXT", help="Test code to check coverage against.")
        ] = None,
        changed: Changed = None,
        only_specs: Annotated[
            bool,
            typer.Option("--only-specs", help="Pass over named files that lack a spec's name. For hooks."),
        ] = False,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Can this spec's success be measured?

        Blocks only on NOT_MEASURABLE with high confidence. Everything else, an outage included, is advisory.
        """
        return api.acceptance(
            paths or (),
            tests=tests or (),
            test_content=test_content,
            changed=changed,
            only_specs=only_specs,
            **options,
        )
