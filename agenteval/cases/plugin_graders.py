"""The graders of a `claude plugin eval` case, as criteria."""

import posixpath
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from agenteval.cases.case import CaseCriterion, EvalCase
from agenteval.cases.history import read_transcript
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.records import Authored
from agenteval.core.transcript_checks import (
    Calls,
    Check,
    FileMade,
    Matches,
    Pattern,
    Target,
    ToolOrder,
    ToolUsed,
)
from agenteval.files.javascript_regex import javascript_fault
from agenteval.files.source import Source
from agenteval.files.yamlfile import Document

_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_PARTS = ("last_message", "trace", "files", "mock_calls")


def _as_source(value: Any) -> Any:
    if isinstance(value, str) and value not in _PARTS:
        raise ValueError(f"write one of {', '.join(_PARTS)}, or {{source: file, path: ...}}.")
    return {"source": value} if isinstance(value, str) else value


def _as_match(value: str) -> str:
    if not re.fullmatch(r"contains|not_contains|count:\d{1,9}", value):
        raise ValueError("write contains, not_contains or count:N.")
    return value


class _Source(Authored):
    source: Literal["last_message", "trace", "files", "mock_calls", "file"] = "last_message"
    path: str = ""


class _Call(Authored):
    tool: str
    input_match: str | None = None


_Looked = Annotated[_Source, BeforeValidator(_as_source)]
_Called = Annotated[
    _Call, BeforeValidator(lambda value: {"tool": value} if isinstance(value, str) else value)
]


class _Grader(Authored):
    type: str
    name: str = ""
    weight: float = Field(1, gt=0)
    arm: Literal["with-only", "both"] | None = None


class _Regex(_Grader):
    pattern: str
    flags: str = ""
    match: Annotated[str, AfterValidator(_as_match)] = "contains"
    target: _Looked = Field(default_factory=_Source)


class _ToolUsed(_Grader, _Call):
    min: int = Field(1, ge=0)
    max: int | None = Field(None, ge=0)


class _ToolOrder(_Grader):
    before: _Called
    after: _Called


class _FileExists(_Grader):
    path: str
    exists: bool = True


class _Llm(_Grader):
    criteria: str
    focus: _Looked = Field(default_factory=_Source)


class _Baseline(_Grader):
    baseline_file: str
    criteria: str


_TYPES: dict[str, type[_Grader]] = {
    "regex": _Regex,
    "tool_used": _ToolUsed,
    "tool_order": _ToolOrder,
    "file_exists": _FileExists,
    "llm": _Llm,
    "baseline": _Baseline,
}
_BODY = {"regex": "pattern", "llm": "criteria", "baseline": "criteria"}


def add_grader(case: EvalCase, source: Source, document: Document, name: str = "", body: str = "") -> None:
    """`name` and `body` are a grader file's own. Raises if the grader is broken."""
    kind = str(document.data.get("type", "")).lower() if isinstance(document.data, dict) else ""
    if kind not in _TYPES:
        cause = f"'{kind}' is not a grader's type" if kind else "the grader has no `type:`"
        raise _fault(document, "type", cause, did_you_mean(kind, _TYPES))
    implied = {"name": name} | ({_BODY[kind]: body.strip()} if kind in _BODY and body.strip() else {})
    written = Document(document.name, implied | document.data, document.lines).validate(_TYPES[kind])
    criterion = CaseCriterion(
        id=f"G{len(case.criteria) + 1}",
        text="",
        line=document.line(),
        file=document.name,
        weight=written.weight,
    )
    if isinstance(written, _Baseline):
        saved = posixpath.normpath(posixpath.join(posixpath.dirname(case.file), written.baseline_file))
        case.files.append(saved)
        criterion.text, criterion.baseline = written.criteria.strip(), read_transcript(source, saved)
    elif isinstance(written, _Llm):
        criterion.text, criterion.focus = written.criteria.strip(), _target(document, "focus", written.focus)
        if criterion.focus.path.lower().endswith(_NOT_TEXT):
            fault = _fault(
                document, "focus", "the judge cannot be shown an image", "Grade a text in its place."
            )
            case.leave_out(written.name or criterion.text, fault)
            return
    else:
        criterion.check = _grader(document, written)
        criterion.text = f"{written.name or kind}: {criterion.check}"
    is_skill = isinstance(written, _ToolUsed) and written.tool == "Skill"
    criterion.with_only = written.arm == "with-only" or (is_skill and written.arm is None)
    case.criteria.append(criterion)


def _grader(document: Document, written: _Grader) -> Check:
    if isinstance(written, _Regex):
        count = None if written.match == "contains" else int(written.match.partition(":")[2] or 0)
        pattern = _pattern(document, "pattern", written.pattern, written.flags)
        return Matches(pattern, _target(document, "target", written.target), count)
    if isinstance(written, _ToolUsed):
        if written.max is not None and written.max < written.min:
            cause = f"`max` is {written.max} and `min` is {written.min}, so it can never pass"
            raise _fault(document, "max", cause, "Set `min` as well; it is 1 unless given.")
        return ToolUsed(_calls(document, "input_match", written), written.min, written.max)
    if isinstance(written, _ToolOrder):
        return ToolOrder(_calls(document, "before", written.before), _calls(document, "after", written.after))
    assert isinstance(written, _FileExists)
    return FileMade(written.path, written.exists)


def _calls(document: Document, key: str, written: _Call) -> Calls:
    return Calls(written.tool, _pattern(document, key, written.input_match) if written.input_match else None)


def _pattern(document: Document, key: str, source: str, flags: str = "") -> Pattern:
    source = source.replace("\b", r"\b")  # within double quotes, YAML reads a lone \b as a backspace
    if fault := javascript_fault(source, flags):
        remedy = "Write it in JavaScript's syntax, with `flags: i` for (?i)."
        raise _fault(document, key, f"the pattern is not valid ({fault})", remedy)
    return Pattern(source, flags)


def _target(document: Document, key: str, written: _Source) -> Target:
    if written.source == "file" and not written.path:
        raise _fault(document, key, f"`{key}` names no file", "Add `path:`.")
    return Target(written.source, written.path)


def _fault(document: Document, key: str, cause: str, remedy: str) -> InputError:
    return InputError(cause, file=document.name, line=document.line(key), remedy=remedy)
