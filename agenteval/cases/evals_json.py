"""A case of skill-creator's evals.json: a prompt, its input files, and statements about a good result."""

import posixpath
import re
from typing import Any

from agenteval.cases.case import EvalCase, Fixture
from agenteval.cases.criteria import add_criterion
from agenteval.cases.json_item import Item, first_text
from agenteval.files.paths import lineage
from agenteval.files.source import Source
from agenteval.library.index import Entry

_LONGEST_PATH = 1000
_PROMPT = ("prompt", "task", "query", "input")
_CRITERIA = {
    "G": ("expectations", "assertions", "expects", "expected_behavior", "expected_behaviors"),
    "R": ("forbidden", "forbidden_behaviors"),
}
# Run without what these keys ask for, a case would score low through no fault of the skill.
_UNSUPPORTED = {
    **dict.fromkeys(("setup", "setup_script", "setup_commands"), 'List what it starts from under "files".'),
    **dict.fromkeys(("messages", "conversation"), 'List the later messages under "turns".'),
}
_STATEMENT = ("text", "description", "assertion", "criterion", "check")
_OPERAND = ("value", "pattern", "values", "expected")
_OPERATOR = re.compile(
    r"(?:not[_-])?(?:contains(?:[_-](?:string|text|any|all))?|regex|matches)|exact_match|file_exists"
)


def criteria_keys(item: Item) -> list[str]:
    return [key for keys in _CRITERIA.values() for key in keys if item.fields.get(key)]


def is_case(item: Item) -> bool:
    has_prompt = not item.fields.keys().isdisjoint(_PROMPT)
    return has_prompt and bool(criteria_keys(item) or item.fields.get("expected_output"))


def fill(case: EvalCase, item: Item, source: Source, skill: Entry | None) -> None:
    case.prompt = item.text(*_PROMPT)
    _add_conversation(case, item)
    if lacking := next((key for key in _UNSUPPORTED if item.get(key)), None):
        case.skip(f'has "{lacking}", which is not supported', _UNSUPPORTED[lacking], item.line(lacking))
    elif not case.prompt:
        case.skip("has no prompt", 'Add "prompt", with the request as one text.')
    case.drafted = bool(item.get("drafted_by"))
    sources = found if isinstance(found := item.get("sources"), dict) else {}
    for letter, keys in _CRITERIA.items():
        given = [each for key in keys for each in item.listed(key)]
        if letter == "G" and not given:
            given = item.listed("expected_output")
        if not _add_criteria(case, letter, given, sources) and letter == "G":
            case.skip("has nothing to check", 'Add "expectations", a list of what a good output does.')
    case.fixture, case.expects_bash = Fixture(), True
    # From the skill's folder, then the eval folder and each one above it.
    bases = [*([skill.folder] if skill and skill.folder is not None else []), *lineage(case.file)[1:]]
    for value, line in item.listed("files"):
        _add_file(case, case.fixture, source, bases, value, line)


def _add_conversation(case: EvalCase, item: Item) -> None:
    case.user = item.text("user")
    for value, line in item.listed("turns") + item.listed("follow_ups"):
        if isinstance(value, str) and value.strip():
            case.turns.append(value.strip())
        else:
            case.skip("has a turn that is no text", "Write each later message as one text.", line)
    if case.turns and not case.prompt:
        case.prompt = case.turns.pop(0)


def _add_criteria(case: EvalCase, letter: str, given: list[tuple[Any, int]], sources: dict[str, Any]) -> int:
    """Returns how many were written, faulty or not."""
    number = 0
    for value, line in given:
        if not (text := _statement(value)):
            case.warn("has a criterion with no text, which is not scored", 'Give it a "text".', line)
            continue
        number += 1
        add_criterion(case, f"{letter}{number}", text, line, first_text(sources, text))
    return number


def _statement(value: Any) -> str:
    """A check such as {"type": "not_contains", "text": "TODO"} would mean its opposite without its type."""
    if not isinstance(value, dict):
        return value.strip() if isinstance(value, str) else ""
    text, kind = first_text(value, *_STATEMENT), first_text(value, "type")
    operand = next((value[key] for key in _OPERAND if isinstance(value.get(key), str | list)), None)
    if _OPERATOR.fullmatch(kind) and bool(text) != bool(operand):
        return f"{kind}: {text or operand}"
    return text


def _add_file(
    case: EvalCase, fixture: Fixture, source: Source, bases: list[str], value: Any, line: int
) -> None:
    fields = value if isinstance(value, dict) else {"path": value}
    path = first_text(fields, "path", "name", "filename").replace("\\", "/")
    if not path or len(path) > _LONGEST_PATH or "\0" in path:
        case.skip('has an entry in "files" that is no path', "List paths from the skill's folder.", line)
        return
    place = posixpath.normpath(f"/{path}").lstrip("/")  # which takes off any leading ..
    if place and isinstance(fields.get("content"), str):
        fixture.texts[place] = fields["content"]
        return
    names = (posixpath.normpath(posixpath.join(base, path)) for base in bases)
    name = next((name for name in names if source.is_file(name) or source.is_folder(name)), None)
    if name is None:
        remedy = (
            "Add it to the repository, or correct its path, which starts at the skill's or the eval folder."
        )
        case.skip(f"needs the file {path}, which is missing", remedy, line)
        return
    fixture.files[place] = name
    case.files.append(name)
