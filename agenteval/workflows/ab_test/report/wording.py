"""Sentences that the verdicts on a case and on a skill share."""

from collections.abc import Iterable, Sequence

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import MOST_TRIALS, Decision
from agenteval.core.ab_test.outputs import was_stopped
from agenteval.core.errors import first_few
from agenteval.core.escape import one_line


def quoted(texts: Iterable[str]) -> str:
    return first_few([f'"{one_line(text, 100)}"' for text in dict.fromkeys(texts)], 5)


def chance(p_value: float | None) -> str:
    return f"p = {p_value:.3f}" if p_value and p_value > 0.001 else "p < 0.001"


def left_open(
    decision: Decision, cases: Sequence[AbTestCase], baseline: str, margin: float, *, helps: bool = False
) -> str:
    """Why the trials settled nothing. `cases` are those that the decision was made from."""
    criteria = quoted(cases[prompt].compared[index].text for prompt, index in decision.open)
    reasons = {
        "empty-baseline": f"{baseline} meets almost no GREEN criterion, so to be no worse would show nothing",
        "no-effect": f"it neither helps nor hurts by as much as {margin:g} points",
        "suspect": f"{criteria} {'moved' if helps else 'fell'} a long way, but chance could explain it",
        "worse-at-cap": f"after the last trial it still looks worse by {margin:g} points or more, so it blocks",
        "seldom-met": f"it did not meet {criteria} in most trials",
    }
    if decision.reason == "suspect" and not criteria:
        return "it was cut off or refused more often, but chance could explain it"
    wide = "chance could explain the difference" if helps else f"a drop of {margin:g} points is not ruled out"
    return reasons.get(decision.reason, wide)


def at_the_cap(trials: int) -> list[str]:
    if trials < MOST_TRIALS:
        return []
    return ["--trials auto goes no further. More prompts, or a larger fixed --trials, could settle it."]


def stopped_counts(cases: Sequence[AbTestCase]) -> str:
    """How often each side was cut off or refused, with the first cause. Empty if the proposed side never was."""
    sides = [
        [out for case in cases for out in case.outputs_of(getattr(case, side))]
        for side in ("proposed", "baseline")
    ]
    if not (cause := next((output.error for output in sides[0] if was_stopped(output)), None)):
        return ""
    after, before = (f"{sum(map(was_stopped, outputs))}/{len(outputs)}" for outputs in sides)
    return f"cut off or refused in {after} trials, against {before}. {cause}"


def why_unjudged(case: AbTestCase) -> str:
    """A cause that hit every output stands alone, so that an outage reads the same in every case."""
    errors = [output.error or "" for output in case.outputs]
    if len(set(errors)) == 1:
        return errors[0]
    broken = sorted((output for output in case.outputs if output.error), key=was_stopped)
    if case.trials == 1:
        return " ".join(f"No score for {output.label}: {output.error}" for output in broken)
    first = broken[0]
    retry = "" if was_stopped(first) else "; --resume retries only those"
    return (
        f"{len(broken)} of {len(errors)} outputs could not be judged{retry}. "
        f"The first is {first.label}'s in trial {first.trial}: {first.error}"
    )
