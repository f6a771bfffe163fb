"""The grader of the criteria that code decides: on text, calls, files and commands."""

from collections.abc import Sequence
from dataclasses import dataclass

from agenteval.cases.case import CaseCriterion
from agenteval.core import patterns
from agenteval.core.code_criteria import code_rule, decide
from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line
from agenteval.core.result import Output
from agenteval.core.rubric import Score
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_checks import Check, FileMade, Pattern, Target, require_whole, written
from agenteval.core.transcript_text import summary
from agenteval.files import javascript_regex
from agenteval.graders.placing import placed
from agenteval.runs.scope import Scope

QUOTE_CHARS = 200


def is_decided_by_code(criterion: CaseCriterion) -> bool:
    if criterion.focus or criterion.baseline:
        return False
    return bool(criterion.check or criterion.command or code_rule(criterion.text))


@dataclass(frozen=True)
class CodeGrader:
    criteria: Sequence[CaseCriterion]

    async def grade(self, scope: Scope, label: str, output: Output) -> list[Score]:
        return [_score(each, output) for each in self.criteria]


def _score(criterion: CaseCriterion, output: Output) -> Score:
    transcript = output.transcript or Transcript(last_message=output.text)
    if criterion.command:
        return placed(_by_command(criterion, transcript), output.text, None)
    if criterion.check:
        target = getattr(criterion.check, "target", None)
        return placed(_by_check(criterion, criterion.check, transcript), output.text, target)
    rule, _ = code_rule(criterion.text) or ("", "")
    text = transcript.last_message
    if output.transcript and rule != "valid-json":
        require_whole(transcript)
        text = written(transcript)  # a word in a file that the subject only read is not the subject's
    score = decide(criterion, text)
    assert score
    return placed(score, output.text, Target()) if output.transcript else score


def _by_command(criterion: CaseCriterion, transcript: Transcript) -> Score:
    ran = next((each for each in transcript.checks if each.command == criterion.command), None)
    if ran is None:
        raise NotJudged(f"{criterion.text} was not run in this trial. Run it again with --no-cache.")
    ending = "was stopped at its limit" if ran.status is None else f"exited with status {ran.status}"
    said = f": {one_line(ran.output[-300:]).rstrip('.')}" if ran.output and ran.status != 0 else ""
    score = Score.of(
        criterion, "met" if ran.status == 0 else "unmet", f"The command {ending}{said}.", None, "code"
    )
    score.quote = summary(transcript)
    return score


def _by_check(criterion: CaseCriterion, check: Check, transcript: Transcript) -> Score:
    grade = check.grade(transcript, _find)
    evidence = grade.evidence
    if isinstance(check, FileMade):
        shown = (file for file in transcript.changed if file.path == evidence)
        evidence = next((f"FILE {file.change}: {evidence}" for file in shown), "")
    if not evidence and not hasattr(check, "target"):  # the counts of calls and files bear it out
        evidence = summary(transcript)
    score = Score.of(criterion, "met" if grade.passed else "unmet", grade.reason, None, "code")
    score.quote = evidence[:QUOTE_CHARS]
    return score


def _find(pattern: Pattern, text: str, every: bool) -> list[str]:
    if pattern.syntax == "javascript":
        return javascript_regex.find(pattern.source, pattern.flags, text, every=every)
    match = patterns.search(pattern.source, text)
    return [match[0]] if match else []
