"""`doctor`: find what would stop a run, before a run finds it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from agenteval.cases.reading import definition_files
from agenteval.core import limits
from agenteval.core.checkup import Checkup
from agenteval.core.errors import InputError, NotJudged, first_few
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect, read_object
from agenteval.core.result import Case, Finding, RunResult, Summary, tally
from agenteval.core.schema import closed_object
from agenteval.core.secrets import redact
from agenteval.core.usage import Tokens, plural
from agenteval.engine.untested import check_library
from agenteval.files.config import Config, Options, configure, resolve_root
from agenteval.files.paths import shown
from agenteval.files.settings import SETTINGS_FILE
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.onboarding.result import unstored_result
from agenteval.providers.base import ProviderError
from agenteval.providers.registry import EXTRAS, is_installed, open_provider
from agenteval.runs.gateway import Gateway
from agenteval.runs.observer import current_observer
from agenteval.runs.prices import Prices
from agenteval.runs.questions import shaped
from agenteval.workflows.ab_test.checkups import (
    check_definition,
    check_suites,
    check_trials,
    definition_models,
)
from agenteval.workflows.acceptance.sections import Spec, heading_names
from agenteval.workflows.acceptance.specs import specs_under
from agenteval.workflows.meta_eval.checkups import check_scenarios, check_team, list_roles, reviewer_models
from agenteval.workflows.meta_eval.tested import tested_files

_EXTRAS = {**EXTRAS, "mcp": ("mcp",)}


def doctor(*, call: bool = False, **options: Unpack[Options]) -> RunResult[Case]:
    """A case for each thing checked. Nothing is spent unless `call` asks for one test call to the judge."""
    root = resolve_root(options.get("root"))
    try:
        config = configure(options)
        judge = config.judge
    except InputError as error:
        cases = [_case(root, "settings", Checkup("", [error]))]
    else:
        cases = [_case(root, name, _run(check, config)) for name, check in CHECKS.items()]
        if call:
            cases.append(asyncio.run(_test_call(config, judge)))
    headline = tally(cases, passed="checks passed").replace("inconclusive", "with a warning")
    return unstored_result("doctor", cases, Summary(headline=headline), options)


def _run(check: Callable[[Config], Checkup], config: Config) -> Checkup:
    try:
        return check(config)
    except InputError as error:
        return Checkup("", [error])


def _case(root: Path, name: str, checked: Checkup) -> Case:
    case = Case(id=name, status="pass" if checked.applies else "skipped", message=checked.message)
    case.notes += checked.notes
    if checked.warns:
        case.status, case.verdict, case.gates = "inconclusive", "WARNING", False
    for problem in checked.problems:
        message = str(InputError(problem.cause, remedy=problem.remedy))
        file = shown(root, Path(problem.file)) if problem.file else None
        case.findings.append(Finding(target="", message=message, file=file, line=problem.line))
    if case.findings:
        case.status, case.message = "fail", f"{plural(len(case.findings), 'problem')}."
    return case


def _settings(config: Config) -> Checkup:
    folder = config.settings.report_templates
    if folder and not (config.root / folder).is_dir():
        cause = f"report_templates is '{folder}', and there is no such folder"
        raise InputError(cause, file=SETTINGS_FILE, remedy="Create it, or remove the setting.")
    found = (config.root / SETTINGS_FILE).exists()
    return Checkup(f"{SETTINGS_FILE} is valid." if found else "The defaults are in use.")


def _extras(config: Config) -> Checkup:
    have = {extra: all(map(is_installed, packages)) for extra, packages in _EXTRAS.items()}
    states = (f"{extra} {'installed' if there else 'not installed'}" for extra, there in have.items())
    return Checkup(f"{', '.join(states)}.")


def _credentials(config: Config) -> Checkup:
    """Those of every provider that some command would call."""
    judge, problems, notes = config.judge, [], []
    models = [judge]
    for named_models in (definition_models, reviewer_models):
        with suppress(InputError):  # a faulty file is reported under its own check
            models += named_models(config)
    for name in dict.fromkeys(model.provider for model in models):
        try:
            open_provider(name).check()
        except ProviderError as error:
            problems.append(InputError(redact(f"{name}: {error}", config.secrets)))
    if Prices(config.settings.prices).cost(judge, Tokens(1, 1)) is None:
        notes = [f"No price is known for {judge}. To see costs, add it under `prices` in {SETTINGS_FILE}."]
    return Checkup(f"Set up for the judge, {judge}. --call tries them.", problems, notes)


def _sandbox(config: Config) -> Checkup:
    """It is needed only for commands, so its lack is a problem only with --allow-commands."""
    from agenteval.subjects.execution.sandbox import find_sandbox

    try:
        return Checkup(f"{find_sandbox(config).program} kept a trial command inside its workspace.")
    except NotJudged as fault:
        if config.allow_commands:
            return Checkup("", [InputError(str(fault).rstrip("."))])
        return Checkup(f"Subjects can have file tools, but not Bash. {fault}", applies=False)


def _runners(config: Config) -> Checkup:
    """Each real program on PATH is started in the sandbox. Only the one in use must work."""
    from agenteval.subjects.runners.real_program import PROGRAMS, RealProgram

    working, notes, problems = [], [], []
    for runner in map(RealProgram, PROGRAMS):
        try:
            asyncio.run(runner.probe(config))
            working.append(runner.version())
        except NotJudged as fault:
            if runner.name == config.settings.runner:
                problems.append(InputError(str(fault)))
            else:
                notes.append(f"--runner {runner.name} would not work. {fault}")
    started = (
        f"{' and '.join(working)} reached the relay from the sandbox."
        if working
        else "Only the loop can run."
    )
    return Checkup(started, problems, notes, applies=bool(working))


def _definitions(config: Config) -> Checkup:
    if not (files := definition_files(config)):
        return Checkup(f"No file matches {', '.join(config.settings.ab_test.definitions)}.", applies=False)
    problems = [problem for file in files for problem in check_definition(config, file)]
    return Checkup(f"{plural(len(files), 'file')}, and every case can run.", problems + check_trials(config))


def _library(config: Config) -> Checkup:
    return check_library(config, tested_files, (shown(config.root, path) for _, path in list_roles(config)))


def _specs(config: Config) -> Checkup:
    settings = config.settings.acceptance
    if not (paths := specs_under(config, config.root)):
        return Checkup(f"No file is named {', '.join(settings.spec_names)}.", applies=False)
    headings, problems, bare = heading_names(settings), [], []
    for path in paths:
        try:
            if Spec(read_text(path, limits.MARKDOWN_BYTES), headings).resolve() is None:
                bare.append(shown(config.root, path))
        except InputError as error:
            problems.append(error)
    note = f"Never blocked, for want of one: {first_few(bare, 3)}. acceptance.success_headings adds headings."
    message = f"{len(paths) - len(bare)}/{len(paths)} have a section to judge."
    return Checkup(message, problems, [note] if bare else [])


# Each is a case of the result, in this order. A check may raise its only problem.
CHECKS: dict[str, Callable[[Config], Checkup]] = {
    "settings": _settings,
    "extras": _extras,
    "credentials": _credentials,
    "sandbox": _sandbox,
    "runners": _runners,
    "team": check_team,
    "scenarios": check_scenarios,
    "A/B definitions": _definitions,
    "eval suites": check_suites,
    "skills and agents": _library,
    "specs": _specs,
}


async def _test_call(config: Config, judge: ModelRef) -> Case:
    gateway, case = Gateway(config, current_observer()), Case(id="test call", status="fail")
    request = shaped("", prompt("doctor"), closed_object({"ready": {"type": "boolean"}}))
    try:
        reply = await gateway.complete(judge, request)
        case.usage.count(reply.tokens, reply.cost_usd)
        if reply.fault or "ready" not in read_object(reply.text):
            raise Defect(reply.fault or "the reply does not fit the schema")
    except NotJudged as error:
        case.message = str(error)
    except Defect as defect:
        case.message = f"{judge} answered, but {defect}. A judge must be able to reply in JSON."
    else:
        case.status = "pass"
        case.message = f"{reply.model} answered in the right shape in {reply.seconds:.1f} s."
    finally:
        await gateway.close()
    return case
