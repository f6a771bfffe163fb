"""Definition files resolved against the repository, with no calls: for the gate, `doctor` and `init`."""

from dataclasses import dataclass, field
from pathlib import Path

from agenteval.core import limits
from agenteval.core.ab_test.verdict import FEWEST_TRIALS
from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.library import Library, Subject
from agenteval.files.paths import glob, shown
from agenteval.files.text import read_text
from agenteval.workflows.ab_test.definitions import Definition, DefinitionFile, parse_definitions

CASE_FORM = "A case is a heading such as `### skill-name (Opus -> Haiku)`."


@dataclass
class Resolved:
    """A case and what it names. It runs unless it is exempt or has `problems`; `warnings` do not stop it."""

    definition: Definition
    subject: Subject | None = None
    models: list[ModelRef] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    warnings: list[InputError] = field(default_factory=list)


def definition_files(config: Config) -> list[Path]:
    """The files that the `ab_test.definitions` setting matches, but for those with no case, such as reports."""
    patterns = config.settings.ab_test.definitions
    found = dict.fromkeys(path for pattern in patterns for path in glob(config.root, pattern))
    return [path for path in found if _may_hold_cases(config, path)]


def check_definition(config: Config, path: Path) -> list[InputError]:
    """Every problem in one definition file, in the order of its lines."""
    try:
        parsed = read_definitions(config, path)
    except InputError as error:
        return [error]
    library, problems = Library.at(config.root), list(parsed.problems)
    if not parsed.cases:
        problems.append(InputError("it holds no test case", file=shown(config.root, path), remedy=CASE_FORM))
    for resolved in (resolve(config, library, case) for case in parsed.cases):
        problems += resolved.problems + resolved.warnings
    return sorted(problems, key=lambda problem: problem.line or 0)


def check_trials(config: Config) -> list[InputError]:
    trials = config.settings.trials
    if not 1 < trials < FEWEST_TRIALS:
        return []
    cause = f"with {trials} trials even a wholly broken model could not FAIL, because chance could explain it"
    remedy = f"Use --trials 1, or {FEWEST_TRIALS} or more, or set `trials` likewise. 10 is a good start."
    return [InputError(cause, remedy=remedy)]


def definition_models(config: Config) -> list[ModelRef]:
    library = Library.at(config.root)
    cases = (case for path in definition_files(config) for case in read_definitions(config, path).cases)
    return [model for case in cases for model in resolve(config, library, case).models]


def list_subjects(root: Path) -> list[tuple[str, Path]]:
    """Each skill and agent that a heading can reach, by the shortest name that reaches it."""
    library = Library.at(root)
    return [
        (names[0], root / entry.file)
        for entry in library.entries
        if (names := [name for name in (entry.name, entry.qualified) if library.matches(name) == [entry]])
    ]


def read_definitions(config: Config, path: Path) -> DefinitionFile:
    return parse_definitions(read_text(path, limits.MARKDOWN_BYTES), shown(config.root, path))


def resolve(config: Config, library: Library, case: Definition) -> Resolved:
    resolved = Resolved(case, problems=list(case.problems), warnings=list(case.warnings))
    if case.exempt:
        return resolved
    for name in filter(None, case.models):
        try:
            resolved.models.append(config.model(name))
        except InputError as error:
            resolved.problems.append(case.problem(f"cannot run: {error.cause}", error.remedy))
    try:
        resolved.subject = library.subject(case.name)
    except InputError as error:
        resolved.problems.append(case.problem(error.cause, error.remedy))
    else:
        remedy = f"Both models go without it. Check `skills:` in {resolved.subject.entry.file}."
        resolved.warnings += [case.problem(cause, remedy) for cause in resolved.subject.missing]
    return resolved


def _may_hold_cases(config: Config, path: Path) -> bool:
    try:
        parsed = read_definitions(config, path)
    except InputError:
        return True
    return bool(parsed.cases or parsed.problems)
