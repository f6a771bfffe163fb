"""`draft`: tests for a skill, an agent or an instruction file, which a model writes and code checks."""

from typing import Unpack

from agenteval.cases.writing import NewCase, with_cases, with_triggers
from agenteval.core.draft import DraftCase
from agenteval.core.errors import InputError
from agenteval.core.models import ModelRef
from agenteval.core.result import RunResult
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.subjects.running import check_subjects
from agenteval.subjects.subject import Subject
from agenteval.trials.store import TrialStore
from agenteval.workflows.ab_test.find import find_subject
from agenteval.workflows.draft.drafting import Drafting
from agenteval.workflows.draft.estimate import NOTE, plan_draft, stand_in
from agenteval.workflows.draft.pilot import PilotSetup
from agenteval.workflows.draft.report import summarize
from agenteval.workflows.draft.targets import Finder, Target, file_of, name_for

KIND = ResultKind("draft", DraftCase, summarize, default_jobs=4)


def draft(
    name: str | None = None,
    *,
    all: bool = False,
    against: str | None = None,
    model: str | None = None,
    author: str | None = None,
    **options: Unpack[Options],
) -> RunResult[DraftCase]:
    """Have a model write cases, pilot them with and without their subject, and save those that tell the two apart.

    `name` is a skill, agent, command or instruction file, or its path. `all` takes every subject that has no case.
    `against` drafts only for the lines that no case tests and that differ from the merge base with that ref.
    `author` writes the cases; by default that is the judge. `model` runs the pilot, in place of the subject's own.
    The result has a case for each subject.
    """
    if all and (name is not None or against is not None):
        raise InputError(
            f"--all does not go with {'--against' if name is None else 'a name'}", remedy="Give one."
        )
    if not all and name is None and against is None:
        remedy = "Name a skill, an agent or an instruction file, or pass --all or --against REF."
        raise InputError("there is nothing to draft for", remedy=remedy)
    config = configure(options)
    return run_suite(build_suite(config, name, against, model, author), config)


def build_suite(
    config: Config, name: str | None, against: str | None, model: str | None, author: str | None
) -> Suite[DraftCase]:
    """With neither `name` nor `against`, it takes every subject that has no case."""
    writer, setup = (
        config.model(author or config.settings.judge),
        PilotSetup(config, model, TrialStore(config)),
    )
    if model is not None:
        config.model(model)
    finder, jobs, subjects = Finder(config, against), [], list[Subject]()
    chosen = (
        [find_subject(config, finder.library, name)]
        if name is not None
        else finder.without_cases()
        if against is None
        else finder.changed()
    )
    for each in chosen:
        try:
            jobs.append(_job(setup, finder.target(each), writer, subjects))
        except InputError as error:
            if name is not None:
                raise
            jobs.append(_skipped(name_for(finder.library, each), str(error), file_of(each)))
    if not jobs:
        why = (
            "Every subject has a case."
            if against is None
            else f"No subject differs from the merge base with {against}."
        )
        found = finder.library.entries or against is not None
        jobs.append(
            _skipped(
                "draft", why if found else "Found no skill, agent or instruction file that lacks a case."
            )
        )

    async def preflight() -> None:
        check_subjects(config, subjects)

    return Suite(
        KIND,
        jobs,
        params={"trials": setup.trials},
        warnings=[str(problem) for problem in finder.read.broken if name is None],
        if_empty=None,
        preflight=preflight,
        estimate_note=NOTE,
    )


def _job(setup: PilotSetup, target: Target, author: ModelRef, subjects: list[Subject]) -> Job[DraftCase]:
    """Raises InputError, before anything is spent, if its cases could not run or be saved. Adds to `subjects`."""
    file, source = target.version.file, target.version.library.source
    if not (target.needs_cases or target.needs_triggers):
        why = "It has no text to test." if target.changed is None else "No changed line lacks a test."
        return _skipped(target.name, why, file)
    with_cases(source, target.suite, target.name, [NewCase("", {})], "")
    if target.needs_triggers:
        with_triggers(source, target.trigger_set, {}, "")
    example = stand_in(setup, target)
    subject = setup.sides(example)[-1].subject
    subjects.append(subject)
    tools = subject.tool_names(setup.config.allow_commands)
    record = DraftCase(id=target.name, status="error", kind=target.version.kind, file=file)
    files = [target.suite] * target.needs_cases + [target.trigger_set] * target.needs_triggers
    return Job(
        record.model_copy(update={"message": f"Would add to {' and '.join(files)}."}, deep=True),
        Drafting(setup, target, author, tools, record).run,
        list(plan_draft(setup, target, author, example, tools)),
        target.version.fingerprint,
    )


def _skipped(name: str, message: str, file: str | None = None) -> Job[DraftCase]:
    return Job(DraftCase(id=name, status="skipped", message=message, file=file, gates=False))
