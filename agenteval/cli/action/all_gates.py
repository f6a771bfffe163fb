"""The action with no `command`: `agenteval check` on the event's change, or the merge of its shards."""

import json
from pathlib import Path
from typing import Any

from agenteval.cli.action.base import base_of
from agenteval.cli.action.github import GitHub
from agenteval.cli.action.labels import Labels, label_for
from agenteval.cli.action.machine import ref_with_history, set_up_sandbox
from agenteval.cli.action.step import annotate, given, is_true, refuse, set_output
from agenteval.cli.run_gates import check_change, merge_check, show_check
from agenteval.core.check import CheckResult, names_to_accept
from agenteval.core.errors import InputError, first_few
from agenteval.core.gate import SETTINGS
from agenteval.files.config import accepted, resolve_root
from agenteval.workflows.check.folder import write_folder

_MOST_SHARDS = 256  # GitHub's limit on a matrix
_FORK = (
    "A pull request from a fork gets no key, so this change is not measured. A maintainer can check it out, run "
    "`agenteval check --against BASE` with no --allow-commands, and then accept it."
)


def run_all_gates(results: Path, github: GitHub) -> tuple[int, bool]:
    """The check's exit status, and whether an outage is its only cause."""
    refuse(("without", "models"), "is for one command", "Add `command: ab-test`.")
    root = resolve_root(None)
    check = merge_check(Path(given("merge")), {}) if given("merge") else _run(root, github)
    if not given("shard") and not given("fan-out"):
        check.notes[:0] = _advice(check, github)
    show_check(check)
    if check.stopped:
        annotate("error", check.stopped.error or "")
    write_folder(check, root, results)
    set_output("calls", str(check.overall.usage.calls))
    if check.shards > 1:
        set_output("shards", json.dumps([f"{index}/{check.shards}" for index in range(1, check.shards + 1)]))
    status = check.exit_status()
    return status, status == 3 and check.exit_status(forgive_outage=True) == 0


def _run(root: Path, github: GitHub) -> CheckResult:
    fan_out = given("fan-out")
    if fan_out and not (fan_out.isdecimal() and 1 <= int(fan_out) <= _MOST_SHARDS):
        raise InputError(
            f"the input fan-out is '{fan_out}'", remedy=f"Write a number from 1 to {_MOST_SHARDS}."
        )
    named = given("against") or given("changed")
    base = ref_with_history(root, named) if named else base_of(github, root)
    labels = Labels(github, root, base)
    flags: dict[str, Any] = {
        "yes": True,
        "allow_commands": is_true("allow-commands"),
        "require_cases": is_true("require-cases") or None,
        "max_cost": given("max-cost") or None,
        "runner": given("runner") or None,
        "shard": given("shard") or None,
        "accept": [*accepted(None), *([SETTINGS] if labels.accept_settings() else [])],
    }
    if flags["allow_commands"]:
        set_up_sandbox(root)
    check = check_change(
        base, (), flags, attended=False, fan_out=int(fan_out or 0), more_accepted=labels.accepted
    )
    if check.budget_needed:
        check.notes.append(f"To allow the cost, give the action `max-cost: {check.budget_needed}`.")
    check.notes += labels.notes
    return check


def _advice(check: CheckResult, github: GitHub) -> list[str]:
    advice = []
    if github.is_fork and any(notice.error_kind == "no_key" for notice in check.obstacles):
        advice.append(_FORK)
    if github.pull_request:
        if names := names_to_accept(check.obstacles):
            labels = first_few([label_for(name) for name in names], 8)
            advice.append(f"To accept this, label the pull request: {labels}")
        notices = [notice for result in check.results for notice in result.notices]
        if any(notice.name == SETTINGS and not notice.accepted for notice in notices):
            advice.append(f"To use this change's settings, label the pull request: {label_for(SETTINGS)}")
    return advice
