"""A job for each chosen case. The cases of one skill form a group, which shares its trials and its verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agenteval.cases.case import EvalCase
from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.sequential import LIKELY_TRIALS, Design
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import InputError
from agenteval.core.result import Output
from agenteval.engine.suite import AnyJob, Job, JobsOnDemand, JointJob
from agenteval.files.config import Config
from agenteval.graders.grading import CaseGrader, plan_scores
from agenteval.runs.scope import Scope, together
from agenteval.subjects.running import plan_subject, subject_notes
from agenteval.trials.compare import TRIALS_AT_ONCE, compare
from agenteval.trials.rounds import fixed, run_trials
from agenteval.trials.side import Side
from agenteval.trials.trial import PairedCase
from agenteval.workflows.ab_test.headings.verdict import decide_case
from agenteval.workflows.ab_test.options import Comparison, design_of
from agenteval.workflows.ab_test.pair.selection import Choice
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.ab_test.report.figures import count
from agenteval.workflows.ab_test.report.results_folder import ResultsFolder
from agenteval.workflows.ab_test.report.skill_verdict import describe_prompt, skill_verdict, unjudged_skill

REPORTED_TRIALS = 3  # under auto, for a case that is compared with nothing


@dataclass(frozen=True)
class Entrant:
    """A chosen case, and how many sides it has: none if it cannot run, and one if it is only reported.

    The sides themselves are made again at its turn, so that a large suite does not hold them all.
    """

    choice: Choice
    sides: int


def verdict_groups(comparison: Comparison, entrants: Sequence[Entrant]) -> list[list[int]]:
    """For each verdict of the run, the positions of the cases that it rests on."""
    groups: dict[object, list[int]] = defaultdict(list)
    for position, entrant in enumerate(entrants):
        if entrant.sides == 2:
            groups[position if comparison.mode == "headings" else entrant.choice.setup.file].append(position)
    return list(groups.values())


def make_jobs(
    config: Config,
    comparison: Comparison,
    params: Mapping[str, Any],
    entrants: Sequence[Entrant],
    folder: ResultsFolder | None,
    diffs: Mapping[int, str],
    broken: Sequence[InputError],
) -> Sequence[AnyJob[AbTestCase]]:
    """`diffs` are by the position of a skill's first case. Each `broken` file gets a skipped case, at the end."""
    design, by_skill = design_of(params), comparison.mode != "headings"
    members: dict[object, list[int]] = defaultdict(list)
    for position, entrant in enumerate(entrants):
        members[entrant.choice.setup.file if by_skill and entrant.sides else position].append(position)
    groups = list(members.values())

    def job(number: int) -> AnyJob[AbTestCase]:
        if number >= len(groups):
            return Job(_unread(broken[number - len(groups)]))
        choices = [entrants[position].choice for position in groups[number]]
        if not choices[0].runs:
            return Job(_skipped(choices[0]))
        runs = [_CaseRun.of(config, comparison, design, each, folder) for each in choices]
        runs[0].record.diff = next((diffs[each] for each in groups[number] if each in diffs), "")
        if by_skill:
            return JointJob(
                unjudged_skill(runs[0].record),
                [each.job for each in runs],
                partial(_compare_skill, runs, params),
            )
        return replace(runs[0].job, work=partial(_compare_heading, runs[0], design))

    return JobsOnDemand(len(groups) + len(broken), job)


@dataclass(frozen=True)
class _CaseRun:
    """A case that is ready to run. `job` has its record, calls and inputs, and no work."""

    job: Job[AbTestCase]
    case: EvalCase
    sides: Sequence[Side]
    folder: ResultsFolder | None

    @classmethod
    def of(
        cls,
        config: Config,
        comparison: Comparison,
        design: Design,
        choice: Choice,
        folder: ResultsFolder | None,
    ) -> "_CaseRun":
        case, sides = choice.setup.case, sides_of(config, comparison, choice)
        trials = design.trials or (LIKELY_TRIALS if len(sides) == 2 else REPORTED_TRIALS)
        calls = [plan_subject(side.key, side.subject, trials) for side in sides]
        calls += plan_scores(config, case, len(sides) * trials)
        inputs = [*case.criteria, *(side.subject for side in sides if side.subject.workspace)]
        return cls(
            Job(_record(config, comparison, choice, sides, trials), None, calls, inputs), case, sides, folder
        )

    @property
    def record(self) -> AbTestCase:
        return self.job.case

    def start(self, scope: Scope, design: Design) -> tuple[AbTestCase, PairedCase]:
        record = self.record.model_copy(update={"id": scope.case_id}, deep=True)

        def keep(stem: str, output: Output) -> None:
            if self.folder:
                record.evidence_files.append(
                    self.folder.keep_output(scope, f"{scope.slug}-{stem}.md", output)
                )

        return record, PairedCase(
            scope, self.sides, record.compared, CaseGrader(self.case), design.trials == 1, keep
        )


async def _compare_skill(
    runs: Sequence[_CaseRun], params: Mapping[str, Any], scopes: Sequence[Scope]
) -> tuple[list[AbTestCase], SkillVerdict]:
    design = design_of(params)
    started = [run.start(scope, design) for run, scope in zip(runs, scopes, strict=True)]
    compared = [paired for _, paired in started if len(paired.sides) == 2]
    decision = await compare(compared, design) if compared else None
    await together(
        run_trials(paired.trial, fixed(record.trials), at_once=TRIALS_AT_ONCE)
        for record, paired in started
        if len(paired.sides) == 1
    )
    for record, paired in started:
        _add_outputs(record, paired)
        describe_prompt(record, decision if record.baseline else None)
    records = [record for record, _ in started]
    return records, skill_verdict(records, decision, params)


async def _compare_heading(run: _CaseRun, design: Design, scope: Scope) -> AbTestCase:
    record, paired = run.start(scope, design)
    decision = await compare([paired], design)
    _add_outputs(record, paired)
    decide_case(record, None if design.trials else decision, design.margin, scope.usage.cost_usd)
    return record


def _add_outputs(record: AbTestCase, paired: PairedCase) -> None:
    record.outputs, record.trials = paired.outputs, max(output.trial for output in paired.outputs)
    record.evidence_files.sort()
    count(record)


def _unread(error: InputError) -> AbTestCase:
    return AbTestCase(
        id=error.file or "", file=error.file, line=error.line, status="skipped", message=str(error)
    )


def _skipped(choice: Choice) -> AbTestCase:
    case = choice.case
    return AbTestCase(
        id=case.name,
        name=case.name,
        file=case.file,
        line=case.line,
        status="skipped",
        message=choice.why_skipped(named=True),
        exempt=case.exempt,
        gates=not (case.exempt or choice.is_new),
    )


def _record(
    config: Config, comparison: Comparison, choice: Choice, sides: Sequence[Side], trials: int
) -> AbTestCase:
    """What is known of a case before it runs."""
    case, setup, by_skill = choice.setup.case, choice.setup, comparison.mode != "headings"
    *baseline, proposed = (SideFigures(label=side.label, model=str(side.subject.model)) for side in sides)
    criteria = [
        CriterionCount(
            id=each.id,
            text=each.text,
            line=each.line,
            file=each.file,
            with_only=each.with_only and comparison.mode == "without",
        )
        for each in case.criteria
    ]
    reds = sum(each.red for each in criteria)
    return AbTestCase(
        id=case.name,
        name=case.name,
        file=case.file,
        line=case.line,
        status="error",
        message=f"The {setup.kind} {setup.file}, with {len(criteria) - reds} GREEN and {reds} RED.",
        gates=not by_skill,
        notes=list(dict.fromkeys([*setup.notes, *subject_notes(config, sides[-1].subject)])),
        skill=setup.name if by_skill else None,
        prompt=case.prompt,
        should_trigger=case.should_trigger,
        subject_kind=setup.kind,
        subject_file=setup.file,
        preloaded=list(setup.preloaded),
        trials=trials,
        baseline=baseline[0] if baseline else None,
        proposed=proposed,
        criteria=criteria,
    )
