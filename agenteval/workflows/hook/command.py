"""`hook`: the gates, run on exactly what a commit, merge or push brings in."""

import os
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.result import RunResult
from agenteval.engine.changes import Changes
from agenteval.files import commits
from agenteval.files.checkout import checked_out
from agenteval.files.config import Options, configure
from agenteval.files.git import in_repository
from agenteval.files.paths import find_root, inside
from agenteval.runs.store import STORE

GATES = ("acceptance", "meta-eval", "ab-test")  # the cheapest first
VERSIONS = "ab-test --against"  # the second step of the ab-test gate


@dataclass(frozen=True)
class Checkout:
    """Where a change can be judged. Evidence and the cache stay under `home`, the user's own root.

    `files` replace the diff when a person, and not git, started the hook: `pre-commit run --all-files`.
    """

    name: str
    root: Path
    home: Path
    ref: str
    files: Sequence[str] = ()

    def unused(self, gate: str, options: Options) -> str | None:
        """Why this gate has nothing to do here, if that is so."""
        if gate == VERSIONS and not configure({"root": self.root}).settings.ab_test.hook_compares_versions:
            return "ab_test.hook_compares_versions is off."
        if gate != "meta-eval":
            return None
        from agenteval.workflows.meta_eval.check import why_unused

        config = configure({"root": self.root, "require_cases": options.get("require_cases")})
        return why_unused(config, Changes.since(config, self.ref))

    def judge(self, gate: str, options: Options, spent: float = 0) -> RunResult[Any]:
        """`spent` is what the gate's earlier step took from the budget."""
        options = {**options, "root": self.root, "store": self.home}
        try:
            if spent and (budget := configure(options).settings.max_cost) is not None:
                options["max_cost"] = max(budget - spent, 0)
            return self._judge(gate, options)
        except InputError as error:
            # A scratch checkout is gone by the time anyone reads this.
            raise InputError(str(error).replace(f"{self.root}{os.sep}", "")) from None

    def _judge(self, gate: str, options: Options) -> RunResult[Any]:
        if gate == "acceptance":
            from agenteval.workflows.acceptance.command import acceptance

            return acceptance(
                self.files, changed=None if self.files else self.ref, only_specs=True, **options
            )
        if gate == "meta-eval":
            from agenteval.workflows.meta_eval.command import meta_eval

            return meta_eval(changed=self.ref, **options)
        from agenteval.engine.runner import run_suite
        from agenteval.workflows.ab_test.command import build_suite
        from agenteval.workflows.ab_test.options import Comparison

        config = configure(options)
        headings = Comparison("headings", config.settings.ab_test.margin, in_hook=True)
        if gate == VERSIONS:
            return run_suite(build_suite(config, replace(headings, mode="against", against=self.ref)), config)
        # Repositories track the usual results folder, and a hook must change no tracked file.
        out = inside(self.home, f"{STORE}/ab-test")
        return run_suite(build_suite(config, headings, changed=self.ref, out=out), config)


def chosen_gates(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in GATES:
            raise InputError(f"'{name}' is not a gate that a hook runs", remedy=did_you_mean(name, GATES))
    chosen = [gate for gate in GATES if gate in names or not names]
    return [*chosen, VERSIONS] if "ab-test" in chosen else chosen


def checkouts(root: Path, files: Sequence[str], pushes: str | None) -> Generator[Checkout, None, None]:
    """Each change to be judged. Its files are there until the next is asked for.

    `pushes` is what git gives a pre-push hook. pre-commit reads that itself, and sets variables instead.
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
        yield Checkout("the files named", root, root, "HEAD", files)
        return
    else:
        changes = [commits.staged(top)]
    for change in {(each.base, each.tree): each for each in changes if each}.values():
        with checked_out(top, change) as (folder, base):
            inner = folder / root.relative_to(top)
            inner.mkdir(parents=True, exist_ok=True)
            yield Checkout(change.name, inner, root, base)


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
