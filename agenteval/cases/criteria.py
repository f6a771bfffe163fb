"""A criterion that is written as one text, in a Markdown definition or in evals.json."""

import posixpath
import re

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.core.code_criteria import code_span, validate_criterion
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.patterns import pattern_fault
from agenteval.core.transcript_checks import Calls, Check, FileMade, Matches, Pattern, Target, ToolUsed

TOOL_RULE = re.compile(r"(used|file|file-matches|run):(.*)", re.DOTALL)
_FORMS = {
    "used": "used: TOOL REGEX",
    "file": "file: GLOB",
    "file-matches": "file-matches: PATH REGEX",
    "run": "run: COMMAND",
}


def add_criterion(case: EvalCase, criterion: CaseCriterion) -> None:
    """Its text may say how code decides it. A faulty criterion becomes a problem of the case."""
    text = criterion.text.replace("\b", r"\b")  # JSON reads a lone \b as a backspace
    try:
        check = criterion.check or _check(text, case.file, criterion.line)
    except InputError as error:
        case.problems.append(error)
        return
    rule = TOOL_RULE.fullmatch(code_span(text))
    command = rule[2].strip() if rule and rule[1] == "run" else None
    if command and case.checks is None:
        case.checks = posixpath.join(posixpath.dirname(case.file), "checks")
        case.files.append(case.checks)
    if (text, check, command) != (criterion.text, criterion.check, criterion.command):  # a copy is larger
        criterion = criterion.model_copy(update={"text": text, "check": check, "command": command})
    case.criteria.append(criterion)


def _check(text: str, file: str, line: int) -> Check | None:
    """The check of a `used:`, `file:` or `file-matches:` criterion. Raises if any code criterion is faulty."""
    validate_criterion(text, file, line)
    rule = TOOL_RULE.fullmatch(code_span(text))
    if not rule:
        return None
    kind, words = str(rule[1]), str(rule[2]).split(maxsplit=1)
    subject, source = "".join(words[:1]), "".join(words[1:])
    if not subject or (kind == "file-matches" and not source):
        raise InputError(f"`{kind}:` is incomplete", file=file, line=line, remedy=f"Write `{_FORMS[kind]}`.")
    if kind == "run":
        return None
    if kind == "file":
        return FileMade(rule[2].strip().removeprefix("./"), or_changed=True)
    if fault := pattern_fault(source):
        cause = f"{one_line(text, 200)} does not hold a valid pattern ({fault})"
        raise InputError(cause, file=file, line=line, remedy="Correct it.")
    pattern = Pattern(source, syntax="python")
    if kind == "used":
        return ToolUsed(Calls(subject, pattern if source else None))
    return Matches(pattern, Target("file", subject))
