"""`dispatch`: a graph of tasks, in which only accepted work flows on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from agenteval.core.errors import InputError
from agenteval.core.evaluate.verdict import EvaluateCase
from agenteval.core.result import RunResult, Summary
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath, named, shown
from agenteval.runs.scope import Scope
from agenteval.workflows.dispatch.plan import Plan
from agenteval.workflows.evaluate.assignment import Assignment, check_workers
from agenteval.workflows.evaluate.explanation import escalations
from agenteval.workflows.evaluate.loop import revise_until_accepted

_ENDINGS = {"fail": "was escalated", "skipped": "was not run", "error": "was not judged"}


def dispatch(
    plan: StrPath, *, worker: str | None = None, **options: Unpack[Options]
) -> RunResult[EvaluateCase]:
    """Run a plan's tasks, each through the revise loop. It passes when every task is accepted.

    `worker` is the model for tasks that name no worker of their own, in place of the plan's default.
    """
    config = configure(options)
    return run_suite(build_suite(config, plan, worker), config)


def build_suite(config: Config, plan: StrPath, worker: str | None = None) -> Suite[EvaluateCase]:
    if config.shard:
        raise InputError(
            "a plan cannot be sharded, because its tasks need one another", remedy="Run it whole."
        )
    path = named(config.root, plan)
    read = Plan(config, path, worker)
    finished: dict[str, EvaluateCase] = {}
    jobs = []
    for name, assignment in read.assignments.items():
        case = assignment.blank_case(name)
        case.file, case.line = shown(config.root, path), read.line(name)
        jobs.append(_job(config, assignment, case, finished))
    preflight = partial(check_workers, config, read.assignments.values())
    return Suite(
        KIND, jobs, warnings=read.warnings, publish=partial(escalations, config.root), preflight=preflight
    )


def _job(
    config: Config, assignment: Assignment, case: EvaluateCase, finished: dict[str, EvaluateCase]
) -> Job[EvaluateCase]:
    async def work(scope: Scope) -> EvaluateCase:
        # A task that raised left no entry.
        statuses = {name: finished[name].status if name in finished else "error" for name in case.needs}
        if lacking := [f"{name} {_ENDINGS[status]}" for name, status in statuses.items() if status != "pass"]:
            # A skipped task does not gate, or --strict would turn an outage upstream into exit 1.
            message = f"Not run, because {' and '.join(lacking)}."
            done = case.model_copy(update={"status": "skipped", "gates": False, "message": message})
        else:
            inputs = {name: finished[name].outputs[-1].text for name in case.needs}
            done = await revise_until_accepted(scope, replace(assignment, inputs=inputs), case)
        finished[case.id] = done
        return done

    inputs = [assignment.fingerprint(config), case.needs]
    return Job(case, work, assignment.planned(config), inputs, after=case.needs)


def _summarize(cases: Sequence[EvaluateCase], params: Mapping[str, Any]) -> Summary:
    counts = Counter(str(case.status) for case in cases)
    rest = [
        f"{counts[status]} {ending.removeprefix('was ')}"
        for status, ending in _ENDINGS.items()
        if counts[status]
    ]
    return Summary(headline=", ".join([f"{counts['pass']}/{len(cases)} accepted", *rest]))


KIND = ResultKind("dispatch", EvaluateCase, _summarize)
