"""Sentences that the verdicts on a case and on a skill share."""

from collections.abc import Iterable, Sequence

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.sequential import MOST_TRIALS, Decision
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
    compared = [[each for each in case.criteria if not each.with_only] for case in cases]
    criteria = quoted(compared[prompt][index].text for prompt, index in decision.open)
    reasons = {
        "empty-baseline": f"{baseline} meets almost no GREEN criterion, so to be no worse would show nothing",
        "no-effect": f"it neither helps nor hurts by as much as {margin:g} points",
        "suspect": f"{criteria} {'moved' if helps else 'fell'} a long way, but chance could explain it",
        "seldom-met": f"it did not meet {criteria} in most trials",
    }
    wide = "chance could explain the difference" if helps else f"a drop of {margin:g} points is not ruled out"
    return reasons.get(decision.reason, wide)


def at_the_cap(trials: int) -> list[str]:
    if trials < MOST_TRIALS:
        return []
    return [
        f"--trials auto stops at {MOST_TRIALS}. More prompts, or a larger fixed --trials, could settle it."
    ]


def why_unjudged(case: AbTestCase) -> str:
    """A cause that hit every output stands alone, so that an outage reads the same in every case."""
    errors = [output.error or "" for output in case.outputs]
    if len(set(errors)) == 1:
        return errors[0]
    broken = [output for output in case.outputs if output.error]
    if case.trials == 1:
        return " ".join(f"No score for {output.label}: {output.error}" for output in broken)
    first = broken[0]
    return (
        f"{len(broken)} of {len(errors)} outputs could not be judged; --resume retries only those. "
        f"The first is {first.label}'s in trial {first.trial}: {first.error}"
    )
