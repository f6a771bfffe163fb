"""What a commit, merge or push brings in, and a folder that holds exactly that."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files.git import ask, git, index, untracked

# git sets these for a hook. They would point every later command at the hook's own index and folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Incoming:
    """The files of `tree`, as a change from the commit `base`. With no base, all of them are new."""

    name: str
    base: str | None
    tree: str


def staged(top: Path) -> Incoming:
    """What is about to be committed, a merge's result included."""
    return Incoming("the staged change", _commit(top, "HEAD"), git(top, "write-tree").strip())


def pushed(top: Path, ref: str, local: str, remote: str) -> Incoming | None:
    """What moving `ref` from `remote` to `local` adds. None for a deletion, a tag, or nothing new."""
    commit = _commit(top, local)
    if commit is None or ref.startswith(("refs/tags/", "refs/notes/")):
        return None
    if known := _commit(top, remote):
        shared = [known]
    else:
        # A new branch starts where it leaves what the remotes already have.
        lines = git(top, "rev-list", "--boundary", commit, "--not", "--remotes").split()
        shared = [line[1:] for line in lines if line.startswith("-")] if lines else [commit]
    base = ask(top, "merge-base", commit, *shared) if shared else None
    return None if base == commit else Incoming(ref.removeprefix("refs/heads/"), base, commit)


@contextmanager
def checked_out(top: Path, change: Incoming) -> Iterator[tuple[Path, str]]:
    """A work tree that holds the change and nothing else, and the ref that it differs from.

    That is the user's own where possible, and otherwise a scratch one. The user's is never touched.
    """
    hidden = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
    try:
        if change.base and _is_work_tree(top, change.base, change.tree):
            yield top, change.base
        else:
            with _scratch(top, change.base or _empty_commit(top), change.tree) as folder:
                yield folder, "HEAD"
    finally:
        os.environ.update(hidden)


def _is_work_tree(top: Path, base: str, tree: str) -> bool:
    return (
        ask(top, "merge-base", base, "HEAD") == base
        and not index(top).absent
        and not git(top, "diff", "--name-only", "--ignore-submodules=dirty", tree, "--")
        and not untracked(top)
    )


@contextmanager
def _scratch(top: Path, base: str, tree: str) -> Iterator[Path]:
    parent = Path(tempfile.mkdtemp(prefix="agenteval-")).resolve()
    folder = parent / (top.name or "repository")
    try:
        # With no checkout of its own, this runs none of the repository's checkout hooks.
        git(top, "worktree", "add", "--quiet", "--detach", "--no-checkout", str(folder), base)
        whole = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
        git(folder, *whole, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        yield folder
    finally:
        shutil.rmtree(parent, ignore_errors=True)
        with suppress(InputError):
            git(top, "worktree", "remove", "--force", str(folder))


def _empty_commit(top: Path) -> str:
    who = ("-c", "user.name=agenteval", "-c", "user.email=agenteval@example.invalid")
    return git(top, *who, "commit-tree", "--no-gpg-sign", "-m", "Nothing", git(top, "mktree").strip()).strip()


def _commit(top: Path, name: str) -> str | None:
    return ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
