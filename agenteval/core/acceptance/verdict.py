"""The acceptance gate's decision."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeVar

from pydantic import Field

from agenteval.core.records import Record
from agenteval.core.result import Case, Finding, Status

Measurability = Literal["MEASURABLE", "NOT_MEASURABLE", "INCONCLUSIVE"]
Confidence = Literal["low", "medium", "high"]
Authority = Literal["blocking", "advisory"]
SectionKind = Literal["success-criteria", "user-visible-behavior", "overview"]
Word = TypeVar("Word", bound=str)
VoteT = TypeVar("VoteT", bound=Record)

_CONFIDENCE: tuple[Confidence, ...] = ("high", "medium", "low")


def acceptance_authority(measurability: Measurability, confidence: Confidence) -> Authority:
    return "blocking" if measurability == "NOT_MEASURABLE" and confidence == "high" else "advisory"


def spec_status(authority: Authority, *, favourable: bool) -> Status:
    return "fail" if authority == "blocking" else "pass" if favourable else "inconclusive"


def acceptance_status(measurability: Measurability, confidence: Confidence) -> Status:
    return spec_status(
        acceptance_authority(measurability, confidence), favourable=measurability == "MEASURABLE"
    )


def majority_view(votes: Sequence[tuple[Word, Confidence]]) -> tuple[Word, Confidence] | None:
    """The word that over half gave, at the highest confidence that over half reached for it.

    So a block needs a majority of votes that would each have blocked alone.
    """
    word = Counter(word for word, _ in votes).most_common(1)[0][0]
    levels = sorted((level for voted, level in votes if voted == word), key=_CONFIDENCE.index)
    needed = len(votes) // 2 + 1
    return (word, levels[needed - 1]) if len(levels) >= needed else None


def settle(votes: Sequence[VoteT], word: str) -> tuple[VoteT, dict[str, int] | None]:
    """The vote that stands, and the count of views if there were several votes. `word` names the field voted on."""
    views = [(vars(vote)[word], vars(vote)["confidence"]) for vote in votes]
    counts = dict(Counter(f"{said} ({level})" for said, level in views).most_common())
    if view := majority_view(views):
        return votes[views.index(view)], counts if len(votes) > 1 else None
    undecided = {word: "INCONCLUSIVE", "confidence": "low", "rationale": "The votes had no majority."}
    return votes[0].model_copy(update=undecided), counts


def split_notes(votes: Mapping[str, int] | None) -> list[str]:
    if not votes or len(votes) == 1:
        return []
    return [f"The votes split: {', '.join(f'{n} {view}' for view, n in votes.items())}."]


class SpecCase(Case):
    """A judgment on one spec. The defaults are what an unjudged spec reads as."""

    verdict: str | None = "INCONCLUSIVE"
    confidence: Confidence = "low"
    authority: Authority = "advisory"
    judged_against: SectionKind | None = None
    rationale: str = ""
    votes: dict[str, int] | None = None

    def judged(self, *, notes: Sequence[str], **fields: Any) -> Self:
        """A copy with the judgment filled in, and notes on how it stands."""
        case = self.model_copy(update=fields)
        standing = f"{case.confidence.capitalize()} confidence, {case.authority}; judged against {case.judged_against}."
        case.message, case.notes = case.rationale, [standing, *split_notes(case.votes), *notes]
        return case


class AcceptanceCase(SpecCase):
    measurability: Measurability = "INCONCLUSIVE"
    criteria_findings: list[Finding] = Field(default_factory=list)
    coverage_findings: list[Finding] = Field(default_factory=list)
    coverage_error: str | None = None
