"""The HTML report: one page with no script, whose policy allows its own style sheet and nothing else."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from agenteval.core.escape import printable
from agenteval.core.result import RunResult
from agenteval.files.templates import render, render_pieces
from agenteval.reports.html_grid import grid
from agenteval.reports.html_layout import case_views
from agenteval.reports.html_plots import plots
from agenteval.reports.skills import how_to_accept, standing_alone

_OUTCOMES = {
    0: ("pass", "Passed"),
    1: ("fail", "Failed"),
    2: ("error", "Wrong input"),
    3: ("error", "Not judged"),
    130: ("error", "Interrupted"),
}


def html_pieces(result: RunResult[Any], *, linked: bool = False) -> Iterator[str]:
    """`linked` says that the page will lie in the run folder, so it can link to the evidence."""
    most_scores = max((len(output.scores) for case in result.cases for output in case.outputs), default=0)
    style = render("reports/html/style.css.j2", most_scores=most_scores)
    tone, outcome = _outcome(result)
    views = case_views(result)
    positions = {view.case.id: position for position, view in enumerate(views)}
    page = render_pieces(
        "reports/html/page.html.j2",
        result=result,
        views=views,
        views_of=lambda ids: [views[positions[id]] for id in ids if id in positions],
        counts=Counter(case.status for case in result.cases),
        tone=tone,
        outcome=outcome,
        plots=plots,
        grid=grid,
        to_accept=how_to_accept(result),
        linked=linked,
        style=style,
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )
    return map(printable, page)


def _outcome(result: RunResult[Any]) -> tuple[str, str]:
    """Exit status 0 reads as a pass only if something passed and nothing was left in doubt."""
    statuses = {case.status for case in standing_alone(result)} - {"skipped"}
    if result.exit_code == 0 and (statuses != {"pass"} or result.coverage):
        return ("inconclusive", "Not blocking") if statuses else ("skipped", "Nothing to run")
    return _OUTCOMES[result.exit_code]
