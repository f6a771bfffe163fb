"""The little that agenteval asks of git."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from agenteval.core.errors import InputError


def git(root: Path, *arguments: str) -> str:
    return run(root, *arguments).decode(errors="replace")


def names(root: Path, command: str, *arguments: str) -> list[str]:
    """A listing whose names lead back to the files, whatever bytes they hold."""
    return os.fsdecode(run(root, command, "-z", *arguments)).split("\0")[:-1]


def ask(root: Path, *question: str) -> str | None:
    """git's one-line answer, or None if it has none."""
    try:
        return git(root, *question).strip()
    except InputError:
        return None


def run(root: Path, *arguments: str) -> bytes:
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
    return names(root, "ls-files", "--", f":(icase){folder}") if in_repository(root) else []


def merge_base(root: Path, ref: str) -> str:
    try:
        return git(root, "merge-base", "--end-of-options", ref, "HEAD").strip()
    except InputError as error:
        raise InputError(
            f"'{ref}' has no merge base with HEAD: {error.cause}",
            remedy="Name a branch or commit of this repository. In CI, fetch the history (fetch-depth: 0).",
        ) from None


def untracked(root: Path) -> list[str]:
    return names(root, "ls-files", "--others", "--exclude-standard")


def ignored(root: Path) -> set[Path]:
    """The ignored files, and the folders that hold nothing else. Outside a repository there are none."""
    try:
        listing = names(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    except InputError:
        return set()
    return {root / name for name in listing}


class Index(NamedTuple):
    links: list[str]
    absent: list[str]  # left out of a sparse checkout, and so not deleted


def index(root: Path) -> Index:
    entries = [entry.split("\t", 1) for entry in names(root, "ls-files", "-t", "--stage")]
    return Index(
        [name for state, name in entries if state[2:].startswith("120000")],
        [name for state, name in entries if state[0] == "S" and not os.path.lexists(root / name)],
    )


def changed_since(root: Path, base: str) -> list[str]:
    """Files that differ from a commit, committed or not. A rename counts under both names."""
    differing = names(root, "diff", "--name-only", "--no-renames", "--relative", base, "--")
    return sorted({*differing, *untracked(root)})
