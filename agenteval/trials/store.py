"""The store of trials: `.agenteval/trials/`, from which a later run takes what it would otherwise pay for.

A trial's file is named `SUBJECT-COMPARISON-STEP.json`. SUBJECT is a hash of all that the subject received, so a
later comparison finds every trial of a version. COMPARISON is a hash of both sides, so the same comparison
finds its own trials again, in their order. Scores are not kept here: the judgment cache has them.

Every entry stands alone and is written atomically. One that is missing, damaged, tracked or too old is a miss.
"""

import time
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from pydantic import Field

from agenteval.core.ab_test.design import Decision
from agenteval.core.records import FORMAT, Record
from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.runs.store import TRIAL_LIFETIME, Store


class StoreEntry(Record):
    format: int = FORMAT
    name: str = ""  # of its file, so that a copy under another name does not count


class StoredTrial(StoreEntry):
    """An ungraded output, and the run that paid for it. `limits` are those that cut it off, if any did."""

    output: Output
    run: str | None = None
    limits: str = ""


class Progress(StoreEntry):
    """Where one case of a comparison stands.

    `earlier` names each side's trials from other comparisons. They and `few_rounds` are fixed at the start, so that
    running the comparison again cannot give another verdict. `decided` has a hash of each way that it was graded.
    """

    earlier: list[list[str]] = Field(default_factory=list)
    few_rounds: bool = False
    decided: list[str] = Field(default_factory=list)
    failed_at: tuple[int, float] | None = None  # the design's `verdicts` and `share` when a reviewer failed


class StoredFailure(StoreEntry):
    """A decision that a comparison's proposed side is worse. `limits` are those that cut any trial off.

    `steps` has each case's steps in order, with a hash of their scores. It is empty for a step that had none.
    """

    decision: Decision
    steps: list[dict[str, str]]
    limits: str = ""


class CallSize(Record):
    """The mean number and size of the calls that one trial takes. `extra_input` is beyond the planned request."""

    calls: float
    extra_input: int
    output: int
    cached_share: float = 0.0


class Sizes(StoreEntry):
    """What trials were seen to use, for the next estimate. `missed` is the share that missed any criterion."""

    subject: CallSize
    judge: CallSize | None = None
    missed: float = 1.0


EntryT = TypeVar("EntryT", bound=StoreEntry)


class TrialStore:
    """The folder of stored trials. It reads and writes nothing unless it is `enabled` and the cache is on."""

    def __init__(self, config: Config, *, enabled: bool = True) -> None:
        self.enabled = enabled and config.settings.cache
        self._store = Store(config.store, config.secrets, required=False)
        self._folder = self._store.path / "trials"

    def get(self, name: str, kind: type[EntryT], *, any_age: bool = False) -> EntryT | None:
        path = self._folder / f"{name}.json"
        with suppress(OSError, ValueError):
            if self.enabled and (any_age or self._age(name) < TRIAL_LIFETIME) and self._store.trusts(path):
                entry = kind.model_validate_json(path.read_bytes())
                return entry if (entry.format, entry.name) == (FORMAT, name) else None
        return None

    def put(self, name: str, entry: StoreEntry) -> None:
        """A full disk, or text that cannot be stored, costs a later run its shortcut and nothing more."""
        with suppress(ValueError):
            if self.enabled:
                text = entry.model_copy(update={"name": name}).model_dump_json(exclude_defaults=True)
                self._store.write(self._folder / f"{name}.json", text)

    def trials_of(self, subject: str) -> list[str]:
        """The names of a subject's trials that were there when this run began, newest first."""
        ages = {name: self._age(name) for name in self._names.get(subject, ())}
        return sorted(
            (name for name in ages if ages[name] < TRIAL_LIFETIME), key=lambda name: (ages[name], name)
        )

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        with suppress(OSError):
            for path in self._folder.iterdir() if self.enabled else ():
                if path.suffix == ".json":
                    names[path.name.partition("-")[0]].append(path.stem)
        return names

    def _age(self, name: str) -> float:
        with suppress(OSError):
            return time.time() - (self._folder / f"{name}.json").stat().st_mtime
        return TRIAL_LIFETIME
