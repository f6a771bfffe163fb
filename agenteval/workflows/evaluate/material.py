"""The files that a worker is given: those that its task names, and the one that it must replace."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files.contents import File, read_files
from agenteval.files.paths import fits_glob, inside, shown
from agenteval.files.source import Tree
from agenteval.files.text import decode, read_text
from agenteval.library.hidden import Hidden, Listing, Reason, withheld_notes
from agenteval.runs.scope import Scope
from agenteval.subjects.workspace import Workspace

SHOWN_CHARS = 200_000  # in one prompt. A worker with tools reads the rest itself.


@dataclass(frozen=True)
class Material:
    """The files that a worker is given. `texts` are those that fit in a prompt, and `target` is to be replaced."""

    names: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    target: str | None = None
    withheld: dict[str, Reason] = field(default_factory=dict)

    @property
    def unshown(self) -> list[str]:
        return [name for name in self.names if name not in self.texts]


@dataclass(frozen=True)
class Reading:
    """The patterns, from `base`, of the files to read when a task starts. The `hidden` files hold the criteria."""

    base: Path
    patterns: Sequence[str] = ()
    hidden: Sequence[Path] = ()
    target: Path | None = None

    def covers(self, pattern: str, file: Path) -> bool:
        """Whether the pattern would take in this file, which need not exist yet."""
        return any(_fits(shown(self.base, each), pattern) for each in (_plain(file), file.resolve()))

    def matches(self, pattern: str) -> list[str]:
        return self._listing(pattern).shown

    def _listing(self, pattern: str) -> Listing:
        """A folder or a glob leaves out hidden files and what git ignores. A named file may hold cases or a key."""
        hidden = Hidden(Tree(self.base)).plus(shown(self.base, file.resolve()) for file in self.hidden)
        start = "/".join(_literal_start(pattern))
        real = hidden.source.real(start) or start
        reason = hidden.reason_if_named(pattern) if hidden.source.is_file(pattern) else None
        if ".agenteval" in real.split("/") or reason == "set aside for tests":
            raise InputError(
                "it holds the criteria or earlier results, which a worker never sees",
                file=pattern,
                remedy="Leave it out.",
            )
        if reason == "secrets":
            raise InputError(
                f"it is a link to {real}", file=pattern, remedy="If you mean that file, name it."
            )
        if hidden.source.is_file(pattern):
            return Listing([pattern])
        found = hidden.below(start)
        return Listing(
            [name for name in found.shown if _fits(name, pattern)],
            {
                name: reason
                for name, reason in found.withheld.items()
                if _fits(name, pattern) or hidden.source.is_folder(name)
            },
        )

    def require(self, pattern: str) -> list[str]:
        if not (names := self.matches(pattern)):
            notes = withheld_notes("the worker", self._listing(pattern).withheld)
            remedy = " ".join([*notes, "Name each file that you mean." if notes else "Check the path."])
            raise InputError("it matches no file to read", file=pattern or ".", remedy=remedy)
        return names

    def gather(self, *, complete: bool = True) -> Material:
        """Read the files. Unless `complete`, a pattern may match nothing, since an earlier task may still write it."""
        find = self.require if complete else self.matches
        found = read_files(
            Tree(self.base), dict.fromkeys(name for each in self.patterns for name in find(each))
        )
        texts, target = {}, None
        if self.target:
            within = _plain(self.target).is_relative_to(self.base)
            target = shown(self.base, _plain(self.target)) if within else self.target.name
            if self.target.is_file():
                texts[target] = read_text(self.target)
        names, room = list(dict.fromkeys([*texts, *found])), SHOWN_CHARS
        for name in names:
            if name not in texts and len(found[name].data) <= room:
                with suppress(InputError):  # a picture, say
                    texts[name] = decode(found[name].data, name)
            if len(texts.get(name, "")) > room:
                del texts[name]
            room -= len(texts.get(name, ""))
        withheld = {
            name: reason
            for each in self.patterns
            for name, reason in self._listing(each).withheld.items()
            if name not in names
        }
        return Material(names, texts, target, withheld)

    def for_task(self, scope: Scope) -> Material:
        """The task's material. A resumed task gets the same again, even if accepted work has since replaced it."""
        if not self.patterns and not self.target:
            return Material()
        if earlier := scope.recall("material", list(self.patterns)):
            with suppress(ValueError, TypeError):
                return Material(**json.loads(earlier))
        material = self.gather()
        scope.remember("material", list(self.patterns), json.dumps(vars(material)))
        return material

    def workspace(self, material: Material, draft: str | None) -> Workspace:
        """A copy of the files, in which the target holds the draft that is to be revised."""
        tree, target = Tree(self.base), material.target
        files = read_files(tree, (name for name in material.names if tree.is_file(name)))
        texts = dict(material.texts)
        if target and self.target and (draft is not None or target in material.unshown):
            texts[target] = read_text(self.target) if draft is None else draft
        for name, text in texts.items():
            files[name] = File(text.encode("utf-8", "replace"), name in files and files[name].executable)
        return Workspace(files)


def pattern_from(base: Path, folder: Path, written: str) -> str:
    """A path or glob that was written from `folder`, as it reads from `base`, which it must not leave."""
    if not written.strip():
        raise InputError("a path is empty", remedy="Name a file, a folder or a glob.")
    path = _plain(folder / written)
    inside(base, path)
    if not path.is_relative_to(base):  # the way in is through a link
        path = path.resolve()
    return "" if path == base else shown(base, path)


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _fits(name: str, pattern: str) -> bool:
    return not pattern or f"{name}/".startswith(f"{pattern}/") or fits_glob(name, pattern)


def _literal_start(pattern: str) -> Iterator[str]:
    for part in pattern.split("/"):
        if set(part) & set("*?["):
            return
        yield part
