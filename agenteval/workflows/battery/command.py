"""`battery run`: does this investigator find grounded answers, and decline when it should?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack, cast

from agenteval.core.battery.grading import BatteryCase
from agenteval.core.battery.metrics import MEASURES
from agenteval.core.battery.verdict import decide
from agenteval.core.errors import InputError, NotJudged, did_you_mean
from agenteval.core.models import ModelRef, resolve_model
from agenteval.core.records import as_list
from agenteval.core.result import RunResult
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath, bundled, named
from agenteval.library.index import Library
from agenteval.library.version import DEFAULT_MODEL, Version, load_agent
from agenteval.providers.base import ProviderError
from agenteval.providers.registry import open_provider
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import has_native_tools
from agenteval.trials.rounds import fixed, run_trials
from agenteval.workflows.battery.baseline import BaselineDriver
from agenteval.workflows.battery.cases import LabelledCase, case_ids, load_cases
from agenteval.workflows.battery.drivers import ClaudeCodeDriver, CommandDriver, Driver, ModelDriver
from agenteval.workflows.battery.investigation import Limits
from agenteval.workflows.battery.scripted import ScriptedDriver
from agenteval.workflows.battery.summary import summarize
from agenteval.workflows.battery.trial import MEANING, Investigator, plan_trials, run_trial

KIND = ResultKind("battery run", BatteryCase, summarize)

# Each driver, and the flag that says more about it.
DRIVERS = {
    "baseline": "",
    "scripted": "--script",
    "model": "--model",
    "claude-code": "--model",
    "command": "--command",
}
BASELINE = Investigator("baseline", BaselineDriver(), Limits())


def battery_run(  # type: ignore[misc]  # its max_steps is its own, and counts calls
    ids: str | Sequence[str] = (),
    *,
    driver: str | None = None,
    model: str | None = None,
    agent: str | None = None,
    script: StrPath | None = None,
    command: str | None = None,
    cases: StrPath | None = None,
    labels: StrPath | None = None,
    categories: str | Sequence[str] = (),
    tags: str | Sequence[str] = (),
    max_steps: int = Limits.steps,
    max_case_cost: float = Limits.cost_usd,
    check_meaning: bool | None = None,
    min_precision: float | None = None,
    min_correct_declines: float | None = None,
    min_conflict_recall: float | None = None,
    max_unsupported: float | None = None,
    min_answered: float | None = None,
    **options: Unpack[Options],
) -> RunResult[BatteryCase]:
    """Measure an investigator on the bundled cases, or on `cases` with `labels`, beside the baseline.

    `driver` follows from `model`, `script` or `command` if one is given, and is otherwise the baseline.
    `agent` names one of the repository's agents, whose instructions replace our prompt.
    Nothing fails the run but a missed threshold, each of which is a share from 0 to 1.
    """
    config = configure(cast(Options, options))
    if agent is not None and driver is None and script is None and command is None:
        driver = "model"
    driver = _driver_name(driver, {"--model": model, "--script": script, "--command": command})
    if agent is not None and DRIVERS[driver] != "--model":
        raise InputError(
            f"the {driver} driver does not take --agent", remedy="Use the model or claude-code driver."
        )
    version = None if agent is None else load_agent(Library.of(config), agent, tools=False)
    limits = _limits(config, max_steps, max_case_cost)
    thresholds = _thresholds(
        min_precision, min_correct_declines, min_conflict_recall, max_unsupported, min_answered
    )
    if cases and not labels:
        raise InputError("--cases needs --labels", remedy="Name the folder of labels for those cases.")
    folder = named(config.root, cases) if cases else bundled("battery", "cases")
    key = named(config.root, labels) if labels else bundled("battery", "labels")
    selected = load_cases(folder, key, as_list(ids), as_list(categories), as_list(tags))
    chosen = _model(config, driver, version.model if model is None and version else model)
    if check_meaning is None:
        check_meaning = (
            chosen is not None
            or options.get("judge") is not None
            or any(MEASURES[name].needs_judge for name in thresholds)
            or (driver == "command" and _judge_fault(config) is None)
        )
    plays = _driver(config, driver, chosen, version, script, command, folder)
    suite = build_suite(
        config, selected, Investigator(driver, plays, limits, check_meaning), chosen, thresholds, version
    )
    judged = any(call.label == MEANING for job in suite.jobs if isinstance(job, Job) for call in job.calls)
    if (
        judged
        and driver in ("claude-code", "command")
        and not config.dry_run
        and (fault := _judge_fault(config))
    ):
        # Another program has its own login, and would spend on every case before the judge was found to have none.
        raise NotJudged(
            f"The judge cannot be reached, so nothing was spent: {fault}. --no-check-meaning needs no judge."
        )
    return run_suite(suite, config)


def build_suite(
    config: Config,
    cases: Sequence[LabelledCase],
    investigator: Investigator,
    model: ModelRef | None,
    thresholds: Mapping[str, float],
    agent: Version | None = None,
) -> Suite[BatteryCase]:
    params = {
        "driver": investigator.name,
        "model": str(model) if model else None,
        **({"agent": agent.name} if agent else {}),
        "trials": config.settings.fixed_trials,
        "maxSteps": investigator.limits.steps,
        "maxCaseCost": investigator.limits.cost_usd,
        "checkMeaning": investigator.check_meaning,
        "thresholds": thresholds,
        "labelledBy": sorted({case.label.labelled_by for case in cases} - {""}),
    }
    jobs = [_job(config, investigator, case) for case in cases]
    warnings = _agent_warnings(agent) if agent else []
    return Suite(KIND, jobs, params, warnings, if_empty="No case meets all of those filters.")


def _agent_warnings(agent: Version) -> list[str]:
    said = [*(f"It {cause}." for cause in agent.missing), *agent.notes]
    if agent.tools:
        said.append(f"It gets the battery's five tools in place of its own: {', '.join(agent.tools)}.")
    return [f"{agent.name}: {each}" for each in said]


def _job(config: Config, investigator: Investigator, labelled: LabelledCase) -> Job[BatteryCase]:
    assignment, label = labelled.assignment, labelled.label
    target = assignment.target
    case = BatteryCase(
        id=assignment.id,
        status="error",
        gates=False,
        message=f"The {target.attribute} of the {target.kind} {target.name}.",
        target=target,
        category=label.category,
        tags=label.tags,
        expected=label.outcome,
        labelled_evidence=label.evidence,
    )

    async def work(scope: Scope) -> BatteryCase:
        ran = await run_trials(
            lambda n: run_trial(scope, f"trial{n}", investigator, labelled),
            fixed(config.settings.fixed_trials),
        )
        graded_alike = replace(BASELINE, check_meaning=investigator.check_meaning)
        baseline, _ = await run_trial(scope, "baseline", graded_alike, labelled)
        outputs = [output.model_copy(update={"trial": n}) for n, (_, output) in enumerate(ran, 1)]
        return decide(case.model_copy(update={"baseline": baseline, "outputs": outputs}), [t for t, _ in ran])

    repository = assignment.repository
    inputs = [target, repository.files, label, investigator.driver.inputs(assignment)]
    return Job(case, work, plan_trials(config, investigator, labelled), inputs)


def _driver_name(driver: str | None, given: Mapping[str, object]) -> str:
    flags = [flag for flag, value in given.items() if value is not None]
    if driver is None:
        driver = next(name for name, flag in DRIVERS.items() if flag == (flags[0] if flags else ""))
    if driver not in DRIVERS:
        remedy = f"{did_you_mean(driver, DRIVERS)} A program of your own goes in --command."
        raise InputError(f"there is no driver '{driver}'", remedy=remedy)
    for flag in flags:
        if flag != DRIVERS[driver]:
            raise InputError(
                f"the {driver} driver does not take {flag}", remedy="Drop it, or change --driver."
            )
    if DRIVERS[driver] in ("--script", "--command") and not str(given[DRIVERS[driver]] or "").strip():
        raise InputError(f"the {driver} driver needs {DRIVERS[driver]}", remedy="Add it.")
    return driver


def _model(config: Config, driver: str, model: str | None) -> ModelRef | None:
    model = DEFAULT_MODEL if model is None else model
    if driver != "claude-code":
        return config.model(model) if driver == "model" else None
    found = resolve_model(model, "claude-code", config.settings.tiers)
    if found.provider not in ("claude-code", "anthropic"):
        raise InputError(f"Claude Code cannot run {found}", remedy="Use --driver model for that.")
    return ModelRef("claude-code", found.name)


def _driver(
    config: Config,
    name: str,
    model: ModelRef | None,
    agent: Version | None,
    script: StrPath | None,
    command: str | None,
    cases: Path,
) -> Driver:
    if model:
        if name == "claude-code":
            return ClaudeCodeDriver(model, agent)
        return ModelDriver(model, agent, as_json=not has_native_tools(config, model))
    if script:
        return ScriptedDriver(named(config.root, script), case_ids(cases))
    return CommandDriver(command) if command else BASELINE.driver


def _judge_fault(config: Config) -> str | None:
    """Why the judge cannot be called, such as a missing key, or None."""
    try:
        open_provider(config.judge.provider).check()
    except ProviderError as error:
        return str(error)
    return None


def _limits(config: Config, steps: int, cost: float) -> Limits:
    if steps < 1:
        raise InputError(f"--max-steps is {steps}", remedy="Allow at least 1.")
    if not 0 < cost < math.inf:
        raise InputError(f"--max-case-cost is {cost:g}", remedy="Give an amount in dollars, above 0.")
    return Limits(steps, config.settings.trial_timeout, cost)


def _thresholds(*given: float | None) -> dict[str, float]:
    """The thresholds that are set, by name. They are given in the order of MEASURES."""
    thresholds = {name: limit for name, limit in zip(MEASURES, given, strict=True) if limit is not None}
    for name, limit in thresholds.items():
        if not 0 <= limit <= 1:
            raise InputError(
                f"{MEASURES[name].flag} is {limit:g}", remedy="Give a share from 0 to 1, such as 0.8."
            )
    return thresholds
