"""The files that some scenario tests."""

from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.files.paths import shown
from agenteval.workflows.meta_eval.catalog import load_catalog, roles_to_run
from agenteval.workflows.meta_eval.team import Team


def tested_files(config: Config, library: Library) -> set[str]:
    """A role under `meta_eval.skip` counts, since someone has decided that it needs no scenario."""
    settings, files = config.settings.meta_eval, set[str]()
    scenarios = (entry.scenario for entry in load_catalog(config).chosen())
    roles = {*settings.skip, *(role for scenario in scenarios for role in roles_to_run(scenario, settings))}
    with suppress(InputError):  # a broken team tests nothing, and is reported where it is run
        team = Team.of(config)
        for path in filter(None, map(team.role_file, roles)):
            entry = library.entry_at(name := shown(config.root, path))
            files.update(library.files_of(entry) if entry else [name])
    return files
