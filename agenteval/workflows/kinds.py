"""Each command's Kind, loaded only when one of its results is read."""

from importlib import import_module
from typing import Any

from agenteval.workflows.suite import Kind

HOMES = {
    "acceptance": "acceptance.gate",
    "outcome": "acceptance.outcome",
    "ab-test": "ab_test.gate",
    "meta-eval": "meta_eval.gate",
    "evaluate": "evaluate.gate",
    "dispatch": "evaluate.dispatch",
    "battery run": "battery.gate",
    "battery conformance": "battery.conformance",
    "calibrate": "calibrate.gate",
}


def kind_of(command: str) -> Kind[Any]:
    kind: Kind[Any] = import_module(f"agenteval.workflows.{HOMES[command]}").KIND
    return kind
