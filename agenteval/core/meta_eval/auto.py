"""`--trials auto` for a scenario: how many trials it takes, and what they amount to."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count, takewhile

from agenteval.core.ab_test.design import Decision, Design
from agenteval.core.meta_eval.baseline import Assessment, Standing, Tally
from agenteval.core.meta_eval.verdict import WHOLE, MetaEvalCase, Review
from agenteval.core.stats.permutation import drop_p_value, rate_fell
from agenteval.core.stats.sprt import has_collapsed, is_reliable

FEWEST_TRIALS = next(trials for trials in count(1) if is_reliable(trials, trials))
LOOKS = (8, 16, 24)  # the trials at which a drop from the baseline is tested. Each has a part of alpha
MOST_TRIALS = LOOKS[-1]
SAVED_TRIALS = 10  # for the baseline, and twice as many if they disagree
MARGIN = 30  # in points. A review is one yes or no, so a narrower margin would take hundreds of pairs

Count = tuple[int, int]  # passes, and trials


def assess(hits: Sequence[bool | None], before: Tally | None, alpha: float) -> Assessment | None:
    """What the trials up to the first unjudged one amount to. Those after it was settled do not reopen it."""
    if not (outcomes := _judged(hits)):
        return None
    earlier = before.count if before else None
    for now in _counts(outcomes):
        if standing := auto_standing(now, earlier, alpha):
            break
    return Assessment(
        passes=hits.count(True),
        trials=len(hits),
        baseline=before and Tally(passes=before.passes, trials=before.trials),
        standing=standing,
        p_value=drop_p_value(earlier, now) if earlier and standing != "pass" else None,
    )


def by_majority(hits: Sequence[bool | None]) -> Assessment | None:
    """For a reviewer whose own result is only reported."""
    tally = Tally.of(hits)
    return Assessment(**dict(tally), standing="pass" if tally.holds else "fail") if tally else None


@lru_cache(maxsize=4096)
def auto_standing(now: Count, before: Count | None, alpha: float) -> Standing | None:
    """What the trials so far amount to beside the baseline's, or None if it takes more."""
    passes, trials = now
    if is_reliable(*now):
        return "pass"
    failing, last = has_collapsed(*now, alpha) and 2 * passes <= trials, trials >= MOST_TRIALS
    if before is None:
        return "fail" if failing else "noise" if last else None
    if trials in LOOKS and rate_fell(before, now, alpha / len(LOOKS)):
        return "drop"
    held = 2 * before[0] > before[1]
    # A baseline with no miss, or one too small to test against, is taken to show a reliable reviewer.
    if failing and held and (before[0] == before[1] or not _could_fall(before, 0, alpha)):
        return "confirmed"
    if last or (failing and not _could_fall(before, passes, alpha)):
        return "noise" if held else "known"
    return None


def next_round(
    case: MetaEvalCase, tested: Sequence[str], before: Mapping[str, Tally], design: Design, *, saving: bool
) -> int:
    """How many trials to run now. `tested` are the roles that need a standing, with the WHOLE scenario."""
    hits = {role: case.hits(role) for role in (*tested, *(case.reviewers if saving else ()))}
    if any(None in each for each in hits.values()):
        return 0  # more trials would not make up for an unjudged one
    more = [trials_to_settle(_judged(hits[role]), before.get(role), design.alpha) for role in tested]
    more += [trials_to_save(_judged(each)) for each in hits.values() if saving]
    done = len(hits[WHOLE])
    if design.few_rounds and done and any(more):  # a batch is slow, so it goes on to the next look
        return next(look for look in LOOKS if look > done) - done
    return max(more)


def trials_to_settle(outcomes: Sequence[bool], before: Tally | None, alpha: float) -> int:
    """The fewest further trials that could settle it, so that a round holds no trial that is not needed."""
    earlier, passes, trials = before.count if before else None, sum(outcomes), len(outcomes)
    if any(auto_standing(now, earlier, alpha) for now in _counts(outcomes)):
        return 0
    return next(
        more
        for more in count(1)
        if any(auto_standing((passes + hits, trials + more), earlier, alpha) for hits in (more, 0))
    )


def trials_to_save(outcomes: Sequence[bool]) -> int:
    """The further trials that a baseline needs."""
    disagree = any(outcomes) and not all(outcomes)
    return max(0, SAVED_TRIALS * (1 + disagree) - len(outcomes))


def mostly_stopped(reviews: Sequence[Review], role: str) -> bool:
    """Whether most misses were reviews that were cut off or refused, which is a limit to mend and no verdict."""
    misses = [each.stopped for each in reviews if role in (WHOLE, each.role) and not each.hit]
    return 2 * sum(misses) > len(misses)


def needs_comparison(assessed: Assessment) -> bool:
    """Whether the old role has to be run beside the new, as the new role's trials and the baseline leave doubt."""
    if assessed.standing == "pass":
        return False
    return (
        assessed.standing == "noise" or assessed.baseline is None or assessed.baseline.trials < SAVED_TRIALS
    )


def comparison_design(verdicts: int, share: float, *, few_rounds: bool = False) -> Design:
    """How the old role is compared with the new on one scenario. Its `alpha` serves the scenario's other tests too."""
    return Design(margin=MARGIN, verdicts=verdicts, share=share, always_both=True, few_rounds=few_rounds)


def standing_after(decision: Decision, new_role: Tally) -> Standing | None:
    """What a comparison amounts to, or None if it has no verdict. `new_role` counts its trials in the pairs."""
    if decision.verdict is None:
        return None
    if decision.blocks:
        return "drop"
    if decision.verdict == "PASS" or decision.reason == "empty-baseline":
        return "pass" if new_role.holds else "known"
    return "noise"


def _could_fall(before: Count, passes: int, alpha: float) -> bool:
    """Whether there would be a drop if every trial still to come were a miss."""
    return rate_fell(before, (passes, MOST_TRIALS), alpha / len(LOOKS))


def _judged(hits: Sequence[bool | None]) -> list[bool]:
    return list(map(bool, takewhile(lambda hit: hit is not None, hits)))


def _counts(outcomes: Sequence[bool]) -> Iterator[Count]:
    return zip(accumulate(map(int, outcomes)), count(1))
