"""What is wrong with the cases of a repository, found with no calls: for `doctor` and `init`."""

from pathlib import Path

from agenteval.core.ab_test.verdict import FEWEST_TRIALS
from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.files.paths import shown
from agenteval.workflows.ab_test.formats.files import definition_files, read_cases
from agenteval.workflows.ab_test.formats.markdown import CASE_FORM
from agenteval.workflows.ab_test.subjects import set_up


def check_definition(config: Config, path: Path) -> list[InputError]:
    """Every problem in one definition file, in the order of its lines."""
    try:
        parsed = read_cases(config, path)
    except InputError as error:
        return [error]
    library, problems = Library.at(config.root), list(parsed.problems)
    if not parsed.cases:
        problems.append(InputError("it holds no test case", file=shown(config.root, path), remedy=CASE_FORM))
    for setup in (set_up(config, case, library) for case in parsed.cases):
        problems += setup.problems + setup.warnings
    return sorted(problems, key=lambda problem: problem.line or 0)


def check_trials(config: Config) -> list[InputError]:
    trials = config.settings.fixed_trials
    if not 1 < trials < FEWEST_TRIALS:
        return []
    cause = f"with {trials} trials even a wholly broken model could not FAIL, because chance could explain it"
    remedy = f"Use --trials 1, or {FEWEST_TRIALS} or more, or set `trials` likewise. 10 is a good start."
    return [InputError(cause, remedy=remedy)]


def definition_models(config: Config) -> list[ModelRef]:
    library = Library.at(config.root)
    cases = (case for path in definition_files(config) for case in read_cases(config, path).cases)
    return [model for case in cases for model in set_up(config, case, library).models]


def list_subjects(root: Path) -> list[tuple[str, Path]]:
    """Each skill and agent that a heading can reach, by the shortest name that reaches it."""
    library = Library.at(root)
    return [
        (names[0], root / entry.file)
        for entry in library.entries
        if (names := [name for name in (entry.name, entry.qualified) if library.matches(name) == [entry]])
    ]
