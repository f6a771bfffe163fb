"""A folder that holds exactly what a commit, merge or push brings in."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files.commits import Incoming, commit_of
from agenteval.files.git import ask, differences, git, index, run, untracked
from agenteval.files.objects import Objects

# git sets these for a hook. They would point every later command at the hook's own index and folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_WHOLE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")


@contextmanager
def checked_out(
    top: Path, change: Incoming, will_do: Callable[[str], bool] | None = None
) -> Iterator[tuple[Path, str]]:
    """A work tree that holds the change and nothing else, and the ref that it differs from.

    That is the user's own where possible, and otherwise a scratch one. The user's is never touched.
    If the user's holds the change and other edits besides, `will_do` gets the ref and says whether to use it anyway.
    """
    hidden = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
    try:
        if change.base and _is_usable(top, change.base, change.tree, will_do):
            yield top, change.base
        else:
            base = change.base or commit_of(top, git(top, "mktree").strip())
            with _scratch(top, base, change.tree) as folder:
                yield folder, "HEAD"
    finally:
        os.environ.update(hidden)


def _is_usable(top: Path, base: str, tree: str, will_do: Callable[[str], bool] | None) -> bool:
    if ask(top, "merge-base", base, "HEAD") != base or index(top).absent:
        return False
    if not (others := {*differences(top, tree), *untracked(top)}):
        return True
    return will_do is not None and others.isdisjoint(differences(top, base, tree)) and will_do(base)


@contextmanager
def _scratch(top: Path, base: str, tree: str) -> Iterator[Path]:
    parent = Path(tempfile.mkdtemp(prefix="agenteval-")).resolve()
    folder = parent / "tree" / (top.name or "repository")
    try:
        # With no checkout of its own, this runs none of the repository's checkout hooks.
        git(top, "worktree", "add", "--quiet", "--detach", "--no-checkout", str(folder), base)
        git(folder, *_WHOLE, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        _fill_submodules(folder, Objects(top, tree), parent / "index")
        yield folder
    finally:
        shutil.rmtree(parent, ignore_errors=True)
        with suppress(InputError):
            git(top, "worktree", "remove", "--force", str(folder))


def _fill_submodules(folder: Path, objects: Objects, spare_index: Path) -> None:
    """From what this clone has. Nothing is fetched, so a submodule that it lacks stays empty."""
    for name, commit in objects.listing.submodules.items():
        if name not in objects.listing.unfetched:
            env = {**objects.environment, "GIT_INDEX_FILE": str(spare_index)}
            run(folder, *_WHOLE, "read-tree", "--no-recurse-submodules", commit, env=env)
            run(folder, *_WHOLE, "checkout-index", "--all", f"--prefix={name}/", env=env)
