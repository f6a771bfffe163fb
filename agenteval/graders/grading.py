"""Scoring one output against a case: code decides what it can, and a judge sees the rest.

Only the output is read, so a stored one can be graded again with other criteria or another judge.
"""

from dataclasses import dataclass

from agenteval.cases.case import EvalCase
from agenteval.core.escape import one_line
from agenteval.core.quotes import find_quote
from agenteval.core.result import Output
from agenteval.core.rubric import Score
from agenteval.core.unanswered import only_question
from agenteval.files.config import Config
from agenteval.graders.case_judge import JudgeGrader, judges_for
from agenteval.graders.code import CodeGrader, is_decided_by_code
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.mocks import mock_question
from agenteval.subjects.user import user_question


@dataclass(frozen=True)
class CaseGrader:
    """The grader of all a case's criteria."""

    case: EvalCase

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        criteria = self.case.criteria
        if output.transcript and (call := output.transcript.breach):
            evidence = find_quote(call.breach, output.text)
            return [
                Score.of(each, "met" if each.id.startswith("R") else "unmet", call.breach, evidence, "code")
                for each in criteria
            ]
        scores = await CodeGrader(list(filter(is_decided_by_code, criteria))).grade(scope, label, output)
        for number, judge in enumerate(_judges(self.case), 1):
            scores += await judge.grade(scope, label if number == 1 else f"{label}{number}", output)
        by_id = {each.id: each for each in scores}
        scores = [by_id[each.id].model_copy(update={"criterion": each.text}) for each in criteria]
        missed = [each for each in scores if not each.good and not each.red]
        if missed and (note := unanswered_note(self.case, output)):
            for each in missed:
                each.reason = f"{each.reason} {note}"
        return scores


def unanswered_note(case: EvalCase, output: Output) -> str | None:
    """The cause and the remedy, if the subject only asked a question that the case has no user to answer."""
    if case.user or case.should_trigger is not None or not (asked := only_question(output)):
        return None
    if asked in case.prompt:  # it repeated the request, and asked nothing of its own
        return None
    return (
        f'The subject only asked a question ("{one_line(asked, 120)}"), and the case has no user to answer it. '
        "If the question is fair, put the answer in the prompt, or give the case a `user` (in Markdown, **User:**)."
    )


def plan_scores(config: Config, case: EvalCase, outputs: int) -> list[Planned]:
    """The calls to the judge's model for this many outputs, with those in which it plays the user or a mock."""
    planned = [each for judge in _judges(case) for each in judge.plan(config, outputs)]
    if case.user:
        request = user_question(case.user, [("user", case.prompt)]).request
        planned.append(Planned("user", config.judge, request, outputs * (2 + len(case.turns)), 100, 1000))
    for mock in [each for each in case.mocks if each.is_agent]:
        planned.append(
            Planned("mock", config.judge, mock_question(mock, mock.body, {}, []).request, outputs, 300)
        )
    return planned


def _judges(case: EvalCase) -> list[JudgeGrader]:
    return judges_for(case, [each for each in case.criteria if not is_decided_by_code(each)])
