"""Reading test cases from a Markdown definition file."""

import re
from dataclasses import dataclass
from itertools import pairwise
from textwrap import dedent

from agenteval.core.code_criteria import validate_criterion
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.files.markdown import Heading, Markdown, inline_tokens, plain
from agenteval.workflows.ab_test.case import CaseCriterion, CaseError, CaseFile, EvalCase

INPUT, GREEN, RED = "Test input", "GREEN criteria", "RED indicators"
CASE_FORM = "A case is a heading such as `### skill-name (Opus -> Haiku)`."

_ARROW = r"-+>|[=–—]>|[→⟶➔➜⇒]"
_HAS_MODELS = re.compile(rf"\([^()]*(?:{_ARROW})")
_MODELS = re.compile(rf"\(\s*([^\s(),]+?)\s*(?:{_ARROW})\s*([^\s(),;]+)\s*(?:[,;][^()]*)?\)")
_BOLD = re.compile(r"(?P<indent> {0,3})(?:[^\x00-\x7f\w]+ ?)?(\*\*|__)(?P<title>[^*_].*?)\2(?P<rest>.*)")
_AFTER_LABEL = re.compile(r"\s*(?:[*_]?\([^()]*\)[*_]?\s*(?::|$)|:|$)")
_FIELDS = {
    INPUT: re.compile(r"\W*test\s+inputs?\b", re.IGNORECASE),
    GREEN: re.compile(r"\W*green(?:\s+(?:criteri|indicator)|\s*(?:$|[:(]))", re.IGNORECASE),
    RED: re.compile(r"\W*red(?:\s+(?:criteri|indicator)|\s*(?:$|[:(]))", re.IGNORECASE),
}
_MARKER = re.compile(r"\s*(?:[-+*]|\d+[.)])\s*(?:\[[ xX]\]\s)?")
_ASIDE = re.compile(r"\W*(?:notes?|expected|why|rationale)\b", re.IGNORECASE)
_REMEDIES = {
    INPUT: f"Add **{INPUT}:** and the request, in a code fence if it has bold labels of its own.",
    GREEN: f"Add **{GREEN}** and a Markdown list of what a good output does.",
    RED: f"Add **{RED}** and a Markdown list of what a bad output does.",
}


@dataclass(frozen=True)
class _Mark:
    """A line that opens a section: a heading, or a bold label, whose level is 7."""

    start: int
    level: int
    title: str
    rest: str = ""

    @property
    def field(self) -> str | None:
        if self.level < 7 and _HAS_MODELS.search(self.title):
            return None  # a skill may well be called "green"
        return next((name for name, pattern in _FIELDS.items() if pattern.match(self.title)), None)


def parse_definitions(text: str, file: str) -> CaseFile:
    document = Markdown(text)
    marks = _marks(document)
    starts = [index for index in range(len(marks)) if _opens_case(document, marks, index)]
    cases = [
        _case(document, file, marks[start:end], marks[end].start if end < len(marks) else len(document.lines))
        for start, end in pairwise([*starts, len(marks)])
    ]
    return CaseFile(cases, _unclosed(document, text, file))


def _marks(document: Markdown) -> list[_Mark]:
    """Underlined headings are left out: a `---` between cases would make one of the line above it."""
    literal = {
        number
        for token in document.tokens
        if token.type in ("fence", "code_block") and token.map
        for number in range(*token.map)
    }
    marks = [
        _Mark(heading.start, heading.level, heading.title)
        for heading in document.headings()
        if _is_hashed(document, heading)
    ]
    for number, line in enumerate(document.lines):
        if number not in literal and (bold := _BOLD.fullmatch(line)):
            after = _AFTER_LABEL.match(bold["rest"])
            mark = _Mark(number, 7, plain(bold["title"]), bold["rest"][after.end() if after else 0 :].strip())
            is_label = after or mark.title.endswith(":")
            if (mark.field and (is_label or not mark.rest[0].isalnum())) or (is_label and not bold["indent"]):
                marks.append(mark)
    return sorted(marks, key=lambda mark: mark.start)


def _is_hashed(document: Markdown, heading: Heading) -> bool:
    return heading.end == heading.start + 1 and document.lines[heading.start].lstrip().startswith("#")


def _opens_case(document: Markdown, marks: list[_Mark], index: int) -> bool:
    """A `###` heading that looks like a case in any way, or another that has both the models and a field."""
    mark = marks[index]
    if mark.level == 7 or mark.field:
        return False
    has_input = has_label = False
    for later in (marks[number] for number in range(index + 1, len(marks))):
        if later.level <= mark.level or (later.level < 7 and _HAS_MODELS.search(later.title)):
            break
        has_input |= later.field == INPUT
        has_label |= later.level == 7 and later.field is not None
    has_models = bool(_HAS_MODELS.search(mark.title))
    if mark.level == 3:
        return has_models or has_input or _is_exempt(document, mark)
    return has_models and (has_input or has_label)


def _is_exempt(document: Markdown, heading: _Mark) -> bool:
    struck = any(token.type == "s_open" for token in inline_tokens(document.lines[heading.start]))
    return struck or bool(re.search(r"\bEXEMPTED\b|\(.*\b(?i:exempted)\W*$", heading.title))


def _case(document: Markdown, file: str, marks: list[_Mark], end: int) -> EvalCase:
    heading = marks[0]
    name = re.sub(r"^\W*(?:\d+[.)]\s+)?/?", "", re.split(r"\(|\W+EXEMPTED\b", heading.title)[0]).strip()
    name = one_line(name) or "(unnamed)"
    case = EvalCase(name, name, file, heading.start + 1, _is_exempt(document, heading))
    if case.exempt:
        return case
    if models := _MODELS.search(heading.title):
        case.models = (models[1], models[2])
    else:
        remedy = f"Write it as `### {case.name} (Opus -> Haiku)`, with no space within a model's name."
        case.problems.append(CaseError(case, "does not name two models in its heading", remedy))
    after: str | None = None
    items: dict[str, list[tuple[str, int]]] = {GREEN: [], RED: []}
    for mark, stop in _sections(marks, end):
        body = "\n".join([mark.rest, *document.lines[mark.start + 1 : stop]])
        after = mark.field or after
        if not mark.field:
            if after in (GREEN, RED) and not _ASIDE.match(mark.title) and _items(body, 0):
                cause = f"has a list under '{one_line(mark.title, 60)}' that is not scored"
                remedy = f"If it is more {after}, remove that line. If not, call it **Notes**."
                case.warnings.append(CaseError(case, cause, remedy, mark.start + 1))
        elif mark.field != INPUT:
            items[mark.field] += _items(body, mark.start + 1)
        elif case.prompt:
            remedy = "Give each input a `### name (Opus -> Haiku)` heading of its own."
            case.problems.append(CaseError(case, f"has a second {INPUT}", remedy, mark.start + 1))
        else:
            case.prompt = _unwrapped(body)
    for label, found in ((INPUT, case.prompt), *items.items()):
        if not found:
            case.problems.append(CaseError(case, f"has no {label}", _REMEDIES[label]))
    case.criteria = [
        CaseCriterion(id=f"{label[0]}{number}", text=text, line=line)
        for label, found in items.items()
        for number, (text, line) in enumerate(found, 1)
    ]
    for item in case.criteria:
        try:
            validate_criterion(item.text, file, item.line)
        except InputError as error:
            case.problems.append(error)
    return case


def _sections(marks: list[_Mark], end: int) -> list[tuple[_Mark, int]]:
    """Each section of the case that `marks[0]` opens, and the line where it stops."""
    kept: list[_Mark] = []
    for index, mark in enumerate(marks[1:], 1):
        if kept and _is_part_of_input(mark, kept[-1], marks[index:]):
            continue
        if mark.level <= marks[0].level and not mark.field:
            end = mark.start
            break
        kept.append(mark)
    stops = [*(mark.start for mark in kept[1:]), end]
    return list(zip(kept, stops, strict=False))


def _is_part_of_input(mark: _Mark, section: _Mark, rest: list[_Mark]) -> bool:
    """An input runs to the next bold label, over headings of its own, but never into what is expected."""
    own_heading = mark.level < 7 and not mark.field and not re.match(r"(?i)\W*expected", mark.title)
    return (section.field, section.level) == (INPUT, 7) and own_heading and any(each.field for each in rest)


def _unwrapped(body: str) -> str:
    """The input without a closing rule, and without its fence if it is one code block."""
    body = re.sub(r"(?:\n[ \t]*(?:-{3,}|\*{3,}|_{3,})?[ \t]*)+\Z", "", body).strip("\n")
    tokens = Markdown(body).tokens
    if len(tokens) == 1 and tokens[0].type in ("fence", "code_block"):
        body = tokens[0].content
    return body.strip("\n") if body.strip() else ""


def _items(body: str, first_line: int) -> list[tuple[str, int]]:
    """The text and line of each entry in the lists that come before any rule. A nested list is part of its entry."""
    section, items = Markdown(body), []
    for token in section.tokens:
        if token.type == "hr" and token.level == 0:
            break
        if token.type == "list_item_open" and token.level == 1 and token.map:
            first, *more = section.lines[slice(*token.map)]
            text = f"{_MARKER.sub('', first, count=1)}\n{dedent(chr(10).join(more))}".strip()
            if "```" not in text:
                text = re.sub(r"[ \t]*\n(?!\s*(?:[-+*]|\d+[.)])\s)\s*", " ", text)
            items += [(text, first_line + token.map[0])] if text else []
    return items


def _unclosed(document: Markdown, text: str, file: str) -> list[InputError]:
    """A fence or comment that is never closed would silently hide every case after it."""
    last = document.tokens[-1] if document.tokens else None
    if (
        last
        and last.type == "fence"
        and last.map
        and last.map[1] - last.map[0] - 1 <= len(last.content.splitlines())
    ):
        what, line, closer = "code fence", last.map[0] + 1, last.markup
    elif (at := text.rfind("<!--")) > text.rfind("-->") and not document.text(
        text.count("\n", 0, at), len(document.lines)
    ).strip():
        what, line, closer = "comment", text.count("\n", 0, at) + 1, "-->"
    else:
        return []
    cause = f"this {what} is never closed, so it hides the rest of the file"
    return [InputError(cause, file=file, line=line, remedy=f"Close it with {closer}.")]
