"""A job for each chosen case. The cases of one skill form a group, which shares its trials and its verdict."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.sequential import LIKELY_TRIALS, Decision, Design
from agenteval.core.errors import InputError
from agenteval.core.result import Output
from agenteval.engine.suite import Job, JobsOnDemand
from agenteval.files.config import Config
from agenteval.graders.grading import CaseGrader, plan_scores
from agenteval.runs.scope import Scope
from agenteval.subjects.running import plan_subject, subject_notes
from agenteval.trials.compare import TRIALS_AT_ONCE, compare
from agenteval.trials.rounds import fixed, run_trials
from agenteval.trials.side import Side
from agenteval.trials.trial import PairedCase
from agenteval.workflows.ab_test.headings.verdict import decide_case
from agenteval.workflows.ab_test.options import Comparison
from agenteval.workflows.ab_test.pair.selection import Choice
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.ab_test.report.figures import count
from agenteval.workflows.ab_test.report.results_folder import ResultsFolder
from agenteval.workflows.ab_test.report.skill_verdict import describe_prompt

REPORTED_TRIALS = 3  # under auto, for a case that is compared with nothing


@dataclass(frozen=True)
class Entrant:
    """A chosen case, and how many sides it has: none if it cannot run, and one if it is only reported.

    The sides themselves are made again at its turn, so that a large suite does not hold them all.
    """

    choice: Choice
    sides: int


class Group:
    """The cases that share a verdict. Each case's job joins, and the last to do so starts the comparison."""

    def __init__(self, size: int, design: Design) -> None:
        self._size, self._design = size, design
        self._cases: dict[int, PairedCase] = {}
        self._all_joined = asyncio.Event()
        self._task: asyncio.Task[Decision] | None = None

    async def join(self, position: int, case: PairedCase) -> Decision:
        self._cases[position] = case
        if len(self._cases) == self._size:
            cases = [self._cases.pop(key) for key in sorted(self._cases)]
            self._task = asyncio.create_task(compare(cases, self._design))
            self._all_joined.set()
        await self._all_joined.wait()
        assert self._task
        return await self._task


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
    design: Design,
    entrants: Sequence[Entrant],
    folder: ResultsFolder | None,
    diffs: Mapping[int, str],
    broken: Sequence[InputError],
) -> Sequence[Job[AbTestCase]]:
    """`diffs` are by the position of a skill's first case. Each `broken` file gets a skipped case, at the end."""
    by_skill = comparison.mode != "headings"
    groups: dict[int, Group] = {}
    if by_skill or design.trials is None:
        for positions in verdict_groups(comparison, entrants):
            groups |= dict.fromkeys(positions, Group(len(positions), design))

    def job(position: int) -> Job[AbTestCase]:
        if position >= len(entrants):
            return Job(_unread(broken[position - len(entrants)]))
        choice = entrants[position].choice
        if not choice.runs:
            return Job(_skipped(choice))
        sides = sides_of(config, comparison, choice)
        group = groups.get(position)
        trials = design.trials or (LIKELY_TRIALS if group else REPORTED_TRIALS)
        record = _record(config, comparison, choice, sides, trials)
        record.diff = diffs.get(position, "")

        async def work(scope: Scope) -> AbTestCase:
            case = record.model_copy(deep=True)

            def keep(stem: str, output: Output) -> None:
                if folder:
                    case.evidence_files.append(folder.keep_output(scope, f"{scope.slug}-{stem}.md", output))

            run = PairedCase(
                scope, sides, case.compared, CaseGrader(choice.setup.case), design.trials == 1, keep
            )
            decision = None
            if group:
                decision = await group.join(position, run)
            else:
                await run_trials(run.trial, fixed(trials), at_once=TRIALS_AT_ONCE)
            case.outputs, case.trials = run.outputs, len(run.outputs) // len(sides)
            case.evidence_files.sort()
            count(case)
            if by_skill:
                describe_prompt(case, decision)
            else:
                decide_case(case, decision, design.margin, scope.usage.cost_usd)
            return case

        calls = [plan_subject(side.key, side.subject, trials) for side in sides]
        calls += plan_scores(config, choice.setup.case, len(sides) * trials)
        inputs = [*choice.setup.case.criteria, *(side.subject for side in sides if side.subject.workspace)]
        return Job(record, work, calls, inputs, group=choice.setup.file if by_skill else None)

    return JobsOnDemand(len(entrants) + len(broken), job)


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
