"""Running a case: run both sides together, write their outputs, and only then score them."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.result import Output
from agenteval.runs.scope import Scope, together
from agenteval.subjects.subject import Subject, run_subject
from agenteval.subjects.trials import fixed, run_trials
from agenteval.workflows.ab_test.case import EvalCase
from agenteval.workflows.ab_test.results_folder import ResultsFolder
from agenteval.workflows.ab_test.scoring import score_output

TRIALS_AT_ONCE = 5


@dataclass(frozen=True)
class Side:
    label: str
    subject: Subject


@dataclass
class CaseRun:
    """`sides` are the baseline, then the proposed one. `written` lists its files in the results folder."""

    scope: Scope
    case: EvalCase
    sides: Sequence[Side]
    trials: int
    folder: ResultsFolder
    written: list[str] = field(default_factory=list)
    _locks: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    async def outputs(self) -> list[Output]:
        """Each trial's baseline output, then its proposed one. An unjudged output carries its error."""
        pairs = await run_trials(self._trial, fixed(self.trials), at_once=TRIALS_AT_ONCE)
        return [output for pair in pairs for output in pair]

    async def _trial(self, trial: int) -> list[Output]:
        outputs = await together(self._generate(side, trial) for side in self.sides)
        # With one trial, half a pair decides nothing and is not worth a judge's fee.
        if self.trials > 1 or not any(output.error for output in outputs):
            await together(self._score(output) for output in outputs if not output.error)
        return outputs

    async def _generate(self, side: Side, trial: int) -> Output:
        output = Output(label=side.label, trial=trial)
        stem = self._stem(output)
        try:
            await run_subject(self.scope, f"{stem}-subject", side.subject, output)
        except NotJudged as error:
            output.error = str(error)
            return output
        output.path = self.scope.keep(f"{stem}.md", output.text)
        self.written.append(self.folder.keep_output(self.scope, f"{self.scope.slug}-{stem}.md", output.text))
        return output

    async def _score(self, output: Output) -> None:
        # Equal texts are scored one after the other, so that the second finds the first's judgment in the cache.
        lock = self._locks[output.text] if self.scope.config.settings.cache else nullcontext()
        try:
            async with lock:
                output.scores = await score_output(
                    self.scope, f"{self._stem(output)}-score", self.case, output
                )
        except NotJudged as error:
            output.error = str(error)

    def _stem(self, output: Output) -> str:
        return file_name(output.label.lower()) + (f"-trial{output.trial}" if self.trials > 1 else "")
