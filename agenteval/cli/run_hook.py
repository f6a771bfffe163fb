"""Running the gates for a git hook, and choosing whether git goes on."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, cast

from agenteval.cli.run_workflow import run_workflow
from agenteval.core.errors import InputError
from agenteval.core.result import RunResult
from agenteval.files.config import Options, resolve_root
from agenteval.reports.console import Screen
from agenteval.reports.views import write_junit
from agenteval.workflows.hook.command import VERSIONS, Checkout, checkouts, chosen_gates


def run_hook(names: Sequence[str], files: Sequence[str], flags: dict[str, Any], *, push: bool) -> int:
    """The first gate that stops git ends the hook, so its reason is the last thing on screen."""
    junit, results = flags.pop("junit"), []
    try:
        gates, root = chosen_gates(names), resolve_root(flags.get("root"))
        with closing(checkouts(root, files, sys.stdin.read() if push else None)) as each:
            for checkout in each:
                for result in _run_gates(gates, checkout, flags):
                    results.append(result)
                    if result.exit_code == 3:
                        _warn(f"{result.command} could not judge everything.")
                    elif result.exit_code:
                        return result.exit_code
        return 0
    except InputError as error:
        results.append(RunResult(command="hook", exit_code=2, error=str(error)))
        raise
    finally:
        try:
            write_junit({**flags, "junit": junit}, *results)
        except InputError as error:
            _warn(str(error))


def _run_gates(gates: Sequence[str], checkout: Checkout, flags: dict[str, Any]) -> Iterator[RunResult[Any]]:
    out, last_cost = Screen(sys.stdout), 0.0
    for gate in gates:
        title = (f"agenteval {gate}", "bold")
        try:
            unused = checkout.unused(gate, cast(Options, flags))
        except InputError:
            unused = None  # the gate will meet the same fault, and report it
        if unused:
            out.line(title, f"is skipped: {unused}")
            continue
        out.line(title, f"on {checkout.name}:")
        result = _run_gate(gate, checkout, flags, last_cost if gate == VERSIONS else 0)
        last_cost = result.usage.cost_usd or 0
        if gate != VERSIONS or result.cases or result.exit_code:
            yield result


def _run_gate(gate: str, checkout: Checkout, flags: dict[str, Any], spent: float) -> RunResult[Any]:
    def judge(**options: Any) -> RunResult[Any]:
        return checkout.judge(gate, cast(Options, options), spent)

    return run_workflow(gate, judge, {}, dict(flags), advisory=False, always_estimate=True)


def _warn(message: str) -> None:
    Screen(sys.stderr).line(("Warning:", "yellow"), f"{message} That does not stop git.")
