"""Where a repository's files are read from: the working tree, a commit, or either with some files replaced.

Each kind of source only says what is at a path that holds no link. Links are followed here, in one way for all.
"""

import os
import posixpath
import stat
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files import git
from agenteval.files.objects import Objects
from agenteval.files.paths import NOT_SOURCE, lineage
from agenteval.files.text import decode, why

PathKind = Literal["file", "folder", "link"]

_MOST_LINKS = 40  # on the way to one file, as in Linux
_NEVER_LISTED = {".git", ".agenteval", "__pycache__", ".DS_Store"}


class Source(ABC):
    """Names are from the root, with forward slashes, and "" is the root. Reading raises InputError."""

    root: Path

    def is_file(self, name: str) -> bool:
        return self._kind_of(name) == "file"

    def is_folder(self, name: str) -> bool:
        return self._kind_of(name) == "folder"

    def is_executable(self, name: str) -> bool:
        return self.is_file(name) and self._executable(self._readable(name))

    def real(self, name: str) -> str | None:
        """Where a name leads once links are followed. None if that is outside the root, or inside .git."""
        return self._follow(name)[0]

    def route(self, name: str) -> list[str]:
        """The name, each link on the way, and where it ends. A change to any of them changes what is read."""
        real, links = self._follow(name)
        return list(dict.fromkeys([name, *links, real or name]))

    def children(self, folder: str) -> list[str]:
        """What is directly in a folder, whether or not git ignores it."""
        real = self.real(folder)
        found = self._children(real) if real is not None and self._kind(real) == "folder" else {}
        return [posixpath.join(folder, name) for name in sorted(found) if name not in _NEVER_LISTED]

    def files(self, folder: str = "", skip: Callable[[str], bool] | None = None) -> list[str]:
        """Every file below a folder, through links and submodules, less what git ignores in it.

        A link that leads outside is listed, so that it is refused by name when it is read.
        `skip` is asked about each file and folder.
        """
        return sorted(self._walk(folder, skip))

    def find(self, skip: Callable[[str], bool]) -> list[str]:
        """Like `files` for the whole repository, but a link is listed as it is, so each file comes once."""
        return sorted(name for name, _ in self._search(skip))

    def links(self) -> list[str]:
        """Every link in the repository, but for those in tool folders such as node_modules."""
        found = self._search(lambda name: name.rpartition("/")[2] in NOT_SOURCE)
        return sorted(name for name, kind in found if kind == "link")

    def read_bytes(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        data = self._content(self._readable(name), limit + 1)
        if len(data) > limit:
            raise InputError(f"it is over the limit of {limit / 1e6:g} MB", file=name, remedy="Split it.")
        return data

    def read_text(self, name: str, limit: int = limits.FILE_BYTES) -> str:
        return decode(self.read_bytes(name, limit), name, limit)

    def refuse_flattened_link(self, name: str) -> None:
        """Where git cannot make a link, as is usual on Windows, it writes a file that holds the link's path."""
        head = self._content(self._readable(name), 1024) if self.is_file(name) else b""
        target = os.fsdecode(head).strip()
        if not target or len(head) == 1024 or not target.isprintable():
            return
        beside = posixpath.join(posixpath.dirname(name), target)
        if (target.startswith(("./", "../")) and " " not in target) or self._kind_of(beside):
            raise InputError(
                f"it is a link to {target} that was checked out as a text file",
                file=name,
                remedy="Run `git config core.symlinks true` and check it out again, or put a copy in its place.",
            )

    def _search(self, skip: Callable[[str], bool]) -> Iterator[tuple[str, PathKind]]:
        pending = [""]
        while pending:
            for name, kind in self._listed(pending.pop()):
                if skip(name):
                    continue
                if kind == "folder":
                    pending.append(name)
                else:
                    yield name, kind

    @cached_property
    def _listed(self) -> Callable[[str], list[tuple[str, PathKind]]]:
        """What a search finds in a folder. A run searches several times, and lists each folder once."""

        @cache
        def listed(folder: str) -> list[tuple[str, PathKind]]:
            prefix, children = f"{folder}/" if folder else "", self._children(folder).items()
            named = ((prefix + child, kind) for child, kind in children if child not in _NEVER_LISTED)
            return [(name, kind) for name, kind in named if not self._ignores(name)]

        return listed

    def _walk(self, folder: str, skip: Callable[[str], bool] | None) -> Iterator[str]:
        folder = "" if (folder := posixpath.normpath(folder)) == "." else folder
        if not self.is_folder(folder):
            return
        pending: list[tuple[str, tuple[str, ...]]] = [(folder, (self.real(folder) or "",))]
        count = 0
        while pending:
            parent, way = pending.pop()
            for child, found in self._children(way[-1]).items():
                name, here = posixpath.join(parent, child), posixpath.join(way[-1], child)
                if child in _NEVER_LISTED or self._ignores(here) or (skip and skip(name)):
                    continue
                if (count := count + 1) > limits.FOLDER_FILES:
                    cause = f"it holds over {limits.FOLDER_FILES:,} files and folders"
                    raise InputError(
                        cause, file=folder or ".", remedy="Remove some, or have git ignore them."
                    )
                real = self.real(here) if found == "link" else here
                kind = found if real is None or real == here else self._kind(real)
                if real is None or kind != "folder":
                    yield from [name] if kind else []
                elif real == here or all(real not in lineage(each) for each in way):  # else it is a loop
                    pending.append((name, (*way[: -1 if real == here else None], real)))

    def _follow(self, name: str) -> tuple[str | None, list[str]]:
        folder, _, last = name.rpartition("/")
        real, pending = (
            (folder, self._parts(last)) if folder in self._plain_folders else ("", self._parts(name))
        )
        links: list[str] = []
        while pending:
            part = pending.pop()
            if part == "/" or (part == ".." and not real):
                # Only the disk can say whether a path that leaves the root comes back.
                end = Path(os.path.realpath(self.root.joinpath(part, *reversed(pending))))
                if not end.is_relative_to(self.root):
                    return None, links
                real, pending = "", self._parts(end.relative_to(self.root).as_posix())
            elif part == "..":
                real = posixpath.dirname(real)
            elif part.lower() == ".git" or "\0" in part or len(links) > _MOST_LINKS:
                return None, links
            elif (kind := self._kind(step := f"{real}/{part}" if real else part)) == "link":
                links.append(step)
                pending += self._parts(self._target(step))
            else:
                real = step
                if kind == "folder":
                    self._plain_folders.add(real)
        return real, links

    @cached_property
    def _plain_folders(self) -> set[str]:
        """Folders that are known to be reached through no link, so that their paths need no second look."""
        return set()

    @staticmethod
    def _parts(path: str) -> list[str]:
        """Last first."""
        parts = [part for part in reversed(path.split("/")) if part not in ("", ".")]
        return [*parts, "/"] if path.startswith("/") else parts

    def _kind_of(self, name: str) -> PathKind | None:
        real = self.real(name)
        return None if real is None else self._kind(real)

    def _readable(self, name: str) -> str:
        real, links = self._follow(name)
        if len(links) > _MOST_LINKS:
            raise InputError("its links go round in a circle", file=name, remedy=f"Mend {links[-1]}.")
        if real is None:
            remedy = "Keep it among the project's files, or pass another --root."
            raise InputError("it leads outside the repository, or inside .git", file=name, remedy=remedy)
        if (kind := self._kind(real)) == "folder":
            raise InputError("this is a folder", file=name, remedy="Name a file.")
        if kind is None:
            cause = f"it is a link to {real}, which is missing" if links else "no such file"
            raise InputError(cause, file=name, remedy="Check the path.")
        return real

    def _ignores(self, real: str) -> bool:
        return False

    @abstractmethod
    def _kind(self, real: str) -> PathKind | None: ...

    @abstractmethod
    def _children(self, real: str) -> Mapping[str, PathKind]: ...

    @abstractmethod
    def _content(self, real: str, most: int) -> bytes: ...

    @abstractmethod
    def _target(self, real: str) -> str: ...

    @abstractmethod
    def _executable(self, real: str) -> bool: ...


class Tree(Source):
    """The files on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @cached_property
    def _ignored(self) -> set[str] | None:
        return git.ignored_names(self.root) if git.in_repository(self.root) else None

    def _ignores(self, real: str) -> bool:
        if self._ignored is None:
            return posixpath.basename(real) in NOT_SOURCE
        return real in self._ignored or real.endswith(".claude/worktrees")  # whole copies of the repository

    def _kind(self, real: str) -> PathKind | None:
        try:
            mode = os.lstat(f"{self.root}/{real}").st_mode
        except OSError:
            return None
        if stat.S_ISLNK(mode):
            return "link"
        return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else None

    def _children(self, real: str) -> Mapping[str, PathKind]:
        try:
            with os.scandir(f"{self.root}/{real}") as entries:
                return {
                    each.name: "link" if each.is_symlink() else "folder" if each.is_dir() else "file"
                    for each in entries
                    if each.is_symlink() or each.is_dir() or each.is_file()
                }
        except OSError:  # git passes over a folder that it cannot list, too
            return {}

    def _content(self, real: str, most: int) -> bytes:
        try:
            with open(f"{self.root}/{real}", "rb") as file:  # noqa: PTH123 - a Path costs more than the read
                return file.read(min(most, os.fstat(file.fileno()).st_size))
        except OSError as error:
            remedy = "Check its permissions."
            raise InputError(f"cannot read it ({why(error)})", file=real, remedy=remedy) from None

    def _target(self, real: str) -> str:
        return (self.root / real).readlink().as_posix()

    def _executable(self, real: str) -> bool:
        return bool((self.root / real).stat().st_mode & stat.S_IXUSR)


class Ref(Source):
    """The files of a commit, with those of its submodules. Nothing is checked out."""

    def __init__(self, root: Path, commit: str) -> None:
        self.root, self.commit = root.resolve(), commit
        self.objects = Objects(self.root, commit)

    @cached_property
    def _folders(self) -> dict[str, dict[str, PathKind]]:
        blobs = self.objects.listing.blobs
        return _by_folder((name, "link" if blob.mode == git.LINK else "file") for name, blob in blobs.items())

    def _kind(self, real: str) -> PathKind | None:
        return _look_up(self._folders, real)

    def _children(self, real: str) -> Mapping[str, PathKind]:
        return self._folders.get(real, {})

    def _content(self, real: str, most: int) -> bytes:
        return self.objects.read(real, most)

    def _target(self, real: str) -> str:
        return os.fsdecode(self._content(real, 4096))

    def _executable(self, real: str) -> bool:
        return self.objects.listing.blobs[real].mode.endswith("755")


class Overlay(Source):
    """A source with some of its files replaced.

    `base`, with the given files in place of its own. None removes one. `executable` overrides its modes.
    """

    def __init__(
        self, base: Source, files: Mapping[str, bytes | None], executable: Mapping[str, bool] | None = None
    ) -> None:
        self.root, self._base = base.root, base
        self._modes = {base.real(name) or name: mode for name, mode in (executable or {}).items()}
        self._files = {base.real(name) or name: data for name, data in files.items()}
        self._added = _by_folder((name, "file") for name, data in self._files.items() if data is not None)

    def _ignores(self, real: str) -> bool:
        return not _look_up(self._added, real) and self._base._ignores(real)

    def _kind(self, real: str) -> PathKind | None:
        return _look_up(self._added, real) or (None if real in self._files else self._base._kind(real))

    def _children(self, real: str) -> Mapping[str, PathKind]:
        own = self._base._children(real).items()
        kept = {name: kind for name, kind in own if posixpath.join(real, name) not in self._files}
        return kept | self._added.get(real, {})

    def _content(self, real: str, most: int) -> bytes:
        data = self._files.get(real)
        return self._base._content(real, most) if data is None else data[:most]

    def _target(self, real: str) -> str:
        return self._base._target(real)

    def _executable(self, real: str) -> bool:
        return self._modes[real] if real in self._modes else self._base.is_executable(real)


def _by_folder(files: Iterable[tuple[str, PathKind]]) -> dict[str, dict[str, PathKind]]:
    folders: dict[str, dict[str, PathKind]] = defaultdict(dict)
    for name, kind in files:
        parent, _, child = name.rpartition("/")
        folders[parent][child] = kind
    for name in {above for folder in folders for above in lineage(folder) if above}:
        parent, _, child = name.rpartition("/")
        folders[parent][child] = "folder"
    return dict(folders)


def _look_up(folders: Mapping[str, Mapping[str, PathKind]], real: str) -> PathKind | None:
    parent, _, child = real.rpartition("/")
    return folders.get(parent, {}).get(child) if real else "folder"
