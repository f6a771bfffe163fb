"""Scoring one output against a case: code decides what it can, and a judge sees the rest."""

from collections import defaultdict
from dataclasses import dataclass

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.core import patterns
from agenteval.core.code_criteria import code_rule, decide
from agenteval.core.quotes import Span, closest_line, find_quote
from agenteval.core.result import Output
from agenteval.core.rubric import Criterion, Score
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_checks import FileMade, Pattern, Target, written
from agenteval.files import javascript_regex
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.graders.judge import plan_scoring, score
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope

QUOTE_CHARS = 200


@dataclass(frozen=True)
class CaseGrader:
    """The grader of all a case's criteria."""

    case: EvalCase

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        return await score_output(scope, label, self.case, output)


async def score_output(scope: Scope, label: str, case: EvalCase, output: Output) -> list[Score]:
    """A score for each of the case's criteria, in order, or NotJudged."""
    transcript = output.transcript
    if transcript is None:
        return await score(scope, label, task=case.prompt, text=output.text, criteria=case.criteria)
    scores = [found for each in case.criteria if (found := decide_by_code(each, transcript, output.text))]
    for number, (focus, criteria) in enumerate(_for_the_judge(case).items(), 1):
        name = label if number == 1 else f"{label}{number}"
        if focus is None or focus.part == "trace":
            scores += await score(
                scope, name, task=case.prompt, text=output.text, criteria=criteria, transcript=transcript
            )
        elif (text := focus.read(transcript)) is None:
            scores += [
                Score.of(each, "unmet", f"There is no file {focus}.", None, "code") for each in criteria
            ]
        else:
            if text not in output.text:
                scope.keep(f"{name}-text.md", text)
            judged = await score(scope, name, task=case.prompt, text=text, criteria=criteria)
            scores += [_placed(each, output.text, focus) for each in judged]
    by_id = {each.id: each for each in scores}
    return [by_id[each.id].model_copy(update={"criterion": each.text}) for each in case.criteria]


def plan_scores(config: Config, case: EvalCase, outputs: int) -> list[Planned]:
    return [
        planned
        for criteria in _for_the_judge(case).values()
        for planned in plan_scoring(config, "score", task=case.prompt, criteria=criteria, times=outputs)
    ]


def decide_by_code(criterion: CaseCriterion, transcript: Transcript, shown: str) -> Score | None:
    """None if it needs a judge. The quote points into `shown`, the transcript as reports give it."""
    if criterion.grader:
        grade = criterion.grader.grade(transcript, _find)
        found = Score.of(criterion, "met" if grade.passed else "unmet", grade.reason, None, "code")
        target, evidence = getattr(criterion.grader, "target", None), grade.evidence
        if not evidence and not target:  # nothing was done, which the count of calls and files bears out
            evidence = shown.split("\n", 2)[1]
        elif isinstance(criterion.grader, FileMade):
            change = next(file.change for file in transcript.files if file.path == evidence)
            evidence = f"FILE {change}: {evidence}"
        found.quote = evidence[:QUOTE_CHARS]
        return _placed(found, shown, target)
    if criterion.focus or not (rule := code_rule(criterion.text)):
        return None
    # A word in a file that the subject only read is not the subject's.
    decided = decide(criterion, transcript.last_message if rule[0] == "valid-json" else written(transcript))
    return decided and _placed(decided, shown, Target())


def _for_the_judge(case: EvalCase) -> dict[Target | None, list[Criterion]]:
    """The criteria by the text that their judge sees. None stands for the whole output."""
    groups: dict[Target | None, list[Criterion]] = defaultdict(list)
    for each in case.criteria:
        if each.focus:
            groups[each.focus].append(Criterion(id=each.id, text=prompt("ab-test-rubric", rubric=each.text)))
        elif not each.grader and not code_rule(each.text):
            groups[None].append(each)
    return groups


def _find(pattern: Pattern, text: str, every: bool) -> list[str]:
    if pattern.syntax == "javascript":
        return javascript_regex.find(pattern.source, pattern.flags, text, every=every)
    match = patterns.search(pattern.source, text)
    return [match[0]] if match else []


def _placed(found: Score, shown: str, target: Target | None) -> Score:
    """The score with its quote's place in the whole transcript, which ends with the files and the last message."""
    at = (
        (shown.rfind if target and target.part != "trace" else shown.find)(found.quote) if found.quote else -1
    )
    span = Span.of(shown, at, at + len(found.quote)) if at >= 0 else find_quote(found.quote, shown)
    if span is None and found.decided_by == "code":
        span = closest_line(found.quote or found.criterion, shown)
    if span is None:
        return found.model_copy(update={"line": None, "span": None})
    return found.model_copy(update={"quote": span.text, "line": span.line, "span": (span.start, span.end)})
