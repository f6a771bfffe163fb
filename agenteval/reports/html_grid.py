"""The grid of criteria by trials, with both sides abreast, in which a collapse shows at a glance."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.core.ab_test.case import AbTestCase, CriterionCount
from agenteval.core.ab_test.outputs import was_stopped
from agenteval.core.result import Output
from agenteval.reports.html_layout import CaseView

# By the class that colours a cell: its sign, and its meaning in the legend.
LEGEND = {"pass": ("+", "right"), "fail": ("x", "wrong"), "skipped": ("=", "tie"), "error": ("!", "no score")}


@dataclass(frozen=True)
class Cell:
    """One criterion in one output. `tone` is a key of LEGEND."""

    tone: str
    title: str
    stored: bool

    @property
    def sign(self) -> str:
        return LEGEND[self.tone][0]


@dataclass(frozen=True)
class GridRow:
    """One criterion's row of the grid.

    `sides` has a cell for each output of each side, and the sides may have run unequally often.
    """

    criterion: CriterionCount
    sides: list[list[Cell]]


@dataclass(frozen=True)
class Grid:
    labels: list[str]
    prompts: list[tuple[CaseView, list[GridRow]]]

    @property
    def legend(self) -> list[Cell]:
        """Only the kinds of cell that the grid has."""
        cells = [cell for _, rows in self.prompts for row in rows for side in row.sides for cell in side]
        tones = {cell.tone for cell in cells}
        kinds = [Cell(tone, meaning, False) for tone, (_, meaning) in LEGEND.items() if tone in tones]
        return kinds + [Cell("pass", "from the store", True)] * any(cell.stored for cell in cells)


def grid(views: Sequence[CaseView]) -> Grid | None:
    """For the ab-test cases among these that have scores or ties. Those that lost most come first."""
    cases = [
        (view, view.case)
        for view in views
        if isinstance(view.case, AbTestCase) and any(each.scores or each.tie for each in view.case.outputs)
    ]
    if not cases:
        return None
    cases.sort(key=lambda pair: -_loss(pair[1]))
    sides = [[case.baseline for _, case in cases], [case.proposed for _, case in cases]]
    labels = list(dict.fromkeys(side.label for column in sides for side in column if side))
    return Grid(labels, [(view, _rows(case, labels)) for view, case in cases])


def _loss(case: AbTestCase) -> float:
    before, after = (side.judged if side else 0 for side in (case.baseline, case.proposed))
    if not (before and after):
        return 0
    return sum(each.baseline / before - each.proposed / after for each in case.criteria)


def _rows(case: AbTestCase, labels: Sequence[str]) -> list[GridRow]:
    sides = [[each for each in case.outputs if each.label == label or each.tie] for label in labels]
    return [
        GridRow(criterion, [[_cell(output, criterion) for output in outputs] for outputs in sides])
        for criterion in case.criteria
    ]


def _cell(output: Output, criterion: CriterionCount) -> Cell:
    if score := next((each for each in output.scores if each.id == criterion.id), None):
        tone, word = "pass" if score.good else "fail", score.word
    elif output.tie:
        tone, word = "skipped", "a tie, since it reached nothing that differs"
    else:
        tone, word = "error", "cut off or refused" if was_stopped(output) else "not judged"
    return Cell(tone, f"Trial {output.trial}{', from the store' * output.reused}: {word}", output.reused)
