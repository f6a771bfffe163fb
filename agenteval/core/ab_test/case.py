"""What `ab-test` records about one comparison."""

from typing import Literal

from pydantic import Field

from agenteval.core.records import Record
from agenteval.core.result import Case, Output, Table
from agenteval.core.rubric import Criterion
from agenteval.core.stats.intervals import Estimate
from agenteval.core.usage import dollars


class SideFigures(Record):
    """One side of a comparison. `label` is its outputs' label. The time is a median, and the rest are means."""

    label: str
    model: str
    answered_by: list[str] = Field(default_factory=list)
    judged: int = 0
    cost_usd_per_call: float | None = None
    seconds_per_call: float | None = None
    steps_per_call: float | None = None
    input_tokens_per_call: int | None = None
    output_tokens_per_call: int | None = None


def sides_table(*sides: SideFigures | None) -> Table:
    rows = [
        [
            side.label,
            ", ".join(side.answered_by),
            f"{side.steps_per_call:g}",
            f"{side.input_tokens_per_call:,}",
            f"{side.output_tokens_per_call:,}",
            "untimed" if side.seconds_per_call is None else f"{side.seconds_per_call:.1f} s",
            dollars(side.cost_usd_per_call),
        ]
        for side in sides
        if side and side.steps_per_call is not None
    ]
    columns = ["Side", "Model", "Steps", "Tokens in", "Tokens out", "Time", "Cost"]
    return Table(title="Each output, on average", columns=columns, rows=rows)


class CriterionCount(Criterion):
    """In how many of each side's judged outputs a GREEN criterion passed, or a RED one was clean.

    One that is `with_only` cannot be met without the skill, so it is left out of the comparison.
    """

    line: int
    file: str | None = None  # if it is not the case's
    with_only: bool = False
    weight: float = 1
    baseline: int = 0
    proposed: int = 0

    @property
    def red(self) -> bool:
        return self.id.startswith("R")


class AbTestCase(Case):
    """One prompt's outputs on both sides, and what they show.

    `file` and `line` are the case's heading. A skipped case has only what could be read.

    With a `skill`, the case is one prompt of that skill's verdict, and has none of its own.
    """

    name: str = ""
    exempt: bool = False
    skill: str | None = None
    added: bool = False  # by the change under test, so it is judged apart from the merge base's cases
    prompt: str = ""
    should_trigger: bool | None = None
    diff: str = ""  # of the skill's files; only its first case holds it
    side_files: list[str] = Field(default_factory=list)  # those edited, if the subject is told nothing new
    subject_kind: Literal["skill", "agent", "command", "plugin", "instructions"] | None = None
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

    @property
    def sides(self) -> Table:
        return sides_table(self.baseline, self.proposed)

    @property
    def compared(self) -> list[CriterionCount]:
        return [each for each in self.criteria if not each.with_only]

    def outputs_of(self, side: SideFigures | None) -> list[Output]:
        return [output for output in self.outputs if side and output.label == side.label]
