"""`meta-eval`: do the reviewers still catch what they should, and pass what they should?"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from agenteval.core.errors import InputError, first_few
from agenteval.core.meta_eval.coverage import Coverage
from agenteval.core.meta_eval.verdict import MetaEvalCase
from agenteval.core.records import as_list
from agenteval.core.result import RunResult, Summary
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Derived, ResultKind, Suite
from agenteval.engine.untested import library_problems, untested_roles
from agenteval.files.config import Config, Options, configure
from agenteval.subjects.running import check_subjects
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import Catalog, load_catalog
from agenteval.workflows.meta_eval.coverage_run import (
    ESTIMATE_NOTE,
    CoveragePlan,
    coverage_of,
    summarize_coverage,
)
from agenteval.workflows.meta_eval.explanation import summarize
from agenteval.workflows.meta_eval.jobs import JobMaker
from agenteval.workflows.meta_eval.merge_base import MergeBase
from agenteval.workflows.meta_eval.scenario_file import ScenarioFile
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.tested import tested_files
from agenteval.workflows.meta_eval.vocabulary import VOCABULARY


def _summarize(cases: Sequence[MetaEvalCase], params: Mapping[str, Any]) -> Summary:
    return (summarize_coverage if "coverage" in params else summarize)(cases, params)


KIND = ResultKind("meta-eval", MetaEvalCase, _summarize, lists={"coverage": Derived(Coverage, coverage_of)})


def meta_eval(
    scenarios: str | Sequence[str] = "all",
    *,
    tags: str | Sequence[str] = (),
    reviewer_model: str | None = None,
    sample_team: bool = False,
    save_baseline: bool = False,
    coverage: bool = False,
    changed: str | None = None,
    **options: Unpack[Options],
) -> RunResult[MetaEvalCase]:
    """Show the team's reviewers work with a known flaw, or with none, and score what they say.

    `scenarios` are ids, or "all", and `tags` keeps those with any of these tags. `reviewer_model` replaces
    each role's own model. `sample_team` tests the bundled team. `save_baseline` records the results for later
    runs to be compared with. `coverage` finds which sections of each role the scenarios guard, and gates
    nothing. `changed` gates the change since the merge base with that ref: it runs the scenarios that the change
    adds, and the merge base's own wherever their reviewers were altered.
    """
    config = configure(options, changed)
    suite = build_suite(
        config,
        " ".join(as_list(scenarios)).replace(",", " ").split() or ["all"],
        tags=" ".join(as_list(tags)).replace(",", " ").split(),
        reviewer_model=reviewer_model,
        sample_team=sample_team,
        save_baseline=save_baseline,
        coverage=coverage,
        changed=changed,
    )
    return run_suite(suite, config)


def build_suite(
    config: Config,
    names: Sequence[str],
    *,
    tags: Sequence[str] = (),
    reviewer_model: str | None = None,
    sample_team: bool = False,
    save_baseline: bool = False,
    coverage: bool = False,
    changed: str | None = None,
) -> Suite[MetaEvalCase]:
    catalog = load_catalog(config)
    if catalog.problems:
        raise catalog.problems[0]
    changes = None if changed is None else Changes.since(config, changed)
    team = Team.sample_team() if sample_team else Team.of(config, catalog.paths, changes)
    # A change that deletes the whole team fails instead.
    if not (changes and team.roles.before(changes).entries):
        team.require_members()
    baseline = BaselineFile.read(config, team.name)
    if save_baseline:
        _require_savable(config, baseline, sample_team=sample_team, coverage=coverage)
    selected = catalog.select(names, tags, team)
    base = MergeBase.of(config, changes, team, catalog, names, tags) if changes else None
    plan = CoveragePlan.of(config) if coverage else None
    model = reviewer_model or config.settings.meta_eval.reviewer_model
    maker = JobMaker(config, team, baseline, model, base, plan, save_baseline)
    jobs = maker.jobs(selected)
    everything = "all" in map(str.lower, names)
    params: dict[str, Any] = {
        "team": team.name,
        "trials": plan.trials if plan else config.settings.trials or "auto",
        "baseline": None if (base.baseline if base else baseline).entries is None else baseline.name,
        "notes": _left_out(catalog.chosen(tags), selected) if everything else [],
    }
    if everything and not changes:
        params["notes"] += _not_run(catalog, team, plan)
    if plan:
        params["coverage"] = plan.roles
    notices = [*(base.retired(catalog) if base else ()), *maker.notices.values()]
    if changes and not (sample_team or coverage):
        notices += untested_roles(config, changes, tested_files, (each.file for each in team.roles.entries))

    async def preflight() -> None:
        check_subjects(config, maker.subjects)

    def publish(result: RunResult[MetaEvalCase], _: object) -> list[Path]:
        baseline.update(result, maker.conditions, catalog.ids)
        return []

    return Suite(
        KIND,
        jobs,
        params=params,
        warnings=[
            *(changes.warnings if changes else ()),
            *(baseline.lowered_since(base.baseline, catalog.ids) if base else ()),
            *(library_problems(changes) if changes else ()),
            *catalog.warnings,
            *(warning for entry in selected for warning in entry.warnings),
            *map(str, catalog.unknown_settings(team)),
            *team.unmatched(),
            *team.warnings,
            *baseline.warnings(catalog.ids),
        ],
        notices=notices,
        if_empty=None if changes else _nothing_to_run(catalog, selected),
        publish=publish if save_baseline else None,
        preflight=preflight,
        estimate_note=ESTIMATE_NOTE if coverage else None,
    )


def _require_savable(config: Config, baseline: BaselineFile, *, sample_team: bool, coverage: bool) -> None:
    if config.shard or coverage:
        who, flag = (
            ("a shard", "--shard") if config.shard else ("a run with parts of roles removed", "--coverage")
        )
        raise InputError(f"{who} cannot save the baseline", remedy=f"Run --save-baseline without {flag}.")
    if sample_team and baseline.other_team is not None:
        raise InputError(
            f"the sample team's results would replace those of the team in {baseline.other_team}",
            file=baseline.path,
            remedy="Leave out --sample-team or --save-baseline.",
        )


def _left_out(chosen: Sequence[ScenarioFile], selected: Sequence[ScenarioFile]) -> list[str]:
    ids = {entry.scenario.id for entry in selected}
    return [
        f"{entry.scenario.id} is not active, as {VOCABULARY} {'does not define' if when.defined else 'defines'} "
        f'"{when.term}". Name it to run it anyway.'
        for entry in chosen
        if (when := entry.scenario.active_when) and entry.scenario.id not in ids
    ]


def _not_run(catalog: Catalog, team: Team, plan: CoveragePlan | None) -> Iterator[str]:
    if drafts := [each.scenario.id for each in catalog.entries.values() if each.scenario.draft]:
        yield f"Marked `draft: true`, and so run only by name: {first_few(drafts, 5)}."
    if plan:
        files = {about["file"] for about in plan.roles.values()}
        if rest := [team.roles.name_of(each) for each in team.roles.entries if each.file not in files]:
            yield f"No scenario ran for these roles, so none of their text is guarded: {first_few(rest, 10)}."


def _nothing_to_run(catalog: Catalog, selected: Sequence[ScenarioFile]) -> str:
    settings = catalog.settings
    if drafts := [entry.unfinished for entry in selected if entry.scenario.blanks]:
        return drafts[0]
    if not catalog.entries:
        return f"Add a scenario to {settings.scenarios}, or turn meta_eval.bundled_scenarios back on."
    skipped = f" meta_eval.skip lists {', '.join(settings.skip)}." if settings.skip else ""
    return f"The scenarios are {', '.join(catalog.ids)}.{skipped}"
