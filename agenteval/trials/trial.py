"""One case's trials: taken from the store or run, written to disk, and only then graded."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from string import digits
from typing import cast

from agenteval.core.ab_test.design import Prompt, Sides, Trial
from agenteval.core.ab_test.outputs import is_broken, result_of, was_stopped
from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.records import digest
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion
from agenteval.graders.base import Grader
from agenteval.runs.scope import Scope, together
from agenteval.subjects.running import run_subject
from agenteval.trials.history import TrialHistory
from agenteval.trials.side import Side
from agenteval.trials.store import StoredTrial


@dataclass
class PairedCase:
    """A case with its sides, the baseline first. A case that is only sampled has one side.

    `criteria` are those that are compared, and `weights` theirs if they differ. `on_output` is given each output
    of this comparison, before it is graded. Afterwards `outputs` holds every trial that the decision rests on.
    """

    scope: Scope
    sides: Sequence[Side]
    criteria: Sequence[Criterion]
    grader: Grader
    weights: Sequence[float] = ()
    on_output: Callable[[Side, Output], None] = lambda side, output: None
    side_files: bool = False  # the sides differ only in files that a trial may never read
    outputs: list[Output] = field(default_factory=list)


class CaseTrials:
    """The trials of one case in one comparison. With `single` there is only one, and files have no trial number."""

    def __init__(self, case: PairedCase, history: TrialHistory, *, single: bool) -> None:
        self.case, self.history, self._single = case, history, single
        self._scope = case.scope
        self._run = case.scope.run.folder.name if case.scope.run.folder else None
        self._earlier: list[list[Output]] = [[] for _ in case.sides]
        self.outputs: list[Output] = []  # of this comparison, so far
        self._steps: dict[str, Trial] = {}
        self._numbers: dict[str, int] = {}
        self._last_number = [0] * len(case.sides)
        self._locks: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def prompt(self) -> Prompt:
        criteria = self.case.criteria
        stored = ([result_of(output, criteria) for output in outputs] for outputs in self._earlier)
        red = [each.id.startswith("R") for each in criteria]
        return Prompt([each.text for each in criteria], red, self.case.weights, *stored)

    @property
    def answered_by(self) -> set[tuple[str, str]]:
        """Each model that was asked in this comparison, with a model that answered."""
        asked = {side.label: str(side.subject.model) for side in self.case.sides}
        return {(asked[output.label], output.model) for output in self.outputs if output.model}

    async def load_earlier(self) -> None:
        """Take each side's trials from other comparisons, and grade them by today's criteria and judge."""

        async def load(index: int, side: Side) -> None:
            outputs = [self._reuse(side, trial, 0) for trial in self.history.earlier(index)]
            stems = [f"{file_name(side.key.lower())}-stored{number + 1}" for number in range(len(outputs))]
            for stem, output in zip(stems, outputs, strict=True):
                output.path = None if output.error else self._scope.keep(f"{stem}.md", output.text)
            await together(map(self._grade, stems, outputs))
            self._earlier[index] = [each for each in outputs if each.scores or was_stopped(each)]

        await together(load(index, side) for index, side in enumerate(self.case.sides))

    def drop_outdated(self, answered_by: Collection[tuple[str, str]]) -> bool:
        """Forget the earlier trials of a model that no longer answers to that name. Returns whether there were any."""
        held = sum(map(len, self._earlier))
        for side, outputs in zip(self.case.sides, self._earlier, strict=True):
            if now := {served for asked, served in answered_by if asked == str(side.subject.model)}:
                outputs[:] = [each for each in outputs if each.model is None or each.model in now]
        return sum(map(len, self._earlier)) < held

    def number_step(self, sides: Sides, count: int) -> str:
        """The name of the `count`th step of these sides. Steps are numbered before any of a round starts."""
        step, indexes = f"{sides}{count}", self._indexes(sides)
        if step not in self._numbers:
            number = self._numbers[step] = max(self._last_number[index] for index in indexes) + 1
            for index in indexes:
                self._last_number[index] = number
        return step

    async def trial(self, sides: Sides, step: str) -> Trial:
        if step not in self._steps:
            indexes = self._indexes(sides)
            chosen = [self.case.sides[index] for index in indexes]
            outputs = await self._outputs(step, indexes, chosen)
            stems = [self._stem(side, self._numbers[step]) for side in chosen]
            for side, stem, output in zip(chosen, stems, outputs, strict=True):
                if not output.error and not _is_placeholder(output):
                    output.path = self._scope.keep(f"{stem}.md", output.text)
                    self.case.on_output(side, output)
            # With one trial, half a pair decides nothing and is not worth a judge's fee.
            if not (self._single and any(output.error for output in outputs)):
                await together(map(self._grade, stems, outputs))
            self.outputs += [each for each in outputs if not _is_placeholder(each)]
            first, last = (result_of(outputs[end], self.case.criteria) for end in (0, -1))
            self._steps[step] = Trial(first, last, tie=outputs[-1].tie)
        return self._steps[step]

    @property
    def scored_steps(self) -> dict[str, str]:
        """The steps so far, in order, each with a hash of its scores if it has them all."""
        return {step: _scores_hash(self._steps[step]) for step in self._numbers if step in self._steps}

    async def recall(self, steps: Mapping[str, str]) -> list[bool]:
        """Take these `scored_steps` from the store, and run none. Says of each one found if it scores as it did."""
        found = []
        for step, scores in steps.items():
            sides = cast(Sides, step.rstrip(digits))
            self.number_step(sides, int(step.removeprefix(sides)))
            is_stored = scores and self.history.find(step, self._indexes(sides))
            if is_stored and (now := _scores_hash(await self.trial(sides, step))):
                found.append(now == scores)
        return found

    def finish(self) -> None:
        """Give the case its outputs in order. Trials from other comparisons are numbered after this one's."""
        for outputs in self._earlier:
            for number, output in enumerate(outputs, max(self._last_number) + 1):
                output.trial = number
        outputs = [*self.outputs, *(output for each in self._earlier for output in each)]
        self.case.outputs = sorted(outputs, key=lambda output: output.trial)
        for output in (each for each in outputs if each.reused):
            self._scope.usage.reused_trials += 1
            self._scope.usage.saved_usd += output.cost_usd or 0.0

    async def _outputs(self, step: str, indexes: Sequence[int], sides: Sequence[Side]) -> list[Output]:
        number = self._numbers[step]
        if not (stored := self.history.find(step, indexes)):
            outputs = await self._run_sides(sides, number)
            if any(map(is_broken, outputs)):
                return outputs
            # Another run may have stored this step meanwhile. Its trials stand, so that both runs agree.
            if not (stored := self.history.find(step, indexes)):
                self.history.keep(step, indexes, outputs, self._run)
                return outputs
            stored = [each.model_copy(update={"run": self._run}) for each in stored]
        return [self._reuse(side, trial, number) for side, trial in zip(sides, stored, strict=True)]

    async def _run_sides(self, sides: Sequence[Side], number: int) -> list[Output]:
        outputs = [Output(label=side.label, trial=number) for side in sides]
        labels = [f"{self._stem(side, number)}-subject" for side in sides]
        if len(sides) == 2 and self.case.side_files:
            from agenteval.subjects.side_files import SideFileTrial

            trial, (old, new) = SideFileTrial(self._scope, sides[0].subject, sides[1].subject), outputs
            await _attempt(trial.run_new(labels[1], new), new)
            if await _attempt(trial.run_old(labels[0], old), old):
                # The old side made no call, so all that is kept of it is that it tied.
                new.tie, outputs[0] = True, Output(label=old.label, trial=number, tie=True)
        else:
            await together(
                _attempt(run_subject(self._scope, label, side.subject, output), output)
                for label, side, output in zip(labels, sides, outputs, strict=True)
            )
        return outputs

    def _reuse(self, side: Side, trial: StoredTrial, number: int) -> Output:
        if trial.output.model:
            self._scope.usage.note_answer(str(side.subject.model), trial.output.model)
        update = {"label": side.label, "trial": number, "reused": trial.run != self._run}
        return trial.output.model_copy(update=update)

    async def _grade(self, stem: str, output: Output) -> None:
        if output.error or output.tie:
            return
        # Equal texts are graded one after the other, so that the second finds the first's judgment in the cache.
        lock = self._locks[hash(output.text)] if self._scope.config.settings.cache else nullcontext()
        try:
            async with lock:
                output.scores = await self.case.grader.grade(self._scope, f"{stem}-score", output)
        except NotJudged as error:
            output.error, output.error_kind = str(error), error.kind

    def _indexes(self, sides: Sides) -> list[int]:
        last = len(self.case.sides) - 1
        return {"baseline": [0], "proposed": [last], "both": [0, last]}[sides]

    def _stem(self, side: Side, trial: int) -> str:
        return file_name(side.key.lower()) + ("" if self._single else f"-trial{trial}")


async def _attempt(work: Awaitable[bool | None], output: Output) -> bool | None:
    try:
        return await work
    except NotJudged as error:
        output.error, output.error_kind = str(error), error.kind
        return None


def _scores_hash(trial: Trial) -> str:
    return "" if None in (trial.baseline, trial.proposed) and not trial.tie else digest(trial)[:16]


def _is_placeholder(output: Output) -> bool:
    """The old side of a tie, for which the new side's transcript stands."""
    return output.tie and output.model is None
