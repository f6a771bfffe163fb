"""What `doctor` and `init` need to know about the team and its scenarios. Nothing here calls a model."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.workflows.meta_eval.baseline_file import BaselineFile
from agenteval.workflows.meta_eval.catalog import load_catalog, roles_to_run
from agenteval.workflows.meta_eval.reviewers import Reviewer, make_reviewer
from agenteval.workflows.meta_eval.team import MISSING_REMEDY, Team


def list_roles(config: Config) -> list[tuple[str, Path]]:
    """Each role's name, without a prefix that all of them share, and its file."""
    files = Team.of(config).role_files
    names = [path.stem.split("-") for path in files]
    columns = zip(*(words[:-1] for words in names), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, columns))) if len(files) > 1 else 0
    return [("-".join(words[shared:]), path) for words, path in zip(names, files, strict=True)]


def check_scenarios(config: Config) -> list[InputError]:
    """Every problem in the scenario files, and in the settings that name scenarios."""
    catalog = load_catalog(config)
    return catalog.problems or catalog.unknown_settings()


def check_team(config: Config) -> list[InputError]:
    """Every problem with the roles that the scenarios need, with their inputs, and with the baseline."""
    team = Team.of(config)
    problems = [each for each in _reviewers(config) if isinstance(each, InputError)]
    try:
        team.require_members()
        BaselineFile.read(config, team.name)
    except InputError as error:
        problems.append(error)
    return list({str(problem): problem for problem in problems}.values())


def reviewer_models(config: Config) -> list[ModelRef]:
    return [each.model for each in _reviewers(config) if isinstance(each, Reviewer)]


def _reviewers(config: Config) -> Iterator[Reviewer | InputError]:
    settings, entries = config.settings.meta_eval, load_catalog(config).chosen()
    team = Team.of(config, answers=[entry.path for entry in entries])
    needs = {role: entry.scenario for entry in entries for role in roles_to_run(entry.scenario, settings)}
    for role, scenario in needs.items():
        try:
            if absence := team.absence(role):
                raise InputError(absence, remedy=MISSING_REMEDY)
            yield make_reviewer(config, team, scenario, role, settings.reviewer_model)
        except InputError as error:
            yield error
