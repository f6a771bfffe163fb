"""A spec's section cut into the criteria that are scored. Every block with words, but for titles, is in one."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import Literal

from agenteval.core.acceptance.headings import is_scenario
from agenteval.core.outcome.verdict import SpecCriterion
from agenteval.core.quotes import is_quotable
from agenteval.files.markdown import Markdown
from agenteval.workflows.acceptance.sections import Section

MOST_CRITERIA = 60  # their scores must fit in one reply

Part = Literal["title", "scenario", "statement", "code"]

_MARKER = re.compile(r"^\s*+(?:(?:[-+*•]|\d++[.)]|#++)\s++(?:\[[ xX]\]\s)?|\| *+)")
_GIVEN = re.compile(r"[\W\d_]*+given\b(?!.*\bthen\b)", re.IGNORECASE)
_LATER_STEP = re.compile(r"[\W\d_]*+(?:when|then|and|but)\b", re.IGNORECASE)
_OWN_LINE = re.compile(r"\s*+(?:[|•]|\*{0,2}[A-Z]{1,4}-?\d)")  # a table's row, or "AC-1: ..."
_TABLE_RULE = re.compile(r"[|:\s-]*+")
_OTHER_TITLE = re.compile(r"#{2,6}\S.*|<(h[1-6]|summary|b|strong)\b.*</\1>|</?\w++>|.{1,80}:[*_]*")


def criteria_of(section: Section) -> list[SpecCriterion]:
    """List items, table rows, paragraphs and whole scenarios. Past the limit, neighbours are scored together."""
    document = Markdown(section.text, html=False)
    found = []
    for (start, scored), (end, _) in pairwise([*_starts(document), (len(document.lines), False)]):
        text = _MARKER.sub("", document.text(start, end)).strip().removesuffix("\n---").rstrip("| \n")
        if scored and is_quotable(text):
            found.append((section.numbers[start], text))
    found = found or [(section.line, section.text)]
    size = ceil(len(found) / MOST_CRITERIA)
    groups = [found[first : first + size] for first in range(0, len(found), size)]
    return [
        SpecCriterion(id=f"C{number}", text="\n".join(text for _, text in group), line=group[0][0])
        for number, group in enumerate(groups, 1)
    ]


def _starts(document: Markdown) -> Iterator[tuple[int, bool]]:
    """The line at which each criterion (True) or title (False) starts. Other lines go with what is above."""
    within = "title"
    for line, part in _parts(document):
        text = document.lines[line]
        if within in ("scenario", "steps") and _LATER_STEP.match(text) and not text.startswith("#"):
            continue
        if (part == "code" and within != "title") or (part == "statement" and within == "scenario"):
            continue
        within = "steps" if part == "statement" and _GIVEN.match(text) else part
        yield line, part != "title"


def _parts(document: Markdown) -> Iterator[tuple[int, Part]]:
    """The outermost blocks, and those lines of a paragraph or of Gherkin code that stand on their own."""
    labels, lines = {label.start for label in document.labels()}, document.lines
    for token in document.tokens:
        if not token.map or token.level != (token.type == "list_item_open"):
            continue
        start, end = token.map
        if token.type == "heading_open":
            yield start, "scenario" if is_scenario(lines[start]) else "title"
        elif token.type in ("list_item_open", "blockquote_open"):
            yield start, "statement"
        elif token.type in ("fence", "code_block"):
            scenarios = [number for number in range(start, end) if is_scenario(lines[number])]
            yield start, "title" if scenarios else "code"
            yield from ((number, "scenario") for number in scenarios)
        elif token.type == "paragraph_open":
            fresh = True
            for number in range(start, end):
                text, below = lines[number].strip(), lines[number + 1] if number + 1 < end else "x"
                header = "|" in text and any(_TABLE_RULE.fullmatch(each) for each in (text, below))
                title = number in labels or header or bool(fresh and _OTHER_TITLE.fullmatch(text))
                if is_scenario(text):
                    yield number, "scenario"
                elif title or fresh or _OWN_LINE.match(text):
                    yield number, "title" if title else "statement"
                fresh = title
