"""A repository's skills, agents and commands: which one a name means, and which files make it up."""

import hashlib
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean, first_few
from agenteval.files.config import Config
from agenteval.files.contents import File
from agenteval.files.frontmatter import Frontmatter, is_unclosed, split_frontmatter
from agenteval.files.source import Source, Tree
from agenteval.library.discovery import COPY, PLACES, Discovery, Survey
from agenteval.library.discovery import LibraryEntry as LibraryEntry
from agenteval.library.hidden import Hidden, Reason, named_in
from agenteval.library.identity import for_programs
from agenteval.library.listing import ListEntry, list_entry
from agenteval.library.plugins import Plugin


class Absent(InputError):
    """This version of the repository has no such subject."""


@dataclass
class Instructions:
    """The text and frontmatter of a skill, agent or command.

    `wanted` is every name in an agent's `skills:`, and `missing` says why any is left out.
    """

    entry: LibraryEntry
    frontmatter: Frontmatter
    text: str
    wanted: list[str] = field(default_factory=list)
    preloaded: dict[LibraryEntry, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)

    @property
    def folder(self) -> str | None:
        return self.entry.folder

    @cached_property
    def listed(self) -> ListEntry:
        """What a model sees of it when it chooses among skills."""
        return list_entry(self.frontmatter, in_plugin=self.entry.plugin is not None)

    @property
    def model(self) -> str | None:
        return self._choice("model")

    @property
    def effort(self) -> str | None:
        return (self._choice("effort") or "").lower() or None

    @property
    def tools(self) -> list[str] | None:
        """The only tools that an agent has. None if it does not narrow them."""
        tools = self.frontmatter.tools("tools") if self.entry.kind == "agent" else None
        return None if tools and tools[0].lower() in ("*", "all", "inherit") else tools

    @property
    def disallowed_tools(self) -> list[str]:
        return self.frontmatter.tools("disallowedTools") or self.frontmatter.tools("disallowed-tools") or []

    @property
    def allowed_tools(self) -> list[str]:
        """Those that a skill may use without asking. They narrow nothing."""
        return self.frontmatter.tools("allowed-tools") or []

    def _choice(self, key: str) -> str | None:
        value = self.frontmatter.text(key)
        return None if value.lower() in ("", "inherit") else value


class Library:
    """The skills, agents and commands of one source, which is searched once, when first needed.

    `hidden` are names or globs that belong to no skill.
    """

    def __init__(self, source: Source, hidden: Iterable[str] = ()) -> None:
        self.source = source
        self._hidden = list(hidden)
        self._loaded: dict[LibraryEntry, Instructions] = {}

    @classmethod
    def of(cls, config: Config, source: Source | None = None, hidden: Iterable[str] = ()) -> "Library":
        """With the cases and results that the settings name hidden."""
        return cls(source or Tree(config.root), [*named_in(config.settings), *hidden])

    @classmethod
    def at(cls, root: Path) -> "Library":
        return cls(Tree(root))

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self.source, self._hidden)

    @cached_property
    def _found(self) -> Discovery:
        return Discovery(self._survey)

    @cached_property
    def hidden(self) -> Hidden:
        """The filter for this source, which knows where the settings and the plugins keep their cases."""
        own_evals = (each for plugin in self._survey.plugins for each in plugin.own_evals)
        return Hidden(self.source, self._hidden).plus(own_evals)

    @cached_property
    def entries(self) -> list[LibraryEntry]:
        """Every entry once, leaving out links to it and the copies that are kept for other tools."""
        found = self._ordered(self._found)
        return self._distinct(each for each in found if each.place != COPY or each in self.matches(each.name))

    @cached_property
    def agents(self) -> list[LibraryEntry]:
        """The agents among `entries`. No skill is read to find them."""
        return self._distinct(
            each for each in self._ordered(Discovery(self._survey, ["agent"])) if each.kind == "agent"
        )

    @staticmethod
    def _ordered(found: Discovery) -> list[LibraryEntry]:
        entries = (each for each in found.by_file.values() if not each.file.lower().endswith("/readme.md"))
        return sorted(entries, key=lambda each: (each.place, each.file))

    @cached_property
    def plugins(self) -> dict[str, Plugin]:
        """By folder."""
        return {plugin.folder: plugin for plugin in reversed(self._survey.plugins)}

    @property
    def problems(self) -> list[InputError]:
        """Broken manifests and links, which may be hiding entries."""
        return self._found.problems

    def entry_at(self, file: str) -> LibraryEntry | None:
        return self._found.by_file.get(file)

    def matches(self, name: str, *, skills_only: bool = False) -> list[LibraryEntry]:
        """The entries with the best claim to a name. With more than one, the name is ambiguous."""
        ranks = self._found.names.get(name, {})
        claims = [each for each in ranks if each.kind == "skill" or not skills_only]
        first = min(map(ranks.__getitem__, claims), default=None)
        best = self._distinct(sorted((each for each in claims if ranks[each] == first), key=lambda e: e.file))
        declared = [each for each in best if name in (each.name, each.qualified)]
        return declared if len(declared) == 1 else best

    def name_of(self, entry: LibraryEntry) -> str | None:
        """The plainest name that reaches it."""
        names = [entry.name, entry.qualified, *self._found.aliases[entry]]
        return next((name for name in names if self.matches(name) == [entry]), None)

    def neighbours(self, entry: LibraryEntry) -> list[LibraryEntry]:
        """The other skills that a model sees beside it: its plugin's, or else those outside any plugin."""
        home, real = (entry.plugin, entry.plugin_folder), self.source.real(entry.file)
        others = {
            each.name: each
            for each in reversed(self.entries)
            if each.kind == "skill" and (each.plugin, each.plugin_folder) == home
            if each.name != entry.name and self.source.real(each.file) != real
        }
        return sorted(others.values(), key=lambda each: each.name)

    def load(self, name: str | LibraryEntry) -> Instructions:
        """An InputError's cause is worded to follow the name, as in "x is ambiguous"."""
        entry = name if isinstance(name, LibraryEntry) else self._only(name, self.matches(name))
        if entry not in self._loaded:
            read = self._read(entry)
            loaded = Instructions(entry, read, read.body.strip())
            loaded.wanted = read.names("skills") if entry.kind == "agent" else []
            for skill in loaded.wanted:
                try:
                    chosen = self._only(skill, self._preloadable(skill, entry))
                    loaded.preloaded[chosen] = self._read(chosen).body.strip()
                except InputError as error:
                    loaded.missing.append(f"preloads {skill}, which {error.cause}")
            self._loaded[entry] = loaded
        return self._loaded[entry]

    def folder_files(self, entry: LibraryEntry) -> list[str]:
        """What a skill may read: its folder, less hidden files, .git and what git ignores."""
        return [] if entry.folder is None else sorted({entry.file, *self.hidden.below(entry.folder).shown})

    def shows(self, name: str) -> bool:
        """Whether a subject may see a file of the repository."""
        return self.hidden.reason(name) is None

    def withheld(self, entry: LibraryEntry) -> dict[str, Reason]:
        """The files of a skill's folder that are hidden, although its author may not expect that."""
        found = {} if entry.folder is None else self.hidden.below(entry.folder).withheld
        return {
            name: why for name, why in found.items() if why != "set aside for tests" and name != entry.file
        }

    def files_of(self, entry: LibraryEntry, tools: bool = False) -> list[str]:
        """Its own file and those of the skills that it preloads. With tools, their folders too."""
        parts = self._parts(entry)
        folders = [name for part in parts for name in self.folder_files(part)] if tools else []
        return list(dict.fromkeys([*(part.file for part in parts), *folders]))

    def fingerprint(self, entry: LibraryEntry, tools: bool = False) -> str:
        """A hash of the subject that leaves out its place, its line ends and keys that no runner acts on."""
        digest = hashlib.sha256()
        for part in self._parts(entry):
            for name in (self.folder_files(part) if tools else []) or [part.file]:
                inner = "" if name == part.file else name.removeprefix(posixpath.join(part.folder or "", ""))
                digest.update(ascii((inner, bool(inner) and self.source.is_executable(name))).encode())
                try:
                    data = self.source.read_bytes(name)
                except InputError as error:
                    data = ascii(error.cause).encode()
                digest.update(for_programs(name, File(data)).identity()[0].encode())
        return digest.hexdigest()

    def _parts(self, entry: LibraryEntry) -> list[LibraryEntry]:
        """A preloaded skill counts even when it cannot be read, since mending it changes the subject."""
        with suppress(InputError):
            wanted = self.load(entry).wanted
            return [entry, *(each for skill in wanted for each in self._preloadable(skill, entry))]
        return [entry]

    def _preloadable(self, skill: str, agent: LibraryEntry) -> list[LibraryEntry]:
        """An agent's own plugin settles a name that several have."""
        found = self.matches(skill, skills_only=True)
        if agent.plugin and agent.place >= len(PLACES):
            found = self.matches(f"{agent.plugin}:{skill}", skills_only=True) or found
        return [each for each in found if each.plugin_folder == agent.plugin_folder] or found

    def _distinct(self, entries: Iterable[LibraryEntry]) -> list[LibraryEntry]:
        once: dict[str, LibraryEntry] = {}
        for entry in entries:
            once.setdefault(self.source.real(entry.file) or entry.file, entry)
        return list(once.values())

    def _only(self, name: str, found: list[LibraryEntry]) -> LibraryEntry:
        if len(found) > 1:
            places = " and at ".join(each.file for each in found)
            names = " or ".join(self.name_of(each) or each.file for each in found)
            raise InputError(f"is ambiguous: it is at {places}", remedy=f"Write {names}.")
        if found:
            return found[0]
        for problem in self.problems:
            if posixpath.basename(problem.file or "") == name.rpartition(":")[2]:
                raise InputError(
                    f"cannot be read from {problem.file}: {problem.cause}", remedy=problem.remedy
                )
        where = "A skill is a SKILL.md, and agents and commands are under .claude/, agents/ or a plugin."
        hint = did_you_mean(name, (each for each in self._found.names if "/" not in each), otherwise=where)
        if self.problems:
            unread = first_few(list(dict.fromkeys(each.file or "" for each in self.problems)), 3)
            hint += f" It may be behind {unread}, which `agenteval doctor` finds fault with."
        remedy = f"{hint} If it was removed, remove this case too."
        raise Absent("is not in this repository", remedy=remedy)

    def _read(self, entry: LibraryEntry) -> Frontmatter:
        try:
            self.source.refuse_flattened_link(entry.file)
            read = split_frontmatter(self.source.read_text(entry.file, limits.MARKDOWN_BYTES))
            if is_unclosed(read):
                raise InputError("its frontmatter is never closed", remedy="End it with a line of `---`.")
            return read
        except InputError as error:
            cause = f"cannot be read from {entry.file}: {error.cause}"
            raise InputError(cause, remedy=error.remedy) from None
