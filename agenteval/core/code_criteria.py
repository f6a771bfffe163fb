"""Criteria that code decides: `contains:`, `not-contains:`, `regex:` and `valid-json`."""

import json
import re

from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.fences import unfenced
from agenteval.core.patterns import pattern_fault, search
from agenteval.core.quotes import Span, closest_line
from agenteval.core.rubric import Criterion, Score

_RULE = re.compile(r"(contains|not-contains|regex):(.*)|(valid-json)", re.DOTALL)


def code_span(text: str) -> str:
    """What stands between the backticks, if the text is wholly one code span. Otherwise nothing."""
    text = text.strip()
    runs = re.findall("`+", text)
    if len(runs) > 1 and text[0] == text[-1] == "`" and runs[0] == runs[-1] and runs.count(runs[0]) == 2:
        return text.strip("`").strip()
    return ""


def code_rule(text: str) -> tuple[str, str] | None:
    """The rule and its argument, if the criterion is wholly one code span that holds a rule."""
    rule = _RULE.fullmatch(code_span(text))
    return (rule[1] or rule[3], (rule[2] or "").strip()) if rule else None


def validate_criterion(text: str, file: str | None = None, line: int | None = None) -> None:
    """Refuse a rule that could never be decided, before anything is spent."""
    rule, argument = code_rule(text) or ("", "")
    if rule and rule != "valid-json" and not argument:
        raise InputError(f"`{rule}:` has nothing after it", file=file, line=line, remedy="Add what to find.")
    if rule == "regex" and (fault := pattern_fault(argument)):
        raise InputError(
            f"{one_line(text, 200)} is not a valid pattern ({fault})",
            file=file,
            line=line,
            remedy="Correct it, or use `contains:` for literal text.",
        )


def decide(criterion: Criterion, text: str) -> Score | None:
    """The score, or None when the criterion needs a judge."""
    found = code_rule(criterion.text)
    if found is None:
        return None
    rule, argument = found
    if rule == "valid-json":
        fault = _json_fault(text)
        reason = f"The text is not JSON: {fault}." if fault else "The text parses as JSON."
        return Score.of(criterion, "unmet" if fault else "met", reason, closest_line("", text), "code")
    match = search(argument, text) if rule == "regex" else re.search(re.escape(argument), text)
    holds = bool(match) != (rule == "not-contains")
    verb = "matches" if rule == "regex" else "contains"
    reason = f'The text {verb} "{argument}".' if match else f'Nothing in the text {verb} "{argument}".'
    evidence = Span.of(text, *match.span()) if match and match[0].strip() else closest_line(argument, text)
    return Score.of(criterion, "met" if holds else "unmet", reason, evidence, "code")


def _json_fault(text: str) -> str | None:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        json.loads(unfenced(text), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
