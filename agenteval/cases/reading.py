"""Reading the cases of a file, a folder, a repository or a change, each file with its own reader."""

import json
import posixpath
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from agenteval.cases.case import CaseFile, EvalCase, Unsupported
from agenteval.cases.json_suites import is_named_as_suite, parse_suite
from agenteval.cases.markdown import parse_definitions
from agenteval.cases.plugin_cases import CASE_FILES, case_file, parse_case
from agenteval.cases.search import (
    FOREIGN_CASE,
    definition_paths,
    eval_folder,
    is_data,
    may_be_suite,
    suite_files,
)
from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.paths import lineage, shown
from agenteval.files.source import Source
from agenteval.files.text import read_text
from agenteval.library.index import Library


def read_cases(
    config: Config, library: Library, path: Path | None = None, *, suites: bool = True
) -> CaseFile:
    """The cases of a file, a folder or the whole repository. Among several, a broken file is only a problem."""
    if path and is_definition(path):
        return parse_definitions(read_text(path, limits.MARKDOWN_BYTES), shown(config.root, path))
    if not suites:
        return CaseFile.joined(
            _read_definition(config, library, each) for each in definition_paths(config, library.source)
        )
    name = _from_root(config, path) if path else ""
    if path and not path.is_dir():
        return _read_suite(library, name)
    whole = _read_all(config, library, suite_files(library, name))
    return CaseFile(
        [case for case in whole.cases if _lies_in(library, case, name)],
        [problem for problem in whole.problems if name in lineage(problem.file or "")],
        [problem for problem in whole.broken if name in lineage(problem.file or "")],
    )


def read_affected(
    config: Config, library: Library, changed: Collection[str], subjects: Collection[str] = ()
) -> CaseFile:
    """At least the cases that are made of a `changed` file, or that test one of the `subjects`, given by file.

    Most other suites are not parsed, which is what takes the time in a large collection.
    """
    source = library.source
    touched = {each for name in changed for each in lineage(name)}
    links = [link for link in source.links() if not touched.isdisjoint(source.route(link)[1:])]
    touched.update(each for link in links for each in lineage(link))
    words = {posixpath.basename(name) for name in (*touched, *subjects)} | {"", ".", ".."}
    words |= {entry.name for file in subjects if (entry := library.entry_at(file))}

    def may_be_affected(file: str) -> bool:
        if (top := eval_folder(library, file) or posixpath.dirname(file)) in touched:
            return True
        if posixpath.basename(file) in CASE_FILES:
            plugin = next((each for each in lineage(file) if each in library.plugins), posixpath.dirname(top))
            return bool(subjects) or plugin in touched or _may_reach_out(source, posixpath.dirname(file))
        skills = (posixpath.join(folder, "SKILL.md") for folder in lineage(file)[1:-1])
        skill = next(filter(source.is_file, skills), None)
        if skill in subjects or (subjects and skill is None):
            return True
        return _may_name(source, file, words)

    suites = filter(may_be_affected, suite_files(library)) if changed or subjects else ()
    return _read_all(config, library, suites)


def _may_reach_out(source: Source, folder: str) -> bool:
    """Whether a plugin case may name a file outside its folder."""
    names = [name for name in source.files(folder) if name.endswith((".md", *CASE_FILES))]
    try:
        return any(".." in source.read_text(name) for name in names)
    except InputError:
        return True


def _may_name(source: Source, file: str, words: set[str]) -> bool:
    """Whether any text of a JSON file ends in one of the words, as a path or a plugin's skill does."""
    try:
        values = [json.loads(source.read_bytes(file))]
    except (InputError, ValueError, RecursionError):
        return True
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str) and value.strip():
            path = value.strip().replace("\\", "/").replace(":", "/").rstrip("/")
            if path.rpartition("/")[2] in words:
                return True
    return False


def cases_in(library: Library, name: str) -> list[EvalCase]:
    """The cases that a file is part of, in any version of the repository. None if it is absent or broken."""
    source = library.source
    with suppress(InputError):
        if top := eval_folder(library, name):
            above = (folder for folder in reversed(lineage(name)) if folder.startswith(f"{top}/"))
            if file := next(filter(None, (case_file(source, folder) for folder in above)), None):
                return [parse_case(library, file, top)]
        if is_data(name):
            return parse_suite(library, name).cases if may_be_suite(name, top) else []
        if name.endswith(".md"):
            return parse_definitions(source.read_text(name, limits.MARKDOWN_BYTES), name).cases
    return []


def is_definition(path: Path) -> bool:
    return not path.is_dir() and not is_data(path.name) and path.name not in CASE_FILES


def definition_files(config: Config) -> list[Path]:
    """The files that the `ab_test.definitions` setting matches, but for those with no case, such as reports."""
    library = Library.of(config)
    found = definition_paths(config, library.source)
    return [path for path in found if _read_or_name(config, library, path) != CaseFile([], [])]


def _read_suite(library: Library, name: str) -> CaseFile:
    if posixpath.basename(name).lower() == FOREIGN_CASE:
        remedy = "To run it, write it as a case of evals.json."
        return CaseFile(
            [], [Unsupported("this case is in a format that is not read", file=name, remedy=remedy)]
        )
    if posixpath.basename(name) not in CASE_FILES:
        return parse_suite(library, name)
    folder = posixpath.dirname(name)
    top = eval_folder(library, name) or posixpath.dirname(folder)
    return CaseFile([parse_case(library, case_file(library.source, folder) or name, top)], [])


def _read_definition(config: Config, library: Library, path: Path) -> CaseFile:
    name = path.relative_to(config.root).as_posix()
    return parse_definitions(library.source.read_text(name, limits.MARKDOWN_BYTES), shown(config.root, path))


def _read_all(config: Config, library: Library, suites: Iterable[str]) -> CaseFile:
    files: list[Path | str] = [*definition_paths(config, library.source), *suites]
    whole = CaseFile.joined(_read_or_name(config, library, each) for each in files)
    inputs = {name for case in whole.cases if case.fixture for name in case.fixture.files.values()}

    def is_input(file: str | None) -> bool:
        """A case's input file may look like a suite."""
        return (
            not is_named_as_suite(file or "")
            and is_data(file or "")
            and not inputs.isdisjoint(lineage(file or ""))
        )

    return CaseFile(
        [case for case in whole.cases if not is_input(case.file)],
        [problem for problem in whole.problems if not is_input(problem.file)],
        [problem for problem in whole.broken if not is_input(problem.file)],
    )


def _read_or_name(config: Config, library: Library, file: Path | str) -> CaseFile:
    try:
        return (
            _read_suite(library, file) if isinstance(file, str) else _read_definition(config, library, file)
        )
    except InputError as error:
        name = file if isinstance(file, str) else shown(config.root, file)
        problem = InputError(error.cause, file=name, line=error.line, remedy=error.remedy)
        return CaseFile([], [problem], [problem])


def _from_root(config: Config, path: Path) -> str:
    if not path.is_relative_to(config.root):
        remedy = "Run agenteval in the suite's own repository, or pass that as --root."
        raise InputError("this suite is outside the repository", file=path, remedy=remedy)
    return "" if path == config.root else shown(config.root, path)


def _lies_in(library: Library, case: EvalCase, folder: str) -> bool:
    """A skill's cases need not be in its own folder."""
    subjects = (
        [case.subject_file] if case.subject_file else [each.file for each in library.matches(case.subject)]
    )
    real = library.source.real(folder)
    return any(folder in lineage(name) or real in lineage(name) for name in [case.file, *subjects])
