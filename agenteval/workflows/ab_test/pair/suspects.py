"""The skills, instruction files and settings that a change may have edited.

Most changes edit none, so this works from file names, and searches the library only if they call for it.
"""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from agenteval.core.errors import InputError
from agenteval.engine.changes import Changes
from agenteval.files import git
from agenteval.files.paths import NOT_SOURCE, lineage
from agenteval.library.discovery import SKILL, is_sample, may_define
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.instruction_files import read_instruction_files, subject_of
from agenteval.library.plugins import MANIFEST, MARKETPLACE, Plugin, find_plugins
from agenteval.library.program_files import MANIFEST_KEYS, program_files

_POINTER = r'(\.\./|CLAUDE_PLUGIN_ROOT[}]?"?/)[^][:space:]`"()<>,;:#*' "'[]+"


class Suspects:
    """What a change may have edited. Each answer holds at least all that it did edit."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._sides = (changes.earlier, changes.library)

    @cached_property
    def may_define_entries(self) -> bool:
        """False if the change is known to touch no skill, agent, command or manifest."""
        names = [*self._changes.names, *self._pointers, *self._links]
        sides = zip(self._sides, self._plugins, strict=True)
        return any(may_define(side.source, plugins.values(), names) for side, plugins in sides)

    @cached_property
    def entries(self) -> tuple[list[LibraryEntry], list[LibraryEntry]]:
        """The skills, agents and commands, at the merge base and today."""
        changes = self._changes
        if not self.may_define_entries:
            return [], []
        reached = {each for name in (*self._pointers, *self._links) for each in lineage(name)}
        both = set(changes.earlier.entries) & set(changes.library.entries)
        edits_manifest = any(name.endswith((MANIFEST, MARKETPLACE)) for name in changes.names)

        def is_touched(library: Library, entry: LibraryEntry) -> bool:
            own = entry.file if entry.folder is None else entry.folder
            is_reached = bool(reached) and library.source.real(own) in reached
            return is_reached or changes.touch([own]) or (edits_manifest and entry not in both)

        touched = {each.file for side in self._sides for each in side.entries if is_touched(side, each)}
        touched |= {
            agent.file
            for side in self._sides
            for agent in side.entries
            if agent.kind == "agent" and not touched.isdisjoint(side.files_of(agent))
        }
        before, now = ([each for each in side.entries if each.file in touched] for side in self._sides)
        return before, now

    @cached_property
    def instruction_files(self) -> dict[str, list[str]]:
        """The changed files of each CLAUDE.md or AGENTS.md: itself, its imports and its rules."""
        changes, found = self._changes, {}
        names = {subject for name in self._names if name.endswith(".md") and (subject := subject_of(name))}
        for subject in sorted(filter(self._is_in_use, names)):
            files = dict.fromkeys(name for side in self._sides for name in _parts(side, subject))
            if edited := [name for name in files if changes.touch([name]) and changes.library.shows(name)]:
                found[subject] = edited
        return found

    @cached_property
    def program_files(self) -> dict[str | None, list[str]]:
        """The changed hooks and MCP settings of each plugin, by its folder, and of the project, under None."""
        changes, (before, now) = self._changes, self._plugins
        found = {}
        for home in (None, *(each for each in {**before, **now} if changes.touch([each]))):
            names = dict.fromkeys(name for side in self._sides for name in program_files(side.source, home))
            edited = [name for name in names if changes.touch([name])]
            if home is not None and _program_keys(before.get(home)) != _program_keys(now.get(home)):
                edited.append((now.get(home) or before[home]).file)
            if edited:
                found[home] = edited
        return found

    @cached_property
    def _names(self) -> set[str]:
        """The files at the merge base, and the changed ones."""
        changes = self._changes
        return {*changes.source.objects.listing.blobs, *changes.names} if changes.names else set()

    @cached_property
    def _plugins(self) -> list[dict[str, Plugin]]:
        names = sorted(name for name in self._names if name.endswith((MANIFEST, MARKETPLACE)))
        manifests = [name for name in names if not is_sample(name)]
        found = (
            find_plugins(side.source, [*filter(side.source.is_file, manifests)], []) for side in self._sides
        )
        return [{each.folder: each for each in plugins} for plugins in found]

    @cached_property
    def _links(self) -> list[str]:
        """The links that lead to a changed file, or to a folder that holds such a file or link."""
        source = self._changes.source
        links = {link: source.route(link)[1:] for link in source.links()} if self._changes.names else {}
        found: list[str] = []
        touched = {each for name in self._changes.names for each in lineage(name)}
        while new := [link for link, route in links.items() if not touched.isdisjoint(route)]:
            found += new
            touched.update(each for link in new for each in lineage(link))
            links = {link: route for link, route in links.items() if link not in touched}
        return found

    @cached_property
    def _pointers(self) -> list[str]:
        """The Markdown files that name a changed file outside their own folder, or name such a Markdown file."""
        changes = self._changes
        search = ("grep", "-zIoE", "--recurse-submodules", _POINTER, "--", "*.md")
        lines = (git.ask(changes.root, *search) or "").split("\n") if changes.names else []
        by_last_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for file, _, written in (line.partition("\0") for line in dict.fromkeys(lines) if line):
            path = _named_by(written)
            by_last_name[posixpath.basename(path)].append((file, path))
        found: dict[str, None] = {}
        pending = list({each for name in (*changes.names, *self._links) for each in lineage(name)})
        for name in pending:
            for file, path in by_last_name.get(posixpath.basename(name), ()):
                if file not in found and _may_name(file, path, name):
                    found[file] = None
                    pending += [] if file.endswith(SKILL) else [file]
        return list(found)

    def _is_in_use(self, subject: str) -> bool:
        """False for an instruction file among a skill's own files, or among some test's."""
        skills = (f"{folder}/{SKILL}" for folder in lineage(subject)[1:-1])
        is_apart = is_sample(subject) or not NOT_SOURCE.isdisjoint(subject.split("/"))
        return not is_apart and self._names.isdisjoint(skills)


def _parts(library: Library, subject: str) -> list[str]:
    with suppress(InputError):
        files, _ = read_instruction_files(library.source, subject, lambda name: True)
        return [each.name for each in files]
    return [subject]


def _program_keys(plugin: Plugin | None) -> list[object]:
    return [plugin.manifest.get(key) if plugin else None for key in MANIFEST_KEYS]


def _named_by(written: str) -> str:
    """The file or folder that a path gives to a skill. From a plugin's root, that is its whole top folder."""
    parts = written.rstrip("./").split("/")
    return "/".join(parts if written.startswith(".") else parts[1 : 3 if parts[1:2] == ["skills"] else 2])


def _may_name(file: str, path: str, name: str) -> bool:
    """The path may start at any folder above the file, since those of its skill and plugin are not yet known."""
    above = lineage(file)
    return name not in above and any(
        posixpath.normpath(posixpath.join(each, path)) == name for each in above[1:]
    )
