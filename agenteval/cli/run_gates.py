"""Running several gates from the command line: the steps that the hook shares, and `check`."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from agenteval.cli import command_line
from agenteval.cli.run_workflow import options_from, problem_result, run_workflow, say_how
from agenteval.core.check import CheckResult, has_news, names_to_accept
from agenteval.core.errors import AgentevalError, InputError
from agenteval.core.gate import GATES
from agenteval.core.result import RunResult
from agenteval.engine.accepting import require_known
from agenteval.files.config import Config, Options, resolve_root
from agenteval.reports.console import Screen
from agenteval.reports.views import print_json_pieces, show, write_junit
from agenteval.runs.result_file import result_json
from agenteval.workflows.check.budget import Allowance, OverBudget, shard_count
from agenteval.workflows.check.gates import (
    Change,
    Gate,
    comparing_versions,
    configure_gates,
    prepare_gates,
    steps_of,
)

Flags = dict[str, Any]
# Gives further names to accept, once the gates are known.
MoreAccepted = Callable[[Change, Sequence[Gate], Config], Sequence[str]]
_SCREEN_FLAGS = ("json", "junit", "yes", "show_prompts")


def gate_options(flags: Flags) -> Options:
    options = options_from({name: value for name, value in flags.items() if name not in _SCREEN_FLAGS})
    return cast(Options, options | {"dry_run": bool(flags.get("dry_run") or flags.get("show_prompts"))})


def run_gate(gate: Gate, change: Change, allowance: Allowance, flags: Flags) -> RunResult[Any] | None:
    """Run and show a gate. None if it is skipped."""
    out, title = Screen(sys.stdout), (f"agenteval {gate.name}", "bold")
    if gate.suite is None:
        out.line(title, f"is skipped: {gate.skipped}")
        return None
    out.line(title, f"on {change.name}:")
    shown = {"root": change.home, "yes": flags.get("yes"), "show_prompts": flags.get("show_prompts")}
    command = gate.suite.kind.command
    return run_workflow(command, lambda **_: allowance.run(gate), {}, shown, advisory=False, among_gates=True)


def ask_on_terminal(question: str) -> bool:
    """git and pre-commit take a hook's standard input and output, so this opens the terminal itself."""
    with suppress(OSError):
        if sys.stderr.isatty():
            with Path("/dev/tty").open("r+b", buffering=0) as terminal:
                terminal.write(f"{question} [y/N] ".encode())
                return terminal.readline().strip().lower() in (b"y", b"yes")
    return False


def check_change(
    ref: str,
    names: Sequence[str],
    flags: Flags,
    *,
    attended: bool = True,
    fan_out: int = 0,
    more_accepted: MoreAccepted | None = None,
) -> CheckResult:
    """Run every gate to its end, whatever the others find.

    With `fan_out`, work that is worth several shards, up to that many, is only counted. Less runs as shard 1/1.
    """
    check = CheckResult()
    try:
        root = resolve_root(flags.get("root"))
        change = Change(
            f"the change from {ref[:8] if len(ref) >= 40 and ref.isalnum() else ref}", root, root, ref
        )
        config = configure_gates(change, gate_options({**flags, "shard": "1/1"} if fan_out else flags))
        config = comparing_versions(config)
        default = [name for name in GATES if name != "outcome" or config.settings.outcome.gate]
        gates = prepare_gates(change, steps_of(names or default), config)
        require_known(config.accept, {name for gate in gates for name in gate.names})
        if more_accepted:
            accept = (*config.accept, *more_accepted(change, gates, config))
            gates = [replace(gate, config=replace(gate.config, accept=accept)) for gate in gates]
        allowance = Allowance(lambda question: attended and ask_on_terminal(question))
        allowance.agree(gates)
        check.shards = shard_count(gates, fan_out) if fan_out else 1
        for gate in gates if check.shards == 1 else ():
            if result := run_gate(gate, change, allowance, flags):
                check.gates[gate.name] = result
                if result.exit_code == 130:
                    break
    except AgentevalError as error:
        check.stopped = problem_result("check", error)
        if isinstance(error, OverBudget):
            check.budget_needed = error.enough
    return check


def merge_check(folder: Path, flags: Flags) -> CheckResult:
    from agenteval.workflows.check.folder import merge_folders

    root = resolve_root(flags.get("root"))
    try:
        check = merge_folders(folder, root)
    except InputError as error:
        return CheckResult(stopped=problem_result("check", error))
    for name, result in check.gates.items():
        if has_news(result):
            Screen(sys.stdout).line((f"agenteval {name}", "bold"))
            show(result, root, as_json=False)
    return check


def show_check(check: CheckResult) -> None:
    out, overall = Screen(sys.stdout), check.overall
    out.line()
    for case in overall.cases:
        word, colour = {"pass": ("OK", "green"), "fail": ("FAILED", "red")}.get(
            case.status, ("NOT JUDGED", "magenta")
        )
        out.line((word, f"bold {colour}"), (f"{case.id}:", "bold"), case.message)
    out.line((overall.summary.headline, "bold"), (f"({overall.usage.text})", "dim"))
    for note in check.notes:
        out.line(note)


def run_check(arguments: Flags, flags: Flags) -> int:
    """`agenteval check`."""
    if ("against" in arguments) == ("merge" in arguments):
        raise InputError("check needs one of --against and --merge", remedy="Such as --against origin/main.")
    with redirect_stdout(sys.stderr if flags["json"] else sys.stdout):
        if "merge" in arguments:
            check = merge_check(arguments["merge"], flags)
        else:
            flags["require_cases"] = arguments.get("require_cases")
            check = check_change(arguments["against"], arguments.get("gate", ()), flags)
        if not gate_options(flags)["dry_run"]:
            show_check(check)
            write_junit(flags, *check.results)
            if out := arguments.get("out"):
                from agenteval.workflows.check.folder import write_folder

                write_folder(check, resolve_root(flags.get("root")), out)
    written = not flags["json"] or print_json_pieces([_as_json(check)])
    if check.budget_needed:
        say_how("To allow the cost:", command_line.with_flags("--max-cost", str(check.budget_needed)))
    if "against" in arguments and (names := names_to_accept(check.obstacles)):
        say_how("To accept this:", command_line.accepting(names, flags.get("accept")))
    return check.exit_status() or (0 if written else 3)


def _as_json(check: CheckResult) -> str:
    gates = {name: json.loads("".join(result_json(result))) for name, result in check.gates.items()}
    return json.dumps({**check.overall.model_dump(mode="json"), "gates": gates}, indent=2)
