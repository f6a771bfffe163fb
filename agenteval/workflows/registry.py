"""The commands that store a run. Each is loaded only when it is run, or one of its results is read."""

from importlib import import_module
from typing import Any

from agenteval.engine.suite import Kind

COMMANDS = {
    "acceptance": "acceptance.command",
    "outcome": "outcome.command",
    "ab-test": "ab_test.command",
    "meta-eval": "meta_eval.command",
    "evaluate": "evaluate.command",
    "dispatch": "dispatch.command",
    "battery run": "battery.command",
    "battery conformance": "battery.conformance",
    "calibrate": "calibrate.command",
}


def kind_of(command: str) -> Kind[Any]:
    kind: Kind[Any] = import_module(f"agenteval.workflows.{COMMANDS[command]}").KIND
    return kind
