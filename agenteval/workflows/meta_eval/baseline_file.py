"""The baseline file: reading it, and replacing its entries under `--save-baseline`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from agenteval.core.errors import StorageError, first_few
from agenteval.core.meta_eval.baseline import Baseline, BaselineEntry, Conditions, Tally, lowered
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
    """The baseline as it was read for one team.

    `entries` is None when this team has no baseline. `other_team` is whose the file is instead.
    """

    path: Path
    name: str
    team: str
    entries: Mapping[str, BaselineEntry] | None = None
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

    @classmethod
    def at_merge_base(cls, config: Config, changes: Changes, team: str) -> "BaselineFile":
        name = shown(config.root, path := config.root / config.settings.meta_eval.baseline)
        try:
            baseline = Baseline.model_validate_json(changes.before(name))
        except ValidationError:  # it is new, or was damaged
            return cls(path, name, team)
        return cls(path, name, team, baseline.scenarios if baseline.team == team else None)

    def lowered_since(self, earlier: "BaselineFile", ids: Collection[str]) -> list[str]:
        """A warning for each result that the change's edit of this file lowers."""
        return _lowering("This change", earlier.entries or {}, self.entries or {}, ids)

    def warnings(self, ids: Collection[str]) -> list[str]:
        if self.other_team is not None:
            return [f"{self.name} was saved for the team in {self.other_team}, so this run does not use it."]
        retired = [name for name in self.entries or () if name not in ids]
        warnings = [f"{self.name} records {name}, a scenario that no longer exists." for name in retired]
        if earlier := [
            name for name, entry in (self.entries or {}).items() if not entry.runner and name in ids
        ]:
            warnings.append(
                f"{self.name} holds results from when reviewers had to answer in JSON ({first_few(earlier, 5)}). "
                "Run `agenteval meta-eval --save-baseline` again."
            )
        return warnings

    def update(
        self, result: RunResult[MetaEvalCase], conditions: Mapping[str, Conditions], ids: Collection[str]
    ) -> None:
        """Record the scenarios that ran, keep the others that still exist, and say so in the result."""
        ran = [case for case in result.cases if case.id in conditions or case.missing_roles]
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
            entries[case.id] = BaselineEntry(
                passes=measured.passes,
                trials=measured.trials,
                reviewers={role: tally for role, tally in own.items() if tally},
                **dict(conditions[case.id]),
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
    what: str, before: Mapping[str, BaselineEntry], after: Mapping[str, BaselineEntry], ids: Collection[str]
) -> list[str]:
    existing = {name: entry for name, entry in before.items() if name in ids}
    return [f"{what} lowers the baseline of {each}." for each in lowered(existing, after)]
