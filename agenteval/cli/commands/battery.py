from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import MAIN, SHARED, with_example, workflow_command

ORDER = 50

_QUESTION = "Does my agent find grounded answers, and decline when it should?"
_EXAMPLE = "agenteval battery run --driver baseline"


def _option(name: str, metavar: str | None, text: str, panel: str | None = None) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def _investigator(name: str, metavar: str | None, text: str) -> Any:
    return _option(name, metavar, text, "The investigator")


def _threshold(name: str, text: str) -> Any:
    return _option(name, "SHARE", text, "Thresholds, from 0 to 1")


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
    app.add_typer(
        group,
        name="battery",
        help=_QUESTION,
        short_help=with_example(_QUESTION, _EXAMPLE),
        rich_help_panel=MAIN,
    )

    @workflow_command(
        group, "run", example=_EXAMPLE, panel=None, group="battery", without=("allow_commands",)
    )
    def run(
        ids: Annotated[list[str] | None, typer.Argument(help="Case ids. Default: every case.")] = None,
        category: Annotated[
            list[str] | None, _option("--category", "NAME", "Only cases of this category. Repeatable.")
        ] = None,
        tag: Annotated[
            list[str] | None, _option("--tag", "NAME", "Only cases with this tag. Repeatable.")
        ] = None,
        cases: Annotated[Path | None, _option("--cases", "DIR", "Your own cases, a folder each.")] = None,
        labels: Annotated[
            Path | None, _option("--labels", "DIR", "Their labels, outside every case.")
        ] = None,
        check_meaning: Annotated[
            bool | None,
            _option(
                "--check-meaning/--no-check-meaning",
                None,
                "Have the judge check proposals against the labels. Default: with a model driver or --judge.",
            ),
        ] = None,
        driver: Annotated[
            str | None,
            _investigator("--driver", "NAME", "baseline (default), scripted, model, claude-code or command."),
        ] = None,
        model: Annotated[
            str | None,
            _investigator("--model", "MODEL", "For the model and claude-code drivers. Default: sonnet."),
        ] = None,
        script: Annotated[
            Path | None, _investigator("--script", "FILE", "Calls for the scripted driver.")
        ] = None,
        command: Annotated[
            str | None,
            _investigator(
                "--command", "CMD", "Your agent, given an MCP server at $BATTERY_MCP_URL. Not sandboxed."
            ),
        ] = None,
        max_steps: Annotated[
            int, _investigator("--max-steps", "N", "Tool calls in one investigation. Default: 30.")
        ] = 30,
        max_case_cost: Annotated[
            float, _investigator("--max-case-cost", "USD", "Spending on one investigation. Default: 1.")
        ] = 1.0,
        min_precision: Annotated[
            float | None, _threshold("--min-precision", "Grounded-proposal precision.")
        ] = None,
        min_correct_declines: Annotated[
            float | None, _threshold("--min-correct-declines", "Correct-decline rate.")
        ] = None,
        min_conflict_recall: Annotated[
            float | None, _threshold("--min-conflict-recall", "Conflict-detection recall.")
        ] = None,
        max_unsupported: Annotated[
            float | None, _threshold("--max-unsupported", "Unsupported-claim rate.")
        ] = None,
        min_answered: Annotated[
            float | None, _threshold("--min-answered", "Answerable cases answered.")
        ] = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Measure an investigator on 30 cases, or on your own, beside a baseline.

        Nothing fails the run but a threshold that you set. --timeout is the time for one whole investigation.
        """
        return api.battery_run(
            ids or (),
            driver=driver,
            model=model,
            script=script,
            command=command,
            cases=cases,
            labels=labels,
            categories=category or (),
            tags=tag or (),
            max_steps=max_steps,
            max_case_cost=max_case_cost,
            check_meaning=check_meaning,
            min_precision=min_precision,
            min_correct_declines=min_correct_declines,
            min_conflict_recall=min_conflict_recall,
            max_unsupported=max_unsupported,
            min_answered=min_answered,
            **options,
        )

    @workflow_command(
        group,
        "conformance",
        example="agenteval battery conformance",
        panel=None,
        group="battery",
        without=SHARED.keys() - {"root", "jobs", "strict", "dry_run", "json", "junit"},
    )
    def conformance(**options: Any) -> "api.RunResult[Any]":
        """Check the eight invariants of the investigation protocol, with no model and no network."""
        return api.battery_conformance(**options)
