"""One case's trials: its sides run together, are written to disk, and only then are graded."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from agenteval.core.ab_test.sequential import Prompt, prompt_of
from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion
from agenteval.graders.base import Grader
from agenteval.runs.scope import Scope, together
from agenteval.subjects.running import run_subject
from agenteval.trials.side import Side


@dataclass
class PairedCase:
    """A case with its sides, the baseline first, and the `outputs` of its trials so far.

    `criteria` are those that are compared. `single` says that there will be only one trial.
    `on_output` is given each output and the stem of its file name, before the output is graded.
    """

    scope: Scope
    sides: Sequence[Side]
    criteria: Sequence[Criterion]
    grader: Grader
    single: bool = False
    on_output: Callable[[str, Output], None] = lambda stem, output: None
    outputs: list[Output] = field(default_factory=list)
    _locks: dict[int, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    @property
    def prompt(self) -> Prompt:
        """The outputs as the statistics take them."""
        baseline, proposed = (
            [each for each in self.outputs if each.label == side.label] for side in self.sides
        )
        return prompt_of(self.criteria, baseline, proposed)

    async def trial(self, number: int) -> None:
        """Run every side once. An output that could not be judged carries its error."""
        outputs = await together(self._generate(side, number) for side in self.sides)
        # With one trial, half a pair decides nothing and is not worth a judge's fee.
        if not self.single or not any(output.error for output in outputs):
            await together(map(self._grade, self.sides, outputs))
        outputs = list(map(self.scope.run.shelf.put, outputs))
        self.outputs = sorted(self.outputs + outputs, key=lambda output: output.trial)

    async def _generate(self, side: Side, trial: int) -> Output:
        output, stem = Output(label=side.label, trial=trial), self._stem(side, trial)
        try:
            await run_subject(self.scope, f"{stem}-subject", side.subject, output)
        except NotJudged as error:
            output.error = str(error)
            return output
        output.path = self.scope.keep(f"{stem}.md", output.text)
        self.on_output(stem, output)
        return output

    async def _grade(self, side: Side, output: Output) -> None:
        if output.error:
            return
        # Equal texts are graded one after the other, so that the second finds the first's judgment in the cache.
        lock = self._locks[hash(output.text)] if self.scope.config.settings.cache else nullcontext()
        try:
            async with lock:
                output.scores = await self.grader.grade(
                    self.scope, f"{self._stem(side, output.trial)}-score", output
                )
        except NotJudged as error:
            output.error = str(error)

    def _stem(self, side: Side, trial: int) -> str:
        return file_name(side.key.lower()) + ("" if self.single else f"-trial{trial}")
