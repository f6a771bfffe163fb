"""`meta-eval`: do the reviewers still catch what they should, and pass what they should?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Unpack

from agenteval.core.errors import InputError
from agenteval.core.meta_eval.baseline import Setup
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.core.records import as_list
from agenteval.core.result import RunResult
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Kind, Suite
from agenteval.engine.untested import untested
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import shown
from agenteval.workflows import tested_files
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import (
    Catalog,
    before_change,
    load_catalog,
    roles_to_run,
)
from agenteval.workflows.meta_eval.explanation import summarize
from agenteval.workflows.meta_eval.reviewers import make_reviewer, plan_reviews, setup_of
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.scenario_run import ScenarioRun
from agenteval.workflows.meta_eval.team import MISSING_REMEDY, Team
from agenteval.workflows.meta_eval.vocabulary import VOCABULARY

KIND = Kind("meta-eval", MetaEvalCase, summarize)

# The settings that choose a reviewer's model or its prompt's files.
_SETUP = {"provider", "tiers"} | {
    f"meta_eval.{name}"
    for name in ("team", "agents", "rules", "state", "lessons", "context", "roles", "reviewer_model")
}


def meta_eval(
    scenarios: str | Sequence[str] = "all",
    *,
    tags: str | Sequence[str] = (),
    reviewer_model: str | None = None,
    sample_team: bool = False,
    save_baseline: bool = False,
    changed: str | None = None,
    **options: Unpack[Options],
) -> RunResult[MetaEvalCase]:
    """Show the team's reviewers work with a known flaw, or with none, and score what they say.

    `scenarios` are ids, or "all". `tags` keeps those with any of these tags.
    `reviewer_model` replaces each role's own model. `sample_team` tests the
    bundled team. `save_baseline` records the results for later runs to be compared with. `changed` keeps
    the scenarios whose inputs differ from the merge base with that ref.
    """
    config = configure(options)
    suite = build_suite(
        config, as_list(scenarios), as_list(tags), reviewer_model, sample_team, save_baseline, changed
    )
    return run_suite(suite, config)


def build_suite(
    config: Config,
    scenarios: Sequence[str],
    tags: Sequence[str],
    reviewer_model: str | None,
    sample_team: bool,
    save_baseline: bool,
    changed: str | None,
) -> Suite[MetaEvalCase]:
    settings = config.settings.meta_eval
    catalog = load_catalog(config)
    if catalog.problems:
        raise catalog.problems[0]
    team = Team.of(config, sample=sample_team, answers=[entry.path for entry in catalog.entries.values()])
    changes = None if changed is None else Changes.since(config, changed)
    if changes is None:
        team.require_members()
    saved = BaselineFile.read(config, team.name)
    if save_baseline:
        _require_savable(config, saved, sample_team)
    names = " ".join(scenarios).replace(",", " ").split() or ["all"]
    selected = catalog.select(names, tags, team)
    earlier = before_change(config, changes) if changes else {}
    planner = _Planner(
        config, team, saved, changes, earlier.keys(), reviewer_model or settings.reviewer_model
    )
    jobs = [job for entry in selected if (job := planner.job(entry))]
    if changes and not team.role_files and not jobs:
        team.require_members()  # a change that deletes the whole team fails instead

    roles = [] if sample_team else [shown(config.root, path) for path in team.role_files]
    gaps = untested(config, changes, tested_files, roles)

    def publish(result: RunResult[MetaEvalCase], _: str) -> list[Path]:
        saved.update(result, planner.setups, catalog.ids)
        return []

    return Suite(
        KIND,
        jobs,
        params={
            "team": team.name,
            "trials": config.settings.fixed_trials,
            "baseline": None if saved.entries is None else saved.name,
            "notes": _left_out(catalog.chosen(tags), selected) if "all" in map(str.lower, names) else [],
        },
        warnings=[
            *(changes.warnings if changes else ()),
            *(
                f"This change removes the scenario {scenario.id}, so it no longer runs."
                for key, scenario in earlier.items()
                if key not in catalog.entries
            ),
            *gaps.warnings,
            *catalog.warnings,
            *(warning for entry in selected for warning in entry.warnings),
            *(saved.lowered_by(changes, catalog.ids) if changes else ()),
            *map(str, catalog.unknown_settings()),
            *team.unmatched(),
            *team.warnings,
            *saved.warnings(catalog.ids),
        ],
        breaches=gaps.breaches,
        if_empty=None if changes else _nothing_to_run(catalog, config),
        publish=publish if save_baseline else None,
    )


@dataclass
class _Planner:
    config: Config
    team: Team
    saved: BaselineFile
    changes: Changes | None
    replaced: Collection[str]  # the ids that the changed scenario files had, in lower case
    model: str | None
    setups: dict[str, Setup] = field(default_factory=dict)

    def job(self, entry: ScenarioFile) -> Job[MetaEvalCase] | None:
        """None when the change cannot affect the scenario."""
        config, team, scenario, changes = self.config, self.team, entry.scenario, self.changes
        roles = roles_to_run(scenario, config.settings.meta_eval)
        edited: list[str] = []
        if changes:
            edited = sorted(
                {name for role in roles for name in team.affected(role, scenario.context, changes)}
            )
            edited += sorted(f"the setting {name}" for name in changes.edited_settings & _SETUP if roles)
            if not edited and not (roles and self._is_touched(entry, roles[0], changes)):
                return None
        case = self._case(entry, roles)
        if not roles:
            case.status, case.message = "skipped", "Listed under meta_eval.skip."
            return Job(case)
        if missing := {role: why for role in roles if (why := team.absence(role))}:
            case.status, case.verdict, case.missing_roles = "fail", "FAIL", list(missing)
            case.message = " ".join([*missing.values(), MISSING_REMEDY])
            return Job(case)
        reviewers = [make_reviewer(config, team, scenario, role, self.model) for role in roles]
        setup = self.setups[scenario.id] = setup_of(config, scenario, reviewers)
        earlier = (self.saved.entries or {}).get(scenario.id)
        run = ScenarioRun(case, scenario, reviewers, setup, self.saved.entries is not None, earlier, edited)
        case.message = "; ".join(
            f"{who.role} is given {', '.join(each.name for each in who.inputs)}" for who in reviewers
        )
        return Job(case, run.run, plan_reviews(config, scenario, reviewers), inputs=[scenario, earlier])

    def _is_touched(self, entry: ScenarioFile, role: str, changes: Changes) -> bool:
        """By its own file, by the deletion of one that replaced it, or by the vocabulary that makes it active."""
        if changes.touch([entry.path, *entry.named]) or entry.scenario.id.lower() in self.replaced:
            return True
        shared = self.team.affected(role, {}, changes) if entry.scenario.active_when else []
        return any(PurePosixPath(name).name.lower() == VOCABULARY for name in shared)

    def _case(self, entry: ScenarioFile, roles: list[str]) -> MetaEvalCase:
        scenario, root = entry.scenario, self.config.root
        # A bundled scenario is in nobody's pull request, so its failure is pinned on the role.
        places = [
            (entry.path, entry.document.line("expected")),
            *((self.team.role_file(role), 1) for role in roles),
        ]
        file, line = next(((shown(root, p), n) for p, n in places if p and self._is_own(p)), (None, None))
        return MetaEvalCase(
            id=scenario.id,
            status="error",
            file=file,
            line=line,
            title=scenario.title,
            flaw=scenario.flaw.strip(),
            control=scenario.control,
            reviewers=roles,
            expected=scenario.expected,
        )

    def _is_own(self, path: Path) -> bool:
        """In the repository, and not in a copy of agenteval that is installed there."""
        return path.is_relative_to(self.config.root) and "site-packages" not in path.parts


def _require_savable(config: Config, saved: BaselineFile, sample_team: bool) -> None:
    if config.shard:
        raise InputError("a shard cannot save the baseline", remedy="Run --save-baseline without --shard.")
    if sample_team and saved.other_team is not None:
        raise InputError(
            f"the sample team's results would replace those of the team in {saved.other_team}",
            file=saved.path,
            remedy="Leave out --sample-team or --save-baseline.",
        )


def _left_out(chosen: Sequence[ScenarioFile], selected: Sequence[ScenarioFile]) -> list[str]:
    return [
        f"{entry.scenario.id} is not active, as {VOCABULARY} {'does not define' if when.defined else 'defines'} "
        f'"{when.term}". Name it to run it anyway.'
        for entry in chosen
        if (when := entry.scenario.active_when) and entry not in selected
    ]


def _nothing_to_run(catalog: Catalog, config: Config) -> str:
    settings = config.settings.meta_eval
    if not catalog.entries:
        return f"Add a scenario to {settings.scenarios}, or turn meta_eval.bundled_scenarios back on."
    skipped = f" meta_eval.skip lists {', '.join(settings.skip)}." if settings.skip else ""
    return f"The scenarios are {', '.join(catalog.ids)}.{skipped}"
