"""An assertion of evals.json, as criteria: a statement for the judge, or a typed check for code."""

import re
from dataclasses import dataclass, replace
from typing import Any

from agenteval.cases.case import Unsupported
from agenteval.cases.json_item import Item, plain_key
from agenteval.core.code_criteria import code_span
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.core.patterns import pattern_fault
from agenteval.core.transcript_checks import Check, FileMade, Matches, Pattern, Target

FOR_PEOPLE = {
    "id",
    "name",
    "description",
    "note",
    "notes",
    "passed",
    "evidence",
    "rationale",
    "reason",
    "why",
}

_STATEMENT = (
    "text",
    "assertion",
    "criterion",
    "statement",
    "expectation",
    "check",
    "question",
    "description",
)
_OPERAND = ("value", "values", "pattern", "patterns", "regex", "expected", "keywords", "substring")
_PATH = ("path", "file", "target")
_THE_OUTPUT = ("", "output", "response", "answer")
# Types that only say what a statement is about, or that a judge decides it.
_JUDGED = re.compile(
    r"|(?:llm|model|ai)(?:_(?:judge|graded|rubric|eval|check))?|judge(?:ment)?|judgment|rubric|manual|human"
    r"|(?:semantic|qualitative|quality|subjective|behaviou?r(?:al)?|content|structur(?:e|al)|format|process)"
    r"(?:_check)?|correctness|accuracy|completeness|style|tone|safety|security|workflow|reasoning|output|custom"
)
_OPERATOR = re.compile(
    r"(?:(?:output|content|response|text)_|(?P<file>file_))?(?:must_|should_|does_)?(?P<not>not_)?"
    r"(?:(?P<literal>(?:contain|include|(?P<excludes>exclude))s?)|(?P<regex>regex(?:_match)?|match(?:es)?(?:_regex)?)"
    r"|(?P<exists>exists?))(?:_(?:string|text))?(?:_(?P<amount>any|all))?"
)
# Some authors give `contains` a `text` that describes what to find, and is not itself to be found.
_DESCRIBES = re.compile(r"\b(?:contains?|includes?|mentions?) \S|包含|存在", re.IGNORECASE)
_DENIES = re.compile(r"\b(?:not|no|never)\b|n't|不", re.IGNORECASE)


@dataclass(frozen=True)
class Assertion:
    """A criterion's text, and the check if code decides it."""

    text: str
    check: Check | None = None


def is_operator(key: str) -> bool:
    return bool(_OPERATOR.fullmatch(key))


def read_assertion(item: Item) -> list[Assertion]:
    """Empty if it has no text. Raises Unsupported for one that is not understood, since a guess may invert it."""
    if isinstance(item.fields.get("check"), dict):
        checks = item.inner(item.get("check"), item.place_of("check"), "")
        if "type" not in checks.fields:
            return _labelled(_statement(item), read_operators(checks, list(checks.fields)))
        return _labelled(_statement(item), read_assertion(checks))
    kind = _type_of(item)
    if kind == "must_not" or (kind == "content" and item.first("pattern")):
        kind = ("not_" if kind == "must_not" else "") + ("regex" if item.first("pattern") else "contains")
    if is_operator(kind):
        return _typed(item, kind)
    if not _JUDGED.fullmatch(kind):
        raise _unsupported(item, f"its type, '{one_line(kind, 40)}', is not one that agenteval knows")
    statement = _statement(item)
    if operators := [key for key in item.fields if is_operator(key) and item.first(key)]:
        return _labelled(statement, read_operators(item, operators))
    return [Assertion(statement)] if statement else []


def read_operators(item: Item, keys: list[str]) -> list[Assertion]:
    """The checks of an object such as {"contains_any": [...], "not_contains": [...]}."""
    if unknown := next((key for key in keys if not is_operator(key) or key.startswith("file_c")), None):
        raise _unsupported(item, f"its check, '{one_line(unknown, 40)}', is not one that agenteval knows")
    return [Assertion(text, check) for key in keys for text, check in _checks(item, key, item.get(key), "")]


def label_of(item: Item) -> str:
    """What to call an assertion that cannot be run."""
    return item.text(*_STATEMENT, "name", "id", *_OPERAND, "type") or "an assertion"


def _type_of(item: Item) -> str:
    """`check` holds either a type or the statement itself."""
    check = item.fields.get("check")
    is_type = isinstance(check, str) and re.fullmatch(r"[\w-]++", check, re.ASCII)
    kind = plain_key(item.text("check") if is_type else item.text("type"))
    if is_type:
        del item.fields["check"]
    return kind


def _statement(item: Item) -> str:
    """A `text` that is only a name, such as "step-one", gives way to its description."""
    text, description = item.text(*_STATEMENT), item.text("description")
    if not description or description == text or code_span(text):
        return text
    return description if re.fullmatch(r"[\w.-]++", text, re.ASCII) else f"{text}\n{description}"


def _typed(item: Item, kind: str) -> list[Assertion]:
    path = item.text(*_PATH)
    key = item.first(*_OPERAND) or (None if path and "exist" in kind else item.first("text"))
    if key == "text" and not path and "contain" in kind and _DESCRIBES.search(statement := item.text("text")):
        if "not" in kind and not _DENIES.search(statement):
            raise _unsupported(item, f"its text reads as a statement, which '{kind}' may or may not reverse")
        return [Assertion(statement)]
    operand = item.get(key) if key else path if "exist" in kind else None
    label = item.text(*(each for each in _STATEMENT if each != key))
    checks = _checks(item, kind, operand, "" if path in _THE_OUTPUT else path, key or "")
    # Such a field, as "min_count" or "negate", may change what the check means.
    if unknown := [each for each in item.unread if each not in {*FOR_PEOPLE, "weight", "type", "category"}]:
        raise _unsupported(item, f"its field '{one_line(unknown[0], 40)}' is not one that agenteval knows")
    return _labelled(label, [Assertion(text, check) for text, check in checks])


def _checks(item: Item, kind: str, operand: Any, path: str, key: str = "") -> list[tuple[str, Check]]:
    """A list of operands must all be found, or with `_any` one of them. Negated, none may be."""
    operator = _OPERATOR.fullmatch(kind)
    assert operator
    values = operand if isinstance(operand, list) else [operand]
    if not values or not all(isinstance(each, str) and each for each in values):
        raise _unsupported(item, f"'{kind}' has no text to look for")
    negated = bool(operator["not"]) != bool(operator["excludes"])
    if operator["exists"]:
        files = [FileMade(each.removeprefix("./"), not negated, or_changed=True) for each in values]
        return [(str(each), each) for each in files]
    if operator["file"] and (not path or "*" in path):
        raise _unsupported(item, f"'{kind}' does not name one file in \"path\"")
    if negated and operator["amount"] == "all":
        raise _unsupported(item, f"'{kind}' may mean none of them, or not every one")
    values = [each.replace("\b", r"\b") for each in values]  # JSON reads a lone \b as a backspace
    is_regex = bool(operator["regex"]) or key == "regex"
    flags = _flags(item)
    target = Target("file", path) if path else Target("output")
    checks: list[tuple[str, Check]] = []
    for group in [values] if negated or operator["amount"] == "any" else [[each] for each in values]:
        source = flags + "|".join(each if is_regex else re.escape(each) for each in group)
        if fault := pattern_fault(source):
            cause = f"'{one_line(source, 60)}' is not a valid pattern ({fault})"
            raise InputError(cause, file=item.document.name, line=item.line(), remedy="Correct it.")
        verb = ("matches", "does not match") if is_regex else ("contains", "does not contain")
        shown = " or ".join(f"/{each}/" if is_regex else f'"{each}"' for each in group)
        check = Matches(Pattern(source, syntax="python"), target, 0 if negated else None)
        checks.append((f"{target} {verb[negated]} {shown}", check))
    return checks


def _flags(item: Item) -> str:
    """As the start of a pattern."""
    flags = set(item.text("flags")).intersection("ims")
    said = [str(item.get(key)).lower() for key in ("case_sensitive", "ignore_case", "case_insensitive")]
    if said[0] == "false" or "true" in said[1:]:
        flags.add("i")
    return f"(?{''.join(sorted(flags))})" if flags else ""


def _labelled(label: str, assertions: list[Assertion]) -> list[Assertion]:
    return [replace(each, text=f"{label}: {each.text}") if label else each for each in assertions]


def _unsupported(item: Item, cause: str) -> Unsupported:
    remedy = "Write it as a statement for the judge, or as a `run: COMMAND` criterion."
    return Unsupported(cause, file=item.document.name, line=item.line(), remedy=remedy)
