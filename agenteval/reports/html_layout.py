"""Cases arranged for the page: a trial's outputs side by side, and each text cut at the ends of its quotes.

Element ids are made of positions, never of names, so no text can clash with or forge one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from agenteval.core.result import Case, Output, RunResult, blocks
from agenteval.core.rubric import Score

ABREAST = 2
MOST_OPEN = 10  # only this many cases start with a trial unfolded

_ORDER = ("fail", "error", "inconclusive", "pass", "skipped")


@dataclass(frozen=True)
class Scored:
    """A score, and where its quote lies in the text. `number` is its place among the output's scores."""

    score: Score
    id: str
    number: int
    span: tuple[int, int] | None


@dataclass(frozen=True)
class Piece:
    """A segment of text that lies wholly inside each of `quotes`, some of which start here."""

    text: str
    quotes: list[Scored]
    starting: list[Scored]

    @property
    def good(self) -> bool:
        return all(quote.score.good for quote in self.quotes)


@dataclass(frozen=True)
class Column:
    output: Output
    scores: list[Scored]
    pieces: list[Piece]


@dataclass(frozen=True)
class Comparison:
    """Outputs shown abreast, with a row for each criterion that any of them was scored on."""

    columns: list[Column]
    rows: list[tuple[Score, list[Scored | None]]]


@dataclass(frozen=True)
class TrialView:
    number: int
    outputs: list[Output]
    comparisons: list[Comparison]
    open: bool


@dataclass(frozen=True)
class CaseView:
    case: Case
    id: str
    failure: bool  # kept by the failures-only filter
    trials: list[TrialView]


def case_views(result: RunResult[Any]) -> list[CaseView]:
    """What fails the gate comes first. Within a status, the suite's order stands."""
    cases = sorted(
        result.cases, key=lambda case: (not blocks(case, result.strict), _ORDER.index(case.status))
    )
    return [
        CaseView(
            case,
            f"c{number}",
            blocks(case, result.strict) or case.status in ("fail", "error"),
            _trials(case, f"c{number}", unfold=number < MOST_OPEN),
        )
        for number, case in enumerate(cases)
    ]


def column(output: Output, id: str) -> Column:
    scores = [
        Scored(score, f"{id}-{number}", number, _span(output.text, score))
        for number, score in enumerate(output.scores)
    ]
    quoted = [(each, each.span) for each in scores if each.span]
    cuts = sorted({0, len(output.text), *(end for _, span in quoted for end in span)})
    pieces = [
        Piece(
            output.text[left:right],
            [each for each, (start, end) in quoted if start <= left < end],
            [each for each, (start, _) in quoted if start == left],
        )
        for left, right in pairwise(cuts)
    ]
    return Column(output, scores, pieces)


def _span(text: str, score: Score) -> tuple[int, int] | None:
    """Nothing but the quote itself is ever highlighted, whatever the stored offsets say."""
    if not score.quote:
        return None
    start = score.span[0] if score.span else -1
    if start < 0 or not text.startswith(score.quote, start):
        start = text.find(score.quote)
    return None if start < 0 else (start, start + len(score.quote))


def _trials(case: Case, id: str, *, unfold: bool) -> list[TrialView]:
    labels = list(dict.fromkeys(output.label for output in case.outputs))
    by_trial: dict[int, list[Column]] = defaultdict(list)
    for number, output in enumerate(sorted(case.outputs, key=lambda output: labels.index(output.label))):
        by_trial[output.trial].append(column(output, f"{id}-o{number}"))
    worst = max(by_trial, key=lambda trial: _trouble(by_trial[trial][-1].output), default=None)
    return [
        TrialView(
            trial,
            [each.output for each in columns],
            [_compared(columns[start : start + ABREAST]) for start in range(0, len(columns), ABREAST)],
            open=unfold and trial == worst,
        )
        for trial, columns in sorted(by_trial.items())
    ]


def _trouble(output: Output) -> tuple[bool, int]:
    return output.error is not None, sum(not score.good for score in output.scores)


def _compared(columns: Sequence[Column]) -> Comparison:
    rows: dict[tuple[str, str], tuple[Score, list[Scored | None]]] = {}
    for place, each in enumerate(columns):
        for scored in each.scores:
            score = scored.score
            _, cells = rows.setdefault((score.id, score.criterion), (score, [None] * len(columns)))
            cells[place] = scored
    return Comparison(list(columns), list(rows.values()))
