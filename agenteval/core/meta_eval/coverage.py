"""Mutation testing for a role: which of its sections could go with no scenario noticing?"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import Field

from agenteval.core.meta_eval.baseline import Tally
from agenteval.core.records import Record
from agenteval.core.stats.intervals import wilson
from agenteval.core.stats.permutation import ALPHA, rate_fell

ROUNDS = 3  # of trials, at most, for one comparison

Guard = Literal["guarded", "unguarded", "unclear"]


class Section(Record):
    """Lines `line` to `end` of a role's file."""

    section: str
    line: int
    end: int
    text: str


class Removal(Record):
    """One reviewer on one scenario, with its whole role and without `section`. None stands for all of the role."""

    role: str
    section: str | None
    standing: Guard
    whole: Tally
    without: Tally | None = None  # None where the whole role already fails
    p_value: float | None = None


class Coverage(Section):
    """One section of a role. `scenarios` are those that guard it, or else those that left it unclear."""

    role: str
    file: str
    standing: Guard
    scenarios: list[str] = Field(default_factory=list)


def fails_anyway(whole: Tally) -> bool:
    """Shown to fail most trials with the whole role, so it cannot be the scenario that guards a part."""
    return wilson(whole.passes, whole.trials)[1] < 0.5


def judge_removal(whole: Tally, without: Tally, comparisons: int) -> Guard:
    """Each answer but `unclear` needs its own evidence.

    The 5% is shared among all of a role's comparisons and all their rounds, so that is the most often that
    noise marks any section of it as guarded.
    """
    if rate_fell(whole.count, without.count, ALPHA / (comparisons * ROUNDS)):
        return "guarded"
    still_passes = wilson(without.passes, without.trials)[0] > 0.5
    return "unguarded" if still_passes and not rate_fell(whole.count, without.count) else "unclear"


def worth_going_on(no_role: Removal) -> bool:
    """Whether to remove sections: not if the scenario passes with no role, or is too unsteady with the whole."""
    return no_role.standing == "guarded" or (no_role.standing == "unclear" and no_role.whole.holds)


def section_standings(removals: Mapping[str, Sequence[Removal]], roles: Mapping[str, Any]) -> list[Coverage]:
    """`removals` are by scenario. `roles` has each role's `file`, `sections` and `scenarios`.

    A scenario that was not measured, through an outage or in another shard, leaves a section unclear.
    """
    found = {(name, each.role, each.section): each.standing for name in removals for each in removals[name]}

    def standing(name: str, role: str, section: str) -> Guard:
        guards_nothing = found.get((name, role, None)) == "unguarded"
        return "unguarded" if guards_nothing else found.get((name, role, section), "unclear")

    coverage = []
    for role, about in roles.items():
        for section in about["sections"]:
            standings = {name: standing(name, role, section["section"]) for name in about["scenarios"]}
            best = min(standings.values(), key=("guarded", "unclear", "unguarded").index)
            names = [name for name, each in standings.items() if each == best != "unguarded"]
            coverage.append(
                Coverage(**section, role=role, file=about["file"], standing=best, scenarios=names)
            )
    return coverage
