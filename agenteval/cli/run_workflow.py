"""Calling a workflow from the command line, showing what came of it, and choosing the exit status."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from agenteval.cli import command_line
from agenteval.core.check import suggested_names
from agenteval.core.errors import AgentevalError, InputError, describe, failure_kind
from agenteval.core.escape import encodable
from agenteval.core.result import RunResult
from agenteval.core.secrets import redact, secrets_in
from agenteval.files.config import resolve_root
from agenteval.reports.console import Screen
from agenteval.reports.progress import TerminalObserver
from agenteval.reports.terminal import ADVISORY
from agenteval.reports.views import print_json, show, write_junit
from agenteval.runs.observer import observed_by

# With no handler, Python would print the SDK's log lines among ours. ANTHROPIC_LOG still shows them.
logging.getLogger("anthropic").addHandler(logging.NullHandler())


def run_workflow(
    command: str,
    workflow: Callable[..., RunResult[Any]],
    arguments: dict[str, Any],
    flags: dict[str, Any],
    *,
    advisory: bool,
    among_gates: bool = False,
) -> RunResult[Any]:
    """A run that could not start gives a result too, with its error and exit status.

    `among_gates`, the estimate is always shown, and the caller says how to accept a failure.
    """
    as_json, prompts = flags.pop("json", False), flags.pop("show_prompts", False)
    if prompts:
        flags["dry_run"] = True
    observer = TerminalObserver(
        Screen(sys.stderr), assume_yes=flags.pop("yes", False), always_estimate=among_gates
    )
    try:
        try:
            with observed_by(observer):
                result = workflow(**arguments, **options_from(flags))
        except KeyboardInterrupt as interrupt:
            if not hasattr(interrupt, "result"):
                raise
            result = interrupt.result
    except (Exception, KeyboardInterrupt) as error:
        if os.environ.get("AGENTEVAL_DEBUG") and not isinstance(error, AgentevalError):
            raise
        result = problem_result(command, error)
        if result.exit_code == 3 and advisory:
            Screen(sys.stderr).line("Nothing was judged.", ADVISORY)
            result.exit_code = 0
        # A program that asked for JSON or JUnit gets it, even when the run never started.
        if as_json:
            print_json(result)
        with suppress(InputError):
            write_junit(flags, result)
        return result
    show(result, resolve_root(flags.get("root")), as_json=as_json, prompts=prompts)
    if not among_gates and "accept" in flags and (names := suggested_names(result)):
        say_how("To accept this:", command_line.accepting(names, flags["accept"]))
    return result


def say_how(purpose: str, command: str) -> None:
    Screen(sys.stderr).line((purpose, "bold"), command)


def problem_result(command: str, error: BaseException) -> RunResult[Any]:
    """Report why a run could not start, and give its result."""
    status = report_problem(error)
    return RunResult(
        command=command, exit_code=status, error=_describe(error), error_kind=failure_kind(error)
    )


def report_problem(error: BaseException) -> int:
    """Say in one line why there is no result. Returns the exit status."""
    Screen(sys.stderr).line(("Error:", "bold red"), _describe(error))
    return 130 if isinstance(error, KeyboardInterrupt) else 2 if isinstance(error, InputError) else 3


def _describe(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    text = describe(error).replace(f"{Path.cwd()}{os.sep}", "") if Path.cwd().name else describe(error)
    hint = "" if isinstance(error, AgentevalError) else " AGENTEVAL_DEBUG=1 shows where."
    return encodable(redact(text + hint, secrets_in(os.environ)))


def options_from(flags: dict[str, Any]) -> dict[str, Any]:
    options = dict(flags)
    if options.pop("no_cache", False):
        options["cache"] = False
    for mapping in options.pop("tier", None) or ():
        tier, equals, model = mapping.partition("=")
        if not equals or not model:
            raise InputError(f"--tier is '{mapping}'", remedy="Write TIER=MODEL, such as opus=openai:llama3.")
        options.setdefault("tiers", {})[tier] = model
    return options
