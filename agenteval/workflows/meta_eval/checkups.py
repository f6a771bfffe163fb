"""What `doctor`, `init` and the hook need to know about the team and its scenarios. Nothing here calls a model."""

from collections.abc import Iterator
from pathlib import Path

from agenteval.core.checkup import Checkup
from agenteval.core.errors import InputError, first_few
from agenteval.core.models import ModelRef
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.engine.untested import untested_roles
from agenteval.files.config import Config
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import Catalog, catalog_before, load_catalog, roles_to_run
from agenteval.workflows.meta_eval.reviewers import Reviewer, make_reviewer
from agenteval.workflows.meta_eval.roles import MISSING_REMEDY
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.tested import assignments, tested_files
from agenteval.workflows.meta_eval.workspace import Workspaces

_NO_SCENARIO = "No scenario, so an edit to one goes untested: {}. `agenteval scenario --from-fix` drafts one."
_NO_CONTROL = (
    "No control, so rejecting everything would score 100%: {}. Add a scenario that expects SATISFIED."
)
_NO_PLAYER = (
    "The bundled scenarios for {} cannot run, as the team has no such role. Before `meta-eval all`, name yours "
    "under meta_eval.roles, or list these under meta_eval.skip."
)
_NO_FLAW = "Only controls, so approving everything would score 100%: {}. Add a scenario with a flaw."


def list_roles(config: Config) -> list[tuple[str, Path]]:
    """Each role's name, as a scenario would write it, and its file."""
    roles = Team.of(config).roles
    return [(roles.name_of(entry), config.root / entry.file) for entry in roles.entries]


def absent_roles(config: Config) -> list[str]:
    """The roles that scenarios call on, and that no one file plays."""
    catalog, team = _load(config)
    wanted = {role for entry in catalog.chosen() for role in entry.scenario.reviewers}
    return sorted(role for role in wanted if len(team.roles.candidates(role)) != 1)


def why_unused(config: Config, changes: Changes) -> str | None:
    """Why the hook has no use for this gate. Deleting the reviewers, or their scenarios, does not turn it off."""
    catalog, team = load_catalog(config), Team.of(config, changes=changes)
    earlier = catalog_before(config, catalog, changes, catalog.settings)
    wanted = {
        role for each in (catalog, earlier) for entry in each.chosen() for role in entry.scenario.reviewers
    }
    if any(roles.candidates(role) for roles in (team.roles, team.roles.before(changes)) for role in wanted):
        return None
    untested = untested_roles(config, changes, tested_files, (entry.file for entry in team.roles.entries))
    if untested and config.settings.require_cases:
        return None
    return " ".join(
        [f"{team.roles.folder} holds no role that a scenario tests.", *(each.message for each in untested)]
    )


def check_scenarios(config: Config) -> Checkup:
    """Every problem in the scenario files, in their workspaces, and in the settings that name scenarios."""
    catalog, team = _load(config)
    problems, workspaces = catalog.problems or catalog.unknown_settings(team), Workspaces(config, team)
    for entry in catalog.chosen():
        try:
            workspaces.require_commands(entry, workspaces.load(entry)[0])
        except InputError as error:
            problems.append(error)
    notes = [*catalog.warnings, *(warning for entry in catalog.chosen() for warning in entry.warnings)]
    return Checkup(
        "All are valid.",
        problems,
        notes + [each.unfinished for each in catalog.chosen() if each.scenario.blanks],
    )


def check_team(config: Config) -> Checkup:
    """Every problem with the roles that the scenarios need, with their inputs, and with the baseline."""
    catalog, team = _load(config)
    if not (entries := team.roles.entries):
        message = f"There are no roles under {team.name} or in a plugin, so meta-eval does not apply."
        return Checkup(message, applies=False)
    problems = [each for each in _reviewers(config, catalog, team) if isinstance(each, InputError)]
    recorded: set[str] = set()
    try:
        saved = BaselineFile.read(config, team.name).entries or {}
        recorded = {role for entry in saved.values() for role in entry.models}
    except InputError as error:
        problems.append(error)
    # A role that only bundled scenarios call on was never the team's, unless the baseline records it.
    unplayed = _unplayed(catalog, team)
    problems += [
        InputError(team.roles.absence(role) or "", remedy=MISSING_REMEDY)
        for role in unplayed
        if role in recorded
    ]
    parts = list(assignments(catalog, team))
    flawed, controlled = (
        {entry for entry, scenario in parts if scenario.control == control} for control in (False, True)
    )
    tested = flawed | controlled
    count = (
        f"{len(tested)} of {plural(len(entries), 'role')} {'has' if len(tested) == 1 else 'have'} a scenario."
    )
    gaps = {
        _NO_SCENARIO: set(entries) - tested,
        _NO_CONTROL: flawed - controlled,
        _NO_FLAW: controlled - flawed,
    }
    notes = [
        text.format(first_few(sorted(map(team.roles.name_of, roles)), 5))
        for text, roles in gaps.items()
        if roles
    ]
    if lacking := [role for role in unplayed if role not in recorded]:
        notes.append(_NO_PLAYER.format(", ".join(lacking)))
    unique = list({str(problem): problem for problem in problems}.values())
    return Checkup(count, unique, [*([count] if problems else []), *notes, *team.warnings])


def reviewer_models(config: Config) -> list[ModelRef]:
    return [each.model for each in _reviewers(config, *_load(config)) if isinstance(each, Reviewer)]


def _load(config: Config) -> tuple[Catalog, Team]:
    catalog = load_catalog(config)
    return catalog, Team.of(config, catalog.paths)


def _unplayed(catalog: Catalog, team: Team) -> list[str]:
    """The roles that bundled scenarios alone call on, and that the team does not have."""
    parts = [
        (role, each.bundled)
        for each in catalog.chosen()
        for role in roles_to_run(each.scenario, catalog.settings)
    ]
    bundled_only = {role for role, _ in parts} - {role for role, is_bundled in parts if not is_bundled}
    return sorted(role for role in bundled_only if not team.roles.candidates(role))


def _reviewers(config: Config, catalog: Catalog, team: Team) -> Iterator[Reviewer | InputError]:
    settings = catalog.settings
    needs = {
        role: entry.scenario for entry in catalog.chosen() for role in roles_to_run(entry.scenario, settings)
    }
    unplayed = _unplayed(catalog, team)
    for role, scenario in needs.items():
        if role in unplayed:
            continue
        try:
            yield make_reviewer(config, team, scenario, role, settings.reviewer_model)
        except InputError as error:
            yield error
