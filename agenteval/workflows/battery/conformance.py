"""`battery conformance`: does the investigation protocol hold? It needs no model and no network."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from agenteval.core.result import Case, RunResult, Summary, tally
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Options, configure
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.invariants import INVARIANTS, Broken, Specimen


def battery_conformance(**options: Unpack[Options]) -> RunResult[Case]:
    """Check the protocol's eight invariants with the scripted driver. Each is a case, and any can fail the run."""
    return run_suite(build_suite(), configure(options))


def build_suite() -> Suite[Case]:
    return Suite(KIND, [_job(name, check, meaning) for name, (check, meaning) in INVARIANTS.items()])


def _job(name: str, check: Callable[[Specimen], None], meaning: str) -> Job[Case]:
    async def work(scope: Scope) -> Case:
        with tempfile.TemporaryDirectory(prefix="agenteval-") as scratch:
            specimen = Specimen(Path(scratch).resolve())
            try:
                check(specimen)
            except Broken as broken:
                return Case(id=name, status="fail", verdict="BROKEN", message=f"{meaning} But {broken}.")
        return Case(id=name, status="pass", verdict="HOLDS", message=meaning, notes=specimen.notes)

    return Job(Case(id=name, status="error", message=meaning), work)


def _summarize(cases: Sequence[Case], params: Mapping[str, Any]) -> Summary:
    return Summary(headline=tally(cases, passed="invariants hold", failed="broken"))


KIND = ResultKind("battery conformance", Case, _summarize)
