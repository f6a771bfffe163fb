"""What `ab-test` records about one comparison."""

from typing import Literal

from pydantic import Field

from agenteval.core.records import Record
from agenteval.core.result import Case
from agenteval.core.stats.intervals import Estimate


class SideFigures(Record):
    """One of the two models. `label` is its outputs' label; the cost is a mean and the time a median."""

    label: str
    model: str
    answered_by: list[str] = Field(default_factory=list)
    judged: int = 0
    cost_usd_per_call: float | None = None
    seconds_per_call: float | None = None


class CriterionCount(Record):
    """In how many of each model's judged outputs a GREEN criterion passed, or a RED one was clean."""

    id: str
    text: str
    line: int
    baseline: int = 0
    proposed: int = 0

    @property
    def red(self) -> bool:
        return self.id.startswith("R")


class AbTestCase(Case):
    """`file` and `line` are the case's heading. A skipped case has only what could be read."""

    name: str = ""
    exempt: bool = False
    subject_kind: Literal["skill", "agent", "command", "plugin"] | None = None
    subject_file: str | None = None
    preloaded: list[str] = Field(default_factory=list)
    trials: int = 1
    baseline: SideFigures | None = None
    proposed: SideFigures | None = None
    criteria: list[CriterionCount] = Field(default_factory=list)
    met_by_neither: list[str] = Field(default_factory=list)
    difference: Estimate | None = None
    p_value: float | None = None
    missable_rate: float | None = None
    more_trials: int | None = None
    more_trials_cost_usd: float | None = None
    saving_per_thousand_usd: float | None = None
    evidence_files: list[str] = Field(default_factory=list)
