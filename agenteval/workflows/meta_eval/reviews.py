"""Running a scenario's trials: each reviewer answers once in a trial."""

from collections.abc import Sequence
from dataclasses import replace

from agenteval.core.ab_test.design import Design
from agenteval.core.meta_eval.verdict import Review
from agenteval.core.result import Output
from agenteval.runs.scope import Scope, together
from agenteval.trials.compare import open_trials
from agenteval.trials.rounds import fixed, run_trials
from agenteval.trials.side import Side
from agenteval.trials.store import TrialStore
from agenteval.trials.trial import PairedCase
from agenteval.workflows.meta_eval.grading import HIT, ReviewGrader


class Reviews:
    """The trials of some reviewers on one scenario. Those that the `store` holds are not run again."""

    def __init__(self, scope: Scope, grader: ReviewGrader, sides: Sequence[Side], store: TrialStore) -> None:
        self._grader, self._done = grader, 0
        self._trials = open_trials(
            [PairedCase(scope, [side], [HIT], grader) for side in sides], store, single=False
        )

    async def run(self, count: int, *, stop_is_miss: bool = False) -> list[tuple[Review, Output]]:
        """Further trials, one after another, so that `--jobs` bounds the calls and the prompt is found cached."""
        numbers = range(self._done + 1, self._done + count + 1)
        steps = [[each.number_step("proposed", number) for each in self._trials] for number in numbers]
        self._done += count

        async def trial(place: int) -> None:
            pairs = zip(self._trials, steps[place - 1], strict=True)
            await together(each.trial("proposed", step) for each, step in pairs)

        await run_trials(trial, fixed(count))
        outputs = [output for each in self._trials for output in each.outputs if output.trial in numbers]
        for output in outputs:
            output.scores = [score for score in output.scores if score.id != HIT.id]
        outputs.sort(key=lambda output: output.trial)
        return [(self._grader.review(output, stop_is_miss=stop_is_miss), output) for output in outputs]

    def as_when_failed(self, design: Design) -> Design:
        """The design under which these trials have failed, if they have. A larger run asks for more evidence."""
        for each in self._trials:
            if failed_at := each.history.progress.failed_at:
                earlier = replace(design, verdicts=failed_at[0], share=failed_at[1])
                design = earlier if earlier.alpha > design.alpha else design
        return design

    def save_failure(self, design: Design) -> None:
        for each in self._trials:
            each.history.save_failure(design)

    def finish(self) -> None:
        """Count the stored trials in the run's usage."""
        for each in self._trials:
            each.finish()
