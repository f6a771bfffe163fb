"""Reading test cases from a Markdown definition file. What is not used draws a warning."""

import posixpath
import re
from textwrap import dedent

from agenteval.cases.case import CaseCriterion, CaseError, CaseFile, EvalCase, Fixture, is_instruction_file
from agenteval.cases.criteria import TOOL_RULE, add_criterion
from agenteval.cases.markdown_sections import (
    ARROW,
    GREEN,
    INPUT,
    RED,
    THEN,
    USER,
    WORKSPACE,
    Block,
    Mark,
    split_cases,
)
from agenteval.core.code_criteria import code_rule, code_span
from agenteval.core.errors import InputError
from agenteval.core.escape import one_line
from agenteval.files.markdown import Markdown

CASE_FORM = "A case is a heading such as `### skill-name (Opus -> Haiku)`."

_GIT_REF = re.compile(
    r"HEAD(?:[~^]\d*+)*+|main|master|trunk|develop|(?:origin|upstream)/.+|v\d++(?:\.\d++)++"
)
_MARKER = re.compile(r"(?<!\s)\s*+(?:[-+*]|(?<!\d)\d++[.)])\s*+(?:\[[ xX]\]\s)?")
_NESTED = re.compile(r"(?:[-+*]|\d++[.)])\s")
_TYPED_BULLET = re.compile(r"\A(?: {0,3}[•◦▪‣●·]\s*+|[–—]\s++|(?:-|\d{1,3}[.)])(?=[^\W\d]|[`\"]))")
_RULE_LINE = re.compile(r"[ \t]*+(?:-{3,}+|\*{3,}+|_{3,}+)?[ \t]*+")
_ASIDE = re.compile(r"\W*+(?:notes?|expected|why|rationale)\b", re.IGNORECASE)
_REMEDIES = {
    INPUT: f"Add **{INPUT}:** and the request, in a code fence if it has bold labels of its own.",
    GREEN: f"Add **{GREEN}** and a Markdown list of what a good output does.",
    RED: f"Add **{RED}** and a Markdown list of what a bad output does.",
}

Item = tuple[str, int]  # a text and its line


class PlainHeading(CaseError):
    """A heading that does not try to name models. Its case is for --against, --without and --models."""


def parse_definitions(text: str, file: str) -> CaseFile:
    document = Markdown(text, file, html=False)
    blocks, strays = split_cases(document)
    cases = [_case(document, file, block) for block in blocks]
    problems = [InputError(cause, file=file, line=line, remedy=fix) for line, cause, fix in document.hidden]
    headless = False
    for mark in strays:
        if mark.field == INPUT:
            headless = True
            cases.append(EvalCase("(unnamed)", "", file, mark.start + 1))
            cases[-1].skip(f"has a {INPUT} that is under no case's heading", CASE_FORM)
        elif blocks and not headless:
            cause = f"this **{mark.field}** belongs to no case, so it is not used"
            remedy = "Move it above the heading that ends its case."
            problems.append(InputError(cause, file=file, line=mark.start + 1, remedy=remedy))
    return CaseFile(sorted(cases, key=lambda case: case.line), problems)


def _case(document: Markdown, file: str, block: Block) -> EvalCase:
    title = re.split(r"\(|(?<!\W)\W++EXEMPTED\b", block.heading.title)[0]
    name = one_line(re.sub(r"\A\W*+(?:\d++[.)]\s++)?/?", "", title).strip()) or "(unnamed)"
    case = EvalCase(name, name, file, block.heading.start + 1, block.exempt, files=[file])
    if is_instruction_file(name):  # its path may start with a dot
        case.name = case.subject = case.subject_file = f".{name}" if f".{name}" in title else name
    if case.exempt:
        return case
    _read_models(case, block.heading.title)
    after: str | None = None
    items: dict[str, list[Item]] = {GREEN: [], RED: []}
    for mark, stop in block.sections:
        lines = [mark.rest, *document.lines[mark.start + 1 : stop]]
        if mark.field in items:
            scored, unused = _items(lines, mark.start + 1)
            items[mark.field] += scored
            for text, line in unused:
                remedy = "Make it an item of the list, above any `---`, or move it under **Notes**."
                case.warn(
                    f"has text in its {mark.field} that is not scored: '{one_line(text, 60)}'", remedy, line
                )
        elif mark.field == WORKSPACE:
            _read_workspace(case, lines, mark.start + 1)
        elif mark.field in (THEN, USER):
            _read_conversation(case, mark, _unwrapped(lines))
        elif not mark.field:
            _check_aside(case, mark, lines, after)
        elif case.prompt:
            remedy = "Give each input a `### name (Opus -> Haiku)` heading of its own."
            case.skip(f"has a second {INPUT}", remedy, mark.start + 1)
        else:
            case.prompt = _unwrapped(lines)
        after = mark.field or (None if after in (INPUT, THEN, USER) else after)
    for label, found in ((INPUT, case.prompt), *items.items()):
        if not found:
            problems = case.heading_problems if label == RED else case.problems
            problems.append(CaseError(case, f"has no {label}", _REMEDIES[label]))
    for label, scored in items.items():
        for number, (text, line) in enumerate(scored, 1):
            add_criterion(case, CaseCriterion(id=f"{label[0]}{number}", text=text, line=line))
    return case


def _read_models(case: EvalCase, title: str) -> None:
    for inner in re.findall(r"\(([^()]*+)\)", title):
        sides = re.split(ARROW, re.split("[,;]", inner)[0], maxsplit=1)
        names = [sides[0].rstrip("-").strip(), sides[-1].strip()]
        if len(sides) < 2 or any(len(name.split()) != 1 for name in names):
            continue
        if ref := next(filter(_GIT_REF.fullmatch, names), None):
            remedy = (
                f"To compare two versions, run `agenteval ab-test --against {names[0]}`. "
                f"If it is a model, put its provider first, as in openai:{ref}."
            )
            case.heading_problems.append(
                CaseError(case, f"names the git ref {ref} where a model belongs", remedy)
            )
        else:
            case.models = (names[0], names[1])
        return
    remedy = f"Write it as `### {case.name} (Opus -> Haiku)`, with no space within a model's name."
    kind = CaseError if re.search(ARROW, title) else PlainHeading
    case.heading_problems.append(kind(case, "does not name two models in its heading", remedy))


def _read_conversation(case: EvalCase, mark: Mark, text: str) -> None:
    if not text:
        case.skip(
            f"has nothing after **{mark.field}:**", "Add the text, or remove the label.", mark.start + 1
        )
    elif mark.field == THEN:
        case.turns.append(text)
    elif case.user:
        remedy = (
            f"Put all that the user knows under one. If it is part of the {INPUT}, put that in a code fence."
        )
        case.skip(f"has a second **{USER}:**", remedy, mark.start + 1)
    else:
        case.user = text


def _read_workspace(case: EvalCase, lines: list[str], line: int) -> None:
    given = [text.strip() for text in lines if not _RULE_LINE.fullmatch(text)]
    if case.fixture or len(given) != 1:
        case.skip(f"must name one folder after one **{WORKSPACE}:**", "Write its path from this file.", line)
        return
    link = re.fullmatch(r"\[[^\]]*+\]\(([^()]++)\)", given[0])
    path = (link[1] if link else code_span(given[0]) or given[0].strip("\"'")).replace("\\", "/")
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(case.file), path))
    case.fixture = Fixture(folder=folder)
    case.files.append(folder)


def _check_aside(case: EvalCase, mark: Mark, lines: list[str], after: str | None) -> None:
    """Any other section is for people, but its author may have meant it as more of the one above."""
    title = one_line(mark.title, 60)
    if _ASIDE.match(title):
        return
    if after in (INPUT, THEN, USER):
        remedy = f"If it is more of the {after}, put that text in a code fence. If not, call it **Notes**."
        case.warn(f"has a section '{title}' that ends its {after}, and is not sent", remedy, mark.start + 1)
    elif after in (GREEN, RED) and _items(lines, 0)[0]:
        remedy = f"If it is more {after}, remove that line. If not, call it **Notes**."
        case.warn(f"has a list under '{title}' that is not scored", remedy, mark.start + 1)


def _unwrapped(lines: list[str]) -> str:
    """The input without a closing rule, and without its fence if it is one code block."""
    end = len(lines)
    while end > 1 and _RULE_LINE.fullmatch(lines[end - 1]):
        end -= 1
    body = "\n".join(lines[:end]).strip("\n")
    tokens = Markdown(body).tokens
    if len(tokens) == 1 and tokens[0].type in ("fence", "code_block"):
        body = tokens[0].content
    return body.strip("\n") if body.strip() else ""


def _items(lines: list[str], first_line: int) -> tuple[list[Item], list[Item]]:
    """The entries of the lists that come before any rule, and the first line of every other passage."""
    lines = [_as_item(line) for line in lines]
    section, items, used = Markdown("\n".join(lines)), [], set[int]()
    for token in section.tokens:
        if token.type == "hr" and token.level == 0:
            break
        if token.type == "list_item_open" and token.level == 1 and token.map:
            used.update(range(*token.map))
            if text := _entry(lines[slice(*token.map)]):
                items.append((text, first_line + token.map[0]))
    left = {number for number, line in enumerate(lines) if number not in used and _has_words(line)}
    return items, [(lines[number], first_line + number) for number in sorted(left) if number - 1 not in left]


def _as_item(line: str) -> str:
    """A line that was meant as a criterion, though Markdown would not make it an item."""
    if line.startswith("`") and (code_rule(line) or TOOL_RULE.fullmatch(code_span(line))):
        return f"- {line}"
    return _TYPED_BULLET.sub("- ", line)


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, re.sub(r"</?(?:details|div|br|hr|p) ?/?>", "", line)))


def _entry(lines: list[str]) -> str:
    """An item's text. Wrapped lines are joined; a nested list or a code block keeps its own."""
    text = f"{_MARKER.sub('', lines[0], count=1)}\n{dedent(chr(10).join(lines[1:]))}".strip()
    if "```" in text:
        return text
    first, *more = [line.rstrip() for line in text.split("\n") if line.strip()] or [""]
    return first + "".join(
        f"\n{line}" if _NESTED.match(line.lstrip()) else f" {line.lstrip()}" for line in more
    )
