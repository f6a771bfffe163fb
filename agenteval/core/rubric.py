"""Criteria, and the scores that they get."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import computed_field

from agenteval.core.quotes import Span
from agenteval.core.records import Record

Result = Literal["met", "unmet", "ambiguous", "partial"]


class Criterion(Record):
    """A statement about a text. The id's letter is its kind: G GREEN, R RED, K key point, C other."""

    id: str
    text: str


def numbered(letter: Literal["G", "R", "K", "C"], texts: Iterable[str]) -> list[Criterion]:
    return [Criterion(id=f"{letter}{number}", text=text) for number, text in enumerate(texts, 1)]


class Score(Record):
    """Whether a criterion's statement is true of a text, and the verified passage that shows it."""

    id: str
    criterion: str
    quote: str = ""
    reason: str
    result: Result
    line: int | None = None
    span: tuple[int, int] | None = None
    decided_by: Literal["judge", "code"] = "judge"
    change: str | None = None
    votes: dict[str, int] | None = None

    @classmethod
    def of(
        cls,
        criterion: Criterion,
        result: Result,
        reason: str,
        evidence: Span | None,
        decided_by: Literal["judge", "code"],
        change: str | None = None,
    ) -> "Score":
        return cls(
            id=criterion.id,
            criterion=criterion.text,
            quote=evidence.text if evidence else "",
            reason=reason,
            result=result,
            line=evidence.line if evidence else None,
            span=(evidence.start, evidence.end) if evidence else None,
            decided_by=decided_by,
            change=change,
        )

    @property
    def red(self) -> bool:
        return self.id.startswith("R")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def good(self) -> bool:
        """The binary outcome. Anything short of a clear result on the right side is the bad one."""
        return self.result == ("unmet" if self.red else "met")

    @property
    def word(self) -> str:
        """The outcome as reports name it."""
        if self.red:
            return "clean" if self.good else "triggered"
        return "pass" if self.good else "partial" if self.result == "partial" else "fail"

    @property
    def split(self) -> str:
        """How the votes fell, when they did not agree."""
        votes = self.votes or {}
        return ", ".join(f"{count} {result}" for result, count in votes.items()) if len(votes) > 1 else ""


def majority(votes: Sequence[Score]) -> Score:
    """One criterion's score from independent votes. With no result above half, it is ambiguous."""
    if len(votes) == 1:
        return votes[0]
    tally = Counter(vote.result for vote in votes)
    leader, count = tally.most_common(1)[0]
    counts = dict(tally.most_common())
    if count * 2 > len(votes):
        return next(vote for vote in votes if vote.result == leader).model_copy(update={"votes": counts})
    against = next(vote for vote in votes if not vote.good)
    return against.model_copy(update={"votes": counts, "result": "ambiguous"})
