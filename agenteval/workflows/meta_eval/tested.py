"""The roles that some scenario tests."""

from collections.abc import Iterator
from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.core.meta_eval.scenario import Scenario
from agenteval.files.config import Config
from agenteval.library.index import Library, LibraryEntry
from agenteval.subjects.tested import files_with_cases
from agenteval.workflows.meta_eval.catalog import Catalog, is_active, load_catalog, roles_to_run
from agenteval.workflows.meta_eval.team import Team


def tested_files(config: Config, library: Library) -> set[str]:
    """The files that any case or scenario tests. A role with an A/B case needs no scenario, and the reverse."""
    return files_with_cases(config, library) | files_with_scenarios(config, library)


def files_with_scenarios(config: Config, library: Library) -> set[str]:
    """The files that are given to each role that must reject some flawed work, or that `meta_eval.skip` exempts.

    A control does not count: a reviewer that approves everything passes it.
    """
    catalog, files = load_catalog(config), set[str]()
    with suppress(InputError):  # a broken team tests nothing, and is reported where it is run
        team = Team(library, catalog.settings)
        for entry, scenario in assignments(catalog, team):
            if not scenario.control:
                roles = [role for role in scenario.reviewers if team.roles.candidates(role) == [entry]]
                files.update(*(team.program_files(role, config.settings.runner) for role in roles))
                files.update(
                    *(team.files_given(role, scenario, tools=bool(scenario.workspace)) for role in roles)
                )
        files.update(
            found[0].file for found in map(team.roles.candidates, catalog.settings.skip) if len(found) == 1
        )
    return files


def assignments(catalog: Catalog, team: Team) -> Iterator[tuple[LibraryEntry, Scenario]]:
    """Each role and scenario that `all` would put together."""
    for scenario in (entry.scenario for entry in catalog.chosen()):
        if not scenario.blanks and is_active(scenario, team):
            found = map(team.roles.candidates, roles_to_run(scenario, catalog.settings))
            yield from ((each[0], scenario) for each in found if len(each) == 1)
