"""What the store holds for one case of a comparison."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agenteval.core.ab_test.design import Design
from agenteval.core.records import digest
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion
from agenteval.files.config import Config
from agenteval.subjects.running import runner_for
from agenteval.trials.side import Side
from agenteval.trials.store import Progress, StoredTrial, TrialStore

MOST_EARLIER = 6  # trials of one side that are taken from other comparisons


@dataclass
class TrialHistory:
    """One case's stored trials and progress.

    `subjects` has a hash of each side's inputs, and `comparison` a hash of them all.
    """

    config: Config
    store: TrialStore
    subjects: Sequence[str]
    comparison: str

    @cached_property
    def progress(self) -> Progress:
        """As stored, or as it would be if the comparison started now."""
        stored = self.store.get(f"progress-{self.comparison}", Progress)
        if stored and len(stored.earlier) == len(self.subjects):
            return stored
        earlier = [
            [name for name in self.store.trials_of(subject) if self.comparison not in name][:MOST_EARLIER]
            for subject in self.subjects
        ]
        if len(set(self.subjects)) < len(self.subjects):  # one trial cannot count for both sides
            earlier = [[] for _ in self.subjects]
        return Progress(earlier=earlier, few_rounds=self.config.batch)

    def save_progress(self, decided: str | None = None) -> None:
        if decided and decided not in self.progress.decided:
            self.progress.decided.append(decided)
        elif self.progress.name:
            return
        self.progress.name = f"progress-{self.comparison}"
        self.store.put(self.progress.name, self.progress)

    def save_failure(self, design: Design) -> None:
        self.progress.failed_at = design.verdicts, design.share
        self.store.put(self.progress.name, self.progress)

    def earlier(self, side: int) -> list[StoredTrial]:
        """A side's trials from other comparisons. They last as long as this comparison's own."""
        found = (self.store.get(name, StoredTrial, any_age=True) for name in self.progress.earlier[side])
        return [each for each in found if each and self._holds(each) and not each.output.tie]

    def count_own(self, side: int) -> int:
        names = self.store.trials_of(self.subjects[side])
        return sum(name.startswith(self._name(side, "")) for name in names)

    def find(self, step: str, sides: Sequence[int]) -> list[StoredTrial] | None:
        """A step's trials. Half a pair is a miss, since its sides must have run together."""
        found = [self.store.get(self._name(side, step), StoredTrial) for side in sides]
        whole = [each for each in found if each and self._holds(each)]
        return whole if len(whole) == len(sides) else None

    def keep(self, step: str, sides: Sequence[int], outputs: Sequence[Output], run: str | None) -> None:
        for side, output in zip(sides, outputs, strict=True):
            trial = StoredTrial(output=output, run=run, limits=self.limits if output.error else "")
            self.store.put(self._name(side, step), trial)

    def _name(self, side: int, step: str) -> str:
        return f"{self.subjects[side]}-{self.comparison}-{side}{step}"

    def _holds(self, trial: StoredTrial) -> bool:
        """A trial that was cut off is run again once the limits are changed."""
        return not trial.output.error or trial.limits == self.limits

    @property
    def limits(self) -> str:
        """The settings that can cut a trial off."""
        return f"{self.config.settings.max_tokens} {self.config.settings.trial_timeout}"


def histories(config: Config, store: TrialStore, cases: Sequence[Sequence[Side]]) -> list[TrialHistory]:
    """A history for each case's sides. Two cases with the same inputs do not share their trials."""
    found, seen = [], Counter[tuple[str, ...]]()
    for sides in cases:
        subjects = tuple(subject_key(config, side) if store.enabled else "" for side in sides)
        seen[subjects] += 1
        found.append(TrialHistory(config, store, subjects, digest(subjects, seen[subjects])[:24]))
    return found


def subject_key(config: Config, side: Side) -> str:
    subject = side.subject
    return digest(subject.runner, subject.model, runner_for(subject).inputs(config, subject))[:32]


def grading_key(config: Config, criteria: Sequence[Criterion], design: Design) -> str:
    """A hash of all that turns a case's outputs into a verdict, leaving out what else the run decides."""
    words = [(each.id, each.text) for each in criteria]
    grading = digest(words, config.judge, config.settings.votes, design.margin)[:16]
    return f"{design.trials or 'auto'}-{grading}"
