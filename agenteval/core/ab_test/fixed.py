"""`--trials N`: every prompt is run N times on both sides, and the evidence is looked at once."""

from collections.abc import Sequence
from dataclasses import replace

from agenteval.core.ab_test import verdict as heading
from agenteval.core.ab_test.design import Decision, Design, Place, Result, Step, Trial
from agenteval.core.ab_test.evidence import Evidence, baseline_is_empty
from agenteval.core.stats.difference import Sample, difference, pooled_difference
from agenteval.core.stats.intervals import Estimate
from agenteval.core.stats.permutation import ALPHA, Outcomes, Stratum, p_value, smallest_p_value

SUSPECT_DROP = 0.4  # a criterion that fell by more than this holds a PASS back


def can_fail(design: Design, prompts: int) -> bool:
    """Whether a wholly broken side would FAIL. A few fixed trials of a few prompts may be too little."""
    if design.trials in (None, 1):
        return True
    return smallest_p_value(prompts, design.most_trials(prompts)) < _alpha(design)


def _alpha(design: Design) -> float:
    """With fixed trials, a heading comparison decides each case alone."""
    return ALPHA if design.needs_every_green else design.alpha


class FixedRule:
    def __init__(self, evidence: Sequence[Evidence], design: Design) -> None:
        self._evidence, self._design, self._count = evidence, design, design.most_trials(len(evidence))
        self._trials: list[list[Trial]] = [[] for _ in evidence]

    def record(self, results: Sequence[tuple[Step, Trial]]) -> None:
        for step, trial in results:
            self._trials[step.prompt].append(trial)

    def look(self) -> Decision | list[Step]:
        if left := self._count - len(self._trials[0]):
            return [Step(number, "both") for _ in range(left) for number in range(len(self._trials))]
        if self._count == 1 and any(each.unjudged for each in self._evidence):
            return Decision(None, "unjudged")
        if self._count == 1 and any(each.old.stopped or each.new.stopped for each in self._evidence):
            return Decision(None, "often-stopped")
        strata = list(map(_stratum, self._evidence, self._trials))
        if self._design.needs_every_green:
            return self._heading(strata[0])
        return self._one_trial() if self._count == 1 else self._many_trials(strata)

    def _heading(self, stratum: Stratum) -> Decision:
        greens, margin = self._evidence[0].prompt.red.count(False), self._design.margin
        before, after = stratum.baseline, stratum.proposed
        seldom = [(0, index) for index in heading.seldom_met(after, greens)]
        if self._count == 1:
            verdict = heading.one_trial(before[0], after[0], greens)
            if verdict == "INCONCLUSIVE":
                return Decision(verdict, "seldom-met", open=seldom)
            return Decision(verdict, "worse" if verdict == "FAIL" else "no-worse")
        samples = Sample.of(before), Sample.of(after)
        chance = p_value([stratum])
        wide = Decision("INCONCLUSIVE", "wide", chance, _estimate(*difference(*samples)))
        fallen = [
            (0, index) for index in heading.collapsed(before, after) if index < len(self._evidence[0].shares)
        ]
        if chance < _alpha(self._design):
            return replace(wide, verdict="FAIL", reason="worse", open=fallen)
        if seldom or fallen:
            return replace(wide, reason="seldom-met" if seldom else "suspect", open=seldom or fallen)
        return replace(wide, verdict="PASS", reason="no-worse") if heading.within(*samples, margin) else wide

    def _one_trial(self) -> Decision:
        """No statistics are possible, so the scores are taken as they stand."""
        changes = [
            (after - before, weight, red)
            for each in self._evidence
            for before, after, weight, red in zip(
                each.old.right, each.new.right, each.weights, each.prompt.red, strict=True
            )
        ]
        if self._design.goal == "helps":
            gain = round(sum(change * weight for change, weight, _ in changes), 9)
            if not gain:
                return Decision("INCONCLUSIVE", "wide")
            return Decision("PASS", "better") if gain > 0 else Decision("FAIL", "worse")
        lost_green = any(change < 0 for change, _, red in changes if not red)
        if lost_green or sum(change for change, _, red in changes if red) < 0:
            return Decision("FAIL", "worse")
        if baseline_is_empty(self._evidence):
            return Decision("INCONCLUSIVE", "empty-baseline")
        return Decision("PASS", "no-worse")

    def _many_trials(self, strata: Sequence[Stratum]) -> Decision:
        design, chance, (gain, low, high) = self._design, p_value(strata), pooled_difference(strata)
        wide, margin = (
            Decision("INCONCLUSIVE", "wide", chance, _estimate(gain, low, high)),
            design.margin / 100,
        )
        helps = design.goal == "helps"
        moved: list[Place] = []
        for number, (each, stratum) in enumerate(zip(self._evidence, strata, strict=True)):
            for index in range(len(each.shares)):
                drop = sum(output[index] for output in stratum.baseline)
                drop -= sum(output[index] for output in stratum.proposed)
                if (abs(drop) if helps else drop) > SUSPECT_DROP * self._count:
                    moved.append((number, index))
        # A skill that is better on one criterion and worse on another helps or hurts by its total.
        if chance < design.alpha and (gain < 0 or not helps):
            return replace(wide, verdict="FAIL", reason="worse", open=moved)
        if helps and gain > 0 and (better := p_value([each.swapped() for each in strata])) < design.alpha:
            return replace(wide, verdict="PASS", reason="better", p_value=better)
        if moved:
            return replace(wide, reason="suspect", open=moved)
        if helps:
            return replace(wide, reason="no-effect") if max(-low, high) < margin else wide
        if baseline_is_empty(self._evidence):
            return replace(wide, reason="empty-baseline")
        return replace(wide, verdict="PASS", reason="no-worse") if low > -margin else wide


def _stratum(evidence: Evidence, trials: Sequence[Trial]) -> Stratum:
    """A prompt's trials as whole outputs. An unjudged output counts wholly in the proposed side's favour.

    A tie, and an output that was cut off or refused, take each criterion's usual outcome, which favours neither
    side. If any output was cut off or refused, finishing is one more criterion.
    """
    old, new, prompt = evidence.old, evidence.new, evidence.prompt
    usual = [2 * (a + b) >= old.answered + new.answered for a, b in zip(old.right, new.right, strict=True)]
    extra = int(old.stopped + new.stopped > 0)

    def outcomes(result: Result, *, unjudged: bool) -> Outcomes:
        if result is None:
            return [unjudged] * (len(usual) + extra)
        return [*usual, False] if isinstance(result, str) else [*result, *[True] * extra]

    return Stratum(
        [outcomes(usual if each.tie else each.baseline, unjudged=False) for each in trials],
        [outcomes(usual if each.tie else each.proposed, unjudged=True) for each in trials],
        [*zip(prompt.criteria, prompt.red, strict=True), *["finished"] * extra],
        [*evidence.weights, *[evidence.weight / len(usual)] * extra],
    )


def _estimate(value: float, low: float, high: float) -> Estimate:
    return Estimate(label="Difference", value=value, low=low, high=high, scale="difference")
