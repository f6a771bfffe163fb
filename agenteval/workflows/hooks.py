"""`hook`: the gates, run on exactly what a commit, merge or push brings in."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.result import RunResult
from agenteval.files import commits
from agenteval.files.commits import Incoming
from agenteval.files.config import Options, configure
from agenteval.files.git import in_repository
from agenteval.files.paths import find_root
from agenteval.runs.store import STORE
from agenteval.workflows.changes import Changes

GATES = ("acceptance", "meta-eval", "ab-test")  # the cheapest first


@dataclass(frozen=True)
class Subject:
    """Where a change can be judged. Evidence and the cache stay under `home`, the user's own root.

    `files` replace the diff when pre-commit was asked for files that are not part of any change.
    """

    name: str
    root: Path
    home: Path
    ref: str
    files: Sequence[str] = ()

    def unused(self, gate: str) -> str | None:
        """Why this gate has nothing to do here, if that is so."""
        if gate != "meta-eval":
            return None
        from agenteval.workflows.meta_eval.catalog import load_catalog
        from agenteval.workflows.meta_eval.team import Team

        config = configure({"root": self.root})
        team, changes = Team.of(config), Changes.since(config, self.ref)
        roles = {role for entry in load_catalog(config).entries.values() for role in entry.scenario.reviewers}
        # Deleting the reviewers must not be a way to turn the gate off.
        edited = (name for role in roles for name in team.affected(role, {}, changes))
        if any(map(team.role_file, roles)) or any(name.startswith(f"{team.folder}/") for name in edited):
            return None
        return f"{team.folder} holds no role that a scenario tests"

    def judge(self, gate: str, options: Options) -> RunResult[Any]:
        try:
            return self._judge(gate, {**options, "root": self.root, "store": self.home})
        except InputError as error:
            # A scratch checkout is gone by the time anyone reads this.
            raise InputError(str(error).replace(f"{self.root}{os.sep}", "")) from None

    def _judge(self, gate: str, options: Options) -> RunResult[Any]:
        if gate == "acceptance":
            from agenteval.workflows.acceptance.gate import acceptance

            return acceptance(
                self.files, changed=None if self.files else self.ref, only_specs=True, **options
            )
        if gate == "meta-eval":
            from agenteval.workflows.meta_eval.gate import meta_eval

            return meta_eval(changed=self.ref, **options)
        from agenteval.workflows.ab_test.gate import ab_test

        # Repositories track the usual results folder, and a hook must change no tracked file.
        return ab_test(changed=self.ref, out=self.home / STORE / "ab-test", **options)


def chosen_gates(names: Sequence[str]) -> list[str]:
    for name in names:
        if name not in GATES:
            raise InputError(f"'{name}' is not a gate that a hook runs", remedy=did_you_mean(name, GATES))
    return [gate for gate in GATES if gate in names or not names]


def incoming(root: Path, pushes: str | None, environment: Mapping[str, str]) -> list[Incoming]:
    """`pushes` is what git gives a pre-push hook. pre-commit reads that itself, and sets variables instead."""
    if not in_repository(root):
        raise InputError("this is not in a git repository", file=root, remedy="Run it from a git hook.")
    top = find_root(root)
    if pushes is not None:
        updates = [
            _update(line, number) for number, line in enumerate(pushes.splitlines(), 1) if line.strip()
        ]
    elif local := environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH"):
        ref = environment.get("PRE_COMMIT_REMOTE_BRANCH", local)
        updates = [(ref, local, environment.get("PRE_COMMIT_FROM_REF", ""))]
    else:
        return [commits.staged(top)]
    changes = filter(None, (commits.pushed(top, *update) for update in updates))
    return list({(change.base, change.tree): change for change in changes}.values())


@contextmanager
def subject_of(root: Path, change: Incoming, files: Sequence[str]) -> Iterator[Subject]:
    top = find_root(root)
    if files and not commits.names_in(top, change).issuperset(files):
        yield Subject("the files named", root, root, change.base or "HEAD", files)
        return
    with commits.checked_out(top, change) as (folder, ref):
        inner = folder / root.relative_to(top)
        inner.mkdir(parents=True, exist_ok=True)
        yield Subject(change.name, inner, root, ref)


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
