"""The public Python. Every other module is private, and may change in any release.

Each workflow returns a `RunResult` whatever the verdict, and raises `InputError` for wrong input:

    from agenteval import api

    def test_specs_can_be_measured():
        api.acceptance("docs/changes").assert_passed()

Names load on first use, so importing this module costs next to nothing.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agenteval.core.ab_test.case import AbTestCase as AbTestCase
    from agenteval.core.ab_test.skill import SkillVerdict as SkillVerdict
    from agenteval.core.acceptance.verdict import AcceptanceCase as AcceptanceCase
    from agenteval.core.battery.grading import BatteryCase as BatteryCase
    from agenteval.core.calibrate.verdict import CalibrationCase as CalibrationCase
    from agenteval.core.draft import DraftCase as DraftCase
    from agenteval.core.errors import AgentevalError as AgentevalError
    from agenteval.core.errors import InputError as InputError
    from agenteval.core.evaluate.verdict import EvaluateCase as EvaluateCase
    from agenteval.core.gate import Notice as Notice
    from agenteval.core.gate import Row as Row
    from agenteval.core.meta_eval.verdict import MetaEvalCase as MetaEvalCase
    from agenteval.core.outcome.verdict import OutcomeCase as OutcomeCase
    from agenteval.core.result import Case as Case
    from agenteval.core.result import Finding as Finding
    from agenteval.core.result import Output as Output
    from agenteval.core.result import RunResult as RunResult
    from agenteval.core.result import Summary as Summary
    from agenteval.core.rubric import Score as Score
    from agenteval.core.stats.intervals import Estimate as Estimate
    from agenteval.core.tried import TriedCase as TriedCase
    from agenteval.core.usage import Usage as Usage
    from agenteval.engine.runner import Interrupted as Interrupted
    from agenteval.files.config import Options as Options
    from agenteval.workflows.ab_test.command import ab_test as ab_test
    from agenteval.workflows.acceptance.command import acceptance as acceptance
    from agenteval.workflows.battery.command import battery_run as battery_run
    from agenteval.workflows.battery.conformance import battery_conformance as battery_conformance
    from agenteval.workflows.calibrate.command import calibrate as calibrate
    from agenteval.workflows.dispatch.command import dispatch as dispatch
    from agenteval.workflows.draft.command import draft as draft
    from agenteval.workflows.evaluate.command import evaluate as evaluate
    from agenteval.workflows.meta_eval.command import meta_eval as meta_eval
    from agenteval.workflows.outcome.command import outcome as outcome
    from agenteval.workflows.report.command import report as report
    from agenteval.workflows.runs.command import runs as runs
    from agenteval.workflows.runs.history import History as History
    from agenteval.workflows.runs.history import PastRun as PastRun
    from agenteval.workflows.scenario.command import scenario as scenario
    from agenteval.workflows.try_skill.command import try_skill as try_skill
else:
    # The imports above are the one list of public names: type checkers follow them, and we read them.
    _MODULES = {
        node.names[0].name: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.names[0].asname
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'agenteval.api' has no attribute '{name}'")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
