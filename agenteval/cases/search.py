"""Which files of a repository may hold cases."""

import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from agenteval.cases.json_suites import is_named_as_suite, parse_suite
from agenteval.cases.plugin_cases import CASE_FILES, case_file
from agenteval.core.errors import InputError
from agenteval.files.config import Config
from agenteval.files.paths import NOT_SOURCE, fits_glob, glob, lineage, shown
from agenteval.files.source import Source, Tree
from agenteval.library.index import Library

FOREIGN_CASE = "task.md"  # a case of another tool, which is named and not run

# What lies in these is some test's material, whatever it looks like.
_SAMPLES = {"fixtures", "__fixtures__", "testdata"}
_IN_SUITE = {"results", "mocks", "files", "evals", "checks"}


def definition_paths(config: Config, source: Source) -> list[Path]:
    """The files that the `ab_test.definitions` setting matches."""
    patterns = config.settings.ab_test.definitions
    if isinstance(source, Tree):  # where a file that git ignores counts too
        return list(dict.fromkeys(path for pattern in patterns for path in glob(config.root, pattern)))
    names = []
    for pattern in (shown(config.root, Path(each)) for each in patterns):
        folder = posixpath.dirname(re.split(r"[*?\[]", pattern)[0])
        unwanted = NOT_SOURCE.difference(pattern.split("/"))
        found = (name for name in source.files(folder) if fits_glob(name, pattern))
        names += [name for name in found if unwanted.isdisjoint(name.split("/"))]
    return [config.root / name for name in dict.fromkeys(names)]


def suite_files(library: Library, wanted: str = "") -> list[str]:
    """The files that may be suites, and one file for each plugin case. `wanted` is a folder not to pass over."""
    source, named = library.source, lineage(wanted)

    def passed_over(name: str) -> bool:
        base = name.rpartition("/")[2]
        if name in named:
            return False
        if base in NOT_SOURCE or base in _SAMPLES or base.endswith("-workspace"):
            return not eval_folder(library, name) or not case_file(source, name)
        return base in _IN_SUITE and bool(eval_folder(library, name)) and not case_file(source, name)

    names = source.find(passed_over)
    links = [name for name in names if name.rpartition("/")[2] == "evals" and source.is_folder(name)]
    names += [name for folder in [*links, wanted] if folder for name in source.files(folder, passed_over)]
    names = [name for name in names if is_data(name) or name.endswith((*CASE_FILES, FOREIGN_CASE))]
    tops = {name: eval_folder(library, name) for name in names}
    cases = {
        folder
        for name, top in tops.items()
        if top and posixpath.basename(name) in CASE_FILES and (folder := posixpath.dirname(name)) != top
    }
    found = [
        name for name, top in tops.items() if may_be_suite(name, top) and cases.isdisjoint(lineage(name))
    ]
    found += [case_file(source, folder) or "" for folder in cases if cases.isdisjoint(lineage(folder)[1:])]
    return sorted({source.real(name) or name: name for name in sorted(found, reverse=True)}.values())


def suites_set_aside(library: Library, found: Collection[str]) -> list[str]:
    """The suites beside those `found`, which run only if their path is given: most are in a `*-workspace`."""

    def passed_over(name: str) -> bool:
        base = name.rpartition("/")[2]
        return base in NOT_SOURCE or base in _SAMPLES or base.startswith(("iteration-", "skill-snapshot"))

    def is_suite(name: str) -> bool:
        with suppress(InputError):
            return is_named_as_suite(name) and bool(parse_suite(library, name).cases)
        return False

    names = (name for name in library.source.find(passed_over) if name not in found)
    return [
        name for name in names if is_suite(name) and ("-workspace/" in name or not eval_folder(library, name))
    ]


def is_passed_over(folder: str) -> bool:
    """Whether the search leaves out a folder of this name in an eval folder."""
    return folder in {*NOT_SOURCE, *_SAMPLES, *_IN_SUITE} or folder.endswith("-workspace")


def is_data(name: str) -> bool:
    """Whether it is JSON or YAML, and not the file of a plugin case."""
    return (
        name.lower().endswith((".json", ".jsonl", ".yaml", ".yml"))
        and posixpath.basename(name) not in CASE_FILES
    )


def may_be_suite(name: str, top: str | None) -> bool:
    """Whether to look inside a file for cases. `top` is its eval folder."""
    base = posixpath.basename(name).lower()
    if top:
        return is_data(name) or base == FOREIGN_CASE
    return base == "evals.json" or (base.endswith(".json") and "trigger" in base and "eval" in base)


def eval_folder(library: Library, name: str) -> str | None:
    """The nearest eval folder above a file or folder."""
    for folder in lineage(name)[1:]:
        owners = (library.plugins[each] for each in lineage(folder) if each in library.plugins)
        if posixpath.basename(folder) == "evals" or any(folder in plugin.own_evals for plugin in owners):
            return folder or None
    return None
