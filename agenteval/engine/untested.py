"""The skills, agents, commands and roles that no case or scenario tests. `require_cases` makes them fail."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence

from agenteval.core.checkup import Checkup
from agenteval.core.errors import InputError, first_few
from agenteval.core.gate import Notice, Row
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.library.index import Library, LibraryEntry

# Gives the files that some case or scenario, of any command, puts before a model.
Tested = Callable[[Config, Library], set[str]]

NO_CASE = "has no case or scenario that can run"


def untested_roles(config: Config, changes: Changes, tested: Tested, roles: Iterable[str]) -> list[Notice]:
    """The roles, given by file, that a change alters and nothing tests."""
    library = changes.library
    edited = (
        [each for each in _as_entries(library, roles) if changes.alters(each, tools=True)]
        if changes.names
        else []
    )
    covered = _real(library, tested(config, library)) if edited else set()
    notices = changes.unseen_submodules
    for entry in (each for each in edited if library.source.real(each.file) not in covered):
        name = library.name_of(entry) or entry.name
        message = f"The {entry.kind} {name} changed ({entry.file}), and {NO_CASE}. {how_to_test(entry, name)}"
        notices.append(Notice(name=name, row=Row.UNTESTED, message=message, file=entry.file))
    return notices


def check_library(config: Config, tested: Tested, roles: Iterable[str]) -> Checkup:
    """For `doctor`: what was found, what cannot be read, and what nothing tests."""
    library = Library.of(config)
    entries = list(dict.fromkeys([*library.entries, *_as_entries(library, roles)]))
    notes = [str(problem) for problem in library.problems]
    if not entries:
        return Checkup("None was found.", notes=notes, applies=False)
    names = {entry: library.name_of(entry) or entry.name for entry in entries}
    covered = _real(library, tested(config, library))
    bare = [entry for entry in entries if library.source.real(entry.file) not in covered]
    message = f"{len(entries) - len(bare)}/{len(entries)} have a case or a scenario."
    notes += _faults(library, names)
    if config.settings.require_cases:
        problems = [
            InputError(f"{name} {NO_CASE}", file=entry.file, remedy=how_to_test(entry, name))
            for entry in bare
            if (name := names[entry])
        ]
        return Checkup(message, problems, notes)
    for kind in dict.fromkeys(entry.kind for entry in bare):
        listed = [names[entry] for entry in bare if entry.kind == kind]
        more = " --require-cases lists them all." if len(listed) > 20 else ""
        notes.append(f"Nothing tests a change to {plural(len(listed), kind)}: {first_few(listed, 20)}.{more}")
    notes += [how_to_draft([names[entry] for entry in bare])] if bare else []
    return Checkup(message, notes=notes, warns=bool(bare))


def how_to_draft(untested: Sequence[str]) -> str:
    """The next step for a repository where these subjects have no test."""
    every = ", and `agenteval draft --all` for each" if len(untested) > 1 else ""
    return f"`agenteval draft {untested[0]}` writes cases for {untested[0]}{every}."


def how_to_test(entry: LibraryEntry, name: str) -> str:
    as_role = " or under meta_eval.skip" if entry.kind == "agent" else ""
    return f"`agenteval draft {name}` writes cases. To go without, exempt it with `### {name} EXEMPTED`{as_role}."


def _faults(library: Library, names: Mapping[LibraryEntry, str]) -> list[str]:
    faults = []
    for entry, name in names.items():
        try:
            library.load(entry)
        except InputError as error:
            faults.append(f"{name} {error}")
        others = library.matches(entry.name)
        if name != entry.name and len(others) == 1 and others[0].name != entry.name:
            faults.append(f"In a case, {entry.name} means {others[0].file}. Write {name} for {entry.file}.")
    return faults


def library_problems(changes: Changes) -> list[str]:
    """Those in a file that the change touches, and those that it causes elsewhere, as by deleting a listed path."""
    return [
        str(problem)
        for problem in changes.library.problems
        if (problem.file and changes.touch([problem.file]))
        or str(problem) not in map(str, changes.earlier.problems)
    ]


def _as_entries(library: Library, files: Iterable[str]) -> Sequence[LibraryEntry]:
    """A team may keep its roles where Claude Code would not look."""
    return [
        library.entry_at(file)
        or LibraryEntry(file, 0, "agent", posixpath.basename(file).removesuffix(".md"), None)
        for file in files
    ]


def _real(library: Library, files: Iterable[str]) -> set[str | None]:
    return {library.source.real(file) for file in files}
