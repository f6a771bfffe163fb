"""The skills, agents, commands and roles that no case or scenario tests. `require_cases` makes them fail."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agenteval.core.checked import Checked
from agenteval.core.errors import InputError, first_few
from agenteval.core.usage import plural
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.library.index import Entry, Library

# Gives the files that some case or scenario, of any command, puts before a model.
Tested = Callable[[Config, Library], set[str]]

_NO_CASE = "has no case or scenario that can run"


@dataclass
class Gaps:
    warnings: list[str] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)


def untested(
    config: Config, changes: Changes | None, tested: Tested, roles: Iterable[str] | None = None
) -> Gaps:
    """What a change alters and nothing tests: among `roles`, which are files, or else in the whole library."""
    gaps = Gaps()
    if changes is None or not (changes.names or changes.unseen):
        return gaps
    library, required = changes.library, config.settings.require_cases
    entries = library.entries if roles is None else _as_entries(library, roles)
    if required:  # otherwise the change's own warnings name them
        gaps.breaches += [f"No case can run in the submodule {name}." for name in changes.unseen]
    gaps.warnings += _library_problems(changes)
    changed, named = altered(changes, entries), gaps.breaches if required else gaps.warnings
    covered = _real(library, tested(config, library)) if changed else set()
    for entry in changed:
        name = library.name_of(entry) or entry.name
        if library.source.real(entry.file) not in covered:
            remedy = _remedy(entry, name) if required else "So this change to it is not tested."
            named.append(f"The {entry.kind} {name} changed ({entry.file}), and {_NO_CASE}. {remedy}")
        elif entry.kind == "skill":
            own = [file for file in library.folder_files(entry) if changes.touch([file])]
            own = [file for file in own if library.source.real(file) not in covered]
            if unread := [file for file in own if not _moved_along(changes, entry, file)]:
                named.append(
                    f"The skill {name} changed in {first_few(unread, 3)}, which only a case with tools can read. "
                    "Give one of its cases a **Workspace:**."
                )
    return gaps


def altered(changes: Changes, entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if _may_differ(changes, entry) and changes.alters(entry, tools=True)]


def check_library(config: Config, tested: Tested, roles: Iterable[str]) -> Checked:
    """For `doctor`: what was found, what cannot be read, and what nothing tests."""
    library = Library.of(config)
    entries = list(dict.fromkeys([*library.entries, *_as_entries(library, roles)]))
    notes = [str(problem) for problem in library.problems]
    if not entries:
        return Checked("None was found.", notes=notes, applies=False)
    names = {entry: library.name_of(entry) or entry.name for entry in entries}
    covered = _real(library, tested(config, library))
    bare = [entry for entry in entries if library.source.real(entry.file) not in covered]
    message = f"{len(entries) - len(bare)}/{len(entries)} have a case or a scenario."
    notes += _faults(library, names)
    if config.settings.require_cases:
        problems = [
            InputError(f"{name} {_NO_CASE}", file=entry.file, remedy=_remedy(entry, name))
            for entry in bare
            if (name := names[entry])
        ]
        return Checked(message, problems, notes)
    for kind in dict.fromkeys(entry.kind for entry in bare):
        listed = [names[entry] for entry in bare if entry.kind == kind]
        more = " --require-cases lists them all." if len(listed) > 20 else ""
        notes.append(f"Nothing tests a change to {plural(len(listed), kind)}: {first_few(listed, 20)}.{more}")
    return Checked(message, notes=notes)


def _remedy(entry: Entry, name: str) -> str:
    as_role = ", or list it under meta_eval.skip" if entry.kind == "agent" else ""
    return f"Write one, or exempt it with a heading `### {name} EXEMPTED` in a definition file{as_role}."


def _faults(library: Library, names: Mapping[Entry, str]) -> list[str]:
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


def _library_problems(changes: Changes) -> list[str]:
    """Those in a file that the change touches, and those that it causes elsewhere, as by deleting a listed path."""
    return [
        str(problem)
        for problem in changes.library.problems
        if (problem.file and changes.touch([problem.file]))
        or str(problem) not in map(str, changes.earlier.problems)
    ]


def _moved_along(changes: Changes, entry: Entry, file: str) -> bool:
    """Whether a file is as it was, in a skill whose whole folder moved."""
    return changes.earlier.entry_at(entry.file) is None and file in changes.moved


def _may_differ(changes: Changes, entry: Entry) -> bool:
    """A quick test, which spares reading every skill's folder at two commits."""
    if entry.folder is None:
        return True
    with suppress(InputError):  # the folder is past a limit
        files = changes.library.source.files(entry.folder)
        return changes.touch([entry.folder, *files])
    return False


def _as_entries(library: Library, files: Iterable[str]) -> Sequence[Entry]:
    """A team may keep its roles where Claude Code would not look."""
    return [
        library.entry_at(file) or Entry(file, 0, "agent", posixpath.basename(file).removesuffix(".md"), None)
        for file in files
    ]


def _real(library: Library, files: Iterable[str]) -> set[str | None]:
    return {library.source.real(file) for file in files}
