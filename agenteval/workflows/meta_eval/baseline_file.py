"""The baseline file: reading it, and replacing its entries under `--save-baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import StorageError
from agenteval.core.meta_eval.baseline import Baseline, Entry, Setup
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.core.result import RunResult
from agenteval.core.usage import plural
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
            entries[case.id] = Entry(passes=measured.passes, trials=measured.trials, **dict(setups[case.id]))
        baseline = Baseline(team=self.team, scenarios=dict(sorted(entries.items())))
        try:
            write_text(self.path, baseline.model_dump_json(indent=2) + "\n")
        except OSError as error:
            raise StorageError(f"The baseline could not be written to {self.name} ({why(error)}).") from None
        note = f"Saved {plural(len(ran), 'scenario')} to {self.name}: commit it."
        if failing := [case.id for case in ran if not entries[case.id].holds]:
            note += f" From now on, a failure of {', '.join(failing)} is known and does not fail the gate."
        result.summary.notes.append(note)
