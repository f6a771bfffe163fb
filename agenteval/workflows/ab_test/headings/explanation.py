"""A case's verdict in words: why it was reached, what it rests on, and what would settle it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agenteval.core import limits
from agenteval.core.ab_test import verdict as ab_verdict
from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.design import Decision
from agenteval.core.ab_test.outputs import was_stopped
from agenteval.core.escape import one_line
from agenteval.core.result import Finding
from agenteval.core.rubric import Score
from agenteval.core.stats.difference import Sample
from agenteval.core.stats.permutation import Outcomes
from agenteval.core.usage import dollars, plural
from agenteval.workflows.ab_test.report.wording import (
    at_the_cap,
    chance,
    left_open,
    stopped_counts,
    why_unjudged,
)


@dataclass(frozen=True)
class Judged:
    """A heading's case once it is decided, with all that its explanation needs.

    `base` and `new` are the two models' judged outputs.
    """

    case: AbTestCase
    baseline: SideFigures
    proposed: SideFigures
    base: Sequence[Outcomes]
    new: Sequence[Outcomes]
    greens: int
    margin: float
    decision: Decision

    @property
    def worse(self) -> list[CriterionCount]:
        """The criteria on which the proposed model did worse, the largest drop first."""
        drops = [
            (each.baseline * len(self.new) - each.proposed * len(self.base), each)
            for each in self.case.criteria
        ]
        return [each for drop, each in sorted(drops, key=lambda pair: -pair[0]) if drop > 0]

    def example(self, criterion: CriterionCount, *, good: bool = False) -> tuple[int, Score]:
        """The first trial in which the proposed model had this outcome, and its score."""
        return next(
            (output.trial, score)
            for output in self.case.outputs_of(self.proposed)
            for score in output.scores
            if score.id == criterion.id and score.good == good
        )

    def counts(self, criterion: CriterionCount) -> str:
        old, new = (
            f"{len(outputs) - good if criterion.red else good}/{len(outputs)}"
            for good, outputs in ((criterion.baseline, self.base), (criterion.proposed, self.new))
        )
        return f"{'triggered' if criterion.red else 'met'} in {new}, against {self.baseline.label}'s {old}"


def explain(judged: Judged) -> None:
    """Fill in the case's message, findings and notes."""
    case = judged.case
    if case.verdict is None:
        case.message = why_unjudged(case)
        return
    case.message = _one_trial(judged) if case.trials == 1 else _many_trials(judged)
    if case.verdict != "PASS":
        blamed = judged.worse
        if case.trials > 1:  # a criterion that slipped in a single trial is noise, if any slipped further
            blamed = [each for each in blamed if each.baseline - each.proposed > 1] or blamed
        case.findings = [_finding(judged, criterion) for criterion in blamed]
    case.notes += _notes(judged)


def _one_trial(judged: Judged) -> str:
    case, old, new = judged.case, judged.baseline.label, judged.proposed.label
    reds = [each for each in case.criteria if each.red]
    triggers, old_triggers = sum(not each.proposed for each in reds), sum(not each.baseline for each in reds)
    if case.verdict == "PASS":
        red = (
            f"{plural(triggers, 'RED indicator')}, against {old}'s {old_triggers}"
            if triggers
            else "no RED indicator"
        )
        return f"{new} met every GREEN criterion and triggered {red}. {_cited(judged, case.criteria[0], good=True)}"
    if case.verdict == "INCONCLUSIVE":
        unmet = [each for each in case.criteria if not each.red and not each.proposed]
        return f"{new} failed {_ids(unmet)}, but so did {old}. {_cited(judged, unmet[0])}"
    lost = [each for each in judged.worse if not each.red]
    reasons = [f"failed {_ids(lost)}, which {old} passed"] if lost else []
    if triggers > old_triggers:
        reasons.append(f"triggered {plural(triggers, 'RED indicator')}, against {old}'s {old_triggers}")
    return f"{new} {', and '.join(reasons)}. {_cited(judged, judged.worse[0])}"


def _many_trials(judged: Judged) -> str:
    case, old, new = judged.case, judged.baseline.label, judged.proposed.label
    margin = f"{judged.margin:g} points"
    if case.verdict == "PASS":
        cited = _cited(judged, max(case.criteria, key=lambda each: each.proposed > 0), good=True)
        return (
            f"Over {case.trials} trials {new} is at most {margin} below {old}, with 95% confidence. {cited}"
        )
    if case.verdict == "FAIL" and not judged.worse:
        stopped = stopped_counts([case])
        return f"Over {case.trials} trials {new} is worse than {old} ({chance(case.p_value)})" + (
            f": it was {stopped}" if stopped else "."
        )
    if case.verdict == "FAIL":
        worst = judged.worse[0]
        return (
            f"Over {case.trials} trials {new} is worse than {old} ({chance(case.p_value)}), "
            f"most of all on {worst.id}: {judged.counts(worst)}. {_cited(judged, worst)}"
        )
    unsettled = f"{case.trials} trials neither fail {new} nor pass it"
    if judged.decision.rounds > 1 or min(len(judged.base), len(judged.new)) < case.trials:
        return f"{unsettled}: {left_open(judged.decision, [case], old, judged.margin)}."
    seldom = [case.criteria[index] for index in ab_verdict.seldom_met(judged.new, judged.greens)]
    dropped = [case.criteria[index] for index in ab_verdict.collapsed(judged.base, judged.new)]
    reasons = [f"it did not meet {_ids(seldom)} in most trials"] if seldom else []
    if dropped:
        reasons.append(f"it is {ab_verdict.COLLAPSE_POINTS} points or more below {old} on {_ids(dropped)}")
    if not ab_verdict.within(Sample.of(judged.base), Sample.of(judged.new), judged.margin):
        reasons.append(f"the interval does not rule out a drop of {margin}")
    blamed = seldom + dropped + judged.worse
    cited = f" {_cited(judged, blamed[0])}" if blamed else ""
    return f"{unsettled}: {', and '.join(reasons)}.{cited}"


def _notes(judged: Judged) -> Iterable[str]:
    case = judged.case
    if case.verdict == "PASS":
        yield (
            f"{plural(case.trials, 'trial')} could have missed wholly bad outputs at a rate of up to "
            f"{case.missable_rate:.0%}. One bad output in ten goes unseen {_percent(0.9**case.trials)} of the time."
        )
        yield "This PASS speaks only of this prompt."
        if case.trials == 1 and (traded := judged.worse):
            yield (
                f"{judged.proposed.label} triggered {_ids(traded)}, which {judged.baseline.label} did not. "
                "One trial's rule compares only how many are triggered."
            )
    if (served := judged.baseline.answered_by) == judged.proposed.answered_by:
        yield f"Both sides were answered by {', '.join(served)}, so this compares a model with itself."
    if broken := sum(not output.scores and not was_stopped(output) for output in case.outputs):
        yield (
            f"{plural(broken, 'output')} could not be judged. "
            f"It still fails if those outputs count in {judged.proposed.label}'s favour."
        )
    if case.met_by_neither:
        limit = "" if case.outputs[0].transcript else ", which has one turn and no tools here,"
        yield (
            f"Neither model got {', '.join(case.met_by_neither)} right. More trials will not mend that. Either "
            f"the {case.subject_kind}{limit} does not do it ({case.subject_file}), or the criterion asks for something "
            "else. If an edit broke it, `agenteval ab-test --against REF` shows that."
        )
    if case.more_trials:
        total, cost = case.trials + case.more_trials, case.more_trials_cost_usd
        price = "an unknown cost" if cost is None else f"roughly {dollars(cost)}"
        whole = "" if not cost else f", for roughly {dollars(cost / case.more_trials * total)}"
        yield (
            f"If these rates hold, about {plural(case.more_trials, 'more trial')} would settle it, at {price}. "
            f"Trials are never reused, so run --trials {total}{whole}."
        )
    elif case.verdict == "INCONCLUSIVE" and judged.decision.rounds > 1:
        yield from at_the_cap(case.trials)
    elif case.verdict == "INCONCLUSIVE" and case.trials > 1:
        yield f"If these rates hold, even {limits.TRIALS} trials would not settle it."
    for side in (judged.baseline, judged.proposed):
        scores = [score for output in case.outputs if output.label == side.label for score in output.scores]
        if unclear := dict.fromkeys(score.id for score in scores if score.result == "ambiguous"):
            yield f"The judge found {', '.join(unclear)} ambiguous for {side.label}: scored as the bad outcome."


def _finding(judged: Judged, criterion: CriterionCount) -> Finding:
    trial, score = judged.example(criterion)
    if judged.case.trials == 1:
        lead = f"{criterion.id} {'triggered' if criterion.red else 'failed'}."
    else:
        lead = f"{criterion.id} {judged.counts(criterion)}. In trial {trial}:"
    return Finding(
        target=one_line(criterion.text, 200),
        message=f"{lead} {score.reason} Quote: {_quote(score)}.",
        file=judged.case.file,
        line=criterion.line,
    )


def _cited(judged: Judged, criterion: CriterionCount, *, good: bool = False) -> str:
    trial, score = judged.example(criterion, good=good)
    return f"Evidence for {criterion.id}{f' in trial {trial}' if judged.case.trials > 1 else ''}: {_quote(score)}."


def _quote(score: Score) -> str:
    return (
        f'"{one_line(score.quote, 120)}" (line {score.line})' if score.quote else "the output holds no words"
    )


def _ids(criteria: Iterable[CriterionCount]) -> str:
    return ", ".join(criterion.id for criterion in criteria)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
