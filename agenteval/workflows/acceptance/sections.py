"""Finding the part of a spec to judge: success criteria, else user-visible behaviour, else the overview."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from agenteval.core import limits
from agenteval.core.acceptance.headings import HEADINGS, HeadingNames, is_scenario
from agenteval.core.acceptance.verdict import SectionKind, SpecCase
from agenteval.core.quotes import find_quote, is_quotable
from agenteval.core.result import Finding
from agenteval.files.config import Config
from agenteval.files.markdown import Heading, Markdown
from agenteval.files.paths import shown
from agenteval.files.settings import AcceptanceSettings
from agenteval.files.text import read_text
from agenteval.judging.measurability import Remark

SpecCaseT = TypeVar("SpecCaseT", bound=SpecCase)

NO_SECTION = "It has no Success Criteria, User-Visible Behavior or Overview section with any content."

# Levels below a heading's 1 to 6 and a bold label's 7.
_SCENARIO_LINE, _FENCE = 8, 9


@dataclass(frozen=True)
class Section:
    """Every occurrence of one kind, joined. `numbers` gives the file's line for each line of `text`."""

    kind: SectionKind
    text: str
    numbers: tuple[int, ...]

    @property
    def line(self) -> int:
        return self.numbers[0]

    def line_of(self, target: str) -> int | None:
        span = find_quote(target, self.text)
        return self.numbers[span.line - 1] if span else None


def located(remarks: Sequence[Remark], file: str, sections: Sequence[Section]) -> list[Finding]:
    """A judge's remarks, each once, with the line of its target where that is found."""
    findings = []
    for remark in {(remark.target, remark.message): remark for remark in remarks}.values():
        line = next(filter(None, (section.line_of(remark.target) for section in sections)), None)
        findings.append(
            Finding(target=remark.target, message=remark.message, file=file if line else None, line=line)
        )
    return findings


def heading_names(settings: AcceptanceSettings) -> HeadingNames:
    extra = (settings.success_headings, settings.behavior_headings, settings.overview_headings)
    return HeadingNames(dict(zip(HEADINGS, extra, strict=True)))


def read_spec(config: Config, path: Path, kind: type[SpecCaseT]) -> tuple["Spec", Section | None, SpecCaseT]:
    """The spec, the section to judge, and its case as it reads until it is judged."""
    file = shown(config.root, path)
    spec = Spec(read_text(path, limits.MARKDOWN_BYTES), heading_names(config.settings.acceptance))
    case = kind(id=file, file=file, status="inconclusive")
    if section := spec.resolve():
        case.line, case.judged_against = section.line, section.kind
        case.message = f"Resolves to {section.kind} at line {section.line}."
    else:
        case.message = case.rationale = NO_SECTION
    return spec, section, case


class Spec:
    def __init__(self, text: str, names: HeadingNames) -> None:
        self._document = Markdown(text)
        self._headings = self._document.headings()
        self._names = names

    def resolve(self) -> Section | None:
        """The most preferred kind of section that has content, wherever it stands."""
        return next(filter(None, map(self.section, HEADINGS)), None)

    def section(self, kind: SectionKind) -> Section | None:
        """Bold labels count only when no heading gives any content."""
        return self._gather(kind, self._headings) or self._gather(kind, self._labels)

    @cached_property
    def _labels(self) -> list[Heading]:
        """Bold labels, and the lines that open a Gherkin scenario outside any heading."""
        bold = self._document.labels()
        starts = {label.start for label in bold}
        scenarios = [
            Heading(line, _SCENARIO_LINE, number, number)
            for number, line in self._document.paragraph_lines()
            if is_scenario(line) and number not in starts
        ]
        fences = [
            Heading("Scenario:", _FENCE, token.map[0], token.map[0])
            for token in self._document.tokens
            if token.type == "fence" and token.map and _is_gherkin(token.info, token.content)
        ]
        return sorted([*bold, *scenarios, *fences], key=lambda label: label.start)

    def _gather(self, kind: SectionKind, openers: list[Heading]) -> Section | None:
        lines, kept, reached = self._document.lines, list[int](), 0
        for opener in openers:
            if opener.start >= reached and self._names.kind_of(opener.title) == kind:
                reached = self._end_of(opener, kind)
                if self._has_content(opener.end, reached):
                    kept += range(opener.start, reached)
        # Comments leave runs of empty lines behind; one is enough.
        kept = [n for i, n in enumerate(kept) if lines[n].strip() or lines[kept[i - 1]].strip()]
        text = "\n".join(lines[number].rstrip() for number in kept).rstrip()
        return Section(kind, text, tuple(number + 1 for number in kept)) if kept else None

    def _end_of(self, opener: Heading, kind: SectionKind) -> int:
        if opener.level == _FENCE:
            return self._fence_ends[opener.start]
        closers = (h for h in _after(opener, self._headings) if h.level <= opener.level)
        end = next((h.start for h in closers if opener.nested or not h.nested), len(self._document.lines))
        if opener.level <= 6:
            return end
        labels = takewhile(lambda label: label.start < end, _after(opener, self._labels))
        return next((label.start for label in labels if self._names.ends(kind, label.title)), end)

    @cached_property
    def _fence_ends(self) -> dict[int, int]:
        return {t.map[0]: t.map[1] for t in self._document.tokens if t.type == "fence" and t.map}

    def _has_content(self, start: int, end: int) -> bool:
        """Subheadings with nothing under them are not content."""
        return any(
            is_quotable(self._document.lines[n]) and n not in self._heading_lines for n in range(start, end)
        )

    @cached_property
    def _heading_lines(self) -> set[int]:
        return {number for heading in self._headings for number in range(heading.start, heading.end)}


def _after(opener: Heading, headings: Sequence[Heading]) -> Iterator[Heading]:
    first = bisect_right(headings, opener.start, key=lambda heading: heading.start)
    return (headings[index] for index in range(first, len(headings)))


def _is_gherkin(language: str, content: str) -> bool:
    named = language.strip().lower() in ("gherkin", "feature", "cucumber")
    return named and bool(re.search(r"(?mi)^\s*scenario( outline)?:", content))
