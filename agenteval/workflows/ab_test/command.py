"""`ab-test`: does a skill or agent still do its job on another model?"""

from pathlib import PurePath
from typing import Unpack

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.errors import InputError
from agenteval.core.models import TIERS
from agenteval.core.result import RunResult
from agenteval.engine.changes import Changes
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, Kind, Suite
from agenteval.files.config import Config, Options, configure
from agenteval.files.paths import StrPath
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.ab_test.check import check_trials
from agenteval.workflows.ab_test.comparison import compare
from agenteval.workflows.ab_test.results_folder import ResultsFolder
from agenteval.workflows.ab_test.scoring import plan_scores
from agenteval.workflows.ab_test.selection import listed, select, why_skipped
from agenteval.workflows.ab_test.subjects import Setup
from agenteval.workflows.ab_test.summary import summarize
from agenteval.workflows.ab_test.trials import CaseRun, Side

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
    return run_suite(build_suite(config, file, name, out=out, margin=margin, changed=changed), config)


def build_suite(
    config: Config,
    file: StrPath | None,
    name: str | None,
    *,
    out: StrPath | None,
    margin: float | None,
    changed: str | None,
) -> Suite[AbTestCase]:
    margin = config.settings.ab_test.margin if margin is None else margin
    if not 0 < margin < 100:
        raise InputError(f"--margin is {margin:g}", remedy="Give points above 0 and below 100, such as 10.")
    folder = ResultsFolder.of(config, out, name, changed=changed is not None)
    changes = None if changed is None else Changes.since(config, changed)
    setups, warnings = select(config, file, name, changes)
    jobs = [_job(config, case, folder, margin) for case in setups]
    # Other commands share the `trials` setting, so it is no fault while there is no case to run.
    if any(job.work for job in jobs) and (problems := check_trials(config)):
        raise problems[0]
    # A change that leaves a case unable to run, by deleting its skill say, is not a change that affects none.
    unaffected = changes is not None and not any(case.problems for case in setups)
    return Suite(
        KIND,
        jobs,
        params={"trials": config.settings.fixed_trials, "margin": float(margin)},
        warnings=warnings,
        if_empty=None if unaffected else listed([why_skipped(case) for case in setups], " "),
        publish=folder.publish,
    )


def _job(config: Config, setup: Setup, folder: ResultsFolder, margin: float) -> Job[AbTestCase]:
    written, trials = setup.case, config.settings.fixed_trials
    case = AbTestCase(
        id=written.name, name=written.name, file=written.file, line=written.line, status="skipped"
    )
    if setup.problems or setup.file is None:
        case.exempt, case.gates = written.exempt, not written.exempt
        case.message = why_skipped(setup, named=True)
        return Job(case)
    sides = _heading_sides(setup)
    case.status, case.trials = "error", trials
    case.subject_kind, case.subject_file = setup.kind, setup.file
    case.preloaded = setup.preloaded
    case.baseline, case.proposed = (
        SideFigures(label=side.label, model=str(side.subject.model)) for side in sides
    )
    case.criteria = [CriterionCount(id=each.id, text=each.text, line=each.line) for each in written.criteria]
    reds = sum(criterion.red for criterion in case.criteria)
    case.message = (
        f"The {case.subject_kind} {case.subject_file}, with {len(case.criteria) - reds} GREEN and {reds} RED."
    )

    async def work(scope: Scope) -> AbTestCase:
        run = CaseRun(scope, written, sides, trials, folder)
        judged = compare(case, await run.outputs(), margin, scope.usage.cost_usd)
        judged.evidence_files = sorted(run.written)
        return judged

    calls = [Planned(side.label, side.subject.model, side.subject.request, trials, 1000) for side in sides]
    return Job(case, work, calls + plan_scores(config, written, 2 * trials), inputs=written.criteria)


def _heading_sides(setup: Setup) -> list[Side]:
    """The case's own two models, under the shortest labels that tell their files apart."""
    names = setup.case.models or ()
    short = [
        name.capitalize() if name.lower() in TIERS else PurePath(name.removeprefix(f"{model.provider}:")).name
        for name, model in zip(names, setup.models, strict=True)
    ]
    choices = (short, list(names), [f"{short[0]}-baseline", f"{short[1]}-proposed"])
    labels = next(pair for pair in choices if all(pair) and pair[0].lower() != pair[1].lower())
    return list(map(Side, labels, map(setup.subject, setup.models)))
