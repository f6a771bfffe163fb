"""How many trials each prompt gets in a round of `--trials auto`."""

from collections.abc import Mapping, Sequence
from math import ceil, log, sqrt

from agenteval.core.ab_test.design import ROUNDING, Design, Sides, Step
from agenteval.core.ab_test.doubt import NEAR_CERTAIN
from agenteval.core.ab_test.evidence import Evidence

# Trials of a suspect, by follow-up round. The longer a comparison stays open, the larger its rounds.
ROUND_SIZES, BATCH_SIZES = (2, 2, 2, 4, 8, 24), (6, 12, 24)
POOR = 0.4  # a proposed side that scores less in all is likely to FAIL, so the baseline starts in pairs
GROWTH = 0.55  # about what a pair adds to the log of the e-value when a criterion has collapsed


def round_size(design: Design, follow_up: int) -> int:
    sizes = BATCH_SIZES if design.few_rounds else ROUND_SIZES
    return sizes[min(follow_up, len(sizes)) - 1]


def first_steps(evidence: Sequence[Evidence], design: Design) -> list[Step]:
    """The trials without which nothing can be said: the proposed side's, then the baseline's where it missed."""
    reached = {number: each for number, each in enumerate(evidence) if not 0 < each.ties == each.trials}
    fewest, steps = design.fewest_trials(len(reached)), []
    poor = sum(each.new.total for each in evidence) + ROUNDING < POOR * sum(
        each.new.runs for each in evidence
    )
    catch_up: Sides = "both" if poor else "baseline"
    for number, each in reached.items():
        old, new = max(each.old.runs, each.baseline_trials), max(each.new.runs, each.trials)
        if design.paired:
            steps += [Step(number, "both")] * (fewest - min(old, new))
        elif new < fewest:
            steps += [Step(number, "proposed")] * (fewest - new)
        elif not each.new.flawless:
            steps += [Step(number, catch_up)] * (fewest - old)
    return steps


def for_suspects(factors: Mapping[int, float], size: int, progress: float) -> dict[int, int]:
    """Trials for the prompts with suspects, from their Bayes factors. `progress` is the e-value over its threshold."""
    certain = [number for number, factor in factors.items() if factor >= NEAR_CERTAIN]
    to_fail = -log(max(progress, 1e-4)) / GROWTH
    return dict.fromkeys(factors, size) | {each: max(size, ceil(to_fail / len(certain))) for each in certain}


def to_narrow(
    evidence: Sequence[Evidence], variances: Sequence[float], left: Sequence[int], needed: float, size: int
) -> dict[int, int]:
    """Trials that would divide the variance of the difference by `needed`, within what a round of this size allows.

    Noisier prompts get more, but only somewhat. If a prompt that looked steady got none, its luck would stand while
    another's bad luck was averaged away, and a drop would look smaller than it is.
    """
    done = {
        number: each.new.runs + each.ties
        for number, each in enumerate(evidence)
        if left[number] > 0 and variances[number] > 0
    }
    if not done:
        return {}
    extra = sum(done.values()) * min(max(1.15 * needed - 1, size / 10), max(1, size / 4))
    mean = sum(variances[number] * trials for number, trials in done.items()) / len(done)
    spreads = {number: sqrt(variances[number] * trials + 2 * mean) for number, trials in done.items()}
    per_spread = (sum(done.values()) + extra) / sum(spreads.values())
    wanted = {number: max(0.0, per_spread * spreads[number] - trials) for number, trials in done.items()}
    scale = extra / sum(wanted.values())
    counts = {number: round(each * scale) for number, each in wanted.items()}
    return counts if any(counts.values()) else dict.fromkeys(done, 1)


def steps_of(prompt: int, count: int, alone: int) -> list[Step]:
    """`count` steps of a prompt, of which the first `alone` run only the proposed side."""
    return [Step(prompt, "proposed" if done < alone else "both") for done in range(count)]
