"""Running the gates for a git hook, and choosing whether git goes on."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from typing import Any

from agenteval.cli import command_line
from agenteval.cli.run_gates import ask_on_terminal, gate_options, run_gate
from agenteval.cli.run_workflow import say_how
from agenteval.core.check import gate_obstacles, gate_status, names_to_accept
from agenteval.core.errors import InputError
from agenteval.core.result import RunResult
from agenteval.engine.accepting import require_known
from agenteval.files.config import Config, accepted, resolve_root
from agenteval.files.paths import find_root
from agenteval.reports.console import Screen
from agenteval.reports.views import write_junit
from agenteval.workflows.check.budget import Allowance, OverBudget
from agenteval.workflows.check.gates import VERSIONS, Change, Gate, configure_gates, prepare_gates, steps_of
from agenteval.workflows.hook.command import HOOK_GATES, incoming


def run_hook(names: Sequence[str], files: Sequence[str], flags: dict[str, Any], *, push: bool) -> int:
    """The first gate that stops git ends the hook, so its reason is the last thing on screen."""
    junit, results = flags.pop("junit"), list[RunResult[Any]]()
    rerun, allowance, known = _Rerun(flags, push=push), Allowance(ask_on_terminal), set[str]()
    try:
        steps, root = steps_of(names or HOOK_GATES), resolve_root(flags.get("root"))
        options = gate_options(flags)

        @cache
        def prepared(change: Change, count: int) -> list[Gate]:
            return prepare_gates(change, steps, replace(configure_gates(change, options), share=1 / count))

        def is_idle(change: Change) -> bool:
            with suppress(InputError):  # the fault may be in a file that is no part of the change
                return all(gate.is_idle for gate in prepared(change, 1))
            return False

        with closing(incoming(root, files, sys.stdin.read() if push else None, is_idle)) as changes:
            for number, (change, count) in enumerate(changes, 1):
                gates = prepared(change, count)
                config = gates[0].config
                known |= _names(change, gates, config)
                # The hooks of a repository's other roots see AGENTEVAL_ACCEPT too, and a name may be theirs.
                if number == count:
                    require_known(
                        config.accept if root == find_root(root) else flags.get("accept") or (), known
                    )
                allowance.agree(gates)
                for gate in gates:
                    if not (result := run_gate(gate, change, allowance, flags)):
                        continue
                    if gate.name != VERSIONS or result.cases or result.exit_code:
                        results.append(result)
                    if status := gate_status(result, forgive_outage=True):
                        rerun.after(result, allowance)
                        return status
                    if result.exit_code:
                        _warn(f"{result.command} could not judge everything.")
        return 0
    except OverBudget as error:
        results.append(RunResult(command="hook", exit_code=3, error=str(error), error_kind=error.kind))
        Screen(sys.stderr).line(("Error:", "bold red"), str(error))
        say_how("To allow the cost:", rerun.with_budget(error.enough))
        return 3
    except InputError as error:
        results.append(RunResult(command="hook", exit_code=2, error=str(error)))
        raise
    finally:
        try:
            write_junit({**flags, "junit": junit}, *results)
        except InputError as error:
            _warn(str(error))


def _names(change: Change, gates: Sequence[Gate], config: Config) -> set[str]:
    """pre-commit runs each gate as a hook of its own, and all of them see AGENTEVAL_ACCEPT."""
    names = {name for gate in gates for name in gate.names}
    others = [step for step in steps_of(HOOK_GATES) if step not in [gate.name for gate in gates]]
    if others and not names.issuperset(config.accept):
        names.update(*(gate.names for gate in prepare_gates(change, others, config)))
    return names


class _Rerun:
    """The commands that get past a stop: git's own if git ran the hook, and otherwise ours."""

    def __init__(self, flags: dict[str, Any], *, push: bool) -> None:
        self._given, self._budget_flag = flags.get("accept"), flags.get("max_cost") is not None
        self._push = push or "PRE_COMMIT_REMOTE_NAME" in os.environ
        self._by_git = self._push or "GIT_INDEX_FILE" in os.environ

    def after(self, result: RunResult[Any], allowance: Allowance) -> None:
        blocking = gate_obstacles(result, forgive_outage=True) if result.exit_code not in (2, 130) else []
        if any(notice.error_kind == "budget" for notice in blocking):
            say_how("To allow more:", self.with_budget(2 * max(round(allowance.limit or 0), 1)))
        if names := names_to_accept(blocking):
            say_how("To accept this:", self._accepting(names))

    def with_budget(self, dollars: int) -> str:
        if not self._by_git:
            return command_line.with_flags("--max-cost", str(dollars))
        if self._budget_flag:  # which a variable cannot override
            return f"give the hook --max-cost {dollars}"
        return self._git(AGENTEVAL_MAX_COST=str(dollars))

    def _accepting(self, names: Sequence[str]) -> str:
        if not self._by_git:
            return command_line.accepting(names, self._given)
        return self._git(AGENTEVAL_ACCEPT=",".join(dict.fromkeys([*accepted(None), *names])))

    def _git(self, **variables: str) -> str:
        earlier = {name: os.environ.get(name, "") for name in ("AGENTEVAL_MAX_COST", "AGENTEVAL_ACCEPT")}
        return command_line.git_command(push=self._push, **(earlier | variables))


def _warn(message: str) -> None:
    Screen(sys.stderr).line(("Warning:", "yellow"), f"{message} That does not stop git.")
