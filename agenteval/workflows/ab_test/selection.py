"""Which cases a run covers: by file, by name, and by what a change can affect."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from glob import escape

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.library import Library
from agenteval.files.paths import StrPath, fits_glob, named
from agenteval.workflows.ab_test.check import CASE_FORM, Resolved, definition_files, read_definitions, resolve
from agenteval.workflows.ab_test.definitions import Definition, parse_definitions

MOST_NAMED = 20


@dataclass
class Selection:
    cases: list[Resolved] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def select(config: Config, file: StrPath | None, name: str | None, changes: Changes | None) -> Selection:
    paths = definition_files(config) if file is None else [named(config.root, file)]
    files = [read_definitions(config, path) for path in paths]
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
    library = Library.at(config.root)
    cases = [resolve(config, library, case) for case in chosen]
    if changes:
        gone = [each for each in sorted(changes.names) if not (config.root / each).is_file()]
        deleted = Library(config.root, gone)
        if changes.edited_settings.isdisjoint(["provider", "tiers"]):  # these choose every case's models
            cases = [case for case in cases if _affected(case, changes, library, deleted)]
        patterns = config.settings.ab_test.definitions if file is None else [escape(written[0].file)]
        warnings += changes.warnings + [
            f"This change removes or exempts the case {case.name} in {case.file}, so it no longer runs."
            for case in _retired(changes, patterns, written)
        ]
    for case in cases:
        warnings += [f"Skipped: {why_skipped(case)}"] if case.problems else map(str, case.warnings)
    return Selection(cases, warnings)


def why_skipped(case: Resolved, *, alone: bool = True) -> str:
    """The first problem with its remedy, then the others in brief. Unless `alone`, the case is already named."""
    name = case.definition.name
    if not case.problems:
        return f"{name if alone else 'It'} is exempted by its heading."
    first, *others = case.problems
    causes = [re.sub(rf"^{re.escape(name)} ", "it ", problem.cause) for problem in case.problems]
    text = str(first)
    if not alone and first.line == case.definition.line:
        text = str(InputError(causes[0][0].upper() + causes[0][1:], remedy=first.remedy))
    return text + (f" Also, {'; '.join(causes[1:])}." if others else "")


def listed(items: list[str], joint: str) -> str:
    more = [f"and {len(items) - MOST_NAMED} more"] if len(items) > MOST_NAMED else []
    return joint.join(items[:MOST_NAMED] + more)


def _affected(case: Resolved, changes: Changes, library: Library, deleted: Library) -> bool:
    """Deleting a file counts even where another of the same name takes its place."""
    definition = case.definition
    names = [] if definition.exempt else [(definition.name, False)]
    names += [(skill, True) for skill in (case.subject.wanted if case.subject else ())]
    files = [definition.file] + [
        entry.file
        for source in (library, deleted)
        for name, skills_only in names
        for entry in source.matches(name, skills_only=skills_only)
    ]
    return changes.touch(changes.root / file for file in files)


def _retired(changes: Changes, patterns: Sequence[str], written: Sequence[Definition]) -> list[Definition]:
    """The cases that the edited files had, and no edited file has now. One that only moved is not among them."""
    edited = sorted(name for name in changes.names if any(fits_glob(name, pattern) for pattern in patterns))
    left = Counter(case.name for case in written if case.file in changes.names and not case.exempt)
    retired = []
    for case in (case for name in edited for case in parse_definitions(changes.before(name), name).cases):
        if not case.exempt:
            left[case.name] -= 1
            retired += [case] if left[case.name] < 0 else []
    return retired
