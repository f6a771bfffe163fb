"""Finding a skill or agent by the name in a heading, with the skills that an agent preloads."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Literal

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean
from agenteval.files.frontmatter import Frontmatter, split_frontmatter
from agenteval.files.source import Source, Tree

# The first place that holds a name wins.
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


@dataclass(frozen=True)
class Entry:
    """A file in one of the places. `file` is from the root."""

    file: str
    place: int
    kind: Literal["skill", "agent"]
    name: str
    plugin: str | None

    @property
    def qualified(self) -> str:
        return f"{self.plugin}:{self.name}" if self.plugin else self.name


@dataclass
class Instructions:
    """A skill or agent, loaded. `wanted` is every name in `skills:`, and `missing` says why any is left out."""

    entry: Entry
    text: str
    wanted: list[str] = field(default_factory=list)
    preloaded: dict[Entry, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)


Subject = Instructions


class Library:
    def __init__(self, source: Source | Path, files: Iterable[str] | None = None) -> None:
        self.source = Tree(source) if isinstance(source, Path) else source
        files = [name for place in PLACES for name in self.source.glob(place)] if files is None else files
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        self.entries = sorted(filter(None, map(_entry, set(files))), key=lambda each: (each.place, each.file))
        for entry in self.entries:
            for name in {entry.name, entry.qualified}:
                self._by_name[name].append(entry)

    @classmethod
    def at(cls, root: Path) -> "Library":
        return cls(Tree(root))

    def matches(self, name: str, *, skills_only: bool = False) -> list[Entry]:
        """Those in the first place that has any. More than one is ambiguous."""
        found = [each for each in self._by_name.get(name, ()) if each.kind == "skill" or not skills_only]
        return [each for each in found if each.place == found[0].place]

    def load(self, name: str | Entry) -> Instructions:
        """An InputError's cause is worded to follow the name, as in "x is ambiguous"."""
        entry = name if isinstance(name, Entry) else self._only(name, self.matches(name))
        read = self._read(entry)
        subject = Instructions(
            entry, read.body.strip(), read.names("skills") if entry.kind == "agent" else []
        )
        for skill in subject.wanted:
            found = self.matches(skill, skills_only=True)
            try:
                chosen = self._only(skill, [each for each in found if each.plugin == entry.plugin] or found)
                subject.preloaded[chosen] = self._read(chosen).body.strip()
            except InputError as error:
                subject.missing.append(f"preloads {skill}, which {error.cause}")
        return subject

    subject = load

    def _only(self, name: str, found: list[Entry]) -> Entry:
        if len(found) > 1:
            names = list(dict.fromkeys(each.qualified for each in found))
            raise InputError(
                f"is ambiguous: it is at {' and at '.join(each.file for each in found)}",
                remedy=f"Write {' or '.join(names)}." if len(names) > 1 else "Rename one of them.",
            )
        if not found:
            where = "Skills and agents are looked for under plugins/*/, .claude/, skills/ and agents/."
            hint = did_you_mean(name, self._by_name, otherwise=where)
            remedy = f"{hint} If it was removed, remove or exempt this case."
            raise InputError("is not in this repository", remedy=remedy)
        return found[0]

    def _read(self, entry: Entry) -> Frontmatter:
        try:
            return split_frontmatter(self.source.read_text(entry.file, limits.MARKDOWN_BYTES))
        except InputError as error:
            raise InputError(
                f"cannot be read from {entry.file}: {error.cause}", remedy=error.remedy
            ) from None


def _entry(file: str) -> Entry | None:
    path = PurePosixPath("/", file)
    place = next((number for number, pattern in enumerate(PLACES) if path.match(f"/{pattern}")), None)
    if place is None:
        return None
    plugin = path.parts[2] if path.parts[1].endswith("plugins") else None
    if path.name == "SKILL.md":
        return Entry(file, place, "skill", path.parent.name, plugin)
    return Entry(file, place, "agent", path.stem, plugin)
