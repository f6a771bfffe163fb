"""`hook`: exactly what a commit, merge or push brings in."""

import os
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.files import commits
from agenteval.files.checkout import checked_out
from agenteval.files.git import differences, in_repository
from agenteval.files.paths import find_root
from agenteval.workflows.check.gates import Change

# `outcome` is left out: it needs a branch's whole diff, and a push brings only the newest commits.
HOOK_GATES = ("acceptance", "meta-eval", "ab-test")


def incoming(
    root: Path, files: Sequence[str], pushes: str | None, is_idle: Callable[[Change], bool]
) -> Generator[tuple[Change, int], None, None]:
    """Each change to be judged, and how many there are. Its files are there until the next is asked for.

    `pushes` is what git gives a pre-push hook. pre-commit reads that itself, and sets variables instead.
    `is_idle` says that a change affects no gate. If that holds with the user's other edits, no checkout is made.
    """
    if not in_repository(root):
        raise InputError("this is not in a git repository", file=root, remedy="Run it from a git hook.")
    top, variable = find_root(root), os.environ.get
    if pushes is not None:
        lines = enumerate(pushes.splitlines(), 1)
        changes = [commits.pushed(top, *_update(line, number)) for number, line in lines if line.strip()]
    elif local := variable("PRE_COMMIT_TO_REF") or variable("PRE_COMMIT_LOCAL_BRANCH"):
        ref = variable("PRE_COMMIT_REMOTE_BRANCH", local)
        changes = [commits.pushed(top, ref, local, variable("PRE_COMMIT_FROM_REF", ""))]
    elif files and not variable("GIT_INDEX_FILE"):  # which git sets when it is about to commit
        yield Change("the files named", root, root, "HEAD", tuple(files)), 1
        return
    else:
        changes = [commits.staged(top)]
    distinct = {(each.base, each.tree): each for each in changes if each}.values()
    # What differs only outside the root needs no checkout.
    judged = [each for each in distinct if each.base is None or differences(root, each.base, each.tree)]
    for change in judged:

        def will_do(base: str, name: str = change.name) -> bool:
            return is_idle(Change(name, root, root, base))

        with checked_out(top, change, will_do) as (folder, base):
            inner = folder / root.relative_to(top)
            inner.mkdir(parents=True, exist_ok=True)
            yield Change(change.name, inner, root, base), len(judged)


def _update(line: str, number: int) -> tuple[str, str, str]:
    fields = line.rsplit(maxsplit=3)
    if len(fields) != 4:
        raise InputError(
            "this is not LOCAL_REF LOCAL_SHA REMOTE_REF REMOTE_SHA",
            file="standard input",
            line=number,
            remedy="--push is for git's pre-push hook.",
        )
    return fields[2], fields[1], fields[3]
