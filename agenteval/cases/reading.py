"""Which files hold cases, and which reader each needs."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from agenteval.cases.case import CaseFile, EvalCase
from agenteval.cases.json_suites import parse_suite
from agenteval.cases.markdown import parse_definitions
from agenteval.cases.plugin_cases import CASE_FILES, case_file, parse_case
from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.paths import NOT_SOURCE, fits_glob, glob, lineage, shown
from agenteval.files.source import Source, Tree
from agenteval.files.text import read_text
from agenteval.library.index import Library

# What lies in these is some test's material, whatever it looks like.
_SAMPLES = {"fixtures", "__fixtures__", "testdata"}
_IN_SUITE = {"results", "mocks", "files", "evals"}


def read_cases(
    config: Config, library: Library, path: Path | None = None, *, suites: bool = True
) -> CaseFile:
    """The cases of a file, a folder or the whole repository. Among several, a broken file is only a problem."""
    if path and is_definition(path):
        return parse_definitions(read_text(path, limits.MARKDOWN_BYTES), shown(config.root, path))
    if not suites:
        return CaseFile.joined(
            _read_definition(config, library, each) for each in _definitions(config, library)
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
        if (_eval_folder(library, file) or posixpath.dirname(file)) in touched or not _is_json(file):
            return True
        skills = (posixpath.join(folder, "SKILL.md") for folder in lineage(file)[1:-1])
        skill = next(filter(source.is_file, skills), None)
        if skill in subjects or (subjects and skill is None):
            return True
        return _may_name(source, file, words)

    suites = filter(may_be_affected, suite_files(library)) if changed or subjects else ()
    return _read_all(config, library, suites)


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
        if top := _eval_folder(library, name):
            above = (folder for folder in reversed(lineage(name)) if folder.startswith(f"{top}/"))
            if file := next(filter(None, (case_file(source, folder) for folder in above)), None):
                return [parse_case(library, file, top)]
        if _is_json(name):
            return parse_suite(library, name).cases if _is_json_suite(name, top) else []
        if name.endswith(".md"):
            return parse_definitions(source.read_text(name, limits.MARKDOWN_BYTES), name).cases
    return []


def is_definition(path: Path) -> bool:
    return not path.is_dir() and not _is_json(path.name) and path.name not in CASE_FILES


def definition_files(config: Config) -> list[Path]:
    """The files that the `ab_test.definitions` setting matches, but for those with no case, such as reports."""
    library = Library.of(config)
    found = _definitions(config, library)
    return [path for path in found if _read_or_name(config, library, path) != CaseFile([], [])]


def suite_files(library: Library, wanted: str = "") -> list[str]:
    """The JSON files that may be suites, and one file for each plugin case. `wanted` is a folder not to pass over."""
    source, named = library.source, lineage(wanted)

    def passed_over(name: str) -> bool:
        base = posixpath.basename(name)
        if name in named:
            return False
        if base in NOT_SOURCE or base in _SAMPLES or base.endswith("-workspace"):
            return not _eval_folder(library, name) or not case_file(source, name)
        return base in _IN_SUITE and bool(_eval_folder(library, name)) and not case_file(source, name)

    names = source.find(passed_over)
    links = [name for name in names if posixpath.basename(name) == "evals" and source.is_folder(name)]
    names += [name for folder in [*links, wanted] if folder for name in source.files(folder, passed_over)]
    names = [name for name in names if _is_json(name) or name.endswith(CASE_FILES)]
    tops = {name: _eval_folder(library, name) for name in names}
    cases = {
        folder
        for name, top in tops.items()
        if top and posixpath.basename(name) in CASE_FILES and (folder := posixpath.dirname(name)) != top
    }
    found = [
        name for name, top in tops.items() if _is_json_suite(name, top) and cases.isdisjoint(lineage(name))
    ]
    found += [case_file(source, folder) or "" for folder in cases if cases.isdisjoint(lineage(folder)[1:])]
    return sorted({source.real(name) or name: name for name in sorted(found, reverse=True)}.values())


def _is_json(name: str) -> bool:
    return name.lower().endswith((".json", ".jsonl"))


def _is_json_suite(name: str, eval_folder: str | None) -> bool:
    """Whether to look inside a file for cases."""
    base = posixpath.basename(name).lower()
    if not _is_json(base):
        return False
    if eval_folder and (posixpath.dirname(name) == eval_folder or "trigger" in base or "eval" in base):
        return True
    return base == "evals.json" or ("trigger" in base and "eval" in base)


def _eval_folder(library: Library, name: str) -> str | None:
    """The nearest one above a file or folder."""
    for folder in lineage(name)[1:]:
        owners = (library.plugins[each] for each in lineage(folder) if each in library.plugins)
        if posixpath.basename(folder) == "evals" or any(folder in plugin.own_evals for plugin in owners):
            return folder or None
    return None


def _read_suite(library: Library, name: str) -> CaseFile:
    if posixpath.basename(name) not in CASE_FILES:
        return parse_suite(library, name)
    folder = posixpath.dirname(name)
    top = _eval_folder(library, name) or posixpath.dirname(folder)
    return CaseFile([parse_case(library, case_file(library.source, folder) or name, top)], [])


def _definitions(config: Config, library: Library) -> list[Path]:
    """The files of the library's source that `ab_test.definitions` matches."""
    source, patterns = library.source, config.settings.ab_test.definitions
    if isinstance(source, Tree):  # where a file that git ignores counts too
        return list(dict.fromkeys(path for pattern in patterns for path in glob(config.root, pattern)))
    names = []
    for pattern in (shown(config.root, Path(each)) for each in patterns):
        folder = posixpath.dirname(re.split(r"[*?\[]", pattern)[0])
        unwanted = NOT_SOURCE.difference(pattern.split("/"))
        found = (name for name in source.files(folder) if fits_glob(name, pattern))
        names += [name for name in found if unwanted.isdisjoint(name.split("/"))]
    return [config.root / name for name in dict.fromkeys(names)]


def _read_definition(config: Config, library: Library, path: Path) -> CaseFile:
    name = path.relative_to(config.root).as_posix()
    return parse_definitions(library.source.read_text(name, limits.MARKDOWN_BYTES), shown(config.root, path))


def _read_all(config: Config, library: Library, suites: Iterable[str]) -> CaseFile:
    files: list[Path | str] = [*_definitions(config, library), *suites]
    return CaseFile.joined(_read_or_name(config, library, each) for each in files)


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
