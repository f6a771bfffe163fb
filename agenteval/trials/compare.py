"""The one comparison. Versions, models, and a skill against none differ only in their sides."""

from collections.abc import Sequence

from agenteval.core.ab_test.sequential import Decision, Design, decide
from agenteval.files.concurrency import limit
from agenteval.runs.scope import together
from agenteval.trials.trial import PairedCase

TRIALS_AT_ONCE = 5  # of one case
MOST_AT_ONCE = 12  # of all the cases of one comparison


async def compare(cases: Sequence[PairedCase], design: Design) -> Decision:
    """Run trials of the cases, round by round, until the design can decide between their sides."""
    slots, done = limit(min(TRIALS_AT_ONCE * len(cases), MOST_AT_ONCE)), 0

    async def trial(case: PairedCase, number: int) -> None:
        async with slots:
            await case.trial(number)

    while (decision := decide([case.prompt for case in cases], design)).more:
        numbers = range(done + 1, done + decision.more + 1)
        await together(trial(case, number) for number in numbers for case in cases)
        done += decision.more
    return decision
