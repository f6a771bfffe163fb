"""The outcome gate's decision, and how evidence that is too long is cut."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from agenteval.core.acceptance.verdict import Authority, Confidence, SpecCase, spec_status
from agenteval.core.records import Record
from agenteval.core.result import Finding, Status
from agenteval.core.rubric import Criterion, Score

Satisfaction = Literal["SATISFIED", "NOT_SATISFIED", "INCONCLUSIVE"]

_FILE_START = re.compile(r"(?m)^(?=diff )")
_MARK_CHARS = 50  # room for the line that marks a cut
_LEAST_SHARE = 500  # less than this of each file would be headers alone


def outcome_authority(verdict: Satisfaction, confidence: Confidence, *, cut: bool) -> Authority:
    """Whether a verdict blocks. With cut evidence it cannot: what looks missing may be in the part that was cut."""
    return "blocking" if verdict == "NOT_SATISFIED" and confidence == "high" and not cut else "advisory"


def satisfaction(scores: Sequence[Score]) -> Satisfaction:
    results = {score.result for score in scores}
    return "NOT_SATISFIED" if "unmet" in results else "SATISFIED" if results == {"met"} else "INCONCLUSIVE"


def outcome_status(verdict: Satisfaction, confidence: Confidence, *, cut: bool) -> Status:
    return spec_status(outcome_authority(verdict, confidence, cut=cut), favourable=verdict == "SATISFIED")


class SpecCriterion(Criterion):
    line: int  # in the spec


class Judgment(Record):
    """One vote: verified scores, the verdict that follows from them, and what the judge adds."""

    scores: list[Score]
    verdict: Satisfaction
    rationale: str
    confidence: Confidence


class OutcomeCase(SpecCase):
    criteria: list[SpecCriterion] = Field(default_factory=list)
    unmet_criteria: list[Finding] = Field(default_factory=list)
    diff_cut: bool = False
    test_output_cut: bool = False


def cut_middle(text: str, limit: int) -> str:
    """Keep both ends, since a test run's summary comes last."""
    if len(text) <= limit:
        return text
    half = (limit - _MARK_CHARS) // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters were cut here]\n{text[-half:]}"


def cut_diff(diff: str, limit: int) -> str:
    """Cut the longest files first, so that a data file does not push the code out."""
    if len(diff) <= limit:
        return diff
    files, room, share = _FILE_START.split(diff), limit, limit
    for done, size in enumerate(sorted(map(len, files))):
        if size > (share := room // (len(files) - done)):
            break
        room -= size
    if share < _LEAST_SHARE:
        return cut_middle(diff, limit)
    return "".join(cut_middle(file, share) for file in files)
