"""The saved baseline of meta-eval, and what a result means beside it."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from agenteval.core.records import FORMAT, Record
from agenteval.core.stats.permutation import drop_p_value, rate_fell

Standing = Literal["pass", "fail", "known", "noise", "drop", "confirmed", "unconfirmed"]
FEWEST_KNOWN = 3  # trials, for a failure to stay known once its reviewer is edited

FAILURES = ("fail", "drop", "confirmed")
Explanation = Literal["regression", "stale"]


class Tally(Record):
    """How many trials of one scenario passed."""

    passes: int = Field(ge=0)
    trials: int = Field(ge=1, le=10_000)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.passes > self.trials:
            raise ValueError("more passes than trials")
        return self

    @property
    def holds(self) -> bool:
        """A scenario passes when most of its trials do."""
        return self.passes * 2 > self.trials

    @property
    def count(self) -> tuple[int, int]:
        """As the statistics take it."""
        return self.passes, self.trials

    def is_below(self, other: "Tally") -> bool:
        return self.passes * other.trials < other.passes * self.trials

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(passes=self.passes + other.passes, trials=self.trials + other.trials)

    @classmethod
    def of(cls, outcomes: Sequence[bool | None]) -> "Tally | None":
        """None unless every trial was judged: leaving some out would skew the rest."""
        judged = outcomes and None not in outcomes
        return Tally(passes=outcomes.count(True), trials=len(outcomes)) if judged else None

    def __str__(self) -> str:
        return f"{self.passes}/{self.trials}"


class Conditions(Record):
    """What a result was measured on. `inputs` holds a hash of each file in the reviewers' prompts.

    `runner` is missing from a baseline whose reviewers had to answer in JSON.
    """

    scenario: str
    inputs: dict[str, str]
    models: dict[str, str]  # by role
    judge: str
    runner: str | None = Field(None, exclude_if=lambda runner: runner is None)

    def changes_since(self, earlier: "Conditions") -> list[str]:
        files = [
            f"{name} {_what_happened(name, earlier.inputs, self.inputs)}"
            for name in sorted({*earlier.inputs, *self.inputs})
            if earlier.inputs.get(name) != self.inputs.get(name)
        ]
        return files + [
            f"{role} moved from {earlier.models[role]} to {model}"
            for role, model in self.models.items()
            if earlier.models.get(role, model) != model
        ]


class BaselineEntry(Conditions, Tally):
    """One scenario in the baseline. Where several reviewers play it, `reviewers` has each one's own hits."""

    reviewers: dict[str, Tally] = Field(default={}, exclude_if=lambda tallies: not tallies)

    def was_measured_on(self, conditions: Conditions) -> bool:
        """Whether the reviewers, their files and the judge were these. The scenario's wording is checked apart."""
        return all(getattr(self, name) == value for name, value in conditions if name != "scenario")


class Baseline(Record):
    format: int = FORMAT
    team: str
    scenarios: dict[str, BaselineEntry]


def counting_entry(
    entry: BaselineEntry | None,
    now: Conditions,
    reworded_from: Sequence[str] = (),
    *,
    old_role: Conditions | None = None,
    is_auto: bool = True,
) -> BaselineEntry | None:
    """The baseline's entry for a scenario, if today's trials can be held against it.

    It must be a result of this scenario. Where the `old_role` could be run instead, it must be a result of that
    role. And under auto, a miss or two is no known failure for a reviewer that has since changed.
    """
    if entry is None or entry.scenario not in (now.scenario, *reworded_from):
        return None
    if old_role:
        return entry if entry.was_measured_on(old_role) else None
    stray = is_auto and not entry.holds and entry.trials < FEWEST_KNOWN
    return None if stray and now.changes_since(entry) else entry


def can_test(before: Tally, trials: int) -> bool:
    """Whether both sides have repeats, and enough of them that a total collapse would be significant."""
    return min(before.trials, trials) > 1 and rate_fell(before.count, (0, trials))


def standing(now: Tally, before: Tally | None, *, has_baseline: bool) -> Standing | None:
    """What a fixed number of trials amounts to, or None if that takes a confirming rerun."""
    if before and can_test(before, now.trials) and rate_fell(before.count, now.count):
        return "drop"
    if now.holds:
        return "pass"
    if not has_baseline:
        return "fail"
    return "known" if before and not before.holds else None


def after_rerun(first: Tally, rerun: Tally, before: Tally | None) -> Standing:
    """Where there are trials to test, both runs are tested together. Otherwise the rerun decides."""
    if before and can_test(before, first.trials):
        return "drop" if rate_fell(before.count, (first + rerun).count) else "noise"
    return "unconfirmed" if rerun.holds else "confirmed"


class Assessment(Tally):
    """A scenario's trials, or one reviewer's, beside the baseline. It has no standing while it needs more trials.

    `old_role` and `new_role` count the pairs that were run side by side, where the baseline could not settle it.
    """

    baseline: Tally | None = None
    rerun: Tally | None = None
    old_role: Tally | None = None
    new_role: Tally | None = None
    standing: Standing | None = None
    p_value: float | None = None


def assess_fixed(now: Tally, rerun: Tally | None, before: Tally | None, *, has_baseline: bool) -> Assessment:
    """A rerun that another reviewer called for does not reopen a settled result."""
    settled, tested = standing(now, before, has_baseline=has_baseline), now
    if settled is None and rerun:
        settled, tested = after_rerun(now, rerun, before), now + rerun
    return Assessment(
        **dict(now),
        baseline=before and Tally(passes=before.passes, trials=before.trials),
        rerun=rerun,
        standing=settled,
        p_value=drop_p_value(before.count, tested.count) if before and can_test(before, now.trials) else None,
    )


def lowered(before: Mapping[str, BaselineEntry], after: Mapping[str, BaselineEntry]) -> list[str]:
    """Each result that `after` asks less of than `before` did, such as "S1 from 5/5 to 0/1"."""
    found = []
    for name, earlier in before.items():
        entry = after.get(name)
        pairs: dict[str, tuple[Tally, Tally | None]] = {name: (earlier, entry)}
        if entry:
            pairs |= {
                f"{name} ({role})": (own, entry.reviewers.get(role))
                for role, own in earlier.reviewers.items()
            }
        found += [
            f"{label} from {old} to {new or 'no result'}"
            for label, (old, new) in pairs.items()
            if old.passes and (new is None or new.is_below(old))
        ]
    return found


def likelier_explanation(*, team_changed: bool, scenario_changed: bool, caught_earlier: bool) -> Explanation:
    """A change to the team outweighs the rest: an earlier check may have caught the flaw all along."""
    return "stale" if (caught_earlier or scenario_changed) and not team_changed else "regression"


def _what_happened(name: str, earlier: Mapping[str, str], now: Mapping[str, str]) -> str:
    return "was added" if name not in earlier else "was removed" if name not in now else "changed"
