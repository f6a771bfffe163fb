"""The public Python. Every other module is private, and may change in any release.

Each workflow returns a `RunResult` whatever the verdict, and raises `InputError` for wrong input:

    from agenteval import api

    def test_specs_can_be_measured():
        api.acceptance("docs/changes").assert_passed()

Names load on first use, so importing this module costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agenteval.core.ab_case import AbTestCase
    from agenteval.core.acceptance import AcceptanceCase
    from agenteval.core.calibration import CalibrationCase
    from agenteval.core.errors import AgentevalError, InputError
    from agenteval.core.evaluation import EvaluateCase
    from agenteval.core.grading import BatteryCase
    from agenteval.core.intervals import Estimate
    from agenteval.core.meta_eval import MetaEvalCase
    from agenteval.core.outcome import OutcomeCase
    from agenteval.core.result import Case, Finding, Output, RunResult, Summary
    from agenteval.core.rubric import Score
    from agenteval.core.usage import Usage
    from agenteval.files.config import Options
    from agenteval.workflows.ab_test.gate import ab_test
    from agenteval.workflows.acceptance.gate import acceptance
    from agenteval.workflows.acceptance.outcome import outcome
    from agenteval.workflows.battery.conformance import battery_conformance
    from agenteval.workflows.battery.gate import battery_run
    from agenteval.workflows.calibrate.gate import calibrate
    from agenteval.workflows.driver import Interrupted
    from agenteval.workflows.evaluate.dispatch import dispatch
    from agenteval.workflows.evaluate.gate import evaluate
    from agenteval.workflows.meta_eval.gate import meta_eval
    from agenteval.workflows.stored import report

__all__ = [
    "AbTestCase",
    "AcceptanceCase",
    "AgentevalError",
    "BatteryCase",
    "CalibrationCase",
    "Case",
    "Estimate",
    "EvaluateCase",
    "Finding",
    "InputError",
    "Interrupted",
    "MetaEvalCase",
    "Options",
    "OutcomeCase",
    "Output",
    "RunResult",
    "Score",
    "Summary",
    "Usage",
    "ab_test",
    "acceptance",
    "battery_conformance",
    "battery_run",
    "calibrate",
    "dispatch",
    "evaluate",
    "meta_eval",
    "outcome",
    "report",
]

_HOMES = {
    "core.ab_case": ["AbTestCase"],
    "core.acceptance": ["AcceptanceCase"],
    "core.calibration": ["CalibrationCase"],
    "core.errors": ["AgentevalError", "InputError"],
    "core.evaluation": ["EvaluateCase"],
    "core.grading": ["BatteryCase"],
    "core.intervals": ["Estimate"],
    "core.meta_eval": ["MetaEvalCase"],
    "core.outcome": ["OutcomeCase"],
    "core.result": ["Case", "Finding", "Output", "RunResult", "Summary"],
    "core.rubric": ["Score"],
    "core.usage": ["Usage"],
    "files.config": ["Options"],
    "workflows.ab_test.gate": ["ab_test"],
    "workflows.acceptance.gate": ["acceptance"],
    "workflows.acceptance.outcome": ["outcome"],
    "workflows.battery.conformance": ["battery_conformance"],
    "workflows.battery.gate": ["battery_run"],
    "workflows.calibrate.gate": ["calibrate"],
    "workflows.driver": ["Interrupted"],
    "workflows.evaluate.dispatch": ["dispatch"],
    "workflows.evaluate.gate": ["evaluate"],
    "workflows.meta_eval.gate": ["meta_eval"],
    "workflows.stored": ["report"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"agenteval.{module}"), name)
        raise AttributeError(f"module 'agenteval.api' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
