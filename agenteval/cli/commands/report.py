from pathlib import Path
from typing import Annotated

from agenteval import api
from agenteval.cli.declare import Values, command
from agenteval.cli.flags import argument, option


def _find_page(arguments: Values) -> None:
    runs, out = arguments.get("runs", []), arguments.pop("out", None)
    if out and not arguments["html"]:
        raise api.InputError("--out says where the HTML page goes", remedy="Add --html.")
    # `--html page.html` is what people type, and no run has such a name.
    pages = [run for run in runs if run.lower().endswith((".html", ".htm"))]
    if arguments["html"] and pages and not out:
        runs.remove(out := pages[0])
    arguments["html"] = out or arguments["html"]


@command("agenteval report --html", only=["root", "json", "junit"], adjust=_find_page)
def report(
    runs: Annotated[
        list[str] | None,
        argument(
            "A run id or its start, a run folder, a result.json, or a folder of shards. Default: the latest.",
            "RUN",
        ),
    ] = None,
    html: Annotated[bool, option("--html", "Write one offline page: report.html in the run folder.")] = False,
    out: Annotated[Path | None, option("--out FILE", "With --html, write the page here instead.")] = None,
    markdown: Annotated[Path | None, option("--markdown FILE", "Also write the Markdown report.")] = None,
    brief: Annotated[
        bool,
        option("--brief", "With --markdown, fit a pull-request comment: failures first, the rest counted."),
    ] = False,
    labels: Annotated[
        Path | None,
        option(
            "--labels FILE",
            "Write the judged scores as .csv or .jsonl, for you to label and `calibrate` to read.",
        ),
    ] = None,
    alone: Annotated[bool, option("--alone", "Show one shard by itself, without merging.")] = False,
) -> None:
    """Show a stored run again, or merge its shards.

    It makes no calls, and exits with the run's own status.
    """
