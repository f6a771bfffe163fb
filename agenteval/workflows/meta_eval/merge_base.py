"""The team, the scenarios and the baseline as the merge base has them. Under `--changed` they set the gate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agenteval.core.errors import InputError
from agenteval.core.gate import SETTINGS, Notice, Row
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.engine.changes import Changes
from agenteval.files.base_settings import differing, settings_pair
from agenteval.files.config import Config
from agenteval.subjects.workspace import Workspace
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import Catalog, catalog_before, is_active
from agenteval.workflows.meta_eval.reviewers import Reviewer, make_reviewer
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.team import Team

# The settings that choose a reviewer's model or files, or how its verdict is read.
_REVIEWER_SETTINGS = {"provider", "tiers", "runner"} | {
    f"meta_eval.{name}"
    for name in (
        "team",
        "agents",
        "rules",
        "state",
        "lessons",
        "context",
        "roles",
        "reviewer_model",
        "verdict_pattern",
    )
}


@dataclass(frozen=True)
class MergeBase:
    """What the merge base requires of a change.

    `scenarios` are those that this run would have chosen there, by id in lower case.

    `accepted_settings` are the reviewers' settings that differ, where `--accept settings` uses today's.
    """

    changes: Changes
    team: Team
    scenarios: dict[str, ScenarioFile]
    baseline: BaselineFile
    accepted_settings: list[str]

    @classmethod
    def of(
        cls,
        config: Config,
        changes: Changes,
        today: Team,
        catalog: Catalog,
        names: Sequence[str],
        tags: Sequence[str],
    ) -> "MergeBase":
        settings, todays = settings_pair(config.root, config.store, changes.base)
        earlier = catalog_before(config, catalog, changes, settings.meta_eval)
        team = (
            today if today.sample else Team(changes.earlier, today.settings, [*catalog.paths, *earlier.paths])
        )
        wanted = {name.lower() for name in names}
        chosen = [
            entry
            for entry in earlier.chosen(tags)
            if is_active(entry.scenario, team)
            and not wanted.isdisjoint(["all", entry.scenario.id.lower()[:-1]])
            if "all" in wanted or entry.scenario.active_when
        ]
        chosen += [entry for key, entry in earlier.entries.items() if key in wanted]
        edited = _REVIEWER_SETTINGS.intersection(differing(settings, todays))
        return cls(
            changes,
            team,
            {entry.scenario.id.lower(): entry for entry in chosen if not entry.scenario.blanks},
            BaselineFile.at_merge_base(config, changes, today.name),
            sorted(edited) if SETTINGS in config.accept else [],
        )

    def edited(self, today: Team, role: str, scenario: Scenario, runner: str) -> set[str]:
        """The reviewer's files that the change edits, adds, deletes, or stops it from being given."""
        if today.sample:
            return set()

        def files(team: Team) -> set[str]:
            tools = bool(scenario.workspace) or runner != "loop"
            return team.files_given(role, scenario, tools=tools) | team.program_files(role, runner)

        now, before = files(today), set[str]()
        with suppress(InputError):  # a team that was broken has nothing to compare with
            before = files(self.team)
        # A manifest or a new name can take a file away, or put another in its place, without editing it.
        return {name for name in now if self.changes.touch([name])} | (before - now)

    def reviewer(
        self,
        config: Config,
        scenario: Scenario,
        new: Reviewer,
        model: str | None,
        workspace: Workspace | None,
    ) -> Reviewer:
        """The old version of a reviewer. A file that git ignores is in no commit, so both versions get today's."""
        old, changes = make_reviewer(config, self.team, scenario, new.role, model, workspace), self.changes
        inputs = {each.name: each for each in old.inputs}
        ignored = {
            each.name: each
            for each in new.inputs
            if not (changes.source.is_file(each.name) or changes.touch([each.name]))
        }
        order = {each.name: place for place, each in enumerate(new.inputs)}
        return replace(
            old,
            inputs=sorted((ignored | inputs).values(), key=lambda each: order.get(each.name, len(order))),
            hashes={name: new.hashes[name] for name in ignored if name in new.hashes} | old.hashes,
        )

    def retired(self, catalog: Catalog) -> Iterator[Notice]:
        """The scenarios that the change removes, or makes drafts."""
        for key, was in self.scenarios.items():
            entry, name = catalog.entries.get(key), was.scenario.id
            if entry is None or (not was.scenario.draft and (entry.scenario.draft or entry.scenario.blanks)):
                what = f"makes the scenario {name} a draft" if entry else f"removes the scenario {name}"
                yield Notice(name=name, row=Row.ADDED_OR_REMOVED, message=f"This change {what}.")
