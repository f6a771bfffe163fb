"""`doctor`: find what would stop a run, before a run finds it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Unpack

from agenteval.core import limits
from agenteval.core.errors import InputError, NotJudged, first_few
from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect, read_object
from agenteval.core.result import Case, Finding, RunResult, Summary, tally
from agenteval.core.schema import closed_object
from agenteval.core.secrets import redact
from agenteval.core.usage import Tokens, plural
from agenteval.files.config import Config, Options, configure, resolve_root
from agenteval.files.paths import shown
from agenteval.files.settings import SETTINGS_FILE
from agenteval.files.templates import prompt
from agenteval.files.text import read_text
from agenteval.onboarding.result import unstored_result
from agenteval.onboarding.survey import Survey
from agenteval.providers.base import ProviderError
from agenteval.providers.registry import EXTRAS, open_provider
from agenteval.runs.gateway import Gateway
from agenteval.runs.observer import current_observer
from agenteval.runs.prices import Prices
from agenteval.runs.questions import shaped
from agenteval.workflows.ab_test.check import (
    check_definition,
    check_trials,
    definition_models,
)
from agenteval.workflows.ab_test.formats.files import definition_files
from agenteval.workflows.acceptance.sections import Spec, heading_names
from agenteval.workflows.meta_eval.check import check_scenarios, check_team, reviewer_models

_EXTRAS = {**EXTRAS, "mcp": ("mcp",)}


def doctor(*, call: bool = False, **options: Unpack[Options]) -> RunResult[Case]:
    """A case for each thing checked. Nothing is spent unless `call` asks for one test call to the judge."""
    root = resolve_root(options.get("root"))
    try:
        config = configure(options)
        judge = config.judge
    except InputError as error:
        cases = [_checked(root, "settings", [error], "")]
    else:
        cases = [
            _settings(config),
            _extras(),
            _credentials(config, judge),
            *_files(config),
        ]
        if call:
            cases.append(asyncio.run(_test_call(config, judge)))
    return unstored_result("doctor", cases, Summary(headline=tally(cases, passed="checks passed")), options)


def _checked(root: Path, name: str, problems: Sequence[InputError], if_sound: str) -> Case:
    findings = [
        Finding(
            target="",
            message=str(InputError(problem.cause, remedy=problem.remedy)),
            file=shown(root, Path(problem.file)) if problem.file else None,
            line=problem.line,
        )
        for problem in problems
    ]
    if findings:
        return Case(id=name, status="fail", message=f"{plural(len(findings), 'problem')}.", findings=findings)
    return Case(id=name, status="pass", message=if_sound)


def _settings(config: Config) -> Case:
    folder, problems = config.settings.report_templates, []
    if folder and not (config.root / folder).is_dir():
        cause = f"report_templates is '{folder}', and there is no such folder"
        problems.append(InputError(cause, file=SETTINGS_FILE, remedy="Create it, or remove the setting."))
    found = (config.root / SETTINGS_FILE).exists()
    return _checked(
        config.root,
        "settings",
        problems,
        f"{SETTINGS_FILE} is valid." if found else "The defaults are in use.",
    )


def _extras() -> Case:
    have = {extra: all(map(find_spec, packages)) for extra, packages in _EXTRAS.items()}
    listed = ", ".join(
        f"{extra} {'installed' if there else 'not installed'}" for extra, there in have.items()
    )
    return Case(id="extras", status="pass", message=f"{listed}.")


def _credentials(config: Config, judge: ModelRef) -> Case:
    """Of every provider that some command would call."""
    problems = []
    for name in dict.fromkeys(model.provider for model in (judge, *_subject_models(config))):
        try:
            open_provider(name).check()
        except ProviderError as error:
            problems.append(InputError(redact(f"{name}: {error}", config.secrets)))
    case = _checked(
        config.root, "credentials", problems, f"Set up for the judge, {judge}. --call tries them."
    )
    if Prices(config.settings.prices).cost(judge, Tokens(1, 1)) is None:
        case.notes.append(
            f"No price is known for {judge}. To see costs, add it under `prices` in {SETTINGS_FILE}."
        )
    return case


def _subject_models(config: Config) -> list[ModelRef]:
    """Those that the definitions and the reviewers name. A file with a fault is reported under its own check."""
    models: list[ModelRef] = []
    with suppress(InputError):
        models += definition_models(config)
    with suppress(InputError):
        models += reviewer_models(config)
    return models


def _files(config: Config) -> Iterator[Case]:
    def section(name: str, check: Callable[[], tuple[Sequence[InputError], str] | str]) -> Case:
        """`check` gives its problems and what to say if there are none, or else why it does not apply."""
        try:
            outcome = check()
        except InputError as error:
            outcome = [error], ""
        if isinstance(outcome, str):
            return Case(id=name, status="skipped", message=outcome)
        return _checked(config.root, name, *outcome)

    def team() -> tuple[Sequence[InputError], str] | str:
        if not survey.roles:
            return f"There are no roles under {config.settings.meta_eval.team}, so meta-eval does not apply."
        return check_team(
            config
        ), f"{plural(len(survey.roles), 'role')}, and every scenario has its reviewer."

    def definitions() -> tuple[Sequence[InputError], str] | str:
        if not (files := definition_files(config)):
            return f"No file matches {', '.join(config.settings.ab_test.definitions)}."
        problems = [problem for file in files for problem in check_definition(config, file)]
        return problems + check_trials(config), f"{plural(len(files), 'file')}, and every case can run."

    try:
        survey = Survey.of(config)
    except InputError as error:
        yield _checked(config.root, "repository", [error], "")
        return
    yield section("team", team)
    yield section("scenarios", lambda: (check_scenarios(config), "All are valid."))
    yield section("A/B definitions", definitions)
    yield _specs(config, survey.specs)


def _specs(config: Config, paths: Sequence[Path]) -> Case:
    if not paths:
        names = ", ".join(config.settings.acceptance.spec_names)
        return Case(id="specs", status="skipped", message=f"No file is named {names}.")
    headings, problems, bare = heading_names(config.settings.acceptance), [], []
    for path in paths:
        try:
            if Spec(read_text(path, limits.MARKDOWN_BYTES), headings).resolve() is None:
                bare.append(shown(config.root, path))
        except InputError as error:
            problems.append(error)
    case = _checked(
        config.root, "specs", problems, f"{len(paths) - len(bare)}/{len(paths)} have a section to judge."
    )
    if bare:
        listed = first_few(bare, 3)
        case.notes.append(
            f"Never blocked, for want of one: {listed}. acceptance.success_headings adds headings."
        )
    return case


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
        case.status, case.message = (
            "pass",
            f"{reply.model} answered in the right shape in {reply.seconds:.1f} s.",
        )
    finally:
        await gateway.close()
    return case
