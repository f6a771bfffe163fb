"""Finding the part of a spec to judge: success criteria, else user-visible behaviour, else the overview."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import merge
from operator import attrgetter

from agenteval.core.acceptance.headings import HEADINGS, HeadingNames, is_scenario
from agenteval.core.acceptance.verdict import SectionKind
from agenteval.core.quotes import find_quote, is_quotable
from agenteval.files.markdown import Heading, Hidden, Markdown, plain
from agenteval.files.settings import AcceptanceSettings

# Levels below a heading's 1 to 6.
_LABEL, _SCENARIO_LINE, _FENCE = 7, 8, 9
_LOOSE_HEADING = re.compile(r"(?P<hashes>#{2,6})(?=[^\W\d]|\*)|<h(?P<level>[1-6])\b", re.IGNORECASE)
_RUN_IN = re.compile(r"(\*\*|__)([^*_]{1,80})(?::\1|\1:)\s*+\S")
_START = attrgetter("start")


@dataclass(frozen=True)
class Section:
    """All of a spec's sections of one kind, joined. `numbers` gives the file's line for each line of `text`."""

    kind: SectionKind
    text: str
    numbers: tuple[int, ...]

    @property
    def line(self) -> int:
        return self.numbers[0]

    def line_of(self, target: str) -> int | None:
        span = find_quote(target, self.text)
        return self.numbers[span.line - 1] if span else None


def heading_names(settings: AcceptanceSettings) -> HeadingNames:
    extra = (settings.success_headings, settings.behavior_headings, settings.overview_headings)
    return _heading_names(*map(tuple, extra))


@lru_cache(maxsize=1)
def _heading_names(*extra: tuple[str, ...]) -> HeadingNames:
    return HeadingNames(dict(zip(HEADINGS, extra, strict=True)))


class Spec:
    def __init__(self, text: str, names: HeadingNames, file: str | None = None) -> None:
        self._document = Markdown(text, file, html=False)
        self._written = text.replace("\xa0", " ").split("\n")
        self._names = names
        self._headings = sorted([*self._document.headings(), *self._loose_headings()], key=_START)

    def resolve(self) -> Section | None:
        """The most preferred kind of section that has content, wherever it stands."""
        return next(filter(None, map(self.section, HEADINGS)), None)

    def section(self, kind: SectionKind) -> Section | None:
        lines, kept, reached = self._document.lines, list[int](), 0
        for opener in sorted([*self._headings, *self._labels], key=_START):
            if opener.start >= reached and self._names.kind_of(opener.title) == kind:
                reached = self._end_of(opener, kind)
                if self._has_content(opener.end, reached):
                    kept += range(opener.start, reached)
        # Comments leave runs of empty lines behind; one is enough.
        kept = [n for i, n in enumerate(kept) if lines[n].strip() or lines[kept[i - 1]].strip()]
        text = "\n".join(lines[number].rstrip() for number in kept).rstrip()
        return Section(kind, text, tuple(number + 1 for number in kept)) if kept else None

    def slips(self, section: Section | None) -> Iterator[tuple[Hidden, bool]]:
        """Each slip in the Markdown, and whether it keeps from the judge something that it should be shown."""
        unsent = list(self._unsent_titles(section))
        for slip, last in self._document.hidden.items():
            hides_title = bisect_right(unsent, last) > bisect_right(unsent, slip.line)
            blanked = not self._document.lines[slip.line - 1].strip()
            within = section is not None and self._covers(section, slip.line - 1)
            yield slip, hides_title or (within and blanked and "".join(self._written[slip.line : last]) != "")

    def passed_over(self, section: Section | None) -> list[int]:
        """The lines that read as the title of a section at least as good as the one judged, and open none.

        Those in code or in a comment are examples, and worth a word only when nothing else was found.
        """
        prose = {number + 1 for number, _ in self._prose}
        titles = self._heading_lines | {label.start for label in self._labels}
        return [
            n for n in self._unsent_titles(section) if n - 1 not in titles and (n in prose or not section)
        ]

    def _unsent_titles(self, section: Section | None) -> Iterator[int]:
        kinds, sent = list(HEADINGS), set(section.numbers if section else ())
        better = kinds[: kinds.index(section.kind)] if section else kinds
        for number, line in enumerate(self._written, 1):
            if line.strip() and "](" not in line:  # a link is from a table of contents
                if line.lstrip().startswith("#"):
                    kind = self._names.kind_of(line.strip("# \t"))
                else:
                    kind = self._names.kind_by_full_name(line.partition(":")[0])
                if kind in better or (section and kind == section.kind and number not in sent):
                    yield number

    def _covers(self, section: Section, number: int) -> bool:
        """Whether this line is in the section, though it may be one of the empty ones that were left out."""
        above = bisect_right(section.numbers, number)
        return above > 0 and not any(
            map(str.strip, self._document.lines[section.numbers[above - 1] : number])
        )

    @cached_property
    def _prose(self) -> list[tuple[int, str]]:
        return self._document.paragraph_lines()

    def _loose_headings(self) -> Iterator[Heading]:
        """Headings that are not valid Markdown: `<h2>Title</h2>`, and `##Title` without its space."""
        for number, line in self._prose:
            if found := _LOOSE_HEADING.match(line):
                level = int(found["level"] or len(found["hashes"]))
                yield Heading(plain(line.lstrip("#")), level, number, number + 1)

    def _loose_labels(self) -> Iterator[Heading]:
        """Other forms of title: `<summary>`, `Title:` alone on its line, and `**Title:**` with text after it."""
        for number, line in self._prose:
            alone = line.endswith((":", "</summary>", "</b>", "</strong>"))
            if alone and self._names.kind_by_full_name(plain(line)):
                yield Heading(plain(line), _LABEL, number, number + 1)
            elif (bold := _RUN_IN.match(line)) and self._names.kind_by_full_name(bold[2]):
                listed = not self._document.lines[number].lstrip().startswith(line)
                yield Heading(bold[2], _LABEL, number, number, nested=listed)

    @cached_property
    def _labels(self) -> list[Heading]:
        """Labels, and the lines that open a Gherkin scenario outside any heading."""
        labels = {label.start: label for label in (*self._loose_labels(), *self._document.labels())}
        scenarios = [
            Heading(line, _SCENARIO_LINE, number, number)
            for number, line in self._prose
            if is_scenario(line) and number not in labels
        ]
        fences = [
            Heading("Scenario:", _FENCE, token.map[0], token.map[0])
            for token in self._document.tokens
            if token.type == "fence" and token.map and _is_gherkin(token.info, token.content)
        ]
        return sorted([*labels.values(), *scenarios, *fences], key=_START)

    def _end_of(self, opener: Heading, kind: SectionKind) -> int:
        lines = self._document.lines
        if opener.level == _FENCE:
            return self._fence_ends[opener.start]
        if opener.level == _LABEL and opener.nested:  # to the end of its list item
            indent = _indent(lines[opener.start])
            below = range(opener.start + 1, len(lines))
            return next((n for n in below if lines[n].strip() and _indent(lines[n]) <= indent), len(lines))
        labels = _after(opener, self._labels) if opener.level >= _LABEL else ()
        for later in merge(_after(opener, self._headings), labels, key=_START):
            if later.level >= _LABEL:
                if self._names.ends(kind, later.title):
                    return later.start
            elif later.level <= opener.level and (opener.nested or not later.nested):
                return later.start
        return len(lines)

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
    first = bisect_right(headings, opener.start, key=_START)
    return (headings[index] for index in range(first, len(headings)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_gherkin(language: str, content: str) -> bool:
    named = language.strip().lower() in ("gherkin", "feature", "cucumber")
    return named and bool(re.search(r"(?mi)^[ \t]*+scenario( outline)?:", content))
