"""The one result model. Every command returns it, and every report is drawn from it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar, cast

from pydantic import Field, SerializeAsAny

from agenteval.core.errors import FailureKind
from agenteval.core.gate import Notice, Row, obstacles, row_of_failure, status_of
from agenteval.core.on_demand import joined, mapped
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
    error_kind: FailureKind | None = None
    reused: bool = False  # it came from the trial store
    tie: bool = False  # it stands for both sides, and is not graded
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
    error_kind: FailureKind | None = None  # for status `error`. Unset, its outputs' kinds count
    row: Row | None = None  # of the gate's table. Unset, it follows from the status
    accept_names: list[str] = Field(default_factory=list)  # those that --accept takes. Unset, the id
    failure_accepted: bool = False  # by --accept

    @property
    def names(self) -> list[str]:
        """What --accept takes for this case. A block suggests the first."""
        return self.accept_names or [self.id]

    @property
    def gate_row(self) -> Row:
        """An unjudged case counts even if it is only reported, unless it states its row."""
        if self.row:
            return self.row
        if self.status == "error":
            return row_of_failure(*self.error_kinds)
        if self.status == "pass" or not self.gates:
            return Row.NO_WORSE
        return Row.WORSE if self.status == "fail" else Row.INCONCLUSIVE

    @property
    def error_kinds(self) -> list[FailureKind | None]:
        return [self.error_kind] if self.error_kind else [out.error_kind for out in self.outputs if out.error]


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
    most_calls: int | None = None  # if every prompt ran to its cap
    most_cost_usd: float | None = None
    stored_trials: int = 0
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
    require_cases: bool = False
    accept: list[str] = Field(default_factory=list)  # the names given to --accept that this run has
    batch: bool = False
    inputs_hash: str = ""
    params: dict[str, Any] = Field(default_factory=dict)
    cases: list[SerializeAsAny[CaseT]] = Field(default_factory=list)
    # These two follow from the cases. A skill's verdict gates the run as a case's does.
    skills: list[SerializeAsAny[Case]] = Field(default_factory=list)
    coverage: list[SerializeAsAny[Record]] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    charged_usd: float = Field(0.0, exclude=True)  # to the budget, which may assume a price
    summary: Summary = Field(default_factory=Summary)
    warnings: list[str] = Field(default_factory=list)
    notices: list[Notice] = Field(default_factory=list)  # also in `warnings` or `summary.breaches`
    run_dir: str | None = None  # relative to the root, like `reports`
    reports: list[str] = Field(default_factory=list)
    shard: Shard | None = None
    plan: Plan | None = None  # set by a dry run alone
    error: str | None = None  # why the run as a whole stopped short
    error_kind: FailureKind | None = None

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def verdicts(self) -> Sequence[Case]:
        """Everything that can gate the run."""
        return joined(self.skills, self.cases)

    @property
    def standing(self) -> list[Notice]:
        """All that the gate weighs, in one form. A skill's name stands for its cases."""
        skill_of = {id: skill for skill in self.skills for id in getattr(skill, "cases", ())}
        found = [
            Notice(
                name=skill_of.get(case.id, case).names[0],
                row=row,
                message=f"{case.id}: {case.verdict or case.status}: {case.message}",
                file=case.file,
                error_kind=next(iter(case.error_kinds), None),
                accepted=case.failure_accepted,
            )
            for case in self.verdicts
            if (row := case.gate_row) is not Row.NO_WORSE
        ]
        said = {notice.message for notice in self.notices}
        missed = [breach for breach in self.summary.breaches if breach not in said]
        found += [*self.notices, *(Notice(name="", row=Row.WORSE, message=breach) for breach in missed)]
        if self.error is not None:
            kind = self.error_kind
            found.append(Notice(name="", row=row_of_failure(kind), message=self.error, error_kind=kind))
        return found

    def set_cases(self, cases: Sequence[CaseT]) -> None:
        """A large run of the command line has an `OnDemand` here, which reads each case back from disk."""
        self.cases = cast(list[CaseT], cases)

    def status_of(self, row: Row) -> int:
        return status_of(row, strict=self.strict, require_cases=self.require_cases)

    def blocks(self, case: Case) -> bool:
        """Whether this case makes the exit status 1."""
        return not case.failure_accepted and self.status_of(case.gate_row) == 1

    def verdict_word(self, case: Case) -> str:
        """A case's verdict as reports show it. One that is no failure says so if it blocks all the same."""
        word = "UNTESTED" if case.row is Row.UNTESTED else case.verdict or case.status
        return f"{word} (blocks)" if word in ("UNTESTED", "INCONCLUSIVE") and self.blocks(case) else word

    def mark_accepted(self) -> None:
        """Let through whatever `accept` names. Its verdict stays."""
        if not (names := set(self.accept)):
            return
        skill_of = {id: skill for skill in self.skills for id in getattr(skill, "cases", ())}

        def marked(case: CaseT) -> CaseT:
            named = not names.isdisjoint([*case.names, *skill_of.get(case.id, case).names])
            case.failure_accepted = named and self.status_of(case.gate_row) > 0
            return case

        self.skills = list(map(marked, self.skills))  # type: ignore[arg-type]
        self.set_cases(mapped(self.cases, marked))
        for notice in self.notices:
            notice.accepted |= notice.name in names and self.status_of(notice.row) > 0

    def assert_passed(self) -> None:
        """Raise AssertionError, naming each case in the way, unless the exit status is 0."""
        __tracebackhide__ = True
        if self.passed:
            return
        lines = [f"agenteval {self.command}: {self.summary.headline} (exit {self.exit_code})"]
        lines += [notice.message for _, notice in obstacles(self)]
        raise AssertionError("\n".join([*lines, *self.reports]))


def trouble(output: Output) -> tuple[bool, int]:
    """For ordering outputs by how badly they went."""
    return output.error is not None, sum(not score.good for score in output.scores)


def worst_trials(outputs: Sequence[Output]) -> list[Output]:
    """For each side that had tools, the trial that went worst. Of equals, the first."""
    done = [output for output in outputs if output.transcript]
    labels = dict.fromkeys(output.label for output in done)
    return [max((output for output in done if output.label == label), key=trouble) for label in labels]


def tally(cases: Sequence[Case], passed: str = "passed", failed: str = "failed") -> str:
    """Such as "1/10 passed, 9 not judged". Unjudged cases stay in the denominator; skipped ones do not."""
    counts = Counter("untested" if case.row is Row.UNTESTED else case.status for case in cases)
    words = {
        "fail": failed,
        "untested": "untested",
        "inconclusive": "inconclusive",
        "error": "not judged",
        "skipped": "skipped",
    }
    rest = [f"{counts[status]} {word}" for status, word in words.items() if counts[status]]
    return ", ".join([f"{counts['pass']}/{len(cases) - counts['skipped']} {passed}", *rest])
