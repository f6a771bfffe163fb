"""The one result model. Every command returns it, and every report is drawn from it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field, SerializeAsAny

from agenteval.core.records import FORMAT, Record
from agenteval.core.rubric import Score
from agenteval.core.stats.intervals import Estimate
from agenteval.core.transcript import Transcript
from agenteval.core.usage import Usage

Status = Literal["pass", "fail", "inconclusive", "skipped", "error"]


class Finding(Record):
    """A remark about one thing, with its place where that is known."""

    target: str
    message: str
    file: str | None = None
    line: int | None = None


class Output(Record):
    """One judged text and its scores. `label` names its column: a model, a reviewer or a round."""

    label: str
    text: str = ""
    trial: int = 1
    model: str | None = None  # the one that answered
    path: str | None = None  # within the run folder
    scores: list[Score] = Field(default_factory=list)
    error: str | None = None
    cost_usd: float | None = None
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    transcript: Transcript | None = None  # of a subject with tools


class Case(Record):
    """One thing that was judged. Each command's subclass adds fields, all of them with defaults."""

    id: str
    status: Status
    verdict: str | None = None
    message: str = ""
    file: str | None = None
    line: int | None = None
    gates: bool = True  # False: reported only, whatever the status
    findings: list[Finding] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    estimates: list[Estimate] = Field(default_factory=list)
    outputs: list[Output] = Field(default_factory=list)
    evidence: str | None = None  # a folder within the run folder
    usage: Usage = Field(default_factory=Usage)


CaseT = TypeVar("CaseT", bound=Case)


class Table(Record):
    title: str
    columns: list[str]
    rows: list[list[str]]


class Summary(Record):
    """What the cases add up to. `breaches` are thresholds that the suite missed; any fails the gate."""

    headline: str = ""
    estimates: list[Estimate] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    breaches: list[str] = Field(default_factory=list)


class PlannedRequest(Record):
    case: str
    label: str
    model: str
    times: int
    system: str
    prompt: str


class Plan(Record):
    """What a run would send. Repairs would add calls, and cached judgments would save some."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    unpriced: list[str] = Field(default_factory=list)
    note: str = ""  # what the figures assume
    requests: list[PlannedRequest] = Field(default_factory=list)


class Shard(Record):
    index: int
    count: int
    case_ids: list[str]  # of the whole suite, in order


class RunResult(Record, Generic[CaseT]):
    format: int = FORMAT
    command: str
    run_id: str | None = None
    exit_code: int = 0
    version: str = ""
    started_at: str = ""
    seconds: float = 0.0
    commit: str | None = None  # HEAD when the run began
    branch: str | None = None
    judge: str | None = None
    judge_tier: str | None = None  # the remapped tier that named the judge
    strict: bool = False
    batch: bool = False
    inputs_hash: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    cases: list[SerializeAsAny[CaseT]] = Field(default_factory=list)
    # These two follow from the cases. A skill's verdict gates the run as a case's does.
    skills: list[SerializeAsAny[Case]] = Field(default_factory=list)
    coverage: list[SerializeAsAny[Record]] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    summary: Summary = Field(default_factory=Summary)
    warnings: list[str] = Field(default_factory=list)
    run_dir: str | None = None  # relative to the root, like `reports`
    reports: list[str] = Field(default_factory=list)
    shard: Shard | None = None
    plan: Plan | None = None  # set by a dry run alone
    error: str | None = None  # why the run as a whole stopped short

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def verdicts(self) -> list[Case]:
        """Everything that can gate the run."""
        return [*self.skills, *self.cases]

    def assert_passed(self) -> None:
        """Raise AssertionError, naming each case in the way, unless the exit status is 0."""
        __tracebackhide__ = True
        if self.passed:
            return
        lines = [f"agenteval {self.command}: {self.summary.headline} (exit {self.exit_code})"]
        lines += [
            f"{case.id}: {case.verdict or case.status}: {case.message}"
            for case in self.verdicts
            if case.status == "error" or blocks(case, self.strict)
        ]
        lines += [*self.summary.breaches, *filter(None, [self.error]), *self.reports]
        raise AssertionError("\n".join(lines))


def trouble(output: Output) -> tuple[bool, int]:
    """For ordering outputs by how badly they went."""
    return output.error is not None, sum(not score.good for score in output.scores)


def worst_trials(outputs: Sequence[Output]) -> list[Output]:
    """For each side that had tools, the trial that went worst. Of equals, the first."""
    done = [output for output in outputs if output.transcript]
    labels = dict.fromkeys(output.label for output in done)
    return [max((output for output in done if output.label == label), key=trouble) for label in labels]


def blocks(case: Case, strict: bool) -> bool:
    """Whether this case fails the gate."""
    return case.gates and (case.status == "fail" or (strict and case.status in ("inconclusive", "skipped")))


def exit_status(result: RunResult[Any], *, advisory: bool) -> int:
    """1 outranks 3. An advisory command never exits 3: an outage must not stop a merge."""
    if result.summary.breaches or any(blocks(case, result.strict) for case in result.verdicts):
        return 1
    broken = result.error is not None or any(case.status == "error" for case in result.verdicts)
    return 3 if broken and not advisory else 0


def tally(cases: Sequence[Case], passed: str = "passed", failed: str = "failed") -> str:
    """Such as "1/10 passed, 9 not judged". Unjudged cases stay in the denominator; skipped ones do not."""
    counts = Counter(case.status for case in cases)
    words: dict[Status, str] = {
        "fail": failed,
        "inconclusive": "inconclusive",
        "error": "not judged",
        "skipped": "skipped",
    }
    rest = [f"{counts[status]} {word}" for status, word in words.items() if counts[status]]
    return ", ".join([f"{counts['pass']}/{len(cases) - counts['skipped']} {passed}", *rest])
