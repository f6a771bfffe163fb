"""`ab-test`: does a skill or agent still do its job on another model?"""

from typing import Unpack

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, Side
from agenteval.core.errors import InputError
from agenteval.core.messages import Request
from agenteval.core.result import RunResult
from agenteval.core.rubric import numbered
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Kind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.library import Subject
from agenteval.files.paths import StrPath
from agenteval.files.templates import prompt
from agenteval.runs.scope import Scope
from agenteval.workflows.ab_test.check import Resolved, check_trials
from agenteval.workflows.ab_test.comparison import compare
from agenteval.workflows.ab_test.results import ResultsFolder
from agenteval.workflows.ab_test.selection import listed, select, why_skipped
from agenteval.workflows.ab_test.summary import summarize
from agenteval.workflows.ab_test.trials import Contest, Trials, contestants

KIND = Kind("ab-test", AbTestCase, summarize, default_jobs=1)


def ab_test(
    file: StrPath | None = None,
    name: str | None = None,
    *,
    out: StrPath | None = None,
    margin: float | None = None,
    changed: str | None = None,
    **options: Unpack[Options],
) -> RunResult[AbTestCase]:
    """Run each case on its baseline and its proposed model, score both, and compare. Only FAIL fails.

    `file` is a definition file; without one, the `ab_test.definitions` setting names them. `name` keeps
    the cases whose name contains it. `out` receives outputs and reports. `margin` is the drop, in points,
    that a PASS over several trials must rule out. `changed` keeps the cases that the diff from the merge
    base with that ref can affect.
    """
    config = configure(options)
    margin = config.settings.ab_test.margin if margin is None else margin
    if not 0 < margin < 100:
        raise InputError(f"--margin is {margin:g}", remedy="Give points above 0 and below 100, such as 10.")
    folder = ResultsFolder.of(config, out, name, changed=changed is not None)
    changes = None if changed is None else Changes.since(config, changed)
    selection = select(config, file, name, changes)
    jobs = [_job(config, case, folder, margin) for case in selection.cases]
    # Other commands share the `trials` setting, so it is no fault while there is no case to run.
    if any(job.work for job in jobs) and (problems := check_trials(config)):
        raise problems[0]
    # A change that leaves a case unable to run, by deleting its skill say, is not a change that affects none.
    unaffected = changes is not None and not any(case.problems for case in selection.cases)
    suite = Suite(
        KIND,
        jobs,
        params={"trials": config.settings.trials, "margin": float(margin)},
        warnings=selection.warnings,
        if_empty=None if unaffected else listed([why_skipped(case) for case in selection.cases], " "),
        publish=folder.publish,
    )
    return run_suite(suite, config)


def _job(config: Config, resolved: Resolved, folder: ResultsFolder, margin: float) -> Job[AbTestCase]:
    written, subject = resolved.definition, resolved.subject
    case = AbTestCase(
        id=written.name, name=written.name, file=written.file, line=written.line, status="skipped"
    )
    if resolved.problems or subject is None:
        case.exempt, case.gates = written.exempt, not written.exempt
        case.message = why_skipped(resolved, alone=False)
        return Job(case)
    contest = _contest(resolved, subject, config.settings.trials)
    case.status, case.trials = "error", contest.trials
    case.subject_kind, case.subject_file = subject.entry.kind, subject.entry.file
    case.preloaded = [entry.file for entry in subject.preloaded]
    case.baseline, case.proposed = (
        Side(label=each.label, model=str(each.model)) for each in (contest.baseline, contest.proposed)
    )
    case.criteria = [
        CriterionCount(id=criterion.id, text=criterion.text, line=item.line)
        for criterion, item in zip(contest.criteria, written.green + written.red, strict=True)
    ]
    counts = f"{len(written.green)} GREEN and {len(written.red)} RED"
    case.message = f"The {case.subject_kind} {case.subject_file}, with {counts}."

    async def work(scope: Scope) -> AbTestCase:
        trials = Trials(scope, contest, folder)
        judged = compare(case, await trials.run(), margin, scope.usage.cost_usd)
        judged.evidence_files = sorted(trials.written)
        return judged

    return Job(case, work, contest.plan(config), inputs=list(contest.criteria))


def _contest(resolved: Resolved, subject: Subject, trials: int) -> Contest:
    written = resolved.definition
    baseline, proposed = contestants(written.models, resolved.models)
    request = Request(
        prompt("ab-test-system", subject=subject), prompt("ab-test", test_input=written.test_input)
    )
    criteria = [
        *numbered("G", (item.text for item in written.green)),
        *numbered("R", (item.text for item in written.red)),
    ]
    return Contest(baseline, proposed, request, written.test_input, criteria, trials)
