"""The terms of a comparison: its prompts, its design, the steps that it asks for, and its decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Final, Literal

from agenteval.core.stats.intervals import Estimate
from agenteval.core.stats.permutation import ALPHA, Outcomes

MOST_TRIALS = 24  # of one prompt, under auto
MOST_IF_WORSE = 32  # the same, while the proposed side looks worse
PAIRS_TO_BLOCK = 96  # of all prompts together, before the cap can block: with fewer, noise would
OUTPUTS_TO_PASS = 18  # so that one junk output in six goes unseen in under 5% of runs
TIES_TO_STOP = 2  # of each prompt, before an edit to a side file counts as not reached
OFTEN = 0.25  # a larger share of unjudged or of stopped outputs ends a comparison
ALMOST_NONE = 0.1  # of the GREEN scores
ROUNDING = 1e-9  # so that a sum of fractions that equals a bound is not taken to pass it

STOPPED: Final = "stopped"
# One output: its outcomes, STOPPED if it was cut off or refused, or None if it could not be judged.
Result = Outcomes | Literal["stopped"] | None
Sides = Literal["baseline", "proposed", "both"]
Place = tuple[int, int]  # a prompt's index, and a criterion's within it
Verdict = Literal["PASS", "FAIL", "INCONCLUSIVE"]
Reason = Literal[
    # FAIL
    "worse",
    # PASS
    "no-worse",
    "better",
    # INCONCLUSIVE, and a gate blocks
    "worse-at-cap",  # still open after the last trial, and worse by the margin or more
    # INCONCLUSIVE, and open
    "suspect",  # the criteria in `open` moved far, but chance could explain it
    "seldom-met",  # the GREEN criteria in `open` are not met in most trials
    "wide",  # the interval does not settle it
    "no-effect",  # it neither helps nor hurts by as much as the margin
    # INCONCLUSIVE, and the edit is untested
    "empty-baseline",  # the baseline meets almost no GREEN criterion, so "no worse" would say nothing
    "not-reached",  # every trial was a tie: none read a changed file
    # No verdict
    "often-stopped",  # both sides are often cut off or refused; with a single trial, either side was
    "unjudged",  # an outage, a broken judge or a spent budget
]


@dataclass(frozen=True)
class Prompt:
    """One case: its criteria's words, which are RED indicators, and their weights (equal if empty).

    The stored results come from other comparisons. They can clear the prompt and steer the test, but cannot
    cause a FAIL. Fixed trials and side-file comparisons do not use them.
    """

    criteria: Sequence[str]
    red: Sequence[bool]
    weights: Sequence[float] = ()
    stored_baseline: Sequence[Result] = ()
    stored_proposed: Sequence[Result] = ()


@dataclass(frozen=True)
class Design:
    """How a comparison is run and decided."""

    goal: Literal["no-worse", "helps"] = "no-worse"
    margin: float = 10  # in points
    trials: int | None = None  # None is auto
    verdicts: int = 1  # the skills or cases that the whole run decides, in all its shards
    share: float = 1  # of the run's 5% of false blocks, where other checks take the rest
    needs_every_green: bool = False  # a heading's rule: a PASS takes every GREEN criterion met in most trials
    always_both: bool = False  # otherwise the baseline runs only where the proposed side missed something
    side_file: bool = False  # a trial may come back as a tie
    few_rounds: bool = False  # larger rounds, for batches

    @property
    def alpha(self) -> float:
        """The most often that this comparison may FAIL a side that is no worse."""
        return ALPHA * self.share / self.verdicts

    @property
    def paired(self) -> bool:
        """Whether every step runs both sides."""
        asked = self.always_both or self.side_file or self.needs_every_green
        return asked or self.goal == "helps" or self.trials is not None

    @property
    def blocks_at_cap(self) -> bool:
        """Whether it can end as "worse-at-cap"."""
        return self.goal == "no-worse" and not self.needs_every_green

    @property
    def uses_stored(self) -> bool:
        """Whether trials from other comparisons count. Fixed trials and side-file comparisons use only their own."""
        return not (self.trials or self.side_file)

    def fewest_trials(self, prompts: int) -> int:
        """The outputs of each prompt that a PASS needs from the proposed side."""
        return self.trials or min(max(ceil(OUTPUTS_TO_PASS / prompts), 4 if self.few_rounds else 2), 8)

    def most_trials(self, prompts: int) -> int:
        """The most fresh trials that one prompt can get."""
        return self.trials or max(MOST_IF_WORSE, ceil(PAIRS_TO_BLOCK / prompts) if self.blocks_at_cap else 0)


@dataclass(frozen=True)
class Step:
    """One fresh trial of the prompt with this index. A round may hold several steps of one prompt."""

    prompt: int
    sides: Sides


@dataclass(frozen=True)
class Trial:
    """What a step gave. A side that the step did not ask for is ignored, and so are both sides of a tie."""

    baseline: Result = None
    proposed: Result = None
    tie: bool = False


@dataclass(frozen=True)
class Decision:
    """The end of a comparison. A `verdict` of None means not judged."""

    verdict: Verdict | None
    reason: Reason
    p_value: float | None = None  # of "better" for that reason, and otherwise of "worse"; 1/e under auto
    difference: Estimate | None = (
        None  # proposed minus baseline; a baseline that never ran counts as flawless
    )
    open: list[Place] = field(default_factory=list)  # the criteria in doubt, or those that fell
    e_value: float | None = None
    rounds: int = 0
    stopped: tuple[int, int] = (0, 0)  # each side's fresh outputs that were cut off or refused
    missable_rate: float | None = None  # of wholly bad outputs, that a PASS could have missed
    missable_in_one_prompt: float | None = None  # the same, in the prompt with the fewest outputs

    @property
    def blocks(self) -> bool:
        """Whether the proposed side is shown to be worse, or still looks worse by the margin after the last trial."""
        return self.verdict == "FAIL" or self.reason == "worse-at-cap"


@dataclass(frozen=True)
class Runs:
    """Subject runs of one prompt, as (baseline, proposed). `likely` is a mean, for an edit that does no harm."""

    likely: tuple[float, float]
    most: tuple[int, int]


def expected_runs(design: Design, stored: Sequence[tuple[int, int]]) -> list[Runs]:
    """What each prompt will cost, given how many results of its baseline and its proposed side are stored.

    The constants are fitted to `make simulate` on the judged noise. A side that never misses costs far less.
    """
    if not stored:
        return []
    fewest, most = design.fewest_trials(len(stored)), design.most_trials(len(stored))
    if design.trials:
        return [Runs((most, most), (most, most))] * len(stored)
    follow_up = 1.2 + 4 / len(stored) ** 2

    def likely(baseline: int, proposed: int) -> tuple[float, float]:
        if design.paired:
            both = max(0, fewest - (0 if design.side_file else min(baseline, proposed))) + 1.4 * follow_up
            return both, both
        old = 0.9 * (fewest - baseline) + follow_up if baseline < fewest else follow_up / 3
        return old, max(0, fewest - proposed) + follow_up

    return [Runs(likely(*counts), (most, most)) for counts in stored]
