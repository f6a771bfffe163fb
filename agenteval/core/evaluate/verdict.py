"""The adversarial gate: what is observed in a round, and the verdict that follows."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from agenteval.core.records import Record
from agenteval.core.result import Case
from agenteval.core.rubric import Criterion, Score

Verdict = Literal["ACCEPT", "REVISE", "REJECT"]

MOST_REVISIONS = 2


class GateCriterion(Criterion):
    """A criterion of this gate. With `check`, the command of that name settles it and no judge does."""

    blocking: bool = False
    check: str | None = None


class AntiPattern(Record):
    """A fault that rules out ACCEPT whatever the criteria say.

    `line` is within the output. In a diff, `file` and `file_line` give the place in the changed file.
    """

    kind: Literal["placeholder", "stub", "scope-creep", "empty", "dropped-file"]
    quote: str = ""
    change: str
    line: int | None = None
    file: str | None = None
    file_line: int | None = None


class CheckRun(Record):
    """A command that was run. `output` is the end of what it printed; the file at `path` has it all."""

    name: str
    command: str
    exit_status: int | None  # None: it ran out of time
    output: str = ""
    path: str | None = None


class Round(Record):
    """What code concluded about one text. Its scores are in the case's output of the same number."""

    number: int
    verdict: Verdict
    claim: str | None = None
    changes: list[str] = Field(default_factory=list)
    blocking_failures: list[str] = Field(default_factory=list)
    anti_patterns: list[AntiPattern] = Field(default_factory=list)
    checks: list[CheckRun] = Field(default_factory=list)


class EvaluateCase(Case):
    """One piece of work. `changes` and `blocking_failures` are the last round's; paths are within the run folder."""

    task: str | None = None
    claim: str | None = None
    criteria: list[GateCriterion] = Field(default_factory=list)
    waived: list[str] = Field(default_factory=list)
    needs: list[str] = Field(default_factory=list)
    rounds: list[Round] = Field(default_factory=list)
    changes: list[str] = Field(default_factory=list)
    blocking_failures: list[str] = Field(default_factory=list)
    accepted: str | None = None
    escalation: str | None = None


def blocking_failures(points: Sequence[GateCriterion], scores: Sequence[Score]) -> list[Score]:
    """The failures that no revision is offered for: those of blocking criteria, or all if nothing held."""
    failed = [(point, score) for point, score in zip(points, scores, strict=True) if score.word == "fail"]
    return [score for point, score in failed if point.blocking or len(failed) == len(points)]


def verdict(
    points: Sequence[GateCriterion], scores: Sequence[Score], anti_patterns: Sequence[AntiPattern]
) -> Verdict:
    if blocking_failures(points, scores):
        return "REJECT"
    return "ACCEPT" if scores and all(score.good for score in scores) and not anti_patterns else "REVISE"
