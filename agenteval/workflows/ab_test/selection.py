"""Which cases a run covers: by file, by name, and by what a change can affect."""

from collections import Counter
from collections.abc import Sequence
from glob import escape

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.files.paths import StrPath, fits_glob, named
from agenteval.workflows.ab_test.case import CaseError, EvalCase
from agenteval.workflows.ab_test.formats.files import definition_files, read_cases
from agenteval.workflows.ab_test.formats.markdown import CASE_FORM, parse_definitions
from agenteval.workflows.ab_test.subjects import Setup, set_up

MOST_NAMED = 20


def select(
    config: Config, file: StrPath | None, name: str | None, changes: Changes | None
) -> tuple[list[Setup], list[str]]:
    """The chosen cases, and warnings about them."""
    paths = definition_files(config) if file is None else [named(config.root, file)]
    library = changes.library if changes else Library.of(config)
    files = [read_cases(config, library, path) for path in paths]
    warnings = [str(problem) for each in files for problem in each.problems]
    written = [case for each in files for case in each.cases]
    if not written and file is not None:
        raise InputError("it holds no test case", file=file, remedy=" ".join([*warnings, CASE_FORM]))
    if not written and changes is None:
        raise InputError(
            f"no test case is in {', '.join(config.settings.ab_test.definitions)}",
            remedy="Name a definition file, or set ab_test.definitions. `agenteval init` writes a first one.",
        )
    chosen = [case for case in written if (name or "").casefold() in case.name.casefold()]
    if written and not chosen:
        names = listed(list(dict.fromkeys(case.name for case in written)), ", ")
        raise InputError(f"no case has '{name}' in its name", file=file, remedy=f"The cases are: {names}.")
    for each in chosen:
        each.problems += each.heading_problems
    cases = [set_up(config, case, library) for case in chosen]
    if changes:
        if changes.edited_settings.isdisjoint(["provider", "tiers"]):  # these choose every case's models
            cases = [case for case in cases if _affected(case, changes, library)]
        patterns = config.settings.ab_test.definitions if file is None else [escape(written[0].file)]
        warnings += changes.warnings + [
            f"This change removes or exempts the case {case.name} in {case.file}, so it no longer runs."
            for case in _retired(changes, patterns, written)
        ]
    for case in cases:
        warnings += [f"Skipped: {why_skipped(case)}"] if case.problems else map(str, case.warnings)
    return cases, warnings


def why_skipped(setup: Setup, *, named: bool = False) -> str:
    """The first problem with its remedy, then the others in brief. `named` says that the case already is."""
    if not setup.problems:
        return f"{'It' if named else setup.case.name} is exempted by its heading."
    first, *others = setup.problems
    if named and isinstance(first, CaseError) and first.line == setup.case.line:
        first = InputError(f"It {first.predicate}", remedy=first.remedy)
    causes = [f"it {each.predicate}" if isinstance(each, CaseError) else each.cause for each in others]
    return str(first) + (f" Also, {'; '.join(causes)}." if causes else "")


def listed(items: list[str], joint: str) -> str:
    more = [f"and {len(items) - MOST_NAMED} more"] if len(items) > MOST_NAMED else []
    return joint.join(items[:MOST_NAMED] + more)


def _affected(setup: Setup, changes: Changes, library: Library) -> bool:
    """Deleting a file counts even where another of the same name takes its place."""
    loaded = setup._version and setup._version.instructions
    names = [] if setup.case.exempt else [(setup.case.subject, False)]
    names += [(skill, True) for skill in (loaded.wanted if loaded else ())]
    files = [setup.case.file, *setup.case.files, *setup.files] + [
        entry.file
        for source in (library, changes.earlier)
        for name, skills_only in names
        for entry in source.matches(name, skills_only=skills_only)
    ]
    return changes.touch(changes.root / file for file in files)


def _retired(changes: Changes, patterns: Sequence[str], written: Sequence[EvalCase]) -> list[EvalCase]:
    """The cases that the edited files had, and no edited file has now. One that only moved is not among them."""
    edited = sorted(name for name in changes.names if any(fits_glob(name, pattern) for pattern in patterns))
    left = Counter(case.name for case in written if case.file in changes.names and not case.exempt)
    retired = []
    for case in (case for name in edited for case in parse_definitions(changes.before(name), name).cases):
        if not case.exempt:
            left[case.name] -= 1
            retired += [case] if left[case.name] < 0 else []
    return retired
