"""How a definition file falls into cases, and a case into sections. Every Test input label gets a case."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from agenteval.files.markdown import Markdown, inline_tokens, plain

INPUT, GREEN, RED, WORKSPACE = "Test input", "GREEN criteria", "RED indicators", "Workspace"
THEN, USER = "Then", "User"
OPTIONAL = (WORKSPACE, THEN, USER)  # such common words count only as a bold label within a case
LABEL = 7  # the level of a bold label, below every heading
ARROW = r"[-=–—]>|[→⟶➔➜⇒]"

_HAS_MODELS = re.compile(rf"\([^()]*(?:{ARROW})")
_BOLD = re.compile(
    r"(?P<indent> {0,3})(?:[^\x00-\x7f\w]++ ?)?(\*\*|__)(?P<title>[^*_].*?)\2(?P<rest>.*)", re.DOTALL
)
_AFTER_LABEL = re.compile(r"\s*+(?:[*_]?\([^()]*+\)[*_]?\s*+(?::|$)|:|$)")
_FIELDS = {
    INPUT: re.compile(r"\W*+test\s++inputs?\b", re.IGNORECASE),
    GREEN: re.compile(r"\W*+green(?:\s++(?:criteri|indicator)|\s*+(?:$|[:(]))", re.IGNORECASE),
    RED: re.compile(r"\W*+red(?:\s++(?:criteri|indicator)|\s*+(?:$|[:(]))", re.IGNORECASE),
    WORKSPACE: re.compile(r"\W*+workspace\s*+:?$", re.IGNORECASE),
    THEN: re.compile(r"\W*+then\s*+:?$", re.IGNORECASE),
    USER: re.compile(r"\W*+user\s*+:?$", re.IGNORECASE),
}
_UNMARKED_INPUT = re.compile(r"[\W_]*+test\s++inputs?[*_\s]*+:", re.IGNORECASE)
_TAG = re.compile(r"</?\w[^<>]*+>")


@dataclass(frozen=True)
class Mark:
    """A line that opens a section: a heading or a bold label. `rest` is what follows a label on its line."""

    start: int
    level: int
    title: str
    rest: str = ""

    @cached_property
    def has_models(self) -> bool:
        return self.level < LABEL and bool(_HAS_MODELS.search(self.title))

    @cached_property
    def field(self) -> str | None:
        if self.has_models:
            return None  # a skill may well be called "green"
        found = next((name for name, pattern in _FIELDS.items() if pattern.match(self.title)), None)
        return None if found in OPTIONAL and self.level < LABEL else found


@dataclass(frozen=True)
class Block:
    """One case: its heading, and each section with the line where it stops."""

    heading: Mark
    sections: list[tuple[Mark, int]]
    end: int
    exempt: bool


def split_cases(document: Markdown) -> tuple[list[Block], list[Mark]]:
    """The cases, and the labels of a case's parts that belong to none."""
    prose = _prose_lines(document)
    marks = _marks(document, prose)
    headings = [mark for index, mark in enumerate(marks) if _opens_case(document, marks, index)]
    blocks = _blocks(document, marks, headings)
    if more := _missed_headings(marks, blocks, prose):
        marks = sorted({mark.start: mark for mark in marks + more}.values(), key=lambda mark: mark.start)
        blocks = _blocks(document, marks, headings + more)
    within = {line for block in blocks for line in range(block.heading.start, block.end)}
    strays = {line: Mark(line, LABEL, INPUT) for line, text in prose.items() if _UNMARKED_INPUT.match(text)}
    strays |= {
        mark.start: mark for mark in marks if mark.field not in (None, THEN, USER) and mark.level == LABEL
    }
    return blocks, [mark for line, mark in sorted(strays.items()) if line not in within]


def _prose_lines(document: Markdown) -> dict[int, str]:
    code = (token.map for token in document.tokens if token.type in ("fence", "code_block") and token.map)
    literal = {number for lines in code for number in range(*lines)}
    return {number: line for number, line in enumerate(document.lines) if line and number not in literal}


def _marks(document: Markdown, prose: dict[int, str]) -> list[Mark]:
    """Underlined headings are left out: a `---` between cases would make one of the line above it."""
    marks = [
        Mark(heading.start, heading.level, heading.title)
        for heading in document.headings()
        if heading.end == heading.start + 1 and document.lines[heading.start].lstrip().startswith("#")
    ]
    for number, line in prose.items():
        if bold := _BOLD.fullmatch(line):
            after = _AFTER_LABEL.match(bold["rest"])
            mark = Mark(
                number, LABEL, plain(bold["title"]), bold["rest"][after.end() if after else 0 :].strip()
            )
            is_label = after or mark.title.endswith(":")
            known = mark.field not in (None, *OPTIONAL)
            if (known and (is_label or not mark.rest[0].isalnum())) or (is_label and not bold["indent"]):
                marks.append(mark)
    return sorted(marks, key=lambda mark: mark.start)


def _opens_case(document: Markdown, marks: list[Mark], index: int) -> bool:
    """A `###` heading that looks like a case in any way, or another that has both the models and a field."""
    mark = marks[index]
    if mark.level == LABEL or mark.field:
        return False
    has_input = has_label = False
    for later in (marks[number] for number in range(index + 1, len(marks))):
        if later.level <= mark.level or later.has_models:
            break
        has_input |= later.field == INPUT
        has_label |= later.level == LABEL and later.field is not None
    if mark.level == 3:
        return mark.has_models or has_input or _is_exempt(document, mark)
    return mark.has_models and (has_input or has_label)


def _is_exempt(document: Markdown, heading: Mark) -> bool:
    line = document.lines[heading.start]
    if "~~" in line and any(token.type == "s_open" for token in inline_tokens(line)):
        return True
    last_word = re.findall(r"\w+", heading.title.partition("(")[2])[-1:]
    return bool(re.search(r"\bEXEMPTED\b", heading.title)) or "".join(last_word).lower() == "exempted"


def _blocks(document: Markdown, marks: list[Mark], headings: list[Mark]) -> list[Block]:
    lines = {heading.start for heading in headings}
    starts = [index for index, mark in enumerate(marks) if mark.start in lines]
    return [
        _block(document, marks[start:end], marks[end].start if end < len(marks) else len(document.lines))
        for start, end in pairwise([*starts, len(marks)])
    ]


def _block(document: Markdown, marks: list[Mark], end: int) -> Block:
    heading, kept = marks[0], list[Mark]()
    last_field = max((mark.start for mark in marks if mark.field), default=0)
    for mark in marks[1:]:
        if kept and mark.start < last_field and _is_part_of_input(mark, kept[-1]):
            continue
        if mark.level <= heading.level and not mark.field:
            end = mark.start
            break
        kept.append(mark)
    stops = [*(mark.start for mark in kept[1:]), end]
    return Block(heading, list(zip(kept, stops, strict=False)), end, _is_exempt(document, heading))


def _is_part_of_input(mark: Mark, section: Mark) -> bool:
    """An input runs to the next bold label, over headings of its own, but never into what is expected."""
    own_heading = mark.level < LABEL and not mark.field and not re.match(r"(?i)\W*+expected", mark.title)
    return section.field in (INPUT, THEN, USER) and section.level == LABEL and own_heading


def _missed_headings(marks: list[Mark], blocks: list[Block], prose: dict[int, str]) -> list[Mark]:
    """For each Test input that no case can run, the line above it that its author meant as a heading."""
    firsts = {
        next((mark.start for mark, _ in block.sections if mark.field == INPUT), None): block
        for block in blocks
    }
    headings = {mark.start: mark for mark in marks if mark.level < LABEL and not mark.field}
    taken = [mark.start for mark in marks if mark.field not in (None, *OPTIONAL)]
    taken = sorted([-1, *taken, *(block.heading.start for block in blocks)])
    found = []
    for label in (mark for mark in marks if mark.field == INPUT):
        owner = firsts.get(label.start)
        if owner and not owner.exempt:
            continue
        above = range(label.start - 1, taken[bisect_left(taken, label.start) - 1], -1)
        named = next((line for line in above if _names_models(prose.get(line, ""))), None)
        if named is not None:
            found.append(Mark(named, 3, plain(_TAG.sub("", prose[named]).strip("# \t"))))
        elif not owner:
            found += [headings[line] for line in above if line in headings][:1]
    return found


def _names_models(line: str) -> bool:
    """A criterion may hold an arrow too, so a list's items are passed over."""
    return bool(_HAS_MODELS.search(line)) and not re.match(r"\s|[-+*]\s|\d+[.)]\s", line)
