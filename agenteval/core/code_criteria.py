"""Criteria that code decides: `contains:`, `not-contains:`, `regex:` and `valid-json`."""

import json
import re
from typing import Any

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.fences import unfenced
from agenteval.core.quotes import Span, closest_line
from agenteval.core.rubric import Criterion, Score

REGEX_SECONDS = 2.0

_CODE_SPAN = re.compile(r"(`+)(?!`)((?:(?!(?<!`)\1(?!`)).)+?)(?<!`)\1", re.DOTALL)
_RULE = re.compile(r"(contains|not-contains|regex):(.*)|(valid-json)", re.DOTALL)


def code_rule(text: str) -> tuple[str, str] | None:
    """The rule and its argument, if the criterion is wholly one code span that holds a rule."""
    span = _CODE_SPAN.fullmatch(text.strip())
    rule = _RULE.fullmatch(span[2].strip()) if span else None
    return (rule[1] or rule[3], (rule[2] or "").strip()) if rule else None


def validate_criterion(text: str, file: str | None = None, line: int | None = None) -> None:
    """Refuse a rule that could never be decided, before anything is spent."""
    rule, argument = code_rule(text) or ("", "")
    if rule and rule != "valid-json" and not argument:
        raise InputError(f"`{rule}:` has nothing after it", file=file, line=line, remedy="Add what to find.")
    if rule == "regex":
        import regex

        try:
            regex.compile(argument)
        except (regex.error, RecursionError, OverflowError) as error:
            raise InputError(
                f"{text} is not a valid pattern ({error})",
                file=file,
                line=line,
                remedy="Correct it, or use `contains:` for literal text.",
            ) from None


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
    match = _search(argument, text) if rule == "regex" else re.search(re.escape(argument), text)
    holds = bool(match) != (rule == "not-contains")
    verb = "matches" if rule == "regex" else "contains"
    reason = f'The text {verb} "{argument}".' if match else f'Nothing in the text {verb} "{argument}".'
    evidence = Span.of(text, *match.span()) if match and match[0].strip() else closest_line(argument, text)
    return Score.of(criterion, "met" if holds else "unmet", reason, evidence, "code")


def _search(pattern: str, text: str) -> Any:
    import regex  # unlike `re`, it can give up on a pattern that backtracks without end

    try:
        return regex.search(pattern, text, regex.MULTILINE, timeout=REGEX_SECONDS)
    except TimeoutError:
        raise NotJudged(f"The pattern `{pattern}` ran for over {REGEX_SECONDS:g} s. Simplify it.") from None


def _json_fault(text: str) -> str | None:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        json.loads(unfenced(text), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
