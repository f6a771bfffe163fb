"""Every command, in the order of `--help`. Nothing of one is loaded until it is used."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agenteval.core.result import RunResult
    from agenteval.engine.suite import ResultKind

# The module that holds the command's function, and its KIND if it stores runs.
# None for a command that exists only on the command line.
COMMANDS = {
    "meta-eval": "workflows.meta_eval.command",
    "evaluate": "workflows.evaluate.command",
    "acceptance": "workflows.acceptance.command",
    "ab-test": "workflows.ab_test.command",
    "draft": "workflows.draft.command",
    "try": "workflows.try_skill.command",
    "battery run": "workflows.battery.command",
    "battery conformance": "workflows.battery.conformance",
    "scenario": "workflows.scenario.command",
    "outcome": "workflows.outcome.command",
    "dispatch": "workflows.dispatch.command",
    "calibrate": "workflows.calibrate.command",
    "report": "workflows.report.command",
    "runs": "workflows.runs.command",
    "init": "onboarding.init",
    "doctor": "onboarding.doctor",
    "check": None,
    "hook": None,
    "mcp": None,
}


def python_name(command: str) -> str:
    return "try_skill" if command == "try" else re.sub("[- ]", "_", command)  # `try` is a keyword


def function_of(command: str) -> "Callable[..., RunResult[Any]]":
    function: Callable[..., RunResult[Any]] = getattr(_module(command), python_name(command))
    return function


def kind_of(command: str) -> "ResultKind[Any] | None":
    """None unless this is a command that stores runs."""
    return getattr(_module(command), "KIND", None)


def _module(command: str) -> object:
    return import_module(f"agenteval.{home}") if (home := COMMANDS.get(command)) else None
