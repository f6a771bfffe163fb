"""The one result of several gates."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from agenteval.core.gate import GATES, Notice, exit_status, obstacles, worst
from agenteval.core.result import Case, RunResult, Status, Summary
from agenteval.core.usage import Usage, plural

ADVISORY_GATES = ("acceptance", "outcome")


@dataclass
class CheckResult:
    """The results of the gates that `check` or the hook ran.

    `gates` are by name, in the order in which they ran. `stopped` is for a check that could not run them.
    """

    gates: dict[str, RunResult[Any]] = field(default_factory=dict)
    stopped: RunResult[Any] | None = None
    notes: list[str] = field(default_factory=list)
    budget_needed: int | None = None  # in US dollars, if it stopped for its likely cost
    shards: int = 1  # over 1: nothing ran, as the work is for that many CI jobs

    @property
    def results(self) -> list[RunResult[Any]]:
        return [*self.gates.values(), *([self.stopped] if self.stopped else [])]

    def exit_status(self, *, forgive_outage: bool = False) -> int:
        return worst(gate_status(result, forgive_outage=forgive_outage) for result in self.results)

    @property
    def obstacles(self) -> list[Notice]:
        return [notice for result in self.results for notice in gate_obstacles(result)]

    @property
    def overall(self) -> RunResult[Case]:
        """A result with a case for each gate that had something to judge or say."""
        cases = [_as_case(name, result) for name, result in self.gates.items() if has_news(result)]
        status = self.exit_status()
        return RunResult[Case](
            command="check",
            exit_code=status,
            cases=cases,
            notices=self.obstacles,
            usage=Usage.total(result.usage for result in self.gates.values()),
            summary=Summary(headline=self._headline(status, cases), notes=self.notes),
            error=self.stopped and self.stopped.error,
            error_kind=self.stopped and self.stopped.error_kind,
        )

    def _headline(self, status: int, cases: list[Case]) -> str:
        if self.stopped:
            return "The gates did not run."
        if self.shards > 1:
            return f"The gates are to run in {plural(self.shards, 'shard')}."
        if not cases:
            return "The change affects no gate."
        blocking = ", ".join(case.id for case in cases if case.status != "pass")
        return f"Blocked by {blocking}." if status else f"Nothing blocks in {plural(len(cases), 'gate')}."


def gate_status(result: RunResult[Any], *, forgive_outage: bool = False) -> int:
    """A gate's exit status where it runs among others."""
    if result.exit_code in (2, 130) or result.plan:
        return result.exit_code
    advisory = result.command in ADVISORY_GATES
    return exit_status(result, advisory=advisory, among_gates=True, forgive_outage=forgive_outage)


def gate_obstacles(result: RunResult[Any], *, forgive_outage: bool = False) -> list[Notice]:
    if result.plan:
        return []
    advisory = result.command in ADVISORY_GATES
    found = obstacles(result, advisory=advisory, among_gates=True, forgive_outage=forgive_outage)
    return [notice for _, notice in found]


def names_to_accept(blocking: Iterable[Notice]) -> list[str]:
    """The names that would let a run through. Empty if something in its way has no name."""
    names = list(dict.fromkeys(notice.name for notice in blocking))
    return names if all(names) else []


def suggested_names(result: RunResult[Any]) -> list[str]:
    """The same for a command that ran alone."""
    if result.command not in GATES or result.exit_code not in (1, 3):
        return []
    found = obstacles(result, advisory=result.command in ADVISORY_GATES)
    return names_to_accept(notice for _, notice in found)


def has_news(result: RunResult[Any]) -> bool:
    return bool(result.verdicts or result.warnings or result.exit_code)


def _as_case(name: str, result: RunResult[Any]) -> Case:
    statuses: dict[int, Status] = {0: "pass", 1: "fail"}
    return Case(
        id=name,
        status=statuses.get(gate_status(result), "error"),
        message=result.summary.headline or result.error or "",
        file=result.run_dir,
        usage=result.usage,
    )
