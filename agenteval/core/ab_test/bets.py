"""The e-value of a comparison: its bets, on fresh pairs alone, that one side is worse."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import prod

from agenteval.core.ab_test.design import Place, Trial
from agenteval.core.ab_test.evidence import FINISHED, USABLE, Evidence
from agenteval.core.stats.betting import bet_on_criterion, bet_on_drop, collapse_factor

# How the starting wealth of 1 is divided.
ON_TOTAL, ON_CRITERIA, ON_SHARED = 0.45, 0.45, 0.1
BOLDNESS = (0.6, 1.6, 4.0)  # of the bets on the total: from noisy scores to steady ones
SHARED_BOLDNESS = 1.0
MOST_WEALTH = 1e100  # keeps a product of thousands of bets finite


def _worded_alike(evidence: Sequence[Evidence]) -> list[dict[int, int]]:
    """Each criterion that several prompts word alike, as its index in each of those prompts."""
    groups: dict[tuple[str, bool], dict[int, int]] = defaultdict(dict)
    for number, each in enumerate(evidence):
        for index, words in enumerate(zip(each.prompt.criteria, each.prompt.red, strict=True)):
            groups[words][number] = index
    return [group for group in groups.values() if len(group) > 1]


class Bets:
    """Bets on a fall in the total, in single criteria, and in shared criteria. With `rise`, on a rise instead."""

    def __init__(self, evidence: Sequence[Evidence], *, rise: bool = False) -> None:
        self._evidence, self._rise = evidence, rise
        self.finished, usable = (dict.fromkeys(range(len(evidence)), index) for index in (FINISHED, USABLE))
        self.shared = [self.finished, usable, *_worded_alike(evidence)]
        self._shared_in: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for index, group in enumerate(self.shared):
            for number, criterion in group.items():
                self._shared_in[number].append((index, criterion))
        self._mean_weight = sum(each.weight for each in evidence) / len(evidence)
        self._prior = 1 / sum(len(each.shares) for each in evidence)  # the odds that a given criterion fell
        self._total, self._criteria, self._shared = [1.0] * len(BOLDNESS), 1.0, [1.0] * len(self.shared)

    @property
    def e_value(self) -> float:
        total, shared = (sum(each) / len(each) for each in (self._total, self._shared))
        return ON_TOTAL * total + ON_CRITERIA * self._criteria + ON_SHARED * shared

    def counts(self, place: Place) -> tuple[tuple[int, int], tuple[int, int]]:
        """A criterion's counts: first on the side that is bet on, then on the side that is bet against."""
        each = self._evidence[place[0]]
        old, new = each.old.count(place[1]), each.new.count(place[1])
        return (new, old) if self._rise else (old, new)

    def settle(self, pairs: Mapping[int, Sequence[Trial]]) -> None:
        """Settle one round's bets, by prompt. The evidence must not hold these pairs yet, as it chooses the bets."""
        for number, trials in pairs.items():
            each = self._evidence[number]
            trials = [Trial(pair.proposed, pair.baseline) for pair in trials] if self._rise else trials
            drops = [drop * each.weight / self._mean_weight for drop in map(each.drop_in, trials) if drop]
            for index, boldness in enumerate(BOLDNESS):
                factor = prod(bet_on_drop(drop, boldness) for drop in drops)
                self._total[index] = min(self._total[index] * factor, MOST_WEALTH)
            for index, criterion in self._shared_in[number]:
                outcomes = _outcomes(each, trials, criterion)
                factor = prod(bet_on_drop(before - after, SHARED_BOLDNESS) for before, after in outcomes)
                self._shared[index] = min(self._shared[index] * factor, MOST_WEALTH)
            self._criteria = min(self._criteria * self._on_criteria(number, trials), MOST_WEALTH)

    def _on_criteria(self, number: int, trials: Sequence[Trial]) -> float:
        """Each criterion of the prompt is staked by the odds that it collapsed. The rest is kept back."""
        each, staked, returned = self._evidence[number], 1.0, 1.0
        for index in range(FINISHED, len(each.shares)):
            old, new = self.counts((number, index))
            odds = self._prior * collapse_factor(old, new)
            staked += odds
            returned += odds * prod(
                bet_on_criterion(*pair, old, new) for pair in _outcomes(each, trials, index)
            )
        return returned / staked


def _outcomes(evidence: Evidence, trials: Sequence[Trial], criterion: int) -> list[tuple[bool, bool]]:
    """One criterion's outcomes, in the pairs where both sides have an outcome."""
    pairs = (
        (evidence.outcome(each.baseline, criterion), evidence.outcome(each.proposed, criterion))
        for each in trials
    )
    return [(before, after) for before, after in pairs if before is not None and after is not None]
