"""Where a repository's files are read from: the working tree, a commit, or either with some files replaced."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files import git
from agenteval.files.paths import fits_glob, inside, shown
from agenteval.files.text import decode, why


class Source(ABC):
    """Names are from the root, with forward slashes. A file that cannot be read is an InputError."""

    root: Path

    @abstractmethod
    def glob(self, pattern: str) -> list[str]: ...

    @abstractmethod
    def read_bytes(self, name: str) -> bytes: ...

    def read_text(self, name: str, limit: int = limits.FILE_BYTES) -> str:
        return decode(self.read_bytes(name), name, limit)


@dataclass
class Tree(Source):
    root: Path

    def glob(self, pattern: str) -> list[str]:
        """Links are checked when a file is read, so that one stray link costs only its own cases."""
        return [shown(self.root, path) for path in self.root.glob(pattern) if path.is_file()]

    def read_bytes(self, name: str) -> bytes:
        try:
            with inside(self.root, name).open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            remedy = "Check the path and its permissions."
            raise InputError(f"cannot read it ({why(error)})", file=name, remedy=remedy) from None


@dataclass
class Ref(Source):
    root: Path
    commit: str

    @cached_property
    def _names(self) -> list[str]:
        return git.names(self.root, "ls-tree", "-r", "--name-only", self.commit)

    def glob(self, pattern: str) -> list[str]:
        return [name for name in self._names if fits_glob(name, pattern)]

    def read_bytes(self, name: str) -> bytes:
        return git.run(self.root, "cat-file", "blob", f"{self.commit}:./{name}")


class Overlay(Source):
    """`base`, with the given files in place of its own. None removes one."""

    def __init__(self, base: Source, files: Mapping[str, bytes | None]) -> None:
        self.root, self._base, self._files = base.root, base, files

    def glob(self, pattern: str) -> list[str]:
        names = {*self._base.glob(pattern), *(name for name in self._files if fits_glob(name, pattern))}
        return [name for name in names if self._files.get(name, b"") is not None]

    def read_bytes(self, name: str) -> bytes:
        if name not in self._files:
            return self._base.read_bytes(name)
        if (data := self._files[name]) is None:
            raise InputError("no such file", file=name, remedy="Check the path.")
        return data
