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
    from agenteval.core.ab_test.case import AbTestCase
    from agenteval.core.acceptance.verdict import AcceptanceCase
    from agenteval.core.battery.grading import BatteryCase
    from agenteval.core.calibrate.verdict import CalibrationCase
    from agenteval.core.errors import AgentevalError, InputError
    from agenteval.core.evaluate.verdict import EvaluateCase
    from agenteval.core.meta_eval.verdict import MetaEvalCase
    from agenteval.core.outcome.verdict import OutcomeCase
    from agenteval.core.result import Case, Finding, Output, RunResult, Summary
    from agenteval.core.rubric import Score
    from agenteval.core.stats.intervals import Estimate
    from agenteval.core.usage import Usage
    from agenteval.engine.runner import Interrupted
    from agenteval.files.config import Options
    from agenteval.workflows.ab_test.command import ab_test
    from agenteval.workflows.acceptance.command import acceptance
    from agenteval.workflows.battery.command import battery_run
    from agenteval.workflows.battery.conformance import battery_conformance
    from agenteval.workflows.calibrate.command import calibrate
    from agenteval.workflows.dispatch.command import dispatch
    from agenteval.workflows.evaluate.command import evaluate
    from agenteval.workflows.meta_eval.command import meta_eval
    from agenteval.workflows.outcome.command import outcome
    from agenteval.workflows.report.command import report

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
    "core.ab_test.case": ["AbTestCase"],
    "core.acceptance.verdict": ["AcceptanceCase"],
    "core.calibrate.verdict": ["CalibrationCase"],
    "core.errors": ["AgentevalError", "InputError"],
    "core.evaluate.verdict": ["EvaluateCase"],
    "core.battery.grading": ["BatteryCase"],
    "core.stats.intervals": ["Estimate"],
    "core.meta_eval.verdict": ["MetaEvalCase"],
    "core.outcome.verdict": ["OutcomeCase"],
    "core.result": ["Case", "Finding", "Output", "RunResult", "Summary"],
    "core.rubric": ["Score"],
    "core.usage": ["Usage"],
    "files.config": ["Options"],
    "workflows.ab_test.command": ["ab_test"],
    "workflows.acceptance.command": ["acceptance"],
    "workflows.outcome.command": ["outcome"],
    "workflows.battery.conformance": ["battery_conformance"],
    "workflows.battery.command": ["battery_run"],
    "workflows.calibrate.command": ["calibrate"],
    "engine.runner": ["Interrupted"],
    "workflows.dispatch.command": ["dispatch"],
    "workflows.evaluate.command": ["evaluate"],
    "workflows.meta_eval.command": ["meta_eval"],
    "workflows.report.command": ["report"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"agenteval.{module}"), name)
        raise AttributeError(f"module 'agenteval.api' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
