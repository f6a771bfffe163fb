"""`--trials auto`: trials go to the prompts in doubt, until an e-value gives a FAIL or non-inferiority a PASS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

from agenteval.core.ab_test.allocation import first_steps, for_suspects, round_size, steps_of, to_narrow
from agenteval.core.ab_test.bets import Bets
from agenteval.core.ab_test.design import (
    MOST_TRIALS,
    ROUNDING,
    Decision,
    Design,
    Place,
    Reason,
    Step,
    Trial,
    Verdict,
)
from agenteval.core.ab_test.doubt import NEAR_CERTAIN, STRONG, shared_drop, suspects
from agenteval.core.ab_test.evidence import Evidence, baseline_is_empty
from agenteval.core.stats.intervals import Estimate

Z = 2.45  # standard errors in the interval: more than 1.96, since it is looked at after every round
Z_IF_STEADY = 2.3  # the same, where the variance is not estimated but bounded from below
ALARM = 0.6  # of the margin: a larger drop may end in a block, so it gets pairs and the higher cap


@dataclass(frozen=True)
class Drop:
    """The baseline's weighted score minus the proposed side's. `variances` has each prompt's part of its variance."""

    value: float
    reach: float  # of its interval, either way
    variances: Sequence[float]

    @property
    def difference(self) -> Estimate:
        value = round(-self.value, 12) + 0.0
        low, high = max(-1.0, value - self.reach), min(1.0, value + self.reach)
        return Estimate(label="Difference", value=value, low=low, high=high, scale="difference")


class AutoRule:
    def __init__(self, evidence: Sequence[Evidence], design: Design) -> None:
        self._evidence, self._design, self._margin = evidence, design, design.margin / 100
        total = sum(each.weight for each in evidence)
        self._weights = [each.weight / total for each in evidence]
        self._worse = Bets(evidence)
        self._better = Bets(evidence, rise=True) if design.goal == "helps" else None
        self._follow_ups = 0

    def record(self, results: Sequence[tuple[Step, Trial]]) -> None:
        pairs = defaultdict(list)
        for step, trial in results:
            if step.sides == "both" and not trial.tie:
                pairs[step.prompt].append(trial)
        for bets in filter(None, (self._worse, self._better)):
            bets.settle(pairs)

    def look(self) -> Decision | list[Step]:
        design, evidence, drop = self._design, self._evidence, self._drop()

        def decided(verdict: Verdict, reason: Reason, places: Sequence[Place] = ()) -> Decision:
            e_value = (self._better if self._better and reason == "better" else self._worse).e_value
            criteria = sorted(place for place in places if place[1] >= 0)
            difference = drop.difference if any(each.new.answered for each in evidence) else None
            return Decision(verdict, reason, 1 / max(1.0, e_value), difference, criteria, e_value)

        # A skill that is better on one criterion and worse on another helps or hurts by its total.
        lost = drop.value + shared_drop(self._worse, self._worse.finished)[0] if self._better else 1
        if self._worse.e_value >= 1 / design.alpha and lost > ROUNDING:
            return decided("FAIL", "worse", list(suspects(evidence, self._worse)))
        if self._better and self._better.e_value >= 1 / design.alpha and lost < -ROUNDING:
            return decided("PASS", "better")
        if steps := first_steps(evidence, design):
            return steps

        doubts = suspects(evidence, self._worse) | (suspects(evidence, self._better) if self._better else {})
        room = self._margin - (abs(drop.value) if self._better else drop.value)
        within = drop.reach < room
        seldom = [
            (number, index)
            for number, each in enumerate(evidence)
            if design.needs_every_green
            for index in each.seldom_met()
        ]
        if not doubts:
            if not self._better and baseline_is_empty(evidence):
                return decided("INCONCLUSIVE", "empty-baseline")
            if within and any(not evidence[number].new.right[index] for number, index in seldom):
                return decided("INCONCLUSIVE", "seldom-met", seldom)
            if within and not seldom:
                return decided("INCONCLUSIVE", "no-effect") if self._better else decided("PASS", "no-worse")

        if steps := self._follow_up(doubts, drop, None if within and not seldom else room):
            return steps
        if design.blocks_at_cap and self._paired_drop() >= max(self._margin - ROUNDING, ROUNDING):
            return decided("INCONCLUSIVE", "worse-at-cap", list(doubts))
        reason: Reason = "suspect" if doubts else "seldom-met" if seldom else "wide"
        return decided("INCONCLUSIVE", reason, list(doubts) or seldom)

    def _drop(self) -> Drop:
        value = before = after = least = 0.0
        variances = []
        for each, weight in zip(self._evidence, self._weights, strict=True):
            drop, old, new = each.drop()
            value += weight * drop
            before += weight**2 * old
            after += weight**2 * new
            variances.append(weight**2 * (old + new))
            least += (
                weight**2 * each.coarseness * each.new.answered / max(1, each.new.answered + each.ties) ** 2
            )
        if not self._better and all(each.new.flawless and each.old.flawless for each in self._evidence):
            before = 0.0  # the baseline cannot be better than it looks
        # A side that had lost the margin would vary at least this much, however alike its outputs have been.
        least *= self._margin * (1 - self._margin) * (Z_IF_STEADY / Z) ** 2
        return Drop(value, Z * sqrt(before + max(after, least)), variances)

    def _paired_drop(self) -> float:
        """The drop in the fresh pairs alone, on which any block must rest."""
        parts = zip(self._evidence, self._weights, strict=True)
        return sum(
            weight * each.paired_drop / (each.pairs + each.ties) for each, weight in parts if each.pairs
        )

    def _follow_up(self, doubts: Mapping[Place, float], drop: Drop, room: float | None) -> list[Step]:
        """More trials of the suspects and, unless `room` is None, enough to bring the interval within it."""
        design, evidence, alarm = self._design, self._evidence, ALARM * self._margin + ROUNDING
        self._follow_ups += 1
        size = round_size(design, self._follow_ups)
        factors: dict[int, float] = defaultdict(float)
        for (number, _), factor in doubts.items():
            factors[number] = max(factor, factors[number])
        looks_worse = max(factors.values(), default=0) >= NEAR_CERTAIN or (
            design.blocks_at_cap and self._paired_drop() > alarm
        )
        cap = design.most_trials(len(evidence)) if looks_worse else MOST_TRIALS
        left = [cap - max(each.trials, each.baseline_trials) for each in evidence]
        counts = for_suspects(factors, size, self._worse.e_value * design.alpha)
        if room is not None:
            needed = (drop.reach / room) ** 2 if room > 0 else float("inf")
            for number, count in to_narrow(evidence, drop.variances, left, needed, size).items():
                counts[number] = max(count, counts.get(number, 0))
        all_paired = design.few_rounds or (room is not None and drop.value > alarm)
        steps = []
        for number, count in sorted(counts.items()):
            each, factor = evidence[number], factors.get(number, 0)
            # The proposed side runs alone, at half the price, while the baseline has results to spare.
            spare = each.old.runs - each.new.runs + (2 if factor else 0)
            alone = 0 if all_paired or factor >= STRONG else spare
            alone = 0 if design.paired else count if each.new.flawless else alone
            steps += steps_of(number, min(count, left[number]), alone)
        return steps
