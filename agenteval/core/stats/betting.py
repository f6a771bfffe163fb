"""E-values: bets on pairs of outputs that the second side is worse.

Each bet multiplies a wealth of 1 by a factor whose mean is at most 1 unless the second side is worse. By Ville's
inequality the wealth then reaches 1/alpha in at most a share alpha of runs, however often it is looked at. That holds
for any bet that is chosen before its pair is seen, so earlier results may steer the bets.
"""

from functools import lru_cache
from math import exp, lgamma, tanh

Count = tuple[int, int]  # how many outputs got a criterion right, and of how many
Beta = tuple[float, float]

ANY_RATE: Beta = (0.8, 0.2)  # most criteria nearly always hold, and some nearly never
RELIABLE: Beta = (19, 1)
COLLAPSED: Beta = (2, 8)


def bet_on_drop(drop: float, boldness: float) -> float:
    """The factor for a pair whose scores differ by `drop`. It is fair, since equal sides give -drop as often."""
    return 1 + tanh(boldness * drop)


def bet_on_criterion(before: bool, after: bool, old: Count, new: Count) -> float:
    """The factor for one criterion of a pair, with the sides' earlier counts choosing the bet.

    It is the likelihood ratio of two rates against their mean. At a common rate its mean is 4f(1 - f) for some f.
    """
    high, low = (old[0] + 5.7) / (old[1] + 6), (new[0] + 1.2) / (new[1] + 6)
    if high <= low:
        return 1.0
    mean = (high + low) / 2
    return (high / mean if before else (1 - high) / (1 - mean)) * (
        low / mean if after else (1 - low) / (1 - mean)
    )


@lru_cache(maxsize=8192)
def collapse_factor(old: Count, new: Count) -> float:
    """The Bayes factor of "a reliable criterion collapsed" against "nothing changed"."""
    both = old[0] + new[0], old[1] + new[1]
    return exp(log_chance(old, RELIABLE) + log_chance(new, COLLAPSED) - log_chance(both, ANY_RATE))


def log_chance(count: Count, prior: Beta) -> float:
    """The log probability of one sequence of outcomes with this count, at a rate drawn from the prior."""
    (right, outputs), (a, b) = count, prior
    return _log_beta(a + right, b + outputs - right) - _log_beta(a, b)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
