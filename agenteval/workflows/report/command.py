"""`report`: a stored run shown again, or the shards of one merged. It makes no calls."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError
from agenteval.core.records import as_list
from agenteval.core.result import RunResult
from agenteval.core.usage import plural
from agenteval.files.config import configure
from agenteval.files.paths import StrPath, shown
from agenteval.reports.brief import brief_report
from agenteval.reports.markdown import markdown_pieces
from agenteval.reports.views import write_junit, write_view
from agenteval.runs.observer import current_observer
from agenteval.runs.store import Store
from agenteval.workflows.report.loading import latest, load, results_named
from agenteval.workflows.report.merging import merge

PAGE = "report.html"


def report(
    runs: StrPath | Sequence[StrPath] = (),
    *,
    html: bool | StrPath = False,
    markdown: StrPath | None = None,
    brief: bool = False,
    junit: StrPath | None = None,
    labels: StrPath | None = None,
    alone: bool = False,
    root: StrPath | None = None,
) -> RunResult[Any]:
    """Read a stored run, by default the latest, and write it in other forms. It keeps its exit status.

    A run is an id, the start of one, a folder or a result file. Shards are merged into a new stored run,
    unless `alone` asks for one by itself. `html` is a file, or True for `report.html` in the run folder.
    `brief` makes the `markdown` file fit a pull-request comment. `labels` gets the judged scores, for a
    person to label and `calibrate` to read.
    """
    if brief and not markdown:
        raise InputError("--brief shortens the Markdown report", remedy="Add --markdown FILE.")
    config = configure({"root": root})
    store = Store(config.store)
    files = [file for run in as_list(runs) for file in results_named(store, run)]
    found = [load(config.root, file) for file in files or latest(store, with_shards=not alone)]
    if alone and len(found) > 1:
        raise InputError(f"--alone shows one run, and {len(found)} were found", remedy="Name one.")
    whole = len(found) == 1 and (alone or found[0].result.shard is None)
    run = found[0] if whole else merge(found, config)
    if any(
        path and path is not True and Path(path).resolve() == run.file for path in (markdown, html, junit)
    ):
        raise InputError(
            "this is the stored result itself", file=run.file, remedy="Write the report elsewhere."
        )

    def write(name: str, path: Path, text: Iterable[str]) -> None:
        write_view(name, path, text)
        if (listed := shown(config.root, path.parent.resolve() / path.name)) not in run.result.reports:
            run.result.reports.append(listed)

    if labels:
        from agenteval.workflows.report.labels import write_labels

        rows = plural(write_labels(run.result, Path(labels)), "row")
        current_observer().notice(
            f"{labels} has {rows} to label, the doubtful ones first. Under `label`, write met if the criterion is "
            f"true of the text, and unmet if not. Then run: agenteval calibrate {shlex.quote(str(labels))}"
        )
    if markdown:
        text = brief_report(run.result) if brief else markdown_pieces(run.result, config)
        write("The report", Path(markdown), text)
    if html:
        from agenteval.reports.html import html_pieces

        beside = run.folder / PAGE if run.folder else run.file.with_suffix(".html")
        if html is True and beside.is_symlink():
            raise InputError("it is a link", file=beside, remedy="Remove it, or pass --out.")
        page = beside if html is True else Path(html)
        write("The page", page, html_pieces(run.result, linked=page.parent.resolve() == run.folder))
    write_junit({"junit": junit}, run.result)
    return run.result
