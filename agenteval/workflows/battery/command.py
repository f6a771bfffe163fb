"""`battery run`: does this investigator find grounded answers, and decline when it should?"""

import math
from collections.abc import Mapping, Sequence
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
from agenteval.engine.suite import Job, Kind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath, bundled, named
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
from agenteval.workflows.battery.trial import MEANING, Setup, plan_trials, run_trial

KIND = Kind("battery run", BatteryCase, summarize)

# Each driver, and the flag that says more about it.
DRIVERS = {
    "baseline": "",
    "scripted": "--script",
    "model": "--model",
    "claude-code": "--model",
    "command": "--command",
}
BASELINE = Setup("baseline", BaselineDriver(), Limits())


def battery_run(  # type: ignore[misc]  # its max_steps is its own, and counts calls
    ids: str | Sequence[str] = (),
    *,
    driver: str | None = None,
    model: str | None = None,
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
    Nothing fails the run but a missed threshold, each of which is a share from 0 to 1.
    """
    config = configure(cast(Options, options))
    driver = _driver_name(driver, {"--model": model, "--script": script, "--command": command})
    limits = _limits(config, max_steps, max_case_cost)
    thresholds = _thresholds(
        min_precision, min_correct_declines, min_conflict_recall, max_unsupported, min_answered
    )
    if cases and not labels:
        raise InputError("--cases needs --labels", remedy="Name the folder of labels for those cases.")
    folder = named(config.root, cases) if cases else bundled("battery", "cases")
    key = named(config.root, labels) if labels else bundled("battery", "labels")
    selected = load_cases(folder, key, as_list(ids), as_list(categories), as_list(tags))
    investigator = _investigator(config, driver, model)
    if check_meaning is None:
        check_meaning = investigator is not None or options.get("judge") is not None
    setup = Setup(
        driver, _driver(config, driver, investigator, script, command, folder), limits, check_meaning
    )
    suite = build_suite(config, selected, setup, investigator, thresholds)
    judged = any(call.label == MEANING for job in suite.jobs if isinstance(job, Job) for call in job.calls)
    if judged and driver in ("claude-code", "command") and not config.dry_run:
        _require_judge(config)
    return run_suite(suite, config)


def build_suite(
    config: Config,
    cases: Sequence[LabelledCase],
    setup: Setup,
    model: ModelRef | None,
    thresholds: Mapping[str, float],
) -> Suite[BatteryCase]:
    params = {
        "driver": setup.name,
        "model": str(model) if model else None,
        "trials": config.settings.fixed_trials,
        "maxSteps": setup.limits.steps,
        "maxCaseCost": setup.limits.cost_usd,
        "checkMeaning": setup.check_meaning,
        "thresholds": thresholds,
        "labelledBy": sorted({case.label.labelled_by for case in cases} - {""}),
    }
    jobs = [_job(config, setup, case) for case in cases]
    return Suite(KIND, jobs, params, if_empty="No case meets all of those filters.")


def _job(config: Config, setup: Setup, labelled: LabelledCase) -> Job[BatteryCase]:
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
        baseline, _ = await run_trial(scope, "baseline", BASELINE, labelled)
        ran = await run_trials(
            lambda n: run_trial(scope, f"trial{n}", setup, labelled), fixed(config.settings.fixed_trials)
        )
        outputs = [output.model_copy(update={"trial": n}) for n, (_, output) in enumerate(ran, 1)]
        return decide(case.model_copy(update={"baseline": baseline, "outputs": outputs}), [t for t, _ in ran])

    repository = assignment.repository
    inputs = [target, repository.files, label, setup.driver.inputs(assignment)]
    return Job(case, work, plan_trials(config, setup, labelled), inputs)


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


def _investigator(config: Config, driver: str, model: str | None) -> ModelRef | None:
    model = "sonnet" if model is None else model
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
    script: StrPath | None,
    command: str | None,
    cases: Path,
) -> Driver:
    if model:
        if name == "claude-code":
            return ClaudeCodeDriver(model)
        return ModelDriver(model, as_json=not has_native_tools(config, model))
    if script:
        return ScriptedDriver(named(config.root, script), case_ids(cases))
    return CommandDriver(command) if command else BASELINE.driver


def _require_judge(config: Config) -> None:
    """Another program has its own login, and would spend on every case before the judge was found to have none."""
    try:
        open_provider(config.judge.provider).check()
    except ProviderError as error:
        raise NotJudged(
            f"The judge cannot be reached, so nothing was spent: {error}. --no-check-meaning needs no judge."
        ) from None


def _limits(config: Config, steps: int, cost: float) -> Limits:
    if steps < 1:
        raise InputError(f"--max-steps is {steps}", remedy="Allow at least 1.")
    if not 0 < cost < math.inf:
        raise InputError(f"--max-case-cost is {cost:g}", remedy="Give an amount in dollars, above 0.")
    return Limits(steps, config.settings.trial_timeout, cost)


def _thresholds(*given: float | None) -> dict[str, float]:
    """`given` are in the order of MEASURES."""
    thresholds = {name: limit for name, limit in zip(MEASURES, given, strict=True) if limit is not None}
    for name, limit in thresholds.items():
        if not 0 <= limit <= 1:
            raise InputError(
                f"{MEASURES[name].flag} is {limit:g}", remedy="Give a share from 0 to 1, such as 0.8."
            )
    return thresholds
