"""The baseline file: reading it, and replacing its entries under `--save-baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from agenteval.core.errors import StorageError
from agenteval.core.meta_eval.baseline import Baseline, Entry, Setup, Tally, lowered
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.core.result import RunResult
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.paths import inside, shown
from agenteval.files.text import why, write_text
from agenteval.runs.folder import read_record


@dataclass(frozen=True)
class BaselineFile:
    """`entries` is None when this team has no baseline. `other_team` is whose the file is instead."""

    path: Path
    name: str
    team: str
    entries: Mapping[str, Entry] | None = None
    other_team: str | None = None

    @classmethod
    def read(cls, config: Config, team: str) -> "BaselineFile":
        path = inside(config.root, config.settings.meta_eval.baseline)
        name = shown(config.root, path)
        if not path.exists():
            return cls(path, name, team)
        remedy = "Restore it from git, or delete it and run with --save-baseline."
        baseline = read_record(path, Baseline, remedy=remedy)
        if baseline.team != team:
            return cls(path, name, team, other_team=baseline.team)
        return cls(path, name, team, baseline.scenarios)

    def lowered_by(self, changes: Changes, ids: Collection[str]) -> list[str]:
        """A warning for each result that the change's edit of this file lowers."""
        if not changes.touch([self.name]):
            return []
        try:
            before = Baseline.model_validate_json(changes.before(self.name))
        except ValidationError:  # it is new, or was damaged
            return []
        return _lowering(
            "This change", before.scenarios if before.team == self.team else {}, self.entries or {}, ids
        )

    def warnings(self, ids: Collection[str]) -> list[str]:
        if self.other_team is not None:
            return [f"{self.name} was saved for the team in {self.other_team}, so this run does not use it."]
        retired = [name for name in self.entries or () if name not in ids]
        return [f"{self.name} records {name}, a scenario that no longer exists." for name in retired]

    def update(
        self, result: RunResult[MetaEvalCase], setups: Mapping[str, Setup], ids: Collection[str]
    ) -> None:
        """Record the scenarios that ran, keep the others that still exist, and say so in the result."""
        ran = [case for case in result.cases if case.status != "skipped"]
        if lacking := [case.id for case in ran if case.standing is None]:
            result.warnings.append(
                f"The baseline was not saved, because no review was scored for {', '.join(lacking)}."
            )
            return
        entries = {name: entry for name, entry in (self.entries or {}).items() if name in ids}
        for case in ran:
            # A rerun happens because the first trials failed, so only the rerun is a fair sample.
            measured = case.rerun or case
            own = {role: Tally.of(case.hits(role, rerun=bool(case.rerun))) for role in case.reviewers}
            own = own if len(own) > 1 else {}
            entries[case.id] = Entry(
                passes=measured.passes,
                trials=measured.trials,
                reviewers={role: tally for role, tally in own.items() if tally},
                **dict(setups[case.id]),
            )
            result.warnings += [
                f"The baseline holds no result of {role}'s own for {case.id}, as a review was not judged."
                for role, tally in own.items()
                if not tally
            ]
        baseline = Baseline(team=self.team, scenarios=dict(sorted(entries.items())))
        try:
            write_text(self.path.resolve(), baseline.model_dump_json(indent=2) + "\n")
        except OSError as error:
            raise StorageError(f"The baseline could not be written to {self.name} ({why(error)}).") from None
        result.warnings += _lowering("This save", self.entries or {}, entries, ids)
        note = f"Saved {plural(len(ran), 'scenario')} to {self.name}: commit it."
        if failing := [case.id for case in ran if not entries[case.id].holds]:
            note += f" From now on, a failure of {', '.join(failing)} is known and does not fail the gate."
        result.summary.notes.append(note)


def _lowering(
    what: str, before: Mapping[str, Entry], after: Mapping[str, Entry], ids: Collection[str]
) -> list[str]:
    existing = {name: entry for name, entry in before.items() if name in ids}
    return [f"{what} lowers the baseline of {each}." for each in lowered(existing, after)]
