"""The grid of criteria by trials, with both sides abreast, in which a collapse shows at a glance."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.core.ab_test.case import AbTestCase, CriterionCount
from agenteval.core.rubric import Score
from agenteval.reports.html_layout import CaseView


@dataclass(frozen=True)
class GridRow:
    """`sides` holds each side's score in each trial. None was not judged, or not run."""

    criterion: CriterionCount
    sides: list[list[Score | None]]


@dataclass(frozen=True)
class Grid:
    labels: list[str]
    trials: int
    prompts: list[tuple[CaseView, list[GridRow]]]


def grid(views: Sequence[CaseView]) -> Grid | None:
    """For the ab-test cases among these that have scores. Those that lost most come first."""
    cases = [
        (view, view.case)
        for view in views
        if isinstance(view.case, AbTestCase) and any(output.scores for output in view.case.outputs)
    ]
    if not cases:
        return None
    cases.sort(key=lambda pair: sum(each.proposed - each.baseline for each in pair[1].criteria))
    sides = [[case.baseline for _, case in cases], [case.proposed for _, case in cases]]
    labels = list(dict.fromkeys(side.label for column in sides for side in column if side))
    trials = max(output.trial for _, case in cases for output in case.outputs)
    return Grid(labels, trials, [(view, _rows(case, labels, trials)) for view, case in cases])


def _rows(case: AbTestCase, labels: Sequence[str], trials: int) -> list[GridRow]:
    scores = {
        (output.label, output.trial, score.id): score for output in case.outputs for score in output.scores
    }
    return [
        GridRow(
            each, [[scores.get((label, trial + 1, each.id)) for trial in range(trials)] for label in labels]
        )
        for each in case.criteria
    ]
