"""The little that agenteval asks of git."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agenteval.core.errors import InputError


def git(root: Path, *arguments: str) -> str:
    output = _run(root, arguments)
    # A list of names must lead back to the files, whatever bytes they hold.
    return os.fsdecode(output) if "-z" in arguments else output.decode(errors="replace")


def file_at(root: Path, commit: str, name: str) -> bytes:
    """`name` is relative to the root."""
    return _run(root, ("cat-file", "blob", f"{commit}:./{name}"))


def _run(root: Path, arguments: Sequence[str]) -> bytes:
    try:
        done = subprocess.run(
            ["git", "-c", "core.quotepath=off", *arguments],
            cwd=root,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            check=False,
        )
    except OSError:
        raise InputError("git could not be run", remedy="Install it and put it on PATH.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git {arguments[0]} failed" + (f" ({said})" if said else ""), file=root)
    return done.stdout


def in_repository(root: Path) -> bool:
    return any((folder / ".git").exists() for folder in (root, *root.parents))


def tracked(root: Path, folder: str) -> list[str]:
    """What git tracks at or under a folder, in any letter case."""
    return _names(git(root, "ls-files", "-z", "--", f":(icase){folder}")) if in_repository(root) else []


def merge_base(root: Path, ref: str) -> str:
    try:
        return git(root, "merge-base", "--end-of-options", ref, "HEAD").strip()
    except InputError as error:
        raise InputError(
            f"'{ref}' has no merge base with HEAD: {error.cause}",
            remedy="Name a branch or commit of this repository. In CI, fetch the history (fetch-depth: 0).",
        ) from None


def untracked(root: Path) -> list[str]:
    return _names(git(root, "ls-files", "-z", "--others", "--exclude-standard"))


def ignored(root: Path) -> set[Path]:
    """The ignored files, and the folders that hold nothing else. None outside a repository."""
    if not in_repository(root):
        return set()
    try:
        listing = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    except InputError:
        return set()
    return {root / name for name in _names(listing)}


class Index(NamedTuple):
    links: list[str]
    absent: list[str]  # left out of a sparse checkout, and so not deleted


def index(root: Path) -> Index:
    entries = [entry.split("\t", 1) for entry in _names(git(root, "ls-files", "-z", "-t", "--stage"))]
    return Index(
        [name for state, name in entries if state[2:].startswith("120000")],
        [name for state, name in entries if state[0] == "S" and not os.path.lexists(root / name)],
    )


def changed_since(root: Path, base: str) -> list[str]:
    """Files that differ from a commit, committed or not. A rename counts under both names."""
    differing = git(root, "diff", "-z", "--name-only", "--no-renames", "--relative", base, "--")
    return sorted({*_names(differing), *untracked(root)})


def _names(listing: str) -> list[str]:
    return [name for name in listing.split("\0") if name]
