"""The gates of one change, made ready to run. Nothing here calls a model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.gate import GATES
from agenteval.engine.accepting import names_in, verdicts_in
from agenteval.engine.changes import Changes
from agenteval.engine.queued_cases import QueuedCase, queue_cases
from agenteval.engine.suite import Suite
from agenteval.files import git
from agenteval.files.checkout import checked_out
from agenteval.files.commits import Incoming
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import find_root, inside, lineage
from agenteval.files.source import Tree
from agenteval.runs.store import STORE

DEFAULT_BUDGET = 5.0  # US dollars for all the gates together
VERSIONS = "ab-test --against"  # the second step of the ab-test gate
STEPS = ("acceptance", "meta-eval", "ab-test", VERSIONS, "outcome")  # in the order in which they run


@dataclass(frozen=True)
class Change:
    """The files under `root`, as a change from `ref`. Evidence and the store are under `home`, the user's root.

    `files` replace the diff when a person, and not git, started the hook: `pre-commit run --all-files`.
    """

    name: str
    root: Path
    home: Path
    ref: str
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Gate:
    """One of `STEPS`, with what it would run. With no `suite`, `skipped` says why."""

    name: str
    config: Config
    suite: Suite[Any] | None = None
    skipped: str = ""

    @cached_property
    def queued_cases(self) -> list[QueuedCase]:
        return queue_cases(self.suite) if self.suite else []

    @property
    def names(self) -> set[str]:
        """Those that --accept takes."""
        return names_in(self.suite) if self.suite else set()

    @property
    def is_idle(self) -> bool:
        """Whether it has nothing to judge or to say."""
        suite = self.suite
        return not (
            self.config.notices
            or (suite and (suite.jobs or suite.notices or suite.warnings or suite.breaches))
        )

    @property
    def samples(self) -> bool:
        """Whether it runs trials, and so can block by chance."""
        return bool(self.suite and not self.suite.kind.advisory) and any(
            each.works for each in self.queued_cases
        )


def steps_of(names: Sequence[str]) -> list[str]:
    """The steps of the gates that --gate names."""
    for name in names:
        if name not in GATES:
            raise InputError(f"'{name}' is not a gate", remedy=did_you_mean(name, GATES))
    return [step for step in STEPS if step.split()[0] in names]


def configure_gates(change: Change, options: Options) -> Config:
    options = {**options, "root": change.root, "store": change.home}
    has_history = not change.files or git.commit_id(change.root, change.ref)
    try:
        config = configure(options, change.ref if has_history else None, budget=DEFAULT_BUDGET)
    except InputError as error:
        raise _from_root(error, change) from None
    return replace(config, among_gates=True)


def comparing_versions(config: Config) -> Config:
    """`ab_test.hook_compares_versions` spares a local hook the cost. `check` is the last gate, and always compares."""
    ab_test = config.settings.ab_test.model_copy(update={"hook_compares_versions": True})
    return replace(config, settings=config.settings.model_copy(update={"ab_test": ab_test}))


def prepare_gates(change: Change, steps: Sequence[str], config: Config) -> list[Gate]:
    """Those that sample share the chance of a false block. Only one reports on the settings."""
    gates = [_gate(change, step, config) for step in steps]
    if (count := sum(gate.samples for gate in gates)) > 1:
        shared = replace(config, share=config.share / count)
        gates = [_gate(change, gate.name, shared) if gate.samples else gate for gate in gates]
    first = max(gates, key=lambda gate: (bool(gate.queued_cases), bool(gate.suite)))
    return [
        gate if gate is first else replace(gate, config=replace(gate.config, notices=())) for gate in gates
    ]


def names_changed_since(commit: str, change: Change, gates: Sequence[Gate], config: Config) -> set[str]:
    """The names of what differs between HEAD and `commit`, which may be on any branch.

    The gates say what they would test. A subject's own files count too, since `commit` may exempt it from its tests.
    """
    top, edited = find_root(change.root), git.differences(change.root, commit, "HEAD")
    touched = {path for name in edited for path in lineage(name)}
    route = Tree(change.root).route
    names = {
        name
        for gate in gates
        for case in (verdicts_in(gate.suite) if gate.suite else ())
        if case.file and not touched.isdisjoint(route(case.file.removesuffix("/SKILL.md")))
        for name in case.names
    }
    with checked_out(top, Incoming(change.name, commit, git.commit_id(top, "HEAD") or "")) as (folder, ref):
        since = replace(change, root=folder / change.root.relative_to(top), ref=ref)
        config = replace(config, root=since.root, base=commit)
        return names.union(*(_gate(since, gate.name, config).names for gate in gates))


def _gate(change: Change, step: str, config: Config) -> Gate:
    try:
        if reason := _why_skipped(change, step, config):
            return Gate(step, config, skipped=reason)
        return Gate(step, config, _suite(change, step, config))
    except InputError as error:
        raise _from_root(error, change) from None


def _from_root(error: InputError, change: Change) -> InputError:
    """A scratch checkout is gone by the time anyone reads the message."""
    return InputError(str(error).replace(f"{change.root}{os.sep}", ""))


def _why_skipped(change: Change, step: str, config: Config) -> str | None:
    if step == VERSIONS and not config.settings.ab_test.hook_compares_versions:
        return "ab_test.hook_compares_versions is off."
    if step == "meta-eval":
        from agenteval.workflows.meta_eval.checkups import why_unused

        return why_unused(config, Changes.since(config, change.ref))
    return None


def _suite(change: Change, step: str, config: Config) -> Suite[Any]:
    if step == "acceptance":
        from agenteval.workflows.acceptance import command as acceptance

        changed = None if change.files else change.ref
        return acceptance.build_suite(config, change.files, changed=changed, only_specs=True)
    if step == "meta-eval":
        from agenteval.workflows.meta_eval import command as meta_eval

        return meta_eval.build_suite(config, ["all"], changed=change.ref)
    if step == "outcome":
        from agenteval.workflows.outcome import command as outcome

        return outcome.changed_suite(config, change.ref)
    from agenteval.workflows.ab_test.command import build_suite
    from agenteval.workflows.ab_test.options import ComparisonOptions

    headings = ComparisonOptions("headings", config.settings.ab_test.margin)
    if step == VERSIONS:
        return build_suite(config, replace(headings, mode="against", against=change.ref))
    # Repositories track the usual results folder, and a gate must change no tracked file.
    return build_suite(config, headings, changed=change.ref, out=inside(change.home, f"{STORE}/ab-test"))
