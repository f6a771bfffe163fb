"""What a change reaches: the subjects that it edits, and their cases today and at the merge base."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from agenteval.cases.case import CaseFile, EvalCase, is_instruction_file
from agenteval.cases.reading import read_affected
from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files.config import Config
from agenteval.files.contents import read_files
from agenteval.files.paths import fits_glob, lineage, shown
from agenteval.library.discovery import SKILL
from agenteval.library.identity import for_loop
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.instruction_files import subject_of
from agenteval.library.renames import renamed
from agenteval.library.shared_files import side_files
from agenteval.subjects.installed_files import plugin_files, project_files
from agenteval.subjects.location import Location
from agenteval.workflows.ab_test.pair.suspects import Suspects


@dataclass(frozen=True)
class Edit:
    """A skill, agent or command that a change may have edited. It is new, or gone, if one version is None."""

    name: str
    before: LibraryEntry | None
    now: LibraryEntry | None


class Reach:
    """The part of a repository that a change can affect. Nothing else needs to be read."""

    def __init__(self, config: Config, changes: Changes) -> None:
        self._config, self.changes, self.suspects = config, changes, Suspects(changes)
        self._side_files: dict[tuple[LibraryEntry, LibraryEntry], list[str]] = {}

    @cached_property
    def today(self) -> CaseFile:
        """At least the cases that the change edits, or whose subjects it may edit."""
        return self._read(self.changes.library)

    @cached_property
    def before(self) -> CaseFile:
        """The same at the merge base."""
        return self._read(self.changes.earlier)

    @cached_property
    def edits(self) -> list[Edit]:
        earlier, library = self.changes.earlier, self.changes.library
        before, now = self.suspects.entries
        found = []
        for entry in now:
            name, file = library.name_of(entry) or entry.name, self._formers.get(entry.file, entry.file)
            found.append(Edit(name, earlier.entry_at(file) or next(iter(earlier.matches(name)), None), entry))
        gone = (each for each in before if not library.entry_at(self._successors.get(each.file, each.file)))
        return found + [Edit(earlier.name_of(each) or each.name, each, None) for each in gone]

    def edits_case(self, case: EvalCase) -> bool:
        return self.changes.touch([case.file, *case.files])

    def edits_subject(self, case: EvalCase) -> bool:
        """Whether the subject of a case, from either commit, may differ between them."""
        if is_instruction_file(case.subject):
            return subject_of(case.subject) in self.suspects.instruction_files
        if not (subjects := self._subjects):
            return False
        if case.plugins:
            return not self._folders.isdisjoint(case.plugins)
        files = {
            side.source.real(file)
            for side in (self.changes.earlier, self.changes.library)
            for file in [case.subject_file, *(each.file for each in side.matches(case.subject))]
            if file
        }
        is_trigger = case.should_trigger is not None
        return not files.isdisjoint(subjects) or (is_trigger and not files.isdisjoint(self._neighbours))

    def locations(self, case: EvalCase, library: Library) -> tuple[Location, Location]:
        """Where the subject of a case of that `library` is at the merge base, and today."""
        changes, own = self.changes, Location.of(case, library)
        is_today = library is changes.library
        other, files = (changes.earlier, self._formers) if is_today else (changes.library, self._successors)
        file = own.file and files.get(library.source.real(own.file) or "", files.get(own.file, own.file))
        there = Location.of(case, other, file, [_same_plugin(library, each, other) for each in own.plugins])
        return (there, own) if is_today else (own, there)

    def edited_side_files(self, before: LibraryEntry, now: LibraryEntry) -> list[str]:
        """The files that differ among those that a subject needs tools to read."""
        if (before, now) not in self._side_files:
            earlier, library = self.changes.earlier, self.changes.library
            old, new = _side_files(earlier, before), _side_files(library, now)
            self._side_files[before, now] = [
                name
                for place, name in {**old, **new}.items()
                if old.get(place) != new.get(place) or self.changes.touch([name])
                if _identity(earlier, old.get(place)) != _identity(library, new.get(place))
            ]
        return self._side_files[before, now]

    def alters_file(self, name: str) -> bool:
        """Whether a file differs in more than line ends and keys that no runner acts on."""
        return _identity(self.changes.earlier, name) != _identity(self.changes.library, name)

    def may_test_change(self, file: str) -> bool:
        """A file that cannot be read tests the skill whose folder holds it. Outside any, it may test anything."""
        changes, above = self.changes, lineage(file)
        edited = [edit.now for edit in self.edits if edit.now and changes.alters(edit.now, tools=True)]
        is_owned = _is_in_skill(changes.library, file)
        return changes.touch([file]) or any(each.folder in above or not is_owned for each in edited)

    def _read(self, library: Library) -> CaseFile:
        instruction_files = self.suspects.instruction_files
        if not (self._subjects or instruction_files or any(map(self._may_edit_cases, self.changes.names))):
            return CaseFile([], [])
        subjects = {*self._subjects, *self._neighbours, *instruction_files}
        return read_affected(self._config, library, self.changes.names, subjects)

    def _may_edit_cases(self, name: str) -> bool:
        """Whether a file may be a case or lie beside some. Any deleted file may have been a fixture."""
        root = self._config.root
        patterns = [shown(root, root / each) for each in self._config.settings.ab_test.definitions]
        folders = {posixpath.dirname(re.split(r"[*?\[]", each)[0]) for each in patterns} - {""}
        return (
            name.lower().endswith((".json", ".jsonl", "case.yaml", "case.yml", "prompt.md"))
            or not {"evals", "graders"}.isdisjoint(name.split("/"))
            or not folders.isdisjoint(lineage(name))
            or any(fits_glob(name, pattern) for pattern in patterns)
            or not self.changes.library.source.is_file(name)
        )

    @cached_property
    def _subjects(self) -> set[str]:
        """The files of the skills, agents and commands that may differ, and where any links to them lead."""
        changes, (before, now) = self.changes, self.suspects.entries
        sides = ((changes.earlier, before), (changes.library, [*now, *self._installed_with_edits()]))
        return {
            file
            for library, entries in sides
            for entry in entries
            for file in (entry.file, library.source.real(entry.file) or entry.file)
        }

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for file in self._subjects for folder in lineage(file)}

    def _installed_with_edits(self) -> list[LibraryEntry]:
        """A real program also gets the hooks, settings, agents and scripts beside a subject."""
        if self._config.settings.runner == "loop":
            return []
        changes, homes = self.changes, set(self.suspects.program_files)
        for side in (changes.earlier, changes.library):
            # A sibling skill is installed too, but an edit to it is for its own cases to judge.
            names = {name for name in changes.names if not _is_in_skill(side, name)}
            plugins = side.plugins.keys() & {folder for name in names for folder in lineage(name)}
            homes |= {folder for folder in plugins if not names.isdisjoint(plugin_files(side, folder))}
            homes |= set() if names.isdisjoint(project_files(side, "")) else {None}
        return [each for each in changes.library.entries if each.plugin_folder in homes] if homes else []

    @cached_property
    def _neighbours(self) -> set[str]:
        """The files of the skills that are listed beside one whose entry in the list has changed."""
        changes = self.changes
        before, now = map(_listings, (changes.earlier, changes.library), self.suspects.entries)
        homes = {home for home, *_ in before ^ now}
        entries = changes.library.entries if homes else []
        listed = (each for each in entries if each.kind == "skill" and each.plugin_folder in homes)
        return {
            file for each in listed for file in (each.file, changes.library.source.real(each.file)) if file
        }

    @cached_property
    def _successors(self) -> dict[str, str]:
        """Today's file for each subject that was renamed or moved."""
        earlier, library = self.changes.earlier, self.changes.library
        before, now = self.suspects.entries
        gone = [each for each in before if not library.entry_at(each.file)]
        new = [each for each in now if not earlier.entry_at(each.file)]
        if not (gone and new):
            return {}
        prompts: dict[tuple[Library, str | None], set[str]] = defaultdict(set)
        for side, read in ((earlier, self.before), (library, self.today)):
            for case in (case for case in read.cases if case.prompt):
                prompts[side, Location.of(case, side).file].add(case.prompt)
        found = renamed(earlier, gone, library, new, lambda side, entry: prompts[side, entry.file])
        return {old.file: entry.file for old, entry in found.items()}

    @cached_property
    def _formers(self) -> dict[str, str]:
        return {now: before for before, now in self._successors.items()}


def _is_in_skill(library: Library, name: str) -> bool:
    return any(library.source.is_file(posixpath.join(each, SKILL)) for each in lineage(name)[1:])


def _listings(library: Library, entries: Iterable[LibraryEntry]) -> set[tuple[str | None, str, str]]:
    found = set()
    for entry in entries:
        with suppress(InputError):
            if entry.kind == "skill" and (description := library.load(entry).listed.description) is not None:
                found.add((entry.plugin_folder, entry.qualified, description))
    return found


def _same_plugin(library: Library, folder: str, other: Library) -> str:
    """The folder of a plugin in the `other` library, where it may have moved."""
    if folder not in library.plugins or folder in other.plugins:
        return folder
    name = library.plugins[folder].name
    moved = [each for each in other.plugins.values() if each.folder not in library.plugins]
    named = [each for each in moved if each.name == name] or moved
    return named[0].folder if len(named) == 1 else folder


def _side_files(library: Library, entry: LibraryEntry) -> dict[tuple[str, str], str]:
    """Those of a skill, or of the skills that an agent preloads."""
    with suppress(InputError):  # which its cases report
        parts = {"": entry, **{each.name: each for each in library.load(entry).preloaded}}
        return {
            (owner, place): name
            for owner, part in parts.items()
            for place, name in side_files(library, part).items()
        }
    return {}


def _identity(library: Library, name: str | None) -> object:
    with suppress(InputError):
        return name and for_loop(name, read_files(library.source, [name])[name]).identity()
    return "unreadable"
