"""What is wrong with the cases of a repository, found with no calls: for `doctor` and `init`."""

from collections import defaultdict
from pathlib import Path

from agenteval.cases.case import CaseError, Unsupported
from agenteval.cases.markdown import CASE_FORM, PlainHeading
from agenteval.cases.reading import is_definition, read_cases
from agenteval.cases.search import suites_set_aside
from agenteval.core.ab_test.verdict import FEWEST_TRIALS
from agenteval.core.checkup import Checkup
from agenteval.core.errors import InputError, first_few
from agenteval.core.models import ModelRef
from agenteval.core.usage import plural
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.library.index import Library
from agenteval.subjects.prepare import prepare


def check_definition(config: Config, path: Path) -> list[InputError]:
    """Every problem in one definition file, in the order of its lines."""
    library = Library.of(config)
    try:
        parsed = read_cases(config, library, path)
    except InputError as error:
        return [error]
    problems = list(parsed.problems)
    if not parsed.cases:
        problems.append(InputError("it holds no test case", file=shown(config.root, path), remedy=CASE_FORM))
    for prepared in (prepare(config, case, library) for case in parsed.cases):
        heading = prepared.case.heading_problems
        is_plain = any(isinstance(each, PlainHeading) for each in heading)
        problems += prepared.problems + ([] if is_plain else heading) + prepared.warnings
    return sorted(problems, key=lambda problem: problem.line or 0)


def check_suites(config: Config) -> Checkup:
    """How many cases in other tools' formats can run, and why the others cannot."""
    library = Library.of(config)
    found = read_cases(config, library)
    prepared_cases = [
        prepare(config, case, library) for case in found.cases if not is_definition(config.root / case.file)
    ]
    unread = [each for each in found.problems if isinstance(each, Unsupported)]
    problems = [
        each
        for each in found.problems
        if each not in unread and not is_definition(config.root / (each.file or ""))
    ]
    skipped: dict[str, list[str]] = defaultdict(list)
    for each in unread:
        skipped[str(InputError(each.cause, remedy=each.remedy))].append(each.file or "")
    if aside := suites_set_aside(
        library, {library.source.real(case.file) or case.file for case in found.cases}
    ):
        skipped[
            "a suite in a *-workspace folder, or outside any eval folder, runs only if you give its path."
        ] = aside
    if not prepared_cases and not problems and not skipped:
        return Checkup("There is no evals.json, trigger set or plugin case.", applies=False)
    notes: list[str] = []
    for prepared in prepared_cases:
        for problem in prepared.problems:
            if isinstance(problem, CaseError):
                skipped[str(InputError(f"it {problem.predicate}", remedy=problem.remedy))].append(
                    prepared.case.name
                )
            elif isinstance(problem, Unsupported):
                skipped[str(InputError(problem.cause, remedy=problem.remedy))].append(prepared.case.name)
            else:
                problems.append(problem)
        notes += map(str, prepared.warnings)
        notes += prepared.notes
    reasons = [f"Skipped ({first_few(cases, 3)}): {reason}" for reason, cases in skipped.items()]
    notes = list(dict.fromkeys(reasons + notes))
    ready, files = (
        sum(not prepared.problems for prepared in prepared_cases),
        {prepared.case.file for prepared in prepared_cases},
    )
    count = f"{ready}/{plural(len(prepared_cases), 'case')} in {plural(len(files), 'file')} can run."
    return Checkup(count, problems, [count, *notes] if problems else notes)


def check_trials(config: Config) -> list[InputError]:
    trials = config.settings.fixed_trials
    if not 1 < trials < FEWEST_TRIALS:
        return []
    cause = f"with {trials} trials even a wholly broken model could not FAIL, because chance could explain it"
    remedy = f"Use --trials 1, or {FEWEST_TRIALS} or more, or set `trials` likewise. 10 is a good start."
    return [InputError(cause, remedy=remedy)]


def definition_models(config: Config) -> list[ModelRef]:
    library = Library.of(config)
    cases = read_cases(config, library, suites=False).cases
    return [model for case in cases for model in prepare(config, case, library).models]


def list_subjects(root: Path) -> list[tuple[str, Path]]:
    """Each skill and agent that a heading can reach, by the shortest name that reaches it."""
    library = Library.at(root)
    return [
        (names[0], root / entry.file)
        for entry in library.entries
        if (names := [name for name in (entry.name, entry.qualified) if library.matches(name) == [entry]])
    ]
