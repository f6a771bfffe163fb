"""What `ab-test` records about a skill or agent, from all its cases together."""

from pydantic import Field

from agenteval.core.ab_test.case import SideFigures, sides_table
from agenteval.core.ab_test.cause import Culprit, NextStep, SearchRecord
from agenteval.core.ab_test.usage_change import UsageChange
from agenteval.core.lines import Lines
from agenteval.core.records import Record
from agenteval.core.result import Case, Table
from agenteval.core.stats.intervals import Estimate


class Example(Record):
    """One side's score of a criterion in one trial."""

    label: str
    trial: int
    good: bool
    quote: str
    reason: str


class CriterionTotal(Record):
    """A criterion in the `cases` named. `baseline` and `proposed` count the judged outputs that got it right.

    The place and the `examples`, one from each side, are from the first case, where the sides differ most.
    """

    text: str
    red: bool
    cases: list[str]
    file: str | None
    line: int
    baseline: int
    baseline_judged: int
    proposed: int
    proposed_judged: int
    examples: list[Example] = Field(default_factory=list)

    @property
    def word(self) -> str:
        return "triggered" if self.red else "met"

    @property
    def drop(self) -> float:
        """By how many outputs the proposed side did worse, counted at the size of the smaller side."""
        rates = self.baseline / self.baseline_judged - self.proposed / self.proposed_judged
        return round(rates * min(self.baseline_judged, self.proposed_judged), 9)

    @property
    def counts(self) -> tuple[str, str]:
        """How often each side met it, or triggered it."""
        before, after = (
            f"{judged - right if self.red else right}/{judged}"
            for right, judged in (
                (self.baseline, self.baseline_judged),
                (self.proposed, self.proposed_judged),
            )
        )
        return before, after


class SkillVerdict(Case):
    """The verdict on a skill. `difference` is proposed minus baseline.

    `trials` is the most that one side ran on one prompt, and `rounds` how often the verdict waited for more.
    """

    name: str = ""
    kind: str = "skill"
    cases: list[str] = Field(default_factory=list)
    reason: str | None = None
    trials: int = 0
    rounds: int = 0
    usage_change: list[UsageChange] = Field(default_factory=list)
    difference: Estimate | None = None
    p_value: float | None = None
    missable_rate: float | None = None
    baseline: SideFigures | None = None
    proposed: SideFigures | None = None
    worse: list[CriterionTotal] = Field(default_factory=list)
    better: list[CriterionTotal] = Field(default_factory=list)
    met_by_neither: list[CriterionTotal] = Field(default_factory=list)
    met_without_skill: list[CriterionTotal] = Field(default_factory=list)
    with_only: list[CriterionTotal] = Field(default_factory=list)
    missed_triggers: list[str] = Field(default_factory=list)
    false_triggers: list[str] = Field(default_factory=list)
    diff: str = ""
    culprits: list[Culprit] = Field(default_factory=list)
    revert_patch: str | None = None  # its path from the root
    search: SearchRecord | None = None
    next_steps: list[NextStep] = Field(default_factory=list)
    removed_sources: list[str] = Field(
        default_factory=list
    )  # passages that criteria test, and the edit took out
    untested_lines: list[Lines] = Field(default_factory=list)  # changed, and in no criterion's source
    untested_removals: list[Lines] = Field(default_factory=list)  # likewise, in the merge base's files

    @property
    def sides(self) -> Table:
        return sides_table(self.baseline, self.proposed)
