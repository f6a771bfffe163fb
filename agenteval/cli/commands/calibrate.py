from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import workflow_command

ORDER = 62


def _threshold(text: str) -> Any:
    return typer.Option(metavar="0..1", help=text, rich_help_panel="Thresholds")


def register(app: typer.Typer) -> None:
    @workflow_command(
        app,
        "calibrate",
        example="agenteval calibrate --judge sonnet --judge haiku",
        without=("judge", "strict", "trials", "allow_commands"),
    )
    def calibrate(
        labels: Annotated[
            Path | None,
            typer.Argument(
                help="JSON Lines or CSV with text, criterion, label and group. Default: the bundled set."
            ),
        ] = None,
        judge: Annotated[
            list[str] | None,
            typer.Option(
                metavar="MODEL",
                help="A judge to measure. Repeat it to compare several. Default: sonnet.",
                rich_help_panel="Models",
            ),
        ] = None,
        min_accuracy: Annotated[float | None, _threshold("The least share of scores that agree.")] = None,
        max_false_pass: Annotated[float | None, _threshold("The most unmet items scored as met.")] = None,
        max_false_fail: Annotated[float | None, _threshold("The most met items scored as unmet.")] = None,
        min_kappa: Annotated[float | None, _threshold("The least agreement beyond chance.")] = None,
        max_false_block: Annotated[float | None, _threshold("The most sound or weak specs blocked.")] = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Can I trust this judge?

        Scores labelled items as the other commands would, and shows each disagreement. Thresholds make it a gate.
        """
        return api.calibrate(
            labels,
            judges=judge or (),
            min_accuracy=min_accuracy,
            max_false_pass=max_false_pass,
            max_false_fail=max_false_fail,
            min_kappa=min_kappa,
            max_false_block=max_false_block,
            **options,
        )
