"""The verdict on a skill from all its prompts, and when to stop running trials.

The evidence is looked at only at planned points. Each look gets a share of the 5% chance of a false FAIL, and
that is split again among the verdicts of the run, so it holds for the run as a whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from agenteval.core.ab_test.verdict import SIGNIFICANCE, Verdict
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion
from agenteval.core.stats.difference import pooled_difference
from agenteval.core.stats.intervals import Estimate
from agenteval.core.stats.permutation import Outcomes, Stratum, p_value, smallest_p_value

# The trials at each look, and its share of the chance of a false FAIL.
LOOKS = {2: 0.1, 4: 0.08, 5: 0.1, 6: 0.28, 8: 0.28, 10: 0.07, 12: 0.04, 16: 0.03, 24: 0.02}
MOST_TRIALS = max(LOOKS)
LIKELY_TRIALS = 6  # for estimates
FEWEST_TO_PASS = 4  # with fewer, a criterion that collapsed looks like chance
LOOK_CONFIDENCE = (
    0.985  # of each look's interval, so that all looks together pass a drop of the margin under 5%
)
SUSPECT_DROP = 0.4  # a criterion that fell by more than this holds a PASS back
ALMOST_NONE = 0.1  # of the GREEN scores
OUTAGE = 0.25  # with more than this share of outputs unjudged, further trials would only be lost too

Goal = Literal["no-worse", "helps"]
Place = tuple[int, int]  # a prompt's index, and a criterion's within it
Reason = Literal[
    "worse",  # FAIL
    "no-worse",  # PASS
    "better",  # PASS
    "empty-baseline",  # the baseline meets almost no GREEN criterion, so "no worse" would say nothing
    "no-effect",  # it neither helps nor hurts by as much as the margin
    "suspect",  # the criteria in `open` moved far, but chance could explain it
    "seldom-met",  # the GREEN criteria in `open` are not met in most trials
    "wide",  # the interval does not settle it
    "unjudged",
]


@dataclass(frozen=True)
class Prompt:
    """One case's outputs so far, as many on each side as every other prompt has. None was not judged.

    `criteria` are the words of each outcome, and `red` says which of them are RED indicators.
    """

    baseline: Sequence[Outcomes | None]
    proposed: Sequence[Outcomes | None]
    criteria: Sequence[str]
    red: Sequence[bool]


def prompt_of(
    criteria: Sequence[Criterion], baseline: Sequence[Output], proposed: Sequence[Output]
) -> Prompt:
    """The outcomes of these criteria in each side's outputs."""
    ids = {each.id for each in criteria}

    def outcomes(outputs: Sequence[Output]) -> list[Outcomes | None]:
        return [tuple(score.good for score in output.scores if score.id in ids) or None for output in outputs]

    red = [each.id.startswith("R") for each in criteria]
    return Prompt(outcomes(baseline), outcomes(proposed), [each.text for each in criteria], red)


@dataclass(frozen=True)
class Design:
    """`trials` is None for auto. `verdicts` counts the skills or cases that the whole run decides, in all shards.

    `margin` is in points. With `needs_every_green`, a PASS takes every GREEN criterion met in most trials.
    """

    goal: Goal = "no-worse"
    margin: float = 10
    trials: int | None = None
    verdicts: int = 1
    needs_every_green: bool = False

    def level(self, prompts: int, trials: int) -> float:
        """The p-value to get below. An early look at which nothing could FAIL leaves its share to the others."""
        whole = SIGNIFICANCE / self.verdicts
        if self.trials:
            return whole
        idle = {look for look, share in LOOKS.items() if smallest_p_value(prompts, look) >= whole * share}
        return 0.0 if trials in idle else whole * LOOKS[trials] / (1 - sum(LOOKS[look] for look in idle))

    def can_fail(self, prompts: int) -> bool:
        """Whether a wholly broken side would FAIL. A few fixed trials of a few prompts may be too little."""
        most = self.trials or MOST_TRIALS
        return most == 1 or smallest_p_value(prompts, most) < self.level(prompts, most)


@dataclass(frozen=True)
class Decision:
    """`more` trials of every prompt are to be run. At 0 the verdict is final, and None means not judged."""

    verdict: Verdict | None
    reason: Reason
    more: int = 0
    p_value: float | None = None  # of "better" for that reason, and otherwise of "worse"
    difference: Estimate | None = None
    open: list[Place] = field(default_factory=list)


def decide(prompts: Sequence[Prompt], design: Design) -> Decision:
    """It depends on nothing but the outputs, so a resumed run stops where the first would have."""
    trials = len(prompts[0].proposed)
    looks = [design.trials] if design.trials else list(LOOKS)
    more = next((look - trials for look in looks if look > trials), 0)
    if trials not in looks:
        return Decision("INCONCLUSIVE", "wide", more)
    outputs = [output for prompt in prompts for output in (*prompt.baseline, *prompt.proposed)]
    unjudged = sum(output is None for output in outputs)
    look = _Look(prompts, design, trials, more)
    decision = (
        look.one_trial() if trials == 1 else look.helps() if design.goal == "helps" else look.no_worse()
    )
    if not unjudged or (decision.verdict == "FAIL" and trials > 1):
        return decision
    # There can be no PASS now, but further trials could still show a FAIL.
    return Decision(None, "unjudged", decision.more if unjudged <= OUTAGE * len(outputs) else 0)


def met_by_neither(prompts: Sequence[Prompt]) -> list[Place]:
    """The criteria that no judged output of either side got right."""
    return [
        (number, index)
        for number, prompt in enumerate(prompts)
        if any(prompt.baseline) and any(prompt.proposed)
        for index in range(len(prompt.criteria))
        if not any(output[index] for output in (*prompt.baseline, *prompt.proposed) if output)
    ]


class _Look:
    """The evidence at one look. An unjudged output counts wholly in the proposed side's favour."""

    def __init__(self, prompts: Sequence[Prompt], design: Design, trials: int, more: int) -> None:
        self.design, self.trials, self.more = design, trials, more
        self.level = design.level(len(prompts), trials)
        self.strata = [
            Stratum(
                [output or (False,) * len(prompt.criteria) for output in prompt.baseline],
                [output or (True,) * len(prompt.criteria) for output in prompt.proposed],
                list(zip(prompt.criteria, prompt.red, strict=True)),
            )
            for prompt in prompts
        ]
        # How many outputs of each side got each criterion right.
        self.right = {
            (number, index): (sum(before), sum(after))
            for number, stratum in enumerate(self.strata)
            for index, (before, after) in enumerate(
                zip(zip(*stratum.baseline, strict=True), zip(*stratum.proposed, strict=True), strict=True)
            )
        }
        self.green = {
            place: both for place, both in self.right.items() if not prompts[place[0]].red[place[1]]
        }

    def one_trial(self) -> Decision:
        """No statistics are possible, so the scores are taken as they stand."""
        gain = sum(after - before for before, after in self.right.values())
        if self.design.goal == "helps":
            if not gain:
                return Decision("INCONCLUSIVE", "wide")
            return Decision("PASS", "better") if gain > 0 else Decision("FAIL", "worse")
        green_gains = [after - before for before, after in self.green.values()]
        if -1 in green_gains or gain < sum(green_gains):
            return Decision("FAIL", "worse")
        if self._baseline_is_empty():
            return Decision("INCONCLUSIVE", "empty-baseline")
        return Decision("PASS", "no-worse")

    def no_worse(self) -> Decision:
        chance, (difference, low, _) = p_value(self.strata), self._difference()
        if chance < self.level:
            return Decision("FAIL", "worse", 0, chance, difference)

        def unsettled(reason: Reason, places: Sequence[Place] = (), *, hopeless: bool = False) -> Decision:
            more = 0 if hopeless and self._may_stop else self.more
            return Decision("INCONCLUSIVE", reason, more, chance, difference, list(places))

        if suspects := [place for place, (before, after) in self.right.items() if self._far(before - after)]:
            return unsettled("suspect", suspects)
        within = low > -self.design.margin / 100
        if self._baseline_is_empty():
            return unsettled("empty-baseline", hopeless=True)
        seldom = {place: after for place, (_, after) in self.green.items() if after * 2 <= self.trials}
        if seldom and self.design.needs_every_green:
            return unsettled("seldom-met", list(seldom), hopeless=within and 0 in seldom.values())
        if not within or not self._may_stop:
            return unsettled("wide")
        return Decision("PASS", "no-worse", 0, chance, difference)

    def helps(self) -> Decision:
        """A skill that is better on one criterion and worse on another goes by its total."""
        chance, (difference, low, high) = p_value(self.strata), self._difference()
        level, gain = self.level, difference.value or 0.0
        if gain < 0 and chance < level:
            return Decision("FAIL", "worse", 0, chance, difference)
        if gain > 0 and (better := p_value([stratum.swapped() for stratum in self.strata])) < level:
            return Decision("PASS", "better", 0, better, difference)
        if moved := [
            place for place, (before, after) in self.right.items() if self._far(abs(before - after))
        ]:
            return Decision("INCONCLUSIVE", "suspect", self.more, chance, difference, moved)
        if max(-low, high) < self.design.margin / 100 and self._may_stop:
            return Decision("INCONCLUSIVE", "no-effect", 0, chance, difference)
        return Decision("INCONCLUSIVE", "wide", self.more, chance, difference)

    @property
    def _may_stop(self) -> bool:
        return self.trials >= FEWEST_TO_PASS or not self.more

    def _far(self, gap: int) -> bool:
        return gap > SUSPECT_DROP * self.trials

    def _baseline_is_empty(self) -> bool:
        met = sum(before for before, _ in self.green.values())
        return bool(self.green) and met <= ALMOST_NONE * self.trials * len(self.green)

    def _difference(self) -> tuple[Estimate, float, float]:
        value, low, high = pooled_difference(self.strata, 0.95 if self.design.trials else LOOK_CONFIDENCE)
        return Estimate(label="Difference", value=value, low=low, high=high, scale="difference"), low, high
