"""A fixed number of trials of one case, on two models."""

import random
from collections import Counter

from agenteval.core.ab_test.verdict import verdict

GREEN, RED, USUAL, MARGIN = 8, 9, 0.95, 10
TRIALS = (1, 5, 10, 20)


def output(rng, rates=(USUAL,) * (GREEN + RED)):
    return tuple(rng.random() < rate for rate in rates)


PROPOSED = {
    "identical": output,
    "one criterion falls to 20%": lambda rng: output(rng, (0.2,) + (USUAL,) * (GREEN + RED - 1)),
    "10 points worse on every criterion": lambda rng: output(rng, (USUAL - MARGIN / 100,) * (GREEN + RED)),
    "wholly bad one time in ten": lambda rng: (False,) * (GREEN + RED) if rng.random() < 0.1 else output(rng),
}

# At 10 trials: the proposed model, a verdict, and the range that its share must fall in.
TARGETS = [
    ("identical", "FAIL", 0, 0.05),
    ("identical", "PASS", 0.8, 1),
    ("one criterion falls to 20%", "FAIL", 0.9, 1),
    ("10 points worse on every criterion", "PASS", 0, 0.05),
]


def simulate(model, trials, runs):
    """Each verdict's share of the runs."""
    rng = random.Random(f"{model} {trials}")
    counts = Counter(
        verdict(
            [output(rng) for _ in range(trials)], [PROPOSED[model](rng) for _ in range(trials)], GREEN, MARGIN
        )
        for _ in range(runs)
    )
    return {word: counts[word] / runs for word in ("PASS", "INCONCLUSIVE", "FAIL")}


def missed_targets(at_ten):
    return [
        f"{model}: {word} {at_ten[model][word]:.1%} is outside {low:.0%} to {high:.0%}"
        for model, word, low, high in TARGETS
        if not low <= at_ten[model][word] <= high
    ]


def report(runs):
    """Print the table, and return the targets that were missed."""
    print(
        f"\nFixed trials; {GREEN} GREEN and {RED} RED criteria, each holding {USUAL:.0%}; {runs:,} runs a row.\n"
    )
    print("| Proposed model | Trials | PASS | INCONCLUSIVE | FAIL |\n|---|--:|--:|--:|--:|")
    at_ten = {}
    for model in PROPOSED:
        for trials in TRIALS:
            shares = simulate(model, trials, runs)
            print(
                f"| {model} | {trials} | {' | '.join(f'{each:.1%}' for each in shares.values())} |",
                flush=True,
            )
            if trials == 10:
                at_ten[model] = shares
    return missed_targets(at_ten)
