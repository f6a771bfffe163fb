"""Which lines of a subject its criteria test. A criterion's `source` is the passage that it tests."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from agenteval.cases.case import EvalCase
from agenteval.core import limits
from agenteval.core.draft import Section
from agenteval.core.errors import InputError
from agenteval.core.lines import Line, Lines
from agenteval.core.quotes import find_quote, is_quotable
from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.markdown import Markdown
from agenteval.library.version import Version

MOST_COMPARED_LINES = 3000  # difflib's time can grow with the square of this

_COMMENT = re.compile(r"^<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_LAYOUT = re.compile(r"\s*(?:#{1,6}\s|```|~~~)")


@dataclass(frozen=True)
class Passage:
    """A source as the subject spells it, and where."""

    text: str
    lines: Lines


@dataclass(frozen=True)
class Edit:
    """The lines that an edit wrote, in today's files, and those that it took out, in the earlier ones."""

    written: set[Line]
    removed: set[Line]


@dataclass(frozen=True)
class SubjectText:
    """The text files of one version, its own `file` first. Frontmatter is blanked, so line numbers still hold."""

    file: str
    texts: Mapping[str, str]

    @classmethod
    def of(cls, version: Version) -> "SubjectText":
        texts = {}
        for name in sorted(version.files, key=lambda name: (name != version.file, not name.endswith(".md"))):
            with suppress(InputError):  # what is not text holds no passage
                text = version.library.source.read_text(name, limits.MARKDOWN_BYTES)
                body = split_frontmatter(text).body if name.endswith(".md") else text
                texts[name] = "\n" * (text.count("\n") - body.count("\n")) + body
        return cls(version.file, texts)

    def find(self, sources: Iterable[str]) -> dict[str, Passage]:
        """The first place of each source that is here, found as a judge's quote is."""
        found: dict[str, Passage] = {}
        wanted = list(dict.fromkeys(sources))
        for file, text in self.texts.items():
            for source in wanted:
                if source not in found and (span := find_quote(source, text)):
                    end = span.line + span.text.count("\n")
                    found[source] = Passage(span.text, Lines(file=file, start=span.line, end=end))
        return found

    def tested_by(self, sources: Iterable[str]) -> set[Line]:
        return {line for passage in self.find(sources).values() for line in passage.lines.each}

    def read(self, lines: Lines) -> str:
        return "\n".join(self.texts[lines.file].split("\n")[lines.start - 1 : lines.end])

    def content(self, file: str) -> dict[int, str]:
        """A file's lines by number, less spacing, comments, headings and fences, which state no rule."""
        lines = enumerate(without_comments(self.texts.get(file, "")).split("\n"), 1)
        return {
            number: " ".join(line.split())
            for number, line in lines
            if is_quotable(line) and not _LAYOUT.match(line)
        }

    def sections(self, file: str) -> Iterator[Section]:
        """The parts of a Markdown file between one heading and the next, but for empty ones."""
        text, content = self.texts[file], self.content(file)
        starts = {1: ""} | {heading.start + 1: heading.title for heading in Markdown(text, file).headings()}
        ends = [*list(starts)[1:], text.count("\n") + 2]
        for (start, title), end in zip(starts.items(), ends, strict=True):
            if numbers := [number for number in range(start, end) if number in content]:
                yield Section(file=file, start=numbers[0], end=numbers[-1], title=title)

    def edit_since(self, earlier: "SubjectText") -> Edit:
        """Files are paired by their place beside the subject's own, so that moving a skill changes no line."""
        now, then = self._by_place(), earlier._by_place()
        edit = Edit(set(), set())
        for place in now | then:
            new_file, old_file = now.get(place, ""), then.get(place, "")
            if self.texts.get(new_file) != earlier.texts.get(old_file):
                removed, written = _differing(earlier.content(old_file), self.content(new_file))
                edit.written.update((new_file, number) for number in written)
                edit.removed.update((old_file, number) for number in removed)
        return edit

    def _by_place(self) -> dict[str, str]:
        folder = posixpath.join(posixpath.dirname(self.file), "")
        return {"" if name == self.file else name.removeprefix(folder): name for name in self.texts}


def without_comments(text: str) -> str:
    """With each HTML comment that starts a line blanked. Most are licences."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def sources_of(cases: Iterable[EvalCase]) -> list[str]:
    return list(dict.fromkeys(each.source for case in cases for each in case.criteria if each.source))


def untested_edit(earlier: SubjectText, today: SubjectText, sources: Sequence[str]) -> Edit:
    """The part of an edit that is in none of these sources."""
    edit = today.edit_since(earlier)
    return Edit(edit.written - today.tested_by(sources), edit.removed - earlier.tested_by(sources))


def _differing(old: Mapping[int, str], new: Mapping[int, str]) -> tuple[list[int], list[int]]:
    """The numbers of the lines removed and written. A line that gave way to another counts only as written."""
    if max(len(old), len(new)) > MOST_COMPARED_LINES:
        shared = set(old.values()) & set(new.values())
        removed, written = ([n for n, line in side.items() if line not in shared] for side in (old, new))
        return removed, written
    removed, written, old_numbers, new_numbers = [], [], list(old), list(new)
    for tag, old_start, old_end, start, end in SequenceMatcher(
        None, list(old.values()), list(new.values())
    ).get_opcodes():
        if tag != "equal":
            written += new_numbers[start:end]
            removed += old_numbers[old_start:old_end] if old_end - old_start > end - start else []
    return removed, written
