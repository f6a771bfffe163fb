"""`try`: run today's version of a skill, agent or instruction file once. It gates nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from agenteval.core.errors import InputError
from agenteval.core.result import RunResult, Summary
from agenteval.core.tried import TriedCase
from agenteval.core.usage import plural
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, ResultKind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.graders.grading import CaseGrader, plan_scores
from agenteval.library.index import Library
from agenteval.runs.scope import Scope
from agenteval.subjects.running import check_subjects, plan_subject, subject_notes
from agenteval.trials.compare import sample
from agenteval.trials.side import Side
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import PairedCase
from agenteval.workflows.ab_test.options import ComparisonOptions
from agenteval.workflows.ab_test.pair.selection import ChosenCase, case_warnings, choose
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.try_skill.choosing import from_suites, with_prompt


def summarize(cases: Sequence[TriedCase], params: Mapping[str, Any]) -> Summary:
    ran = [case for case in cases if case.status != "error"]
    scores = [score.good for case in ran for output in case.outputs for score in output.scores]
    right = (
        f", and got {sum(scores)} of {plural(len(scores), 'criterion', 'criteria')} right" if scores else ""
    )
    notes = [
        params.get("why", ""),
        "One trial shows little: `agenteval ab-test` gives a verdict." * bool(scores),
    ]
    return Summary(headline=f"Tried {plural(len(ran), 'prompt')}{right}.", notes=list(filter(None, notes)))


KIND = ResultKind("try", TriedCase, summarize)


def try_skill(
    name: str,
    prompt: str | None = None,
    *,
    cases: StrPath | None = None,
    model: str | None = None,
    tools: bool = False,
    **options: Unpack[Options],
) -> RunResult[TriedCase]:
    """Run today's version of a skill, agent or instruction file once, afresh. Missed criteria do not fail the run.

    With no `prompt` it runs and scores the cases that last failed in `ab_test`, or else the first. `cases` is the
    file or folder that holds them, if they are not found by themselves. `model` replaces the subject's own.
    """
    config = configure(options)
    return run_suite(build_suite(config, name, prompt, cases=cases, model=model, tools=tools), config)


def build_suite(
    config: Config,
    name: str,
    prompt: str | None = None,
    *,
    cases: StrPath | None = None,
    model: str | None = None,
    tools: bool = False,
) -> Suite[TriedCase]:
    if prompt is not None and cases is not None:
        raise InputError("--cases does not go with a prompt", remedy="Give one of them.")
    library = Library.of(config)
    chosen = (
        from_suites(config, library, name, cases)
        if prompt is None
        else with_prompt(config, library, name, prompt)
    )
    running, skipped = [], []
    for case, needs_tools in chosen.cases:
        options = ComparisonOptions(
            "without", config.settings.ab_test.margin, model=model, tools=tools or needs_tools
        )
        if (choice := choose(config, options, case, library)).runs:
            running.append((choice, Side("Today", "today", sides_of(config, options, choice)[-1].subject)))
        else:
            skipped.append(choice)
    if not running:
        raise InputError(skipped[0].why_skipped())

    async def preflight() -> None:
        check_subjects(config, [side.subject for choice, side in running if choice.prepared.tools])

    return Suite(
        KIND,
        [_job(config, choice, side) for choice, side in running],
        params={"why": chosen.why},
        warnings=[*chosen.warnings, *case_warnings([*(choice for choice, _ in running), *skipped])],
        preflight=preflight,
        uses_judge=any(plan_scores(config, choice.prepared.case, 1) for choice, _ in running),
    )


def _job(config: Config, choice: ChosenCase, side: Side) -> Job[TriedCase]:
    case = choice.prepared.case
    record = TriedCase(
        id=case.name,
        status="error",
        file=case.file,
        line=case.line,
        skill=choice.prepared.name,
        prompt=case.prompt,
        notes=list(dict.fromkeys([*choice.prepared.notes, *subject_notes(config, side.subject)])),
    )

    async def work(scope: Scope) -> TriedCase:
        trial = PairedCase(scope, [side], case.criteria, CaseGrader(case))
        await sample([trial], 1, TrialStore(config, enabled=False))
        (output,), done = trial.outputs, record.model_copy(update={"outputs": trial.outputs})
        missed = sum(not score.good for score in output.scores)
        if output.error:
            done.message = output.error
        else:
            done.status, done.verdict = (
                ("fail", "MISSED") if missed else ("pass", "MET" if output.scores else "RAN")
            )
            done.message = f"{choice.prepared.file} on {output.model}."
        return done

    calls = [plan_subject(side.key, side.subject), *plan_scores(config, case, 1)]
    return Job(record, work, calls, [*case.criteria, side.subject])
