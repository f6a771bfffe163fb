"""A skill's criteria, added up over the cases that share their words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.skill import CriterionTotal, Example
from agenteval.core.result import Output
from agenteval.core.rubric import Score

SHORT_QUOTE, LONGEST_LINE = 20, 160  # in characters


@dataclass(frozen=True)
class Row:
    """One criterion of one case. `before` and `after` count each side's judged outputs."""

    case: AbTestCase
    criterion: CriterionCount
    before: int
    after: int

    @property
    def drop(self) -> float:
        """By how many outputs the proposed side did worse, at the size of the smaller side. Below 0 is better."""
        if not self.before or not self.after:
            return 0
        rates = self.criterion.baseline / self.before - self.criterion.proposed / self.after
        return round(rates * min(self.before, self.after), 9)


def rows_of(cases: Sequence[AbTestCase]) -> list[Row]:
    return [
        Row(case, criterion, case.baseline.judged, case.proposed.judged)
        for case in cases
        if case.baseline and case.proposed
        for criterion in case.criteria
    ]


def totals(rows: Sequence[Row], keep: Callable[[Row], object]) -> list[CriterionTotal]:
    """The rows that are kept, joined by their words."""
    return [_total(group) for group in _joined([row for row in rows if keep(row)])]


def moved(rows: Sequence[Row], direction: int) -> list[CriterionTotal]:
    """The criteria that got worse (1) or better (-1), furthest first, each in the cases where it did."""
    rows = [row for row in rows if row.drop * direction > 0 and not row.criterion.with_only]
    groups = _joined(sorted(rows, key=lambda row: -abs(row.drop)))
    # A slip in one output is noise, if any criterion moved further.
    groups = [group for group in groups if abs(group[0].drop) > 1] or groups
    groups.sort(key=lambda group: -sum(abs(row.drop) for row in group))
    return [_total(group, _examples(group[0])) for group in groups]


def _joined(rows: Sequence[Row]) -> list[list[Row]]:
    groups: dict[tuple[str, bool], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.criterion.text, row.criterion.red].append(row)
    return list(groups.values())


def _total(rows: Sequence[Row], examples: Sequence[Example] = ()) -> CriterionTotal:
    first = rows[0]
    return CriterionTotal(
        text=first.criterion.text,
        red=first.criterion.red,
        cases=list(dict.fromkeys(row.case.id for row in rows)),
        file=first.criterion.file or first.case.file,
        line=first.criterion.line,
        baseline=sum(row.criterion.baseline for row in rows),
        baseline_judged=sum(row.before for row in rows),
        proposed=sum(row.criterion.proposed for row in rows),
        proposed_judged=sum(row.after for row in rows),
        examples=list(examples),
    )


def _examples(row: Row) -> list[Example]:
    """A trial in which the better side got it right, and one in which the other got it wrong."""

    def example(side: SideFigures | None, *, good: bool) -> Example:
        return next(
            Example(
                label=output.label,
                trial=output.trial,
                good=good,
                quote=_in_context(output, score),
                reason=score.reason,
            )
            for output in row.case.outputs_of(side)
            for score in output.scores
            if score.id == row.criterion.id and score.good == good
        )

    return [example(row.case.baseline, good=row.drop > 0), example(row.case.proposed, good=row.drop < 0)]


def _in_context(output: Output, score: Score) -> str:
    """Code quotes only what it matched, such as "45", which says little without the rest of its line."""
    if score.line and not output.transcript and len(score.quote) < SHORT_QUOTE:
        line = "".join(output.text.split("\n")[score.line - 1 : score.line]).strip()
        if score.quote in line and len(line) <= LONGEST_LINE:
            return line
    return score.quote
