"""One scenario from start to finish: review, compare with the baseline or the old role, explain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from agenteval.core.ab_test.design import Design
from agenteval.core.ab_test.outputs import result_of, was_stopped
from agenteval.core.gate import Row
from agenteval.core.meta_eval import auto
from agenteval.core.meta_eval.baseline import FAILURES, Assessment, BaselineEntry, Conditions, Tally
from agenteval.core.meta_eval.verdict import WHOLE, MetaEvalCase, baselines, decide, decide_fixed, several
from agenteval.core.result import Output
from agenteval.runs.planning import Expected, Planned
from agenteval.runs.scope import Scope
from agenteval.trials.compare import compare
from agenteval.trials.estimate import first_guess
from agenteval.trials.history import histories
from agenteval.trials.side import Side
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import PairedCase
from agenteval.workflows.meta_eval.diagnosis import diagnose
from agenteval.workflows.meta_eval.explanation import describe
from agenteval.workflows.meta_eval.grading import HIT, ReviewGrader
from agenteval.workflows.meta_eval.reviewers import Reviewer
from agenteval.workflows.meta_eval.reviews import Reviews

LIKELY_TRIALS = 4  # under auto, for estimates


@dataclass(frozen=True)
class ScenarioRun:
    """The run of one scenario.

    `entry` is the baseline's for this id, and `before` the same if it counts for this run.

    Under `--changed`, `edited` are the inputs that the change touches, and `old` has the merge base's version of
    each reviewer that it alters.
    """

    case: MetaEvalCase
    grader: ReviewGrader
    reviewers: Sequence[Reviewer]
    conditions: Conditions
    store: TrialStore
    has_baseline: bool
    entry: BaselineEntry | None
    before: BaselineEntry | None
    saving: bool
    edited: Sequence[str] = ()
    old: Mapping[str, Reviewer] = field(default_factory=dict)

    @property
    def tested(self) -> list[str]:
        """What can fail under auto: the WHOLE scenario, and each of several reviewers that has a standard to meet."""
        known = self.old or baselines(self.case, self.before)
        return [WHOLE, *(role for role in several(self.case) if role in known)]

    def calls(self) -> list[Planned]:
        config, calls = self.grader.config, []
        trials = config.settings.trials
        fewest = auto.SAVED_TRIALS if self.saving else auto.FEWEST_TRIALS
        times = trials if isinstance(trials, int) else fewest
        stored = histories(config, self.store, [[who.side()] for who in self.reviewers])
        for who, history in zip(self.reviewers, stored, strict=True):
            likely, most, kept = times, times, history.count_own(0)
            if not isinstance(trials, int):
                pairs = Design().most_trials(1) if who.role in self.old else 0
                likely, most = 0 if kept else max(times, LIKELY_TRIALS), auto.MOST_TRIALS + 2 * pairs
            else:
                likely = most = max(0, times - kept)
            for call in (who.plan(who.role, times), *self.grader.plan(who.role, times)):
                each, is_review = call.times / times, call.label == who.role
                tokens = first_guess(config, call, times)
                expected = Expected(likely * each, round(most * each), tokens, kept * is_review)
                calls.append(replace(call, expected=expected))
        return calls

    async def run(self, scope: Scope, design: Design) -> MetaEvalCase:
        """`design` holds this scenario's part of the run's chance of a false block."""
        case, trials = self.case.model_copy(deep=True), scope.config.settings.trials
        reviews = Reviews(scope, self.grader, [who.side() for who in self.reviewers], self.store)
        if isinstance(trials, int):
            case = await self._fixed(case, reviews, trials)
        else:
            design = reviews.as_when_failed(design)
            case = await self._auto(scope, case, reviews, design)
            if case.status == "fail":
                reviews.save_failure(design)
        reviews.finish()
        if case.status == "fail":
            case.explanation, case.explanation_evidence = await diagnose(
                scope, self.grader.scenario, self.conditions, self.entry, self.edited
            )
        describe(case)
        if self.old and case.standing == "known" and not (case.old_role or case.baseline or case).passes:
            case.row = Row.UNTESTED  # an old role that never passed cannot show the new to be no worse
        if case.dropped:  # accepting one reviewer's change does not excuse another's
            others = (who for who in self.reviewers if who.role not in case.dropped)
            spared = {name for who in others for name in (who.role, PurePosixPath(who.file).stem)}
            case.accept_names = [name for name in case.accept_names if name not in spared]
        if self._names_no_model(case):
            case.status, case.verdict, case.row = "fail", "FAIL", Row.STOPS_CASES
        return case

    async def _fixed(self, case: MetaEvalCase, reviews: Reviews, trials: int) -> MetaEvalCase:
        for rerun in (False, True):
            for review, output in await reviews.run(trials):
                case.reviews.append(review.model_copy(update={"rerun": rerun}))
                case.outputs.append(output)
            case, needs_rerun = decide_fixed(
                case, self.grader.scenario, self.before, has_baseline=self.has_baseline
            )
            if not needs_rerun:
                break
        return case

    async def _auto(self, scope: Scope, case: MetaEvalCase, reviews: Reviews, design: Design) -> MetaEvalCase:
        before = baselines(case, self.before)
        while more := auto.next_round(case, self.tested, before, design, saving=self.saving):
            for review, output in await reviews.run(more, stop_is_miss=True):
                case.reviews.append(review)
                case.outputs.append(output)
        found = {role: auto.assess(case.hits(role), before.get(role), design.alpha) for role in self.tested}
        compared = {role if several(case) else WHOLE: old for role, old in self.old.items()}
        for role, assessed in found.items():
            if not (assessed and assessed.standing):
                continue
            stopped = assessed.standing in FAILURES and auto.mostly_stopped(case.reviews, role)
            if role in compared and (stopped or auto.needs_comparison(assessed)):
                await self._compare(scope, case, compared[role], assessed, design)
            elif role == WHOLE and role not in compared and compared and assessed.standing != "pass":
                assessed.standing = "known"  # unless one of its reviewers is found to have got worse
            elif stopped:
                assessed.standing = None
        reported = {role: auto.by_majority(case.hits(role)) for role in several(case)}
        return decide(case, self.grader.scenario, found, reported)

    async def _compare(
        self, scope: Scope, case: MetaEvalCase, old: Reviewer, assessed: Assessment, design: Design
    ) -> None:
        """Run the old role beside the new, and let those pairs alone give the standing."""
        (new,) = (who for who in self.reviewers if who.role == old.role)
        sides = [Side(age, f"{old.role}-{age}", who.subject) for age, who in (("old", old), ("new", new))]
        paired = PairedCase(scope, sides, [HIT], self.grader)
        decision = await compare([paired], design, self.store)
        assessed.old_role, assessed.new_role = (_tally(paired.outputs, side.label) for side in sides)
        assessed.standing = auto.standing_after(decision, assessed.new_role) if assessed.new_role else None
        assessed.p_value = decision.p_value
        if assessed.standing is None:
            errors = sorted((each for each in paired.outputs if each.error), key=was_stopped)
            case.error_kind = errors[0].error_kind
            case.message = (
                f"{old.role} was in doubt, and could not be compared with its old role. {errors[0].error}"
            )

    def _names_no_model(self, case: MetaEvalCase) -> bool:
        """Whether the change gave a reviewer a model that does not exist."""
        moved = {who.role for who in self.reviewers if who.model != self.old.get(who.role, who).model}
        return any(
            each.error_kind == "model" and each.label in moved and not each.path for each in case.outputs
        )


def _tally(outputs: Sequence[Output], label: str) -> Tally | None:
    results = (result_of(each, [HIT]) for each in outputs if each.label == label)
    return Tally.of([result == (True,) for result in results if result is not None])
