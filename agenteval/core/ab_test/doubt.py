"""Which criteria are in doubt. A suspect holds a PASS back and draws trials, but only the bets can give a FAIL."""

from collections.abc import Mapping, Sequence
from math import sqrt

from agenteval.core.ab_test.bets import Bets
from agenteval.core.ab_test.design import ROUNDING, Place
from agenteval.core.ab_test.evidence import FINISHED, Evidence
from agenteval.core.stats.betting import Count, collapse_factor

# Bayes factors for a collapse.
LOWEST_BAR, HIGHEST_BAR = 0.7, 3.0  # a suspect is above the bar, which is higher where criteria often fail
STRONG = 20.0  # from here a suspect gets pairs, and not just the proposed side
NEAR_CERTAIN = 400.0  # from here it gets all the pairs that a FAIL should take, at once

EARLY_DROP, LATE_DROP = 0.2, 0.45  # a suspect is further down than this, before and from MANY outputs a side
MANY = 5
SHARED_DROP, SHARED_Z = 0.1, 1.6  # a criterion that prompts share is in doubt beyond both


def suspects(evidence: Sequence[Evidence], bets: Bets) -> dict[Place, float]:
    """The criteria that may have moved the way that `bets` looks for, each with its Bayes factor."""
    found, bar = {}, bar_for(evidence)
    for number, each in enumerate(evidence):
        for index in range(FINISHED, len(each.shares)):
            if factor := doubt(*bets.counts((number, index)), bar):
                found[number, index] = factor
    for group in bets.shared:
        drop, error = shared_drop(bets, group)
        if drop > max(SHARED_DROP, SHARED_Z * error) + ROUNDING:
            for place in group.items():
                right, outputs = bets.counts(place)[1]
                if right < outputs:
                    found[place] = max(STRONG, found.get(place, 0))
    return found


def bar_for(evidence: Sequence[Evidence]) -> float:
    """The more criteria fail half the time or more, the less a few misses of another criterion say."""
    unsteady = [
        2 * (old + new) <= each.old.answered + each.new.answered
        for each in evidence
        for old, new in zip(each.old.right, each.new.right, strict=True)
    ]
    return min(max(25 * sum(unsteady) / len(unsteady), LOWEST_BAR), HIGHEST_BAR)


def doubt(old: Count, new: Count, bar: float) -> float:
    """The Bayes factor for one criterion's collapse if it is a suspect, and otherwise 0."""
    if not old[1] or not new[1]:
        return 0
    least = EARLY_DROP if min(old[1], new[1]) < MANY else LATE_DROP
    if old[0] / old[1] - new[0] / new[1] <= least + ROUNDING:
        return 0
    factor = collapse_factor(old, new)
    return factor if factor > bar else 0


def shared_drop(bets: Bets, group: Mapping[int, int]) -> tuple[float, float]:
    """A shared criterion's mean drop over its prompts, and the standard error if nothing had changed."""
    drop = variance = 0.0
    for (old, before), (new, after) in map(bets.counts, group.items()):
        if before and after:
            rate = (old + new) / (before + after)
            drop += old / before - new / after
            variance += rate * (1 - rate) * (1 / before + 1 / after)
    return drop / len(group), sqrt(variance) / len(group)
