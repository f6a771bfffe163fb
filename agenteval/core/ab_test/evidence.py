"""What is known about one prompt: each side's counts, and how far apart the sides are."""

from collections.abc import Iterable, Sequence
from itertools import compress
from operator import add

from agenteval.core.ab_test.design import ALMOST_NONE, Prompt, Result, Sides, Trial

MOST_STORED = 8  # results of one side. As many fresh results replace them, in case the model has drifted
UNSEEN_VARIANCE = 0.12  # of one criterion, added once: outputs that look alike do not show that the next will
TWO_OUTPUTS = 1.5  # times the variance, since so few outputs of a side that has grown erratic often agree
# The indexes of two more criteria that every prompt has.
FINISHED = -1  # the output was not cut off or refused
USABLE = -2  # it met at least one GREEN criterion


class Tally:
    """One side's outputs of one prompt. An output's score is the weighted share of criteria that it got right."""

    def __init__(
        self, shares: Sequence[float], green: Sequence[bool], results: Iterable[Result] = ()
    ) -> None:
        self.shares, self.green, self.right = shares, green, [0] * len(shares)
        self.answered = self.stopped = self.usable = 0
        self.total = self.squares = 0.0
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if isinstance(result, str):
            self.stopped += 1
        elif result is not None:
            score = sum(compress(self.shares, result))
            self.right = list(map(add, self.right, result))
            self.answered += 1
            self.usable += any(compress(result, self.green))
            self.total += score
            self.squares += score * score

    @property
    def runs(self) -> int:
        return self.answered + self.stopped

    @property
    def flawless(self) -> bool:
        return min(self.right, default=self.runs) == self.runs

    def count(self, criterion: int) -> tuple[int, int]:
        """How many outputs got the criterion right, and of how many."""
        if criterion == FINISHED:
            return self.answered, self.runs
        return self.usable if criterion == USABLE else self.right[criterion], self.answered


class Evidence:
    """One prompt's results. `old` and `new` include stored results; `fresh` holds this comparison's alone."""

    def __init__(self, prompt: Prompt, *, uses_stored: bool) -> None:
        self.prompt, self.weights = prompt, prompt.weights or [1.0] * len(prompt.criteria)
        self.weight = sum(self.weights)
        self.shares = [weight / self.weight for weight in self.weights]
        self.coarseness = sum(share * share for share in self.shares)  # 1/n for n equal criteria
        self.green = [not red for red in prompt.red]
        self.fresh = Tally(self.shares, self.green), Tally(self.shares, self.green)
        self.old, self.new = (
            Tally(self.shares, self.green, stored[:MOST_STORED]) if stored and uses_stored else fresh
            for stored, fresh in zip(
                (prompt.stored_baseline, prompt.stored_proposed), self.fresh, strict=True
            )
        )
        self.baseline_trials = self.trials = self.ties = self.unjudged = 0  # `trials` are the proposed side's
        self.pairs, self.paired_drop = 0, 0.0

    def add(self, sides: Sides, trial: Trial) -> None:
        self.baseline_trials += sides != "proposed"
        self.trials += sides != "baseline"
        if trial.tie:
            self.ties += 1
            return
        if sides != "proposed":
            self.old = self._added(self.old, self.fresh[0], trial.baseline)
        if sides != "baseline":
            self.new = self._added(self.new, self.fresh[1], trial.proposed)
        if sides == "both" and (drop := self.drop_in(trial)) is not None:
            self.pairs += 1
            self.paired_drop += drop

    def _added(self, known: Tally, fresh: Tally, result: Result) -> Tally:
        self.unjudged += result is None
        fresh.add(result)
        if known is fresh or fresh.runs >= MOST_STORED:
            return fresh
        known.add(result)
        return known

    def outcome(self, result: Result, criterion: int) -> bool | None:
        """Whether an output got the criterion right, or None if it does not tell."""
        if result is None or isinstance(result, str):
            return False if result and criterion == FINISHED else None
        if criterion == USABLE:
            return any(compress(result, self.green))
        return criterion == FINISHED or result[criterion]

    def drop_in(self, pair: Trial) -> float | None:
        """The baseline's score minus the proposed side's, if both have a score."""
        before, after = pair.baseline, pair.proposed
        if before is None or after is None or isinstance(before, str) or isinstance(after, str):
            return None
        return sum(compress(self.shares, before)) - sum(compress(self.shares, after))

    @property
    def unmeasured(self) -> bool:
        """Whether the proposed side was cut off or refused every time."""
        return self.new.stopped > 0 and not self.new.answered and not self.ties

    def drop(self) -> tuple[float, float, float]:
        """The baseline's mean score minus the proposed side's, and the variance that each side adds to it.

        A baseline that has not run counts as flawless. A tie is a drop of exactly 0.
        """
        old, new = self.old, self.new
        if not new.answered or (old.stopped and not old.answered):
            return 0.0, 0.0, 0.0
        outputs, reached = old.answered + new.answered, new.answered / (new.answered + self.ties)
        spread = old.squares + new.squares - (old.total + new.total) ** 2 / outputs
        variance = (spread + UNSEEN_VARIANCE * self.coarseness) / outputs * reached
        before, error = (old.total / old.answered, variance / old.answered) if old.answered else (1.0, 0.0)
        new_error = variance / new.answered * (TWO_OUTPUTS if new.answered <= 2 else 1)
        drop = before - new.total / new.answered
        from_ties = drop**2 * (1 - reached) / (new.answered + self.ties)  # the share of ties is uncertain too
        return reached * drop, reached * error, reached * (new_error + from_ties)

    def seldom_met(self) -> list[int]:
        """The GREEN criteria that the proposed side did not meet in most of its outputs."""
        counts = enumerate(zip(self.new.right, self.prompt.red, strict=True))
        return [index for index, (right, red) in counts if not red and right * 2 <= self.new.answered]


def baseline_is_empty(evidence: Sequence[Evidence]) -> bool:
    """Whether the baseline meets almost no GREEN criterion. Where it has not run, it counts as flawless."""
    rates = [
        right / each.old.answered if each.old.answered else 1
        for each in evidence
        if each.new.answered
        for right, red in zip(each.old.right, each.prompt.red, strict=True)
        if not red
    ]
    return bool(rates) and sum(rates) <= ALMOST_NONE * len(rates)
