"""Where a repository keeps its skills, agents and commands, and the names that each goes by."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.frontmatter import Frontmatter, split_frontmatter
from agenteval.files.paths import NOT_SOURCE, fits_glob, lineage
from agenteval.files.source import Source
from agenteval.files.text import decode
from agenteval.library.hidden import fits_any
from agenteval.library.plugins import COLLECTIONS, Plugin, find_plugins

EntryKind = Literal["skill", "agent", "command"]

SKILL = "SKILL.md"
# A file here answers to its file or folder name before anything else does. The first place wins.
PLACES = (
    "plugins/*/skills/*/SKILL.md",
    "plugins/*/agents/*.md",
    ".claude/skills/*/SKILL.md",
    ".claude/agents/*.md",
    "skills/*/SKILL.md",
    "agents/*.md",
    ".claude/agents/*/*.md",
    "plugins/*/skills/*/agents/*.md",
    "external_plugins/*/skills/*/SKILL.md",
    "external_plugins/*/agents/*.md",
)
# After those come what Claude Code loads, then any other SKILL.md, then the copies kept for other tools.
_LOADED: dict[EntryKind, int] = {"skill": len(PLACES), "agent": len(PLACES) + 1, "command": len(PLACES) + 2}
LOOSE, COPY = len(PLACES) + 3, len(PLACES) + 4
_SAMPLES = {"test", "tests", "fixtures", "__fixtures__", "testdata", "evals"}


@dataclass(frozen=True)
class LibraryEntry:
    """A skill, agent or command. `name` is the one in its frontmatter, or else its file's or folder's."""

    file: str
    place: int
    kind: EntryKind
    name: str
    plugin: str | None
    plugin_folder: str | None = None

    @property
    def qualified(self) -> str:
        return f"{self.plugin}:{self.name}" if self.plugin else self.name

    @property
    def folder(self) -> str | None:
        return posixpath.dirname(self.file) if self.kind == "skill" else None


class Survey:
    """One walk through a source: its plugins, and the files whose names may mark a skill or a project."""

    def __init__(self, source: Source, hidden: Sequence[str]) -> None:
        self.source = source
        self.problems: list[InputError] = []
        is_hidden = cache(lambda name: fits_any(name, hidden))
        self.files = [
            name
            for name in source.find(lambda name: name.rpartition("/")[2] in NOT_SOURCE)
            if (name.endswith(SKILL) or ".claude" in name) and not is_sample(name)
            if not any(map(is_hidden, lineage(name)))
        ]
        self.plugins = find_plugins(source, self.files, self.problems)


class Discovery:
    """The entries of some `kinds`. `names` gives each name's entries with their ranks; the lowest rank wins."""

    def __init__(self, survey: Survey, kinds: Sequence[EntryKind] = tuple(_LOADED)) -> None:
        self._source, self._kinds, files = survey.source, kinds, survey.files
        self.problems = list(survey.problems)
        self.by_file: dict[str, LibraryEntry] = {}
        self.names: dict[str, dict[LibraryEntry, tuple[int, int]]] = defaultdict(dict)
        self.aliases: dict[LibraryEntry, list[str]] = defaultdict(list)
        for plugin in survey.plugins:
            for kind in kinds:
                for place in plugin.places(f"{kind}s"):
                    self._search(place, kind, plugin)
        nested = {name.partition("/.claude/")[0] + "/.claude" for name in files if "/.claude/" in name}
        for project in (".claude", *sorted(nested)):
            for kind in kinds:
                self._search(f"{project}/{kind}s", kind, None)
        self._search("skills", "skill", None)
        self._search("agents", "agent", None, plain=False)
        homes = {plugin.folder: plugin for plugin in survey.plugins}
        for pattern in PLACES:
            kind = "skill" if pattern.endswith(SKILL) else "agent"
            for file in self._glob("", pattern.split("/")) if kind in kinds else ():
                own: EntryKind = "skill" if posixpath.basename(file) == SKILL else "agent"
                self._add(file, own, homes.get("/".join(file.split("/")[:2])), _LOADED[own])
        for file in files if "skill" in kinds else ():
            if posixpath.basename(file) == SKILL and file not in self.by_file and self._source.is_file(file):
                home = next((homes[folder] for folder in lineage(file) if folder in homes), None)
                self._add(file, "skill", home, COPY if file.startswith(".") else LOOSE)
        self.problems = list({str(problem): problem for problem in self.problems}.values())

    def _search(self, place: str, kind: EntryKind, plugin: Plugin | None, *, plain: bool = True) -> None:
        """`plain` says whether a Markdown file with no frontmatter counts."""
        if kind not in self._kinds:
            return
        for file in self._skills(place, place, set()) if kind == "skill" else self._markdown(place):
            if plain or self._frontmatter(file).header:
                self._add(file, kind, plugin, _LOADED[kind], place)

    def _skills(self, top: str, folder: str, seen: set[str | None]) -> Iterator[str]:
        """The skill that a folder is, or else those below it."""
        source = self._source
        if posixpath.basename(folder) == SKILL:
            folder = posixpath.dirname(folder)
        if (file := posixpath.join(folder, SKILL)) in (children := source.children(folder)):
            yield file
        elif self._reachable(folder) and (real := source.real(folder)) not in seen:
            seen.add(real)
            for child in children:
                if posixpath.basename(child) not in NOT_SOURCE and not is_sample(child.removeprefix(top)):
                    yield from self._skills(top, child, seen)

    def _markdown(self, place: str) -> list[str]:
        if not self._reachable(place):
            return []
        files = [place] if self._source.is_file(place) else self._source.files(place)
        return [file for file in files if file.endswith(".md") and posixpath.basename(file) != SKILL]

    def _reachable(self, name: str) -> bool:
        """A link that cannot be followed may have held skills, so it is a problem."""
        if self._source.is_folder(name):
            return True
        try:
            for each in reversed(lineage(name)):
                self._source.refuse_flattened_link(each)
                if self._source.real(each) is None:
                    self._source.read_bytes(each)  # which says why
        except InputError as error:
            self.problems.append(error)
            return False
        return self._source.is_file(name)

    def _glob(self, folder: str, pattern: list[str]) -> Iterator[str]:
        if not pattern:
            yield from [] if self._source.is_folder(folder) else [folder]
            return
        for child in self._source.children(folder):
            if fits_glob(posixpath.basename(child), pattern[0]):
                yield from self._glob(child, pattern[1:])

    def _add(self, file: str, kind: EntryKind, plugin: Plugin | None, place: int, under: str = "") -> None:
        own = posixpath.dirname(file) if kind == "skill" else file.removesuffix(".md")
        stem = posixpath.basename(own) or self._source.root.name
        prefix = plugin.name if plugin else None
        if (entry := self.by_file.get(file)) is None:
            place = next((rank for rank, pattern in enumerate(PLACES) if fits_glob(file, pattern)), place)
            name = "" if kind == "command" else self._frontmatter(file).text("name")
            entry = LibraryEntry(file, place, kind, name or stem, prefix, plugin.folder if plugin else None)
            self.by_file[file] = entry
        if entry.place < len(PLACES):
            top, home = file.split("/")[:2]
            self._name(entry, 0, stem, home if top in COLLECTIONS else None)
        self._name(entry, 1, entry.name, prefix)
        self._name(entry, 2, stem, prefix)
        if under and own.startswith(f"{under}/"):  # commands/git/push.md is git:push
            self._name(entry, 2, own.removeprefix(f"{under}/").replace("/", ":"), prefix)
        for path in (file, own):
            self._name(entry, 3, path or ".", None)

    def _name(self, entry: LibraryEntry, tier: int, name: str, prefix: str | None) -> None:
        for each in (name, f"{prefix}:{name}") if prefix else (name,):
            self.names[each].setdefault(entry, (tier, entry.place))
            self.aliases[entry].append(each)

    def _frontmatter(self, file: str) -> Frontmatter:
        with suppress(InputError):  # it is reported when it is loaded
            data = self._source.read_bytes(file, limits.MARKDOWN_BYTES)
            # Decoding is most of the time that a search takes, so the body is left out.
            end = data.find(b"\n---\n") if data.startswith(b"---") else -1
            return split_frontmatter(decode(data if end < 0 else data[: end + 5], file))
        return Frontmatter("", "")


def may_define(source: Source, plugins: Iterable[Plugin], names: Iterable[str]) -> bool:
    """Whether any of these files may be part of a skill, agent or command. It needs no search."""
    listed = {place for plugin in plugins for kind in _LOADED for place in plugin.listed(f"{kind}s")}
    homes = {".claude", ".claude-plugin", *COLLECTIONS, *(f"{kind}s" for kind in _LOADED)}
    return any(
        place in listed or posixpath.basename(place) in homes or source.is_file(posixpath.join(place, SKILL))
        for place in {each for name in names for each in lineage(name)}
    )


def is_sample(name: str) -> bool:
    """Whether a test uses it, or it is the snapshot in one of skill-creator's result folders."""
    above = name.split("/")[: -2 if name.endswith(SKILL) else -1]
    return not _SAMPLES.isdisjoint(above) or any(part.endswith("-workspace") for part in above)
