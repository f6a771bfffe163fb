"""Running a case: dispatch both models together, write their outputs, and only then score them."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import PurePath

from agenteval.core.errors import NotJudged
from agenteval.core.escape import file_name
from agenteval.core.messages import Request
from agenteval.core.models import TIERS, ModelRef
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion
from agenteval.files.config import Config
from agenteval.judging.scoring import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope, together
from agenteval.subjects.subject import Subject, run_subject
from agenteval.subjects.trials import fixed, run_trials
from agenteval.workflows.ab_test.results import ResultsFolder

TRIALS_AT_ONCE = 5


@dataclass(frozen=True)
class Contestant:
    label: str
    model: ModelRef

    def stem(self, trial: int, trials: int) -> str:
        return file_name(self.label.lower()) + (f"-trial{trial}" if trials > 1 else "")


def contestants(names: Sequence[str], models: Sequence[ModelRef]) -> list[Contestant]:
    """The baseline and the proposed model, under the shortest labels that tell their files apart."""
    short = [
        name.capitalize() if name.lower() in TIERS else PurePath(name.removeprefix(f"{model.provider}:")).name
        for name, model in zip(names, models, strict=True)
    ]
    choices = (short, names, [f"{short[0]}-baseline", f"{short[1]}-proposed"])
    labels = next(pair for pair in choices if all(pair) and pair[0].lower() != pair[1].lower())
    return list(map(Contestant, labels, models))


@dataclass(frozen=True)
class Contest:
    """There is one `request`, so the models cannot be asked differently, and it is built without criteria."""

    baseline: Contestant
    proposed: Contestant
    request: Request
    task: str
    criteria: Sequence[Criterion]
    trials: int

    def plan(self, config: Config) -> list[Planned]:
        both = (self.baseline, self.proposed)
        return [
            *(
                Planned(each.label, each.model, self.request, self.trials, output_tokens=1000)
                for each in both
            ),
            *plan_scoring(config, "score", task=self.task, criteria=self.criteria, times=2 * self.trials),
        ]


@dataclass
class Trials:
    """One run of a contest. `written` lists the files that it put in the results folder."""

    scope: Scope
    contest: Contest
    folder: ResultsFolder
    written: list[str] = field(default_factory=list)
    _scoring: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    async def run(self) -> list[Output]:
        """Each trial's baseline output, then its proposed one. An unjudged output carries its error."""
        pairs = await run_trials(self._trial, fixed(self.contest.trials), at_once=TRIALS_AT_ONCE)
        return [output for pair in pairs for output in pair]

    async def _trial(self, trial: int) -> list[Output]:
        both = (self.contest.baseline, self.contest.proposed)
        outputs = await together(self._generate(each, trial) for each in both)
        # With one trial, half a pair decides nothing and is not worth a judge's fee.
        if self.contest.trials > 1 or not any(output.error for output in outputs):
            await together(map(self._score, both, outputs))
        return outputs

    async def _generate(self, contestant: Contestant, trial: int) -> Output:
        stem = contestant.stem(trial, self.contest.trials)
        output = Output(label=contestant.label, trial=trial)
        try:
            await run_subject(
                self.scope, f"{stem}-subject", Subject(contestant.model, self.contest.request), output
            )
        except NotJudged as error:
            output.error = str(error)
            return output
        output.path = self.scope.keep(f"{stem}.md", output.text)
        self.written.append(self.folder.keep_output(self.scope, f"{self.scope.slug}-{stem}.md", output.text))
        return output

    async def _score(self, contestant: Contestant, output: Output) -> None:
        if output.error:
            return
        label = f"{contestant.stem(output.trial, self.contest.trials)}-score"
        try:
            async with self._turn(output.text):
                output.scores = await score(
                    self.scope,
                    label,
                    task=self.contest.task,
                    text=output.text,
                    criteria=self.contest.criteria,
                )
        except NotJudged as error:
            output.error = str(error)

    def _turn(self, text: str) -> AbstractAsyncContextManager[None]:
        """Equal texts take turns, so the second finds the first's judgment and cannot be scored otherwise."""
        return self._scoring[text] if self.scope.config.settings.cache else nullcontext()
