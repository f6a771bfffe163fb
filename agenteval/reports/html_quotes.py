"""Scores and the stretches of text that they quote, as the page shows them."""

from dataclasses import dataclass

from agenteval.core.rubric import Score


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
