"""Cases arranged for the page: a trial's outputs side by side, and each text cut at the ends of its quotes.

Element ids are made of positions, never of names, so no text can clash with or forge one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.on_demand import OnDemand, ordered
from agenteval.core.result import Case, Output, RunResult, trouble
from agenteval.core.rubric import Score
from agenteval.core.transcript_text import sections, transcript_text
from agenteval.reports.html_quotes import Piece, Scored
from agenteval.reports.html_steps import Fold, edges, folds

ABREAST = 2
MOST_OPEN = 10  # only this many cases start with a trial unfolded

_ORDER = ("fail", "error", "inconclusive", "pass", "skipped")


@dataclass(frozen=True)
class Column:
    """Where the text is a transcript it has `folds` and no `pieces`. A reviewer with tools has both."""

    output: Output
    scores: list[Scored]
    pieces: list[Piece]
    folds: list[Fold]


@dataclass(frozen=True)
class SideBySide:
    """Outputs shown abreast, with a row for each criterion that any of them was scored on."""

    columns: list[Column]
    rows: list[tuple[Score, list[Scored | None]]]


@dataclass(frozen=True)
class TrialView:
    number: int
    outputs: list[Output]
    comparisons: list[SideBySide]
    open: bool


@dataclass(frozen=True)
class CaseView:
    case: Case
    id: str
    failure: bool  # kept by the failures-only filter
    unfold: bool

    @property
    def trials(self) -> list[TrialView]:
        """Made when the page reaches the case, and not kept: they hold its texts."""
        return _trials(self.case, self.id, unfold=self.unfold)


def case_views(result: RunResult[Any]) -> Sequence[CaseView]:
    """What fails the gate comes first. Within a status, the suite's order stands."""
    cases = ordered(result.cases, key=lambda case: (not result.blocks(case), _ORDER.index(case.status)))

    def view(number: int) -> CaseView:
        case = cases[number]
        failure = result.blocks(case) or case.status in ("fail", "error")
        return CaseView(case, f"c{number}", failure, unfold=number < MOST_OPEN)

    return OnDemand(len(cases), view)


def column(output: Output, id: str) -> Column:
    scores = [
        Scored(score, f"{id}-{number}", number, _span(output.text, score))
        for number, score in enumerate(output.scores)
    ]
    done, text = output.transcript, output.text
    if done is None:
        return Column(output, scores, _pieces(text, scores), [])
    # The first line holds a hash of the transcript, so no other text can pass for it.
    record = transcript_text(done)
    is_judged = text.partition("\n")[0] == record.partition("\n")[0]
    record = text if is_judged else record
    found = sections(record)
    steps = folds(done, found, record, _pieces(record, scores if is_judged else [], edges(found, record)))
    return Column(output, scores, [] if is_judged else _pieces(text, scores), steps)


def _pieces(text: str, scores: Sequence[Scored], more_cuts: Sequence[int] = ()) -> list[Piece]:
    quoted = [(each, each.span) for each in scores if each.span]
    cuts = sorted({0, len(text), *more_cuts, *(end for _, span in quoted for end in span)})
    return [
        Piece(
            text[left:right],
            [each for each, (start, end) in quoted if start <= left < end],
            [each for each, (start, _) in quoted if start == left],
        )
        for left, right in pairwise(cuts)
    ]


def _span(text: str, score: Score) -> tuple[int, int] | None:
    """Nothing but the quote itself is ever highlighted, whatever the stored offsets say."""
    if not score.quote:
        return None
    start = score.span[0] if score.span else -1
    if start < 0 or not text.startswith(score.quote, start):
        start = text.find(score.quote)
    return None if start < 0 else (start, start + len(score.quote))


def _trials(case: Case, id: str, *, unfold: bool) -> list[TrialView]:
    # The proposed side may have run first, and alone.
    sides = (
        [each.label for each in (case.baseline, case.proposed) if each]
        if isinstance(case, AbTestCase)
        else []
    )
    labels = list(dict.fromkeys([*sides, *(output.label for output in case.outputs)]))
    by_trial: dict[int, list[Column]] = defaultdict(list)
    for number, output in enumerate(sorted(case.outputs, key=lambda output: labels.index(output.label))):
        by_trial[output.trial].append(column(output, f"{id}-o{number}"))
    last = {trial: columns[-1].output for trial, columns in by_trial.items()}
    worst = max(
        last,
        key=lambda trial: (last[trial].label in sides[-1:], trouble(last[trial]), len(by_trial[trial])),
        default=None,
    )
    return [
        TrialView(
            trial,
            [each.output for each in columns],
            [_compared(columns[start : start + ABREAST]) for start in range(0, len(columns), ABREAST)],
            open=unfold and trial == worst,
        )
        for trial, columns in sorted(by_trial.items())
    ]


def _compared(columns: Sequence[Column]) -> SideBySide:
    rows: dict[tuple[str, str], tuple[Score, list[Scored | None]]] = {}
    for place, each in enumerate(columns):
        for scored in each.scores:
            score = scored.score
            _, cells = rows.setdefault((score.id, score.criterion), (score, [None] * len(columns)))
            cells[place] = scored
    return SideBySide(list(columns), list(rows.values()))
