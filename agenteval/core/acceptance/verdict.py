"""The acceptance gate's decision."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from pydantic import Field

from agenteval.core.result import Case, Finding, Status

Measurability = Literal["MEASURABLE", "NOT_MEASURABLE", "INCONCLUSIVE"]
Confidence = Literal["low", "medium", "high"]
Authority = Literal["blocking", "advisory"]
SectionKind = Literal["success-criteria", "user-visible-behavior", "overview"]
Word = TypeVar("Word", bound=str)

_CONFIDENCE: tuple[Confidence, ...] = ("high", "medium", "low")


def acceptance_authority(measurability: Measurability, confidence: Confidence) -> Authority:
    return "blocking" if measurability == "NOT_MEASURABLE" and confidence == "high" else "advisory"


def gate_status(authority: Authority, *, favourable: bool) -> Status:
    return "fail" if authority == "blocking" else "pass" if favourable else "inconclusive"


def majority_view(votes: Sequence[tuple[Word, Confidence]]) -> tuple[Word, Confidence] | None:
    """The word that over half gave, at the highest confidence that over half reached for it.

    So a block needs a majority of votes that would each have blocked alone.
    """
    word = Counter(word for word, _ in votes).most_common(1)[0][0]
    levels = sorted((level for voted, level in votes if voted == word), key=_CONFIDENCE.index)
    needed = len(votes) // 2 + 1
    return (word, levels[needed - 1]) if len(levels) >= needed else None


def count_views(votes: Sequence[tuple[Word, Confidence]]) -> dict[str, int]:
    return dict(Counter(f"{word} ({level})" for word, level in votes).most_common())


def judgment_notes(
    confidence: Confidence, authority: Authority, section: SectionKind, votes: Mapping[str, int] | None
) -> list[str]:
    """How a judgment stands, and how the votes fell if they differed."""
    notes = [f"{confidence.capitalize()} confidence, {authority}; judged against {section}."]
    if votes and len(votes) > 1:
        notes.append(f"The votes split: {', '.join(f'{n} {view}' for view, n in votes.items())}.")
    return notes


class SpecCase(Case):
    """A judgment on one spec. The defaults are what an unjudged spec reads as."""

    verdict: str | None = "INCONCLUSIVE"
    confidence: Confidence = "low"
    authority: Authority = "advisory"
    judged_against: SectionKind | None = None
    rationale: str = ""
    votes: dict[str, int] | None = None


class AcceptanceCase(SpecCase):
    measurability: Measurability = "INCONCLUSIVE"
    criteria_findings: list[Finding] = Field(default_factory=list)
    coverage_findings: list[Finding] = Field(default_factory=list)
    coverage_error: str | None = None
