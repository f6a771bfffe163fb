"""The cases that the arguments name: by file or folder, by name, and by tag."""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from agenteval.cases.case import CaseFile, EvalCase, is_instruction_file, split_tags
from agenteval.cases.markdown import CASE_FORM
from agenteval.cases.reading import is_definition, read_cases
from agenteval.core.errors import InputError, first_few
from agenteval.files.config import Config
from agenteval.files.paths import StrPath, expanded, named, shown
from agenteval.library.index import Library, LibraryEntry

MOST_NAMED = 20


@dataclass(frozen=True)
class Found:
    """The cases that the arguments name. `read` is all that their files hold, before any name or tag applies."""

    path: Path | None
    name: str | None
    read: CaseFile
    cases: list[EvalCase]
    has_headings: bool  # whether these are Markdown definitions, asked for as such
    earlier: list[EvalCase] = field(default_factory=list)  # the merge base's, that the change may affect


def find_cases(
    config: Config,
    library: Library,
    file: StrPath | None,
    name: str | None,
    tags: Sequence[str],
    *,
    every_format: bool,
    at_merge_base: Callable[[Found], list[EvalCase]] | None = None,
) -> Found:
    """`file` may also be a folder, or the name itself. With a change to test, it is no fault to find no case."""
    if isinstance(file, str) and name is None and _is_name(config, library, file):
        file, name = None, file
    path = None if file is None else named(config.root, file)
    read = read_cases(config, library, path, suites=every_format or path is not None)
    if path is None:
        has_headings = not every_format
        if has_headings and (name or tags) and not matching(read.cases, name, tags):
            read, has_headings = read_cases(config, library), False
    else:
        files = {config.root / case.file for case in read.cases}
        has_headings = all(is_definition(each) and each.is_relative_to(path) for each in files or [path])
    found = Found(path, name, read, matching(read.cases, name, tags), has_headings)
    if at_merge_base and (earlier := at_merge_base(found)):
        return replace(found, earlier=earlier)
    if not read.cases and (file is not None or at_merge_base is None):
        raise _nothing_found(config, library, found, file)
    if read.cases and not found.cases:
        raise _nothing_kept(library, found, file, tags)
    return found


def find_subject(config: Config, library: Library, word: str) -> LibraryEntry | str:
    """The skill, agent or command with this name or at this path, or else an instruction file's name."""
    if not library.matches(word):
        with suppress(InputError):
            path = shown(config.root, named(config.root, word))
            files = (posixpath.normpath(each) for each in (path, f"{path}/SKILL.md"))
            if entry := next(filter(None, map(library.entry_at, files)), None):
                return entry
            word = path if is_instruction_file(path) else word
    try:
        return word if is_instruction_file(word) else library.load(word).entry
    except InputError as error:
        remedy = (error.remedy or "").replace(" If it was removed, remove this case too.", "")
        raise InputError(f"{word} {error.cause}", remedy=remedy) from None


def _is_name(config: Config, library: Library, word: str) -> bool:
    """A mistyped path must not pass for a name, and a folder with no cases must not hide a skill's name."""
    if (
        not word.strip(".")
        or "/" in word
        or os.sep in word
        or word.lower().endswith((".md", ".json", ".jsonl", ".yaml", ".yml"))
    ):
        return False
    if not any(map(os.path.exists, (expanded(word), config.root / word))):
        return True
    return bool(library.matches(word)) and not read_cases(config, library, named(config.root, word)).cases


def matching(cases: Sequence[EvalCase], name: str | None, tags: Sequence[str]) -> list[EvalCase]:
    word, wanted = (name or "").casefold(), {tag.casefold() for tag in split_tags(tags)}
    return [
        case
        for case in cases
        if (word in case.name.casefold() or word in case.subject.casefold())
        and (not tags or any(tag.casefold() in wanted for tag in case.tags))
    ]


def _nothing_found(config: Config, library: Library, found: Found, file: StrPath | None) -> InputError:
    if found.read.broken:
        return found.read.broken[0]
    if file is not None:
        hint = (
            CASE_FORM
            if found.path and is_definition(found.path)
            else "Name a suite, or a skill that has one. `agenteval draft NAME` writes one."
        )
        return InputError(
            "it holds no test case", file=file, remedy=" ".join([*map(str, found.read.problems), hint])
        )
    places = ", ".join(config.settings.ab_test.definitions)
    remedy = "`agenteval draft NAME` writes cases. Or name a definition file, or set ab_test.definitions."
    if not found.has_headings:
        places += ", or in any evals folder"
    elif others := list(dict.fromkeys(case.file for case in read_cases(config, library).cases)):
        remedy = f"To run {first_few(others, 3)}, add --against REF or --without."
    return InputError(f"no test case is in {places}", remedy=remedy)


def _nothing_kept(library: Library, found: Found, file: StrPath | None, tags: Sequence[str]) -> InputError:
    if named_cases := matching(found.read.cases, found.name, ()):
        known = sorted({tag for case in named_cases for tag in case.tags})
        remedy = f"The tags are: {first_few(known, MOST_NAMED)}." if known else "These cases have no tags."
        return InputError(f"no case has the tag {' or '.join(tags)}", file=file, remedy=remedy)
    names = first_few(list(dict.fromkeys(case.name for case in found.read.cases)), MOST_NAMED)
    remedy = f"The cases are: {names}."
    if library.matches(found.name or ""):
        remedy = f"`agenteval draft {found.name}` writes some. {remedy}"
    return InputError(f"no case has '{found.name}' in its name", file=file, remedy=remedy)
