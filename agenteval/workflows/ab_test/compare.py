"""A job for each verdict: a skill's cases together, or one heading's case alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.design import Design
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import InputError
from agenteval.core.escape import file_name
from agenteval.core.gate import Row
from agenteval.core.on_demand import OnDemand
from agenteval.core.result import Output
from agenteval.engine.suite import AnyJob, Job, JointJob
from agenteval.files.config import Config
from agenteval.graders.grading import CaseGrader, plan_scores, unanswered_note
from agenteval.library.version import Version
from agenteval.runs.scope import Scope
from agenteval.subjects.running import subject_notes
from agenteval.trials.compare import compare, sample
from agenteval.trials.estimate import SAMPLED_TRIALS, PlannedCase, plan_comparison
from agenteval.trials.side import Side
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import PairedCase
from agenteval.workflows.ab_test.bisect.explain import Explainer
from agenteval.workflows.ab_test.headings.verdict import decide_case
from agenteval.workflows.ab_test.options import ComparisonOptions, design_of
from agenteval.workflows.ab_test.pair.coverage import add_coverage
from agenteval.workflows.ab_test.pair.pairing import Pairing
from agenteval.workflows.ab_test.pair.selection import ChosenCase
from agenteval.workflows.ab_test.pair.sides import sides_of
from agenteval.workflows.ab_test.report.figures import count
from agenteval.workflows.ab_test.report.results_folder import ResultsFolder
from agenteval.workflows.ab_test.report.skill_verdict import describe_prompt, skill_verdict, unjudged_skill


def by_verdict(paired: Pairing) -> list[list[ChosenCase]]:
    """The cases of each verdict, in order. A case that cannot run stands alone."""
    groups: dict[object, list[ChosenCase]] = defaultdict(list)
    for position, choice in enumerate(paired.chosen):
        groups[choice.verdict if choice.runs and paired.comparison.mode != "headings" else position].append(
            choice
        )
    return list(groups.values())


def make_jobs(
    config: Config, paired: Pairing, params: Mapping[str, Any], folder: ResultsFolder | None
) -> Sequence[AnyJob[AbTestCase]]:
    """Each job is built at its turn, so that a large suite does not hold all its prompts."""
    comparison, groups = paired.comparison, by_verdict(paired)
    # A heading's specification asks for fresh outputs in every run.
    store = TrialStore(config, enabled=comparison.mode != "headings")
    by_subject: dict[str | None, list[ChosenCase]] = defaultdict(list)
    for choice in (each for each in paired.chosen if each.runs):
        by_subject[choice.prepared.file].append(choice)

    unmeasured = {notice.name for notice in paired.notices if notice.row is Row.UNMEASURED}

    def job(number: int) -> AnyJob[AbTestCase]:
        if number >= len(groups):
            return Job(_unread(paired.broken[number - len(groups)]))
        choices = groups[number]
        if not choices[0].runs:
            return Job(_skipped(choices[0]))
        sides = [sides_of(config, comparison, each) for each in choices]
        records = [_record(config, comparison, *each) for each in zip(choices, sides, strict=True)]
        records[0].diff = paired.diffs.get(choices[0].verdict, "")
        whole = choices[0].prepared.name not in unmeasured
        covering = [] if choices[0].added else by_subject[choices[0].prepared.file]
        design = _design_for(params, records)
        run = _Verdict(choices, sides, records, design, params, store, folder, whole, covering)
        if comparison.mode == "headings":
            return replace(run.parts(config)[0], work=run.compare_models)
        explain = Explainer(config, paired, choices, store)
        return JointJob(unjudged_skill(records[0]), run.parts(config), run.compare_skill, explain)

    return OnDemand(len(groups) + len(paired.broken), job)


def _design_for(params: Mapping[str, Any], records: Sequence[AbTestCase]) -> Design:
    """The old version runs in every trial where the edit may show more in its cost than in its scores."""
    design = design_of(params)
    shows_in_cost = any(
        each.subject_kind == "instructions"
        or (each.baseline and each.proposed and each.baseline.model != each.proposed.model)
        for each in records
    )
    return replace(
        design,
        always_both=design.always_both or shows_in_cost,
        side_file=any(each.side_files for each in records),
    )


@dataclass(frozen=True)
class _Verdict:
    """The work towards one verdict. `choices`, `sides` and `records` each have an item for every case."""

    choices: Sequence[ChosenCase]
    sides: Sequence[Sequence[Side]]
    records: Sequence[AbTestCase]
    design: Design
    params: Mapping[str, Any]
    store: TrialStore
    folder: ResultsFolder | None
    whole: bool  # False if some of its tests need a flag that was not given
    covering: Sequence[ChosenCase]  # the cases whose sources say which changed lines were tested

    def parts(self, config: Config) -> list[Job[AbTestCase]]:
        cases = [choice.prepared.case for choice in self.choices]
        planned = [
            PlannedCase(sides, record.compared, partial(plan_scores, config, case))
            for case, sides, record in zip(cases, self.sides, self.records, strict=True)
        ]
        calls = plan_comparison(config, self.store, planned, self.design)
        return [
            Job(
                record,
                None,
                own,
                [*case.criteria, *(side.subject for side in sides if side.subject.workspace)],
            )
            for case, sides, record, own in zip(cases, self.sides, self.records, calls, strict=True)
        ]

    async def compare_skill(self, scopes: Sequence[Scope]) -> tuple[list[AbTestCase], SkillVerdict]:
        records, cases = zip(*map(self._start, range(len(scopes)), scopes), strict=True)
        compared, sampled = ([each for each in cases if len(each.sides) == size] for size in (2, 1))
        decision = await compare(compared, self.design, self.store) if compared else None
        if sampled:
            await sample(sampled, self.design.trials or SAMPLED_TRIALS, self.store)
        for index, (record, case) in enumerate(zip(records, cases, strict=True)):
            self._finish(index, record, case)
            describe_prompt(record, decision if record.baseline else None)
        skill = skill_verdict(records, decision, self.design, self.params, whole=self.whole)
        if against := self.params.get("against"):
            add_coverage(skill, self.covering, against)
        return list(records), skill

    async def compare_models(self, scope: Scope) -> AbTestCase:
        record, case = self._start(0, scope)
        decision = await compare([case], self.design, self.store)
        self._finish(0, record, case)
        decide_case(record, decision, self.design, scope.usage.cost_usd)
        return record

    def _finish(self, index: int, record: AbTestCase, case: PairedCase) -> None:
        count(record, case.outputs)
        missed = (output for output in case.outputs if not all(score.good for score in output.scores))
        notes = (unanswered_note(self.choices[index].prepared.case, output) for output in missed)
        record.notes += filter(None, [next(filter(None, notes), None)])

    def _start(self, index: int, scope: Scope) -> tuple[AbTestCase, PairedCase]:
        record = self.records[index].model_copy(update={"id": scope.case_id}, deep=True)

        def keep(side: Side, output: Output) -> None:
            """The file with no trial number is always written, and holds the first trial."""
            if not self.folder:
                return
            endings = ([""] if output.trial == 1 else []) + [f"-trial{output.trial}"] * (
                self.design.trials != 1
            )
            for ending in endings:
                name = f"{scope.slug}-{file_name(side.key.lower())}{ending}.md"
                record.evidence_files.append(self.folder.keep_output(scope, name, output))

        grader, weights = (
            CaseGrader(self.choices[index].prepared.case),
            [each.weight for each in record.compared],
        )
        return record, PairedCase(
            scope, self.sides[index], record.compared, grader, weights, keep, bool(record.side_files)
        )


def _side_files(config: Config, choice: ChosenCase, sides: Sequence[Side]) -> list[str]:
    """The files that differ between the versions, if the subject is told the same and need not open them."""
    before, after = choice.before and choice.before.version, choice.prepared.version
    if not (before and after and choice.prepared.tools):
        return []
    from agenteval.subjects.side_files import differ_only_in_side_files

    if not differ_only_in_side_files(config, sides[0].subject, sides[1].subject):
        return []

    def contents(version: Version, name: str) -> bytes | None:
        source = version.library.source
        return source.read_bytes(name) if source.is_file(name) else None

    names = sorted({*before.files, *after.files} - {before.file, after.file})
    return [name for name in names if contents(before, name) != contents(after, name)] or [after.file]


def _unread(error: InputError) -> AbTestCase:
    return AbTestCase(
        id=error.file or "", file=error.file, line=error.line, status="skipped", message=str(error)
    )


def _skipped(choice: ChosenCase) -> AbTestCase:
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
    config: Config, comparison: ComparisonOptions, choice: ChosenCase, sides: Sequence[Side]
) -> AbTestCase:
    """What is known of a case before it runs."""
    case, prepared, by_skill = choice.prepared.case, choice.prepared, comparison.mode != "headings"
    *baseline, proposed = (SideFigures(label=side.label, model=str(side.subject.model)) for side in sides)
    criteria = [
        CriterionCount(
            id=each.id,
            text=each.text,
            line=each.line,
            file=each.file,
            weight=each.weight,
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
        message=f"The {prepared.kind} {prepared.file}, with {len(criteria) - reds} GREEN and {reds} RED.",
        gates=not by_skill,
        notes=list(dict.fromkeys([*prepared.notes, *subject_notes(config, sides[-1].subject)])),
        skill=prepared.name if by_skill else None,
        added=choice.added,
        prompt=case.prompt,
        side_files=_side_files(config, choice, sides),
        should_trigger=case.should_trigger,
        subject_kind=prepared.kind,
        subject_file=prepared.file,
        preloaded=list(prepared.preloaded),
        trials=config.settings.fixed_trials,
        row=Row.NO_WORSE if by_skill else None,  # the skill's verdict gates
        baseline=baseline[0] if baseline else None,
        proposed=proposed,
        criteria=criteria,
    )
