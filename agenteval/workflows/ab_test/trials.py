"""Running trials: both sides of a case run together, are written to disk, and only then are scored."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.sequential import Decision, Design, decide
from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.result import Output
from agenteval.files.concurrency import limit
from agenteval.runs.scope import Scope, together
from agenteval.subjects.subject import run_subject
from agenteval.subjects.trials import fixed, run_trials
from agenteval.workflows.ab_test.case import EvalCase
from agenteval.workflows.ab_test.figures import as_prompt
from agenteval.workflows.ab_test.results_folder import ResultsFolder
from agenteval.workflows.ab_test.scoring import score_output
from agenteval.workflows.ab_test.sides import Side

TRIALS_AT_ONCE = 5  # of one case
MOST_AT_ONCE = 12  # of all a skill's cases


@dataclass
class CaseRun:
    """One case being run. Its trials are added to `record`. `single` says that there will be only one."""

    scope: Scope
    case: EvalCase
    sides: Sequence[Side]
    record: AbTestCase
    folder: ResultsFolder | None
    single: bool
    _locks: dict[int, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    async def run(self, trials: int) -> None:
        await run_trials(self.trial, fixed(trials), at_once=TRIALS_AT_ONCE)

    async def trial(self, number: int) -> None:
        """An output that could not be judged carries its error."""
        outputs = await together(self._generate(side, number) for side in self.sides)
        # With one trial, half a pair decides nothing and is not worth a judge's fee.
        if not self.single or not any(output.error for output in outputs):
            await together(map(self._score, self.sides, outputs))
        outputs = list(map(self.scope.run.shelf.put, outputs))
        self.record.outputs = sorted(self.record.outputs + outputs, key=lambda output: output.trial)
        self.record.trials = len(self.record.outputs) // len(self.sides)
        self.record.evidence_files.sort()

    async def _generate(self, side: Side, trial: int) -> Output:
        output, stem = Output(label=side.label, trial=trial), self._stem(side, trial)
        try:
            await run_subject(self.scope, f"{stem}-subject", side.subject, output)
        except NotJudged as error:
            output.error = str(error)
            return output
        output.path = self.scope.keep(f"{stem}.md", output.text)
        if self.folder:
            name = f"{self.scope.slug}-{stem}.md"
            self.record.evidence_files.append(self.folder.keep_output(self.scope, name, output))
        return output

    async def _score(self, side: Side, output: Output) -> None:
        if output.error:
            return
        # Equal texts are scored one after the other, so that the second finds the first's judgment in the cache.
        lock = self._locks[hash(output.text)] if self.scope.config.settings.cache else nullcontext()
        label = f"{self._stem(side, output.trial)}-score"
        try:
            async with lock:
                output.scores = await score_output(self.scope, label, self.case, output)
        except NotJudged as error:
            output.error = str(error)

    def _stem(self, side: Side, trial: int) -> str:
        return file_name(side.key.lower()) + ("" if self.single else f"-trial{trial}")


class Group:
    """The cases that share a verdict. They run in step, and stop together once it is settled."""

    def __init__(self, size: int, design: Design) -> None:
        self._size, self._design = size, design
        self._runs: dict[int, CaseRun] = {}
        self._all_joined = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._decision: Decision | None = None

    async def join(self, position: int, run: CaseRun) -> Decision:
        """Each case's job calls this, and the last to do so starts the trials of all."""
        self._runs[position] = run
        if len(self._runs) == self._size:
            self._task = asyncio.create_task(self._run([self._runs.pop(key) for key in sorted(self._runs)]))
            self._all_joined.set()
        await self._all_joined.wait()
        assert self._task
        await self._task
        assert self._decision
        return self._decision

    async def _run(self, runs: Sequence[CaseRun]) -> None:
        slots = limit(min(TRIALS_AT_ONCE * len(runs), MOST_AT_ONCE))

        async def one(run: CaseRun, number: int) -> None:
            async with slots:
                await run.trial(number)

        def more(_: Sequence[object]) -> int:
            self._decision = decide([as_prompt(run.record) for run in runs], self._design)
            return self._decision.more

        await run_trials(
            lambda number: together(one(run, number) for run in runs), more, at_once=TRIALS_AT_ONCE
        )
