"""What a commit, merge or push brings in that is new."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agenteval.files.git import ask, commit_id, differences, git, run


@dataclass(frozen=True)
class Incoming:
    """The files of `tree`, as a change from the commit `base`. With no base, all of them are new."""

    name: str
    base: str | None
    tree: str


def staged(top: Path) -> Incoming:
    """What is about to be committed. Of a merge, that leaves out what came from a remote."""
    head, tree = commit_id(top, "HEAD"), git(top, "write-tree").strip()
    # While pre-merge-commit runs there is no MERGE_HEAD yet, and only these variables name the other side.
    sides = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    merged = [commit for name in sides or ["MERGE_HEAD"] if (commit := commit_id(top, name))]
    if head and merged:
        branch = ask(top, "symbolic-ref", "--quiet", "--short", "HEAD") or ""
        published = f"--remotes=*/{branch}" if _is_trunk(top, branch) else "--remotes"
        shared = [each for commit in merged for each in _shared(top, commit, [published])]
        head = _with_their_changes(top, head, tree, shared)
    return Incoming("the staged change", head, tree)


def pushed(top: Path, ref: str, local: str, remote: str) -> Incoming | None:
    """What moving `ref` from `remote` to `local` adds. None for a deletion, a tag, or nothing new."""
    commit, branch = commit_id(top, local), ref.removeprefix("refs/heads/")
    if commit is None or ref.startswith(("refs/tags/", "refs/notes/")):
        return None
    known = [each] if (each := commit_id(top, remote)) else []
    shared = _shared(top, commit, known if known and _is_trunk(top, branch) else [*known, "--remotes"])
    base = ask(top, "merge-base", commit, *shared) if shared else None
    if base == commit:
        return None
    return Incoming(branch, base and _with_their_changes(top, base, commit, shared, known), commit)


def commit_of(top: Path, tree: str, *parents: str) -> str:
    """A commit that no ref leads to, so git drops it in time."""
    who = ("-c", "user.name=agenteval", "-c", "user.email=agenteval@example.invalid")
    links = [word for parent in parents for word in ("-p", parent)]
    return git(top, *who, "commit-tree", "--no-gpg-sign", "-m", "Before the change", *links, tree).strip()


def _is_trunk(top: Path, branch: str) -> bool:
    """The trunk is the last gate, so there it counts for nothing that some other branch has a change."""
    defaults = git(top, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD").split()
    return branch in ("main", "master", *defaults)


def _shared(top: Path, commit: str, published: Sequence[str]) -> list[str]:
    """The newest commits in the history of `commit` that are published already."""
    lines = git(top, "rev-list", "--boundary", commit, "--not", *published).split()
    edge = [line[1:] for line in lines if line.startswith("-")] if lines else [commit]
    return git(top, "merge-base", "--independent", *edge).split() if len(edge) > 1 else edge


def _with_their_changes(
    top: Path, base: str, tree: str, merged: Sequence[str], replaced: Sequence[str] = ()
) -> str:
    """`base`, with each file that another commit changed and that `tree` has exactly as they left it.

    What only a `merged` commit changed is taken in any case, so that it does not matter which of them git
    chose as `base`. A file that they merely have does not count: going back to their older text is a change.
    """
    others = [other for other in dict.fromkeys([*merged, *replaced]) if other != base]
    final = differences(top, base, tree) if others else {}
    lines = []
    for other in others:
        fork = ask(top, "merge-base", base, other) or git(top, "mktree").strip()
        ours = differences(top, fork, base)
        for name, theirs in differences(top, fork, other).items():
            entry = (theirs.new_mode, theirs.new_id)
            kept = name in final and (final[name].new_mode, final[name].new_id) == entry
            if kept or (other in merged and name not in ours):
                lines.append(f"{theirs.new_mode} {theirs.new_id}\t{name}\0")
    if not lines:
        return base
    with tempfile.TemporaryDirectory(prefix="agenteval-") as folder:
        env = {**os.environ, "GIT_INDEX_FILE": f"{folder}/index"}
        run(top, "read-tree", "--no-sparse-checkout", base, env=env)
        run(top, "update-index", "-z", "--index-info", env=env, stdin=os.fsencode("".join(lines)))
        return commit_of(top, run(top, "write-tree", env=env).decode().strip(), base)
