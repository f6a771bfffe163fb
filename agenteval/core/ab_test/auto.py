"""`--trials auto`: trials go to the prompts in doubt, until an e-value gives a FAIL or non-inferiority a PASS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log, sqrt

from agenteval.core.ab_test.bets import Bets
from agenteval.core.ab_test.design import MOST_TRIALS, Decision, Design, Place, Reason, Step, Trial, Verdict
from agenteval.core.ab_test.evidence import FINISHED, Evidence, baseline_is_empty
from agenteval.core.stats.betting import collapse_factor
from agenteval.core.stats.intervals import Estimate

Z = 2.3  # standard errors in the interval: more than 1.96, since it is looked at after every round
SUSPECT = 1.0  # the Bayes factor above which a criterion holds a PASS back
SUSPECT_DROP = 0.3
LASTING_DROP = 0.4  # with LASTING outputs a side, a criterion that is this far down stays in doubt
LASTING = 6
STRONG = 40.0  # the Bayes factor from which a suspect gets pairs, and not just the proposed side
GROWTH = 0.55  # about what a pair adds to the log e-value when a criterion has collapsed
SHARED_DROP, SHARED_Z = 0.1, 1.6  # a shared criterion is in doubt beyond both
ALARM = 0.7  # of the margin: a larger drop gets pairs, since it may end in a FAIL
ROUNDING = 1e-9


@dataclass(frozen=True)
class Drop:
    """The baseline's weighted score minus the proposed side's. `variances` has each prompt's part of its variance."""

    value: float
    reach: float  # of its interval, either way
    variances: Sequence[float]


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
            low, high = max(-1.0, -drop.value - drop.reach), min(1.0, drop.reach - drop.value)
            difference = Estimate(
                label="Difference", value=0 - drop.value, low=low, high=high, scale="difference"
            )
            criteria = sorted(place for place in places if place[1] != FINISHED)
            return Decision(verdict, reason, 1 / max(1.0, e_value), difference, criteria, e_value)

        # A skill that is better on one criterion and worse on another helps or hurts by its total.
        lead = drop.value + self._shared_drop(self._worse, self._worse.shared[0])[0] if self._better else 1
        if self._worse.e_value >= 1 / design.alpha and lead > ROUNDING:
            return decided("FAIL", "worse", list(self._suspects(self._worse)))
        if self._better and self._better.e_value >= 1 / design.alpha and lead < -ROUNDING:
            return decided("PASS", "better")
        if steps := self._first_steps():
            return steps

        suspects = self._suspects(self._worse) | (self._suspects(self._better) if self._better else {})
        room = self._margin - (abs(drop.value) if self._better else drop.value)
        within = drop.reach < room
        seldom = [
            (number, index)
            for number, each in enumerate(evidence)
            if design.needs_every_green
            for index in each.seldom_met()
        ]
        if not suspects:
            if not self._better and baseline_is_empty(evidence):
                return decided("INCONCLUSIVE", "empty-baseline")
            if within and any(not evidence[number].new.right[index] for number, index in seldom):
                return decided("INCONCLUSIVE", "seldom-met", seldom)
            if within and not seldom:
                return decided("INCONCLUSIVE", "no-effect") if self._better else decided("PASS", "no-worse")

        blocks = not self._better and not design.needs_every_green and self._worse_by_margin()
        cap = design.most_trials(len(evidence)) if blocks else MOST_TRIALS
        if steps := self._follow_up(suspects, drop, None if within and not seldom else room, cap):
            return steps
        if blocks:
            return decided("INCONCLUSIVE", "worse-at-cap", list(suspects))
        reason: Reason = "suspect" if suspects else "seldom-met" if seldom else "wide"
        return decided("INCONCLUSIVE", reason, list(suspects) or seldom)

    # What the evidence says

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
        # A side that had lost the margin would vary at least this much, however alike its outputs have been.
        least *= self._margin * (1 - self._margin)
        return Drop(value, Z * sqrt(before + max(after, least)), variances)

    def _worse_by_margin(self) -> bool:
        """On fresh pairs alone, like a FAIL."""
        parts = zip(self._evidence, self._weights, strict=True)
        drop = sum(
            weight * each.paired_drop / (each.pairs + each.ties) for each, weight in parts if each.pairs
        )
        return drop > ROUNDING and drop >= self._margin - ROUNDING

    def _suspects(self, bets: Bets) -> dict[Place, float]:
        """The criteria in doubt, each with the Bayes factor for its collapse."""
        suspects = {}
        for number, each in enumerate(self._evidence):
            if bets is self._worse and each.new.flawless:
                continue
            for index in range(FINISHED, len(each.shares)):
                old, new = bets.counts((number, index))
                if factor := doubt(old, new):
                    suspects[number, index] = factor
        for group in bets.shared:
            drop, error = self._shared_drop(bets, group)
            if drop > max(SHARED_DROP, SHARED_Z * error):
                for place in group.items():
                    right, outputs = bets.counts(place)[1]
                    if right < outputs:
                        suspects.setdefault(place, STRONG)
        return suspects

    def _shared_drop(self, bets: Bets, group: Mapping[int, int]) -> tuple[float, float]:
        """A shared criterion's mean drop over its prompts, and the standard error if nothing had changed."""
        drop = variance = 0.0
        for (old, before), (new, after) in map(bets.counts, group.items()):
            if before and after:
                rate = (old + new) / (before + after)
                drop += old / before - new / after
                variance += rate * (1 - rate) * (1 / before + 1 / after)
        return drop / len(group), sqrt(variance) / len(group)

    # Where the next trials go

    def _first_steps(self) -> list[Step]:
        """The trials without which nothing can be said: the proposed side's, then the baseline's where it missed."""
        design, steps = self._design, []
        reached = {
            number: each for number, each in enumerate(self._evidence) if not 0 < each.ties == each.trials
        }
        fewest = design.fewest_trials(len(reached))
        for number, each in reached.items():
            old, new = max(each.old.runs, each.baseline_trials), max(each.new.runs, each.trials)
            if design.paired:
                steps += [Step(number, "both")] * (fewest - min(old, new))
            elif new < fewest:
                steps += [Step(number, "proposed")] * (fewest - new)
            elif not each.new.flawless:
                wanted = fewest if design.few_rounds else max(2, fewest - 1)
                steps += [Step(number, "baseline")] * (wanted - old)
        return steps

    def _follow_up(
        self, suspects: Mapping[Place, float], drop: Drop, room: float | None, cap: int
    ) -> list[Step]:
        """More trials of the suspects and, unless `room` is None, of the prompts that keep the interval wide."""
        design, evidence = self._design, self._evidence
        self._follow_ups += 1
        # The longer a comparison stays open, the larger its rounds, so that they stay few.
        least = (
            6 * self._follow_ups if design.few_rounds else (2, 2, 4, 6, 10, cap)[min(self._follow_ups, 6) - 1]
        )
        left = [cap - max(each.trials, each.baseline_trials) for each in evidence]
        doubts: dict[int, float] = {}
        for (number, _), factor in suspects.items():
            doubts[number] = max(factor, doubts.get(number, 0))
        strong = {number for number, factor in doubts.items() if factor >= STRONG}
        counts = dict.fromkeys(doubts, least)
        to_fail = -log(design.alpha * min(1.0, max(self._worse.e_value, 0.1))) / GROWTH
        for number in strong:
            if doubts[number] >= STRONG**2:
                counts[number] = max(least, ceil(to_fail / len(strong)))
        alarmed = room is not None and room < (1 - ALARM) * self._margin
        if room is not None:
            for number, count in self._to_narrow(drop, room, left, least).items():
                counts[number] = max(count, counts.get(number, 0))
        steps = []
        for number, count in sorted(counts.items()):
            each = evidence[number]
            for done in range(min(count, left[number])):
                spare = each.old.runs + (2 if number in doubts else 0) - each.new.runs - done
                cheap = spare > 0 and not alarmed and number not in strong and not design.few_rounds
                alone = not design.paired and (each.new.flawless or cheap)
                steps.append(Step(number, "proposed" if alone else "both"))
        return steps

    def _to_narrow(self, drop: Drop, room: float, left: Sequence[int], least: int) -> dict[int, int]:
        """Trials for each prompt that would bring the interval within `room`, by Neyman's allocation."""
        open_ = {
            number: (variance, self._evidence[number].new.runs + self._evidence[number].ties)
            for number, variance in enumerate(drop.variances)
            if left[number] > 0 and variance > 0
        }
        if not open_:
            return {}
        needed = (drop.reach / room) ** 2 if room > 0 else 2
        growth = min(max(1.15 * needed - 1, 0.1 * least), max(1, least / 4))
        spreads = {number: sqrt(variance * trials) for number, (variance, trials) in open_.items()}
        budget = (1 + growth) * sum(trials for _, trials in open_.values()) / sum(spreads.values())
        wanted = {
            number: max(0.0, budget * spreads[number] - trials) for number, (_, trials) in open_.items()
        }
        scale = growth * sum(trials for _, trials in open_.values()) / sum(wanted.values())
        counts = {number: round(each * scale) for number, each in wanted.items()}
        return counts if any(counts.values()) else {max(wanted, key=wanted.__getitem__): 1}


def doubt(old: tuple[int, int], new: tuple[int, int]) -> float:
    """The Bayes factor for a criterion's collapse if it is in doubt, and otherwise 0."""
    if not old[1] or not new[1]:
        return 0
    drop = old[0] / old[1] - new[0] / new[1]
    if drop <= SUSPECT_DROP + ROUNDING:
        return 0
    factor = collapse_factor(old, new)
    if min(old[1], new[1]) >= LASTING:
        return max(factor, SUSPECT) if drop > LASTING_DROP + ROUNDING else 0
    return factor if factor > SUSPECT else 0
