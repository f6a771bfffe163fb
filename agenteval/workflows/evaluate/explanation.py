"""Saying why a case ended as it did, in the fields that every report draws on."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from agenteval.core.escape import one_line
from agenteval.core.evaluate.verdict import EvaluateCase
from agenteval.core.result import Finding, RunResult
from agenteval.core.usage import plural
from agenteval.workflows.evaluate.rounds import at_fault

_NAMES = {
    "placeholder": "Placeholder",
    "stub": "Stub",
    "scope-creep": "Scope creep",
    "empty": "Empty",
    "dropped-file": "Dropped file",
}


def explain(case: EvaluateCase, file: str | None, offset: int) -> None:
    """Fill in the message, findings and notes. The last text stands in `file`, below `offset` lines, if known."""
    last, scores = case.rounds[-1], case.outputs[-1].scores[: len(case.criteria)]

    def finding(quote: str, message: str, line: int | None) -> Finding:
        if file and line and quote:
            return Finding(target=one_line(quote, 100), message=message, file=file, line=offset + line)
        return Finding(target=one_line(quote, 100), message=message, line=line)

    for each in scores:
        if not each.good and not (
            last.anti_patterns and last.anti_patterns[0].kind == "empty" and not each.quote
        ):
            told = (
                each.change
                if each.change and each.decided_by == "code"
                else f"{each.reason} {each.change or ''}"
            )
            case.findings.append(
                finding(at_fault(each), f"{each.id} {each.word.upper()}. {told}".strip(), each.line)
            )
    for fault in last.anti_patterns:
        found = finding(fault.quote, f"{_NAMES[fault.kind]}. {fault.change}", fault.line)
        if fault.file:
            found.file, found.line = fault.file, fault.file_line
        case.findings.append(found)
    case.message = _message(case, sum(each.good for each in scores))
    case.notes += [
        f"Scope is judged apart from the criteria, as {each.id}: {each.word.upper()}. {each.reason}"
        for each in case.outputs[-1].scores[len(case.criteria) :]
    ]
    if case.claim:
        case.notes.append(f"Claimed, and not shown to the judge: {case.claim}")
    if case.waived:
        case.notes.append(f"Waived, so not verified: {', '.join(case.waived)}.")
    case.notes += [
        f"{each.id} was ambiguous, which counts as FAIL." for each in scores if each.result == "ambiguous"
    ]
    case.notes += [f"The votes split on {each.id}: {each.split}." for each in scores if each.split]
    case.notes += [
        f"The text of {after.label} is the same as that of {before.label}."
        for before, after in pairwise(case.outputs)
        if before.text.strip() == after.text.strip()
    ]


def escalations(root: Path, result: RunResult[EvaluateCase], markdown: str) -> Sequence[Path]:
    return [root / str(result.run_dir) / case.escalation for case in result.cases if case.escalation]


def _message(case: EvaluateCase, passed: int) -> str:
    last, total = case.rounds[-1], len(case.criteria)
    after = f" after {plural(len(case.rounds) - 1, 'revision')}" if len(case.rounds) > 1 else ""
    counted = f"{passed}/{total} criteria pass{after}"
    if last.verdict == "ACCEPT":
        return f"{counted}."
    if last.verdict == "REVISE":
        return f"{counted}; {plural(len(last.changes), 'change')} {'still ' * bool(after)}needed."
    if not case.outputs[-1].text.strip():
        return f"The output is empty{after}."
    if len(last.blocking_failures) == total > 1:
        return f"Every criterion failed{after}."
    return f"Blocking failure{after}: {' '.join(last.blocking_failures)}"
