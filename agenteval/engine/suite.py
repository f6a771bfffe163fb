"""What a workflow hands to the runner: its cases as jobs, and how to sum them up."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from pydantic import create_model

from agenteval.core.gate import Notice, Row, exit_status
from agenteval.core.models import is_same_model
from agenteval.core.records import Record
from agenteval.core.result import Case, CaseT, RunResult, Summary
from agenteval.core.usage import Usage
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope


@dataclass(frozen=True)
class Derived(Generic[CaseT]):
    """A top-level list of the result: the type of its items, and how they follow from the cases and parameters."""

    item_type: type[Record]
    derive: Callable[[Sequence[CaseT], Mapping[str, Any]], Sequence[Record]]


@dataclass(frozen=True)
class ResultKind(Generic[CaseT]):
    """What a command's results are like.

    `summarize` sees only stored cases and parameters, so that merged shards sum up as one run would.
    It must cope with no cases, and with cases that hold nothing but an error. The same goes for `lists`,
    which are keyed by their field of the result, such as `coverage`. A command with joint jobs gives the type
    of their verdicts, which go in the result's `skills`, and `summarize_verdicts` for a run that has any.
    An advisory command never exits 3, ignores `--strict`, and judges even when evidence cannot be kept.
    """

    command: str
    case_type: type[CaseT]
    summarize: Callable[[Sequence[CaseT], Mapping[str, Any]], Summary]
    advisory: bool = False
    default_jobs: int = 8
    lists: Mapping[str, Derived[CaseT]] = field(default_factory=dict)
    verdict_type: type[Case] = Case
    summarize_verdicts: Callable[[RunResult[CaseT]], Summary] | None = None

    @cached_property
    def result_type(self) -> type[RunResult[CaseT]]:
        """The model that reads this command's stored results back with all their fields."""
        types = {name: each.item_type for name, each in self.lists.items()}
        types |= {"cases": self.case_type, "skills": self.verdict_type}
        fields: dict[str, Any] = {name: (list[item], []) for name, item in types.items()}  # type: ignore[valid-type]
        return create_model("RunResult", __base__=RunResult, **fields)


@dataclass(frozen=True)
class Job(Generic[CaseT]):
    """One case. `case` is what is known before it runs, and is final when there is no `work`.

    If `work` raises NotJudged, the result is `case` with status `error`. A run is resumed only when the
    planned `calls` and the `inputs` (whatever else shapes the result, as JSON values) are unchanged.
    Jobs start in order, each once the earlier ones named in `after` have finished, with any status.
    `advise` adds to a judged case once every job has its verdict, so that neither its cost nor its
    trouble can keep one from another case.
    """

    case: CaseT
    work: Callable[[Scope], Awaitable[CaseT]] | None = None
    calls: Sequence[Planned] = ()
    inputs: Any = None
    after: Sequence[str] = ()
    advise: Callable[[Scope, CaseT], Awaitable[None]] | None = None


@dataclass(frozen=True)
class JointJob(Generic[CaseT]):
    """One verdict that rests on several cases. It takes one of the `--jobs` places, and goes to one shard.

    `parts` are the cases, with their calls and inputs and no work of their own. `work` gets a scope for each,
    and returns the cases and their verdict. `verdict` is what is known of that before it runs.
    `explain` adds to a failed verdict once every job has its own, as a job's `advise` does to a case.
    """

    verdict: Case
    parts: Sequence[Job[CaseT]]
    work: Callable[[Sequence[Scope]], Awaitable[tuple[Sequence[CaseT], Case]]]
    explain: Callable[[Sequence[Scope], Sequence[CaseT], Case], Awaitable[None]] | None = None


AnyJob = Job[CaseT] | JointJob[CaseT]


@dataclass(frozen=True)
class Suite(Generic[CaseT]):
    """The jobs of one run, with what the engine needs to run and report them.

    `if_empty` is the remedy when nothing would run; None means that is fine, as under `--changed`.

    `params` are stored with the result for `summarize` and the report; they must be the same on every machine.
    `publish` gets the result and its Markdown in pieces, and returns the further reports that it wrote. `breaches`
    fail the gate whatever the cases do. `notices` are what it found that has no case. `preflight` runs before
    anything is spent or stored, and raises if the run cannot work. With an `estimate_note`, even a small run shows
    its estimate first. `jobs` may be an `OnDemand`, which must build the same job every time, and so read no file.
    `uses_judge` is false where the judge's model runs only as a subject.
    """

    kind: ResultKind[CaseT]
    jobs: Sequence[AnyJob[CaseT]]
    params: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    if_empty: str | None = "Check the selection."
    publish: Callable[[RunResult[CaseT], Iterable[str]], Sequence[Path]] | None = None
    breaches: Sequence[str] = ()
    notices: Sequence[Notice] = ()
    preflight: Callable[[], Awaitable[None]] | None = None
    estimate_note: str | None = None
    uses_judge: bool = True
    default_jobs: int | None = None  # in place of the command's own


def conclude(kind: ResultKind[CaseT], result: RunResult[CaseT], breaches: Sequence[str] = ()) -> None:
    """Fill in everything that follows from the cases: usage, lists, summary and exit status."""
    for name, each in kind.lists.items():
        setattr(result, name, list(each.derive(result.cases, result.params)))
    result.usage = Usage.total(case.usage for case in result.cases)
    if result.skills and kind.summarize_verdicts:
        result.summary = kind.summarize_verdicts(result)
    elif result.cases:
        result.summary = kind.summarize(result.cases, result.params)
    else:
        reason = "This shard holds no case" if result.shard else "The change affects no case"
        result.summary = Summary(headline=f"{reason}, so nothing was run.")
    for asked, names in result.usage.answered_by.items():
        provider, colon, name = asked.partition(":")
        others = [served for served in names if not is_same_model(name, served)]
        if colon and others:
            result.summary.notes.append(f"{provider} was asked for {name}, and {', '.join(others)} answered.")
    if result.batch and result.usage.calls:
        result.summary.notes.append("Costs are at the batch rate, half the usual, and no reply was timed.")
    if result.judge_tier:
        result.summary.notes.append(
            f"The judge was {result.judge}, because the tier {result.judge_tier} is remapped. --judge sets it apart."
        )
    if result.shard:
        # A threshold is a statement about the whole suite.
        result.summary.breaches = []
        result.summary.notes.append(
            f"This is shard {result.shard.index}/{result.shard.count}. `agenteval report` merges the shards."
        )
    result.mark_accepted()
    let_through = (each for each in result.standing if each.accepted)
    if accepted := ", ".join(dict.fromkeys(each.name for each in let_through)):
        result.summary.headline = f"{result.summary.headline.removesuffix('.')}. Accepted: {accepted}."
    failing = [each for each in result.notices if not each.accepted and result.status_of(each.row) == 1]
    result.summary.breaches += dict.fromkeys([*breaches, *(notice.message for notice in failing)])
    passing = (notice.message for notice in result.notices if notice not in failing)
    untested = (skill.message for skill in result.skills if skill.row is Row.UNTESTED)
    result.warnings = list(dict.fromkeys([*result.warnings, *passing, *untested]))
    result.exit_code = exit_status(result, advisory=kind.advisory)
