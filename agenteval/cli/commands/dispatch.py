from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import workflow_command

ORDER = 61


def register(app: typer.Typer) -> None:
    @workflow_command(app, "dispatch", example="agenteval dispatch plan.yaml", without=("trials", "shard"))
    def dispatch(
        plan: Annotated[
            Path, typer.Argument(help="A YAML file of tasks, their workers, criteria and needs.")
        ],
        worker: Annotated[
            str | None,
            typer.Option(metavar="MODEL", help="The worker for tasks that name none of their own."),
        ] = None,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Run a graph of tasks, passing on only accepted work.

        Each task is written, judged and revised at most twice. One that is not accepted stops its own branch and
        leaves an escalation; the other branches go on.
        """
        return api.dispatch(plan, worker=worker, **options)
