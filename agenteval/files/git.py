"""The little that agenteval asks of git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agenteval.core.errors import InputError

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"  # their modes


def git(root: Path, *arguments: str) -> str:
    return run(root, *arguments).decode(errors="replace")


def names(root: Path, command: str, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
    """A listing whose names lead back to the files, whatever bytes they hold."""
    return os.fsdecode(run(root, command, "-z", *arguments, env=env)).split("\0")[:-1]


def ask(root: Path, *question: str) -> str | None:
    """git's one-line answer, or None if it has none."""
    try:
        return git(root, *question).strip()
    except InputError:
        return None


def commit_id(root: Path, name: str) -> str | None:
    return ask(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def run(root: Path, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            ["git", "-c", "core.quotepath=off", *arguments],
            cwd=root,
            capture_output=True,
            input=stdin,
            env=env,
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
    """Without our own store, which a CI cache restores without its .gitignore."""
    return names(root, "ls-files", "--others", "--exclude-standard", "--exclude=.agenteval/")


def ignored(root: Path) -> set[Path]:
    return {root / name for name in ignored_names(root)}


def ignored_names(root: Path) -> set[str]:
    """The ignored files, and the folders that hold nothing else. Outside a repository there are none."""
    try:
        listing = names(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    except InputError:
        return set()
    found = {name.rstrip("/") for name in listing}
    if "." in found:  # the root is itself ignored, so nothing in it is singled out
        return set()
    for folder in submodules(root) if (root / ".gitmodules").is_file() else ():
        if (root / folder / ".git").exists():
            found |= {f"{folder}/{name}" for name in ignored_names(root / folder)}
    # git also lists what is in a folder that holds nothing else. Someone who names that folder means it all.
    return {name for name in found if name.rpartition("/")[0] not in found}


def submodules(root: Path) -> list[str]:
    try:
        entries = names(root, "ls-files", "--stage")
    except InputError:
        return []
    return [entry.partition("\t")[2] for entry in entries if entry.startswith(SUBMODULE)]


class Index(NamedTuple):
    links: list[str]
    absent: list[str]  # left out of a sparse checkout, and so not deleted


def index(root: Path) -> Index:
    entries = [entry.split("\t", 1) for entry in names(root, "ls-files", "-t", "--stage")]
    return Index(
        [name for state, name in entries if state[2:].startswith(LINK)],
        [name for state, name in entries if state[0] == "S" and not os.path.lexists(root / name)],
    )


class Difference(NamedTuple):
    """One file between two trees."""

    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


def differences(root: Path, *trees: str) -> dict[str, Difference]:
    """Between two trees, or one and the files on disk. A rename counts under both names."""
    # A repository's own settings may tell git to overlook its submodules.
    plain = ("--raw", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none")
    fields = names(root, "diff", *plain, *trees, "--")
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {name: Difference(*about[1:].split()[:4]) for about, name in pairs}


def changed_since(root: Path, base: str) -> tuple[list[str], list[str]]:
    """The files that differ from a commit, committed or not, and the submodules that do."""
    differing = differences(root, base)
    files = [name for name, each in differing.items() if {each.old_mode, each.new_mode} - {SUBMODULE, ABSENT}]
    modules = [name for name, each in differing.items() if SUBMODULE in (each.old_mode, each.new_mode)]
    return sorted({*files, *untracked(root)}), modules


def blob_ids(root: Path, files: Sequence[str]) -> dict[str, str]:
    """The id that each file would have in a commit, with its line ends converted as git converts them."""
    plain = [name for name in files if name.isprintable()]
    paths = "".join(f"{root / name}\n" for name in plain)
    ids = run(root, "hash-object", "--stdin-paths", stdin=os.fsencode(paths)).decode().split()
    return dict(zip(plain, ids, strict=True))
