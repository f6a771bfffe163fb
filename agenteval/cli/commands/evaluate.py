import sys
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import MAIN, workflow_command

ORDER = 20

_WORK, _CRITERIA, _REVISING = "The work", "Criteria", "Revising"


def _option(name: str, metavar: str, panel: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def register(app: typer.Typer) -> None:
    @workflow_command(
        app,
        "evaluate",
        example="agenteval evaluate package.md",
        panel=MAIN,
        without=("trials", "shard"),
    )
    def evaluate(
        package: Annotated[
            str | None,
            typer.Argument(
                help="A file labelled GENERATOR OUTPUT, GENERATOR CLAIM and EVALUATION CRITERIA. Default: stdin."
            ),
        ] = None,
        output: Annotated[
            str | None,
            _option("--output", "FILE", _WORK, "The work itself, in place of a package. - is stdin."),
        ] = None,
        task: Annotated[
            str | None,
            _option("--task", "TEXT", _WORK, "What was asked for. Scope creep is judged against it."),
        ] = None,
        task_file: Annotated[
            str | None, _option("--task-file", "FILE", _WORK, "The same, from a file.")
        ] = None,
        claim: Annotated[
            str | None,
            _option("--claim", "TEXT", _WORK, "What its author says of it. The judge never sees this."),
        ] = None,
        criterion: Annotated[
            list[str] | None,
            _option("--criterion", "TEXT", _CRITERIA, "Something that must hold. Repeatable."),
        ] = None,
        blocking: Annotated[
            list[str] | None,
            _option("--blocking", "TEXT", _CRITERIA, "A criterion whose failure means REJECT. Repeatable."),
        ] = None,
        rubric: Annotated[
            str | None,
            _option("--rubric", "NAME|FILE", _CRITERIA, "code, content, research, or a file of criteria."),
        ] = None,
        check: Annotated[
            list[str] | None,
            _option(
                "--check",
                "[NAME=]COMMAND",
                _CRITERIA,
                "A command that must exit 0, such as tests=pytest. Repeatable.",
            ),
        ] = None,
        waive: Annotated[
            list[str] | None,
            _option(
                "--waive",
                "NAME",
                _CRITERIA,
                "Go without a check, or placeholders, stubs or scope. Repeatable.",
            ),
        ] = None,
        worker: Annotated[
            str | None,
            _option("--worker", "MODEL", _REVISING, "A model that makes the changes after REVISE."),
        ] = None,
        reviser: Annotated[
            str | None,
            _option(
                "--reviser", "COMMAND", _REVISING, "A command that reads the changes on stdin and makes them."
            ),
        ] = None,
        revisions: Annotated[
            int, _option("--revisions", "N", _REVISING, "Escalate after this many, from 0 to 2. Default: 2.")
        ] = 2,
        write_to: Annotated[
            str | None,
            _option(
                "--write-to", "FILE", _REVISING, "Write each round here for the checks. Only ACCEPT stays."
            ),
        ] = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Should this piece of work go ahead?

        A fresh judge scores each criterion with a quote, checks really run, and code derives ACCEPT, REVISE or
        REJECT. Only ACCEPT exits 0.
        """
        if package is None and output is None and sys.stdin and not sys.stdin.isatty():
            package = "-"
        return api.evaluate(
            package,
            output=output,
            task=task,
            task_file=task_file,
            claim=claim,
            criteria=criterion or (),
            blocking=blocking or (),
            rubric=rubric,
            checks=check or (),
            waive=waive or (),
            worker=worker,
            reviser=reviser,
            revisions=revisions,
            write_to=write_to,
            **options,
        )
