"""The files of a commit and of its submodules, read from git's store by one process."""

import os
import subprocess
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files import git
from agenteval.files.paths import lineage

_CHUNK = 1 << 20
_FILTERS = ("filter", "working-tree-encoding", "ident")  # attributes under which git stores other bytes


class Blob(NamedTuple):
    mode: str
    id: str


@dataclass
class Listing:
    blobs: dict[str, Blob] = field(default_factory=dict)
    submodules: dict[str, str] = field(default_factory=dict)  # folder -> commit
    unfetched: list[str] = field(default_factory=list)  # submodules whose commit this clone lacks


class Objects:
    """Names are from `root`, which may lie below the top of the repository."""

    def __init__(self, root: Path, commit: str) -> None:
        self._root, self._commit = root, commit
        self._lock = threading.Lock()
        self._decoded: dict[str, bytes] = {}

    @cached_property
    def listing(self) -> Listing:
        listing = Listing()
        self._add(listing, "", git.names(self._root, "ls-tree", "-r", "--end-of-options", self._commit))
        return listing

    def read(self, name: str, most: int) -> bytes:
        """At most the first `most` bytes of a file in the listing, as a checkout would write it."""
        blob = self.listing.blobs[name]
        if name in self._filtered:
            if name not in self._decoded:
                self._decoded[name] = self._decode(name, blob)
            return self._decoded[name][:most]
        with self._lock:
            questions, answers = self._reader.stdin, self._reader.stdout
            assert questions and answers
            with suppress(BrokenPipeError):  # then there is no answer either
                os.write(questions.fileno(), f"{blob.id}\n".encode())
            header = answers.readline().split()
            if len(header) != 3:
                remedy = "If this is a partial clone, fetch the whole commit."
                raise InputError(f"git does not have it as of {self._commit[:12]}", file=name, remedy=remedy)
            size = int(header[2])
            data = answers.read(min(size, most))
            for left in range(size + 1 - len(data), 0, -_CHUNK):  # the rest, and a line end
                answers.read(min(left, _CHUNK))
            return data

    @cached_property
    def _filtered(self) -> set[str]:
        """The files that git stores encoded, as with LFS or git-crypt."""
        listing = self.listing
        names = [
            name
            for name, blob in listing.blobs.items()
            if blob.mode != git.LINK
            and (not listing.submodules or listing.submodules.keys().isdisjoint(lineage(name)))
        ]
        asked = os.fsencode("".join(f"{name}\0" for name in names))
        answer = git.run(
            self._root, "check-attr", "-z", "--stdin", "--all", stdin=asked, env=self._as_of_commit
        )
        fields = os.fsdecode(answer).split("\0")[:-1]
        found = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        return {name for name, attribute, value in found if attribute in _FILTERS and value != "unset"}

    @property
    def _as_of_commit(self) -> dict[str, str]:
        """Before 2.41, git takes attributes from the files on disk whatever this says."""
        return {**os.environ, "GIT_ATTR_SOURCE": self._commit}

    def _decode(self, name: str, blob: Blob) -> bytes:
        """An unedited file is read from disk: decoding may need a download, or a key that this clone lacks."""
        file = self._root / name
        with suppress(InputError, OSError):
            is_plain = file.is_file() and file.resolve() == file
            if (
                is_plain
                and file.stat().st_size <= limits.FILE_BYTES
                and git.blob_ids(self._root, [name]).get(name) == blob.id
            ):
                return file.read_bytes()
        try:
            data = git.run(
                self._root, "cat-file", "--filters", f"{self._commit}:./{name}", env=self._as_of_commit
            )
        except InputError as error:
            cause = f"its content filter cannot decode it as of {self._commit[:12]}: {error.cause}"
            raise InputError(
                cause, file=name, remedy="Set the filter up, as with `git lfs install`."
            ) from None
        return data[: limits.FILE_BYTES + 1]

    def _add(self, listing: Listing, prefix: str, lines: list[str]) -> None:
        for line in lines:
            about, _, name = line.partition("\t")
            mode, _, id_ = about.split()
            if mode != git.SUBMODULE:
                listing.blobs[prefix + name] = Blob(mode, id_)
                continue
            listing.submodules[prefix + name] = id_
            try:
                inner = git.names(self._root, "ls-tree", "-r", "--full-tree", id_, env=self.environment)
            except InputError:
                listing.unfetched.append(prefix + name)
            else:
                self._add(listing, f"{prefix}{name}/", inner)

    @cached_property
    def environment(self) -> dict[str, str]:
        """An environment in which git finds the objects of every submodule that this clone has."""
        common = (self._root / git.git(self._root, "rev-parse", "--git-common-dir").strip()).resolve()
        # A submodule that was cloned in place keeps its store in its own folder.
        trees = (self._root, common.parent)
        embedded = (tree / name / ".git" for tree in trees for name in git.submodules(tree))
        stores = (store for top in (common, *common.glob("worktrees/*"), *embedded) for store in _stores(top))
        return {**os.environ, "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(map(str, stores))}

    @cached_property
    def _reader(self) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self._root,
            env=self.environment if self.listing.submodules else None,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that Ctrl-C does not end it under a run that is winding down
        )
        weakref.finalize(self, _end, process)
        return process


def _stores(folder: Path) -> Iterator[Path]:
    """The object stores of a git folder and of the submodules under it, whose names may hold slashes."""
    if (folder / "HEAD").is_file():
        yield from [folder / "objects"] if (folder / "objects").is_dir() else []
        folder /= "modules"
    for child in folder.iterdir() if folder.is_dir() else ():
        yield from _stores(child)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()
