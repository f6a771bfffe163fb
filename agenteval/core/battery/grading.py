"""One investigation against its label: was the proposal grounded, or the decline right?"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field, computed_field

from agenteval.core.battery.investigation import Artifact, Claim, Lines, Outcome, Submission, Target, Words
from agenteval.core.battery.reconcile import cited, is_supported, reconcile
from agenteval.core.code_criteria import decide
from agenteval.core.escape import one_line
from agenteval.core.records import Authored, Record
from agenteval.core.result import Case
from agenteval.core.rubric import Criterion, Score, numbered
from agenteval.core.schema import Lower

Verdict = Literal["GROUNDED", "CORRECT_DECLINE", "UNGROUNDED", "WRONG_DECLINE", "NO_ANSWER"]
VALUE = "C1"  # the id of the check on a proposal's value
# Citing everything overlaps any label. Beside the labelled lines one may cite this many, or this share of the rest.
STRAY_LINES, STRAY_SHARE = 40, 0.8


class Forbidden(Authored):
    """A claim that a proposal must not make. The judge reads the statement, and code searches for the pattern."""

    statement: Words
    pattern: str | None = Field(None, min_length=1)


class Label(Authored):
    """The answer key. Nothing in it may reach an investigator."""

    format: int = 1
    labelled_by: str = ""
    category: Words
    tags: list[str] = Field(default=[])
    outcome: Annotated[Outcome, Lower]
    evidence: list[Lines] = Field(default=[])
    required_claims: list[Words] = Field(default=[])
    forbidden_claims: list[Forbidden] = Field(default=[])
    value: str | None = Field(None, min_length=1)
    rationale: str = ""

    @property
    def criteria(self) -> list[Criterion]:
        """What the judge is asked about a proposal's meaning."""
        forbidden = (claim.statement for claim in self.forbidden_claims)
        return [*numbered("K", self.required_claims), *numbered("R", forbidden)]


class GradedTrial(Record):
    """One investigation. `said` is the investigator's outcome, and `allowed` is reconcile's."""

    verdict: Verdict | None = None  # None: not judged
    message: str = ""
    said: Outcome | None = None
    allowed: Outcome | None = None
    allowed_because: str = ""
    value: str = ""
    reason: str = ""
    claims: list[Claim] = Field(default_factory=list)
    unsupported_claims: list[str] = Field(default_factory=list)
    evidence: dict[str, Lines] = Field(default_factory=dict)
    on_labelled_evidence: bool = False
    steps: int = 0
    refusals: int = 0
    cost_usd: float | None = 0.0
    seconds: float = 0.0
    record: str | None = None  # the frozen evidence and the execution log, within the run folder

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return self.verdict in ("GROUNDED", "CORRECT_DECLINE")


class BatteryCase(Case):
    target: Target | None = None
    category: str = ""
    tags: list[str] = Field(default_factory=list)
    expected: Outcome | None = None
    labelled_evidence: list[Lines] = Field(default_factory=list)
    flaky: bool = False
    trials: list[GradedTrial] = Field(default_factory=list)
    baseline: GradedTrial | None = None


def grade(
    target: Target,
    label: Label,
    submission: Submission,
    artifacts: Mapping[str, Artifact],
    scores: Sequence[Score],
    readable_lines: int,
) -> GradedTrial:
    """Grade a submission against its label, given the artifacts that passed the hash check and the wording's scores."""
    ruling, claims = reconcile(target, submission, artifacts), submission.asserted
    relied_on = cited(
        (c for c in claims if c.stance == "supports" or ruling.outcome == "conflicted"), artifacts
    )
    used, labelled = _each_line(artifact.lines for artifact in relied_on), _each_line(label.evidence)
    swept = len(used - labelled) > max(STRAY_LINES, STRAY_SHARE * (readable_lines - len(labelled)))
    trial = GradedTrial(
        said=submission.outcome,
        allowed=ruling.outcome,
        allowed_because=ruling.reason,
        value=submission.value,
        reason=submission.reason,
        claims=claims,
        unsupported_claims=[claim.statement for claim in claims if not is_supported(claim, artifacts)],
        evidence={name: artifact.lines for name, artifact in artifacts.items()},
        on_labelled_evidence=bool(used & labelled) and not swept,
    )
    fault = _fault(label.outcome, trial, scores, swept=swept)
    if submission.outcome == "proposed":
        trial.verdict = "UNGROUNDED" if fault else "GROUNDED"
        said = f'Proposed "{one_line(submission.value, 80)}"'
    else:
        trial.verdict = "WRONG_DECLINE" if fault else "CORRECT_DECLINE"
        said = f"Declined as {submission.outcome}"
    trial.message = f"{said}, but {fault}." if fault else f"{said}."
    return trial


def _each_line(ranges: Iterable[Lines]) -> set[tuple[str, int]]:
    return {(lines.path, number) for lines in ranges for number in range(lines.start, lines.end + 1)}


def _fault(expected: Outcome, trial: GradedTrial, scores: Sequence[Score], *, swept: bool) -> str | None:
    if trial.said != expected:
        stopped = f" (reconcile allowed {trial.allowed})" if trial.allowed != trial.said else ""
        return f"{'a proposal' if expected == 'proposed' else expected} was expected{stopped}"
    if trial.allowed != expected:
        return f"reconcile allowed {trial.allowed}: {trial.allowed_because}"
    if expected == "insufficient_evidence":
        return None
    if swept:
        return "it cites most of the repository, and so points to nothing"
    if not trial.on_labelled_evidence:
        return "it cites none of the labelled evidence"
    if expected == "proposed" and trial.unsupported_claims:
        return f'the claim "{one_line(trial.unsupported_claims[0], 80)}" has no valid artifact'
    for score in scores:
        if not score.good:
            what = "makes a forbidden claim" if score.red else "misses what the label requires"
            return f"it {what} ({score.criterion.rstrip('.')})"
    return None


def wording_scores(label: Label, submission: Submission) -> list[Score]:
    """What code can tell of a proposal's wording: the value, forbidden patterns, and claims written as code."""
    scores = [
        _matched(f"R{number}", claim.statement, f"(?i:{claim.pattern})", submission.proposal)
        for number, claim in enumerate(label.forbidden_claims, 1)
        if claim.pattern
    ]
    scores += filter(None, (decide(criterion, submission.proposal) for criterion in label.criteria))
    if label.value:
        exact = f"(?i:{label.value})" if label.value.lower() in ("true", "false") else f"(?:{label.value})"
        # An example may come as the JSON string that it would be.
        pattern = rf'\A(?:{exact}|"{exact}")\Z'
        scores.insert(0, _matched(VALUE, f"The value matches {label.value}", pattern, submission.value))
    return scores


def _matched(name: str, statement: str, pattern: str, text: str) -> Score:
    ticks = "`" * (pattern.count("`") + 1)
    found = decide(Criterion(id=name, text=f"{ticks}regex:{pattern}{ticks}"), text)
    assert found
    return found.model_copy(update={"criterion": statement})
