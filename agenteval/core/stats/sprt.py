"""Wald's sequential probability ratio test of one pass rate: is it reliable, or has it collapsed?

The likelihood ratio is an e-value for any rate of RELIABLE or more, so it may be looked at after every trial.
"""

RELIABLE, COLLAPSED = 0.8, 1 / 3
CLEARED = (
    0.075  # about the share of collapsed rates that pass for reliable. Three passes in a row get below it
)


def likelihood_ratio(passes: int, trials: int) -> float:
    """How much likelier these outcomes are at the collapsed rate than at the reliable one."""
    return (COLLAPSED / RELIABLE) ** passes * ((1 - COLLAPSED) / (1 - RELIABLE)) ** (trials - passes)


def is_reliable(passes: int, trials: int) -> bool:
    return likelihood_ratio(passes, trials) <= CLEARED


def has_collapsed(passes: int, trials: int, alpha: float) -> bool:
    """A reliable rate is ever taken for a collapsed one in at most a share `alpha` of runs."""
    return likelihood_ratio(passes, trials) >= 1 / alpha
