"""What `draft` records, and which of a model's criteria its pilot keeps."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from agenteval.core.lines import Lines
from agenteval.core.records import Record
from agenteval.core.result import Case

Outcome = Literal[
    "kept",
    "met_without",  # it is met without the subject too
    "not_followed",  # it is missed with the subject
    "no_source",  # its passage is not in the subject
    "unchanged",  # under --against, its passage holds none of the lines that need a test
    "cannot_run",
    "unjudged",  # its trial or its judge broke
]


class DraftedCriterion(Record):
    """A criterion that the model wrote, and what became of it.

    `lines` are where its `source` was found. `reason` explains an outcome that is not "kept".
    """

    text: str
    source: str
    lines: Lines | None = None
    outcome: Outcome = "kept"
    reason: str = ""


class DraftedPrompt(Record):
    name: str = ""
    prompt: str
    files: dict[str, str] = Field(default_factory=dict)
    criteria: list[DraftedCriterion] = Field(default_factory=list)

    @property
    def kept(self) -> list[DraftedCriterion]:
        return [each for each in self.criteria if each.outcome == "kept"]

    def drop_all(self, outcome: Outcome, reason: str) -> None:
        for each in self.kept:
            each.outcome, each.reason = outcome, reason


class DraftedQuery(Record):
    """A query of a trigger set. `right` is whether the pilot chose as it should, or None if that was not judged."""

    query: str
    should_trigger: bool
    right: bool | None = None


class Section(Lines):
    """The lines under one heading, or a whole file, whose `title` is then empty."""

    title: str = ""


class DraftCase(Case):
    """The draft for one subject. `written` are the files that it added to, and `untested` what no source is in."""

    kind: str = "skill"
    written: list[str] = Field(default_factory=list)
    prompts: list[DraftedPrompt] = Field(default_factory=list)
    queries: list[DraftedQuery] = Field(default_factory=list)
    untested: list[Section] = Field(default_factory=list)


def mostly(results: Sequence[bool]) -> bool:
    return sum(results) * 2 > len(results)


def pilot_outcome(met_with: Sequence[bool], met_without: Sequence[bool]) -> Outcome:
    """A criterion is kept if most trials meet it with the subject, and most miss it without."""
    if not mostly(met_with):
        return "not_followed"
    return "kept" if mostly([not met for met in met_without]) else "met_without"


def queries_to_keep(queries: Sequence[DraftedQuery]) -> dict[str, bool]:
    """Those that the pilot got right. Near misses alone are not kept, since an empty description would pass them."""
    right = {each.query: each.should_trigger for each in queries if each.right}
    return right if any(right.values()) else {}
