from pathlib import Path
from typing import Annotated, Any

import typer

from agenteval import api
from agenteval.cli.flags import SHARED, workflow_command

ORDER = 63


def register(app: typer.Typer) -> None:
    @workflow_command(
        app, "report", example="agenteval report --html", without=SHARED.keys() - {"root", "json", "junit"}
    )
    def report(
        runs: Annotated[
            list[str] | None,
            typer.Argument(
                metavar="RUN",
                help="A run id or its start, a run folder, a result.json, or a folder of shards. Default: the latest.",
            ),
        ] = None,
        html: Annotated[
            bool, typer.Option("--html", help="Write one offline page: report.html in the run folder.")
        ] = False,
        out: Annotated[
            Path | None, typer.Option(metavar="FILE", help="With --html, write the page here instead.")
        ] = None,
        markdown: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Also write the Markdown report.")
        ] = None,
        alone: Annotated[
            bool, typer.Option("--alone", help="Show one shard by itself, without merging.")
        ] = False,
        **options: Any,
    ) -> "api.RunResult[Any]":
        """Show a stored run again, or merge its shards.

        It makes no calls, and exits with the run's own status.
        """
        runs = runs or []
        if out and not html:
            raise api.InputError("--out says where the HTML page goes", remedy="Add --html.")
        # `--html page.html` is what people type, and no run has such a name.
        pages = [run for run in runs if run.lower().endswith((".html", ".htm"))]
        if html and pages and not out:
            runs.remove(pages[0])
            out = Path(pages[0])
        return api.report(runs, html=out or html, markdown=markdown, alone=alone, **options)
