"""The search behind `--bisect`: which hunks of an edit made its criteria fall?

Scores are noisy, so the search keeps a probability for each explanation: one hunk, two, or more. A trial runs one
prompt with some hunks reverted, and is chosen to tell the likely explanations apart. Culprits are named only once
fresh trials, with just those hunks reverted, have recovered.

    search = Search(len(hunks), fallen)
    while probes := search.next_round():
        search.record([run(probe) for probe in probes])
    search.finding

The search knows hunks only by their indexes. To narrow a large culprit, start another search in which its paragraphs
are the hunks, with the same `fallen`, and keep any other culprit reverted in every trial.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import ceil, comb, log, log2, sqrt
from statistics import fmean

from agenteval.core.ab_test.design import Result
from agenteval.core.stats.permutation import Outcomes

MOST_HUNKS = (
    128  # the explanations grow with its square: join neighbouring hunks first, and search the culprit again
)
MOST_PROMPTS = 3  # those that fell furthest
MOST_ROUNDS = 8  # and then one more, if there is an answer to confirm
ONE, TWO, MORE = 0.75, 0.2, 0.05  # the prior probability of so many culprits
TO_CONFIRM, TO_NAME = 0.85, 0.95  # the probability of an answer before its confirming trials, and after
CONFIRMING_RATIO = 20  # how much likelier those trials must be if the criteria recovered than if they did not
RULED_OUT = 0.2  # a hunk is ruled out when its probability is under this share of 1/hunks
_SAMPLED, _CANDIDATES = 32, 10  # explanations and sets of hunks that are weighed for each trial

# For each prompt that is searched, the hunks that must all be reverted for it to recover, as bits.
Explanation = tuple[int, ...]


@dataclass(frozen=True)
class Fallen:
    """A prompt's judged outputs from the comparison, one or more a side, with only the criteria that fell."""

    baseline: Sequence[Outcomes]
    proposed: Sequence[Outcomes]


@dataclass(frozen=True)
class Probe:
    """One fresh trial: the prompt with this index in `fallen`, on the new version with these hunks reverted."""

    prompt: int
    reverted: frozenset[int]


@dataclass(frozen=True)
class SearchResult:
    """What a search found.

    `culprits` is empty if the search could not tell. `suspects` then has what is not ruled out, likeliest first.
    """

    culprits: tuple[int, ...]
    suspects: tuple[int, ...]
    ruled_out: tuple[int, ...]
    confirmed: tuple[
        int, int
    ]  # with the culprits reverted: the fresh outputs that recovered, and of how many
    runs: int
    rounds: int


class _Signal:
    """How one prompt's outputs tell a recovery: they score nearer the baseline's mean than the proposed side's."""

    def __init__(self, index: int, fallen: Fallen) -> None:
        sides = fallen.baseline, fallen.proposed
        self.index, self._bar = index, fmean(fmean(map(fmean, side)) for side in sides)
        # The prompt was picked for its fall, so both rates are drawn towards a half.
        self.good, self.bad = ((sum(map(self.recovered, side)) + 1) / (len(side) + 2) for side in sides)

    def recovered(self, result: Outcomes | str) -> bool:
        return not isinstance(result, str) and fmean(result) > self._bar

    @property
    def overlap(self) -> float:
        """Bhattacharyya's coefficient of the two rates: 0 if one trial tells them apart, and 1 if none can."""
        return sqrt(self.good * self.bad) + sqrt((1 - self.good) * (1 - self.bad))


class Search:
    """A search among `hunks` hunks. The same results always give the same probes and the same finding.

    `finding` may be read at any time, as when the budget runs out. `most_runs` bounds the whole search.
    """

    def __init__(self, hunks: int, fallen: Sequence[Fallen]) -> None:
        if not 1 <= hunks <= MOST_HUNKS:
            raise ValueError(f"A search takes 1 to {MOST_HUNKS} hunks, not {hunks}.")
        signals = (_Signal(index, each) for index, each in enumerate(fallen))
        telling = sorted((each for each in signals if each.good > each.bad), key=lambda each: each.overlap)
        self._hunks, self._signals, self._random = hunks, telling[:MOST_PROMPTS], random.Random(hunks)
        self._belief, self._more = _prior(hunks, len(self._signals)), MORE if hunks > 2 else 0.0
        self._culprits, self._confirmed = (1 if hunks == 1 else 0), (0, 0)
        self._runs = self._rounds = self._confirming = 0
        # A faint fall takes more trials.
        faintness = min(max(0.25 / (1 - fmean([each.overlap for each in self._signals] or [0])), 1), 2)
        self._size, self._confirming_size = ceil(faintness * (3 + 2 * log2(hunks))), ceil(faintness * 6)
        self._next = self._choose() if self._signals and hunks > 1 else []
        self.most_runs = (MOST_ROUNDS + 1) * max(self._size, self._confirming_size) if self._next else 0

    def next_round(self) -> list[Probe]:
        """The trials to run now, in any order or all at once. Empty once the search is over."""
        return [Probe(signal.index, frozenset(_indexes(reverted))) for signal, reverted in self._next]

    def record(self, results: Iterable[Result]) -> None:
        """Take a result for each probe, in order: the outcomes of the criteria that fell, STOPPED or None."""
        trials = zip(self._next, results, strict=True)
        seen = [(signal, bits, signal.recovered(each)) for (signal, bits), each in trials if each is not None]
        self._runs, self._rounds = self._runs + len(self._next), self._rounds + 1
        for trial in seen:
            self._update(*trial)
        ratio = sum(log(_chance(each.good, met) / _chance(each.bad, met)) for each, _, met in seen)
        if (
            self._confirming
            and ratio >= log(CONFIRMING_RATIO)
            and self._answers()[self._confirming] >= TO_NAME
        ):
            self._culprits, self._confirmed = self._confirming, (sum(met for *_, met in seen), len(seen))
        self._next = self._choose() if seen and not self._culprits else []

    @property
    def finding(self) -> SearchResult:
        chances = dict.fromkeys(range(self._hunks), self._more)
        for answer, chance in self._answers().items():
            for hunk in _indexes(answer):
                chances[hunk] += chance
        culprits = _indexes(self._culprits)
        left = culprits or [hunk for hunk, chance in chances.items() if chance * self._hunks >= RULED_OUT]
        suspects = () if culprits else tuple(sorted(left, key=lambda hunk: -chances[hunk]))
        ruled_out = tuple(hunk for hunk in chances if hunk not in left)
        return SearchResult(tuple(culprits), suspects, ruled_out, self._confirmed, self._runs, self._rounds)

    def _update(self, signal: _Signal, reverted: int, met: bool) -> None:
        place, good, bad = self._signals.index(signal), _chance(signal.good, met), _chance(signal.bad, met)
        belief = {each: p * (bad if each[place] & ~reverted else good) for each, p in self._belief.items()}
        # More than two culprits are taken to be three unknown hunks, which must all be reverted.
        covered = comb(reverted.bit_count(), 3) / max(1, comb(self._hunks, 3))
        more = self._more * (covered * good + (1 - covered) * bad)
        total = sum(belief.values()) + more
        self._belief, self._more = {each: p / total for each, p in belief.items()}, more / total

    def _answers(self) -> dict[int, float]:
        """The probability of each set of culprits."""
        answers: dict[int, float] = defaultdict(float)
        for explanation, chance in self._belief.items():
            answers[sum(set(explanation))] += chance
        return answers

    def _choose(self) -> list[tuple[_Signal, int]]:
        answers, signals, just_tried = self._answers(), self._signals, self._confirming
        best = max(answers, key=answers.__getitem__)
        self._confirming = best if answers[best] >= TO_CONFIRM and best != just_tried else 0
        if self._confirming and self._rounds <= MOST_ROUNDS:
            return [(signals[turn % len(signals)], best) for turn in range(self._confirming_size)]
        if self._rounds >= MOST_ROUNDS:
            return []
        # Sampling by the root of the probability keeps the leader's rivals in view.
        sample = self._random.choices(list(self._belief), [p**0.5 for p in self._belief.values()], k=_SAMPLED)
        rivals = list(dict.fromkeys([max(self._belief, key=self._belief.__getitem__), *sample]))
        weights = [sqrt(max(1, sample.count(each)) * sqrt(self._belief[each])) for each in rivals]
        confusion = [[mine * theirs for theirs in weights] for mine in weights]
        turns = (self._runs + turn for turn in range(self._size))
        return [self._probe(turn % len(signals), rivals, confusion) for turn in turns]

    def _probe(
        self, place: int, rivals: Sequence[Explanation], confusion: list[list[float]]
    ) -> tuple[_Signal, int]:
        """The hunks to revert that best part the rivals. Pairs that it parts count for less in the next choice."""
        signal, needs = self._signals[place], [each[place] for each in rivals]

        def parted(reverted: int) -> list[tuple[int, int]]:
            recover = [number for number, need in enumerate(needs) if not need & ~reverted]
            return list(product(recover, [number for number, need in enumerate(needs) if need & ~reverted]))

        candidates = []
        for _ in range(_CANDIDATES):
            reverted = 0
            for need in self._random.sample(needs, self._random.randint(1, ceil(len(needs) / 2))):
                reverted |= need
            candidates.append(reverted)
        best = max(candidates, key=lambda each: sum(confusion[a][b] for a, b in parted(each)))
        for a, b in parted(best):
            confusion[a][b] = confusion[b][a] = confusion[a][b] * signal.overlap**2
        # The hunks that no rival blames are reverted at random, so that every trial tests them too.
        unblamed = self._random.getrandbits(self._hunks)
        for need in needs:
            unblamed &= ~need
        return signal, best | unblamed


def _prior(hunks: int, prompts: int) -> dict[Explanation, float]:
    """Two culprits either both break every prompt, or break some prompts each."""
    bits = [1 << hunk for hunk in range(hunks)]
    belief = {(bit,) * max(prompts, 1): ONE / hunks for bit in bits}
    for pair in combinations(bits, 2):
        apart = [each for each in product(pair, repeat=prompts) if len(set(each)) > 1]
        chance = TWO / (hunks * (hunks - 1) / 2) / (2 if apart else 1)
        belief[(sum(pair),) * max(prompts, 1)] = chance
        belief.update({each: chance / len(apart) for each in apart})
    return belief


def _chance(rate: float, met: bool) -> float:
    return rate if met else 1 - rate


def _indexes(bits: int) -> list[int]:
    return [index for index in range(bits.bit_length()) if bits >> index & 1]
