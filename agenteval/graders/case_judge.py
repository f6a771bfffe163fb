"""The grader of the criteria that need a model's judgment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.core.messages import Message
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion, Score
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_checks import Target, require_whole
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.graders.judge import plan_scoring, score
from agenteval.graders.placing import placed
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.history import as_text

SAVED_RESULT_CHARS = 2000  # of each tool result in a history or a baseline run


@dataclass(frozen=True)
class JudgeGrader:
    """One question to the judge. It sees the `focus`, or with None the whole output."""

    task: str
    criteria: Sequence[Criterion]
    focus: Target | None = None

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        focus, transcript = self.focus, output.transcript
        if focus is None or focus.part == "trace":
            if transcript:
                require_whole(transcript)
            return await score(
                scope, label, task=self.task, text=output.text, criteria=self.criteria, transcript=transcript
            )
        text = focus.read(transcript or Transcript(last_message=output.text))
        if text is None:
            return [
                Score.of(each, "unmet", f"There is no file {focus}.", None, "code") for each in self.criteria
            ]
        if text not in output.text:
            scope.keep(f"{label}-text.md", text)
        judged = await score(scope, label, task=self.task, text=text, criteria=self.criteria)
        return [placed(each, output.text, focus) for each in judged]

    def plan(self, config: Config, outputs: int) -> list[Planned]:
        return plan_scoring(config, "score", task=self.task, criteria=self.criteria, times=outputs)


def judges_for(case: EvalCase, criteria: Iterable[CaseCriterion]) -> list[JudgeGrader]:
    """Criteria whose judge would see the same things share a question."""
    groups: dict[tuple[str, Target | None], list[Criterion]] = {}
    for each in criteria:
        task, asked = case.prompt, Criterion(id=each.id, text=each.text)
        if case.history or each.baseline:
            task = prompt(
                "judge-task", history=_lines(case.history), task=task, baseline=_lines(each.baseline)
            )
        if each.focus or each.baseline:
            asked.text = prompt("ab-test-rubric", rubric=each.text, baseline=bool(each.baseline))
        groups.setdefault((task, each.focus), []).append(asked)
    return [JudgeGrader(task, asked, focus) for (task, focus), asked in groups.items()]


def _lines(messages: Sequence[Message]) -> list[str]:
    return [f"{each.role}: {as_text(each, SAVED_RESULT_CHARS)}" for each in messages]
