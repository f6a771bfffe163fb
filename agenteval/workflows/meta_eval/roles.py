"""Which file plays a role: one in the team's folder, or else any agent that the library finds."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath

from agenteval.core.errors import InputError, first_few, nearest
from agenteval.engine.changes import Changes
from agenteval.files.settings import MetaEvalSettings
from agenteval.library.index import Instructions, Library, LibraryEntry

MISSING_REMEDY = "Restore it, name its file under meta_eval.roles, or list it under meta_eval.skip."

_MODEL_LINE = re.compile(r"(?im)^[-*+ \t]*+model[* \t]*+:[*`\"' \t]*+(opus|sonnet|haiku)\b")


class Roles:
    """The files that play a team's roles. `alone` keeps to the team's folder."""

    def __init__(
        self, library: Library, settings: MetaEvalSettings, folder: str, *, alone: bool = False
    ) -> None:
        self.library, self.settings, self.folder, self.alone = library, settings, folder, alone

    @cached_property
    def entries(self) -> list[LibraryEntry]:
        """The team's own, then the rest."""
        source = self.library.source
        own = {source.real(entry.file) for entry in self._own}
        found = [] if self.alone else self.library.agents
        return [
            *self._own,
            *(each for each in found if source.real(each.file) not in own),
        ]

    def candidates(self, role: str) -> list[LibraryEntry]:
        """`ROLE.md` in the team's folder, else each `*-ROLE.md` there, else the agents of that name."""
        name = self.own_name(role)
        ending = [each for each in self._own if f"-{_stem(each)}".endswith(f"-{name}")]
        if len(found := [each for each in ending if _stem(each) == name] or ending) == 1:
            return found
        named = self._by_name.get(name, [])
        return [each for each in named if each in self._own] or found or named

    def player(self, role: str) -> LibraryEntry:
        if absence := self.absence(role):
            raise InputError(absence, remedy=MISSING_REMEDY)
        return self.candidates(role)[0]

    def absence(self, role: str) -> str | None:
        """Why nobody can play this role, if so. Emptying its file is as good as deleting it."""
        if len(found := self.candidates(role)) > 1:
            choice = _stem(found[0]) if found[0] in self._own else self.name_of(found[0])
            raise InputError(
                f"the role '{role}' could be {first_few([each.file for each in found], 4)}",
                remedy=f"Choose in agenteval.yaml, under meta_eval: `roles: {{{role}: {choice}}}`.",
            )
        if found:
            return None if self.load(found[0]).text else f"The role '{role}' is empty, in {found[0].file}."
        name = self.own_name(role)
        close = nearest(name, map(self.name_of, self.entries))
        return (
            f"The role '{role}' is missing: {self.folder} has no {name}.md or *-{name}.md, "
            f"and no agent has that name.{f' The nearest is {close}.' if close else ''}"
        )

    def files_of(self, role: str, *, tools: bool = False) -> list[str]:
        return [name for entry in self.candidates(role) for name in self.library.files_of(entry, tools)]

    def before(self, changes: Changes) -> "Roles":
        return Roles(changes.earlier, self.settings, self.folder, alone=self.alone)

    def load(self, entry: LibraryEntry) -> Instructions:
        try:
            return self.library.load(entry)
        except InputError as error:
            raise InputError(f"a role {error.cause}", remedy=error.remedy) from None

    def own_name(self, role: str) -> str:
        names = {theirs.lower(): ours for theirs, ours in self.settings.roles.items()}
        return names.get(role.lower(), role).lower().removesuffix(".md")

    def name_of(self, entry: LibraryEntry) -> str:
        """What a scenario would call it. The team's own lose a prefix that all of them share."""
        if entry in self._own:
            return "-".join(PurePosixPath(entry.file).stem.split("-")[self._shared_words :])
        names = (name for name in _names(entry) if " " not in name)
        return next((name for name in names if self._by_name[name.lower()] == [entry]), entry.file)

    @cached_property
    def _own(self) -> list[LibraryEntry]:
        source = self.library.source
        files = sorted({*source.files(self.folder), *source.children(self.folder)})
        return [
            (None if self.alone else self.library.entry_at(file))
            or LibraryEntry(file, 0, "agent", PurePosixPath(file).stem, None)
            for file in files
            if file.endswith(".md") and posixpath.basename(file).lower() not in ("readme.md", "skill.md")
        ]

    @cached_property
    def _shared_words(self) -> int:
        columns = zip(*(_stem(each).split("-")[:-1] for each in self._own), strict=False)
        return len(list(takewhile(lambda words: len(set(words)) == 1, columns))) if len(self._own) > 1 else 0

    @cached_property
    def _by_name(self) -> dict[str, list[LibraryEntry]]:
        """A name in the frontmatter comes before a file's, as in Claude Code."""
        declared, other = (
            defaultdict[str, list[LibraryEntry]](list),
            defaultdict[str, list[LibraryEntry]](list),
        )
        for entry in self.entries:
            for name in dict.fromkeys(map(str.lower, _names(entry))):
                (declared if name in (entry.name.lower(), entry.qualified.lower()) else other)[name].append(
                    entry
                )
        return other | declared


def declared_model(role: Instructions) -> str | None:
    """The model in a role's frontmatter, or else the tier on a line such as `**Model:** Opus`."""
    if role.frontmatter.text("model"):
        return role.model
    found = _MODEL_LINE.search(role.text)
    return found[1].lower() if found else None


def _stem(entry: LibraryEntry) -> str:
    return PurePosixPath(entry.file).stem.lower()


def _names(entry: LibraryEntry) -> list[str]:
    stem = _stem(entry)
    return [
        entry.name,
        entry.qualified,
        stem,
        f"{entry.plugin}:{stem}" if entry.plugin else stem,
        entry.file.removesuffix(".md"),
    ]
