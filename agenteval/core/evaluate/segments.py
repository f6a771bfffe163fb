"""An output cut into segments of one kind, code or prose, with what a diff removes left out."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import PurePosixPath

from agenteval.core.fences import has_fence

_CODE = re.compile(
    r"(?:ba|z)?sh|shell|[ch](?:pp|xx|c|\+\+)?|c#|cs|csharp|s?css|dart|elixir|exs?|go|golang|groovy|java|[cm]?[jt]sx?"
    r"|(?:java|type)script|kotlin|kts?|lua|m|php|pl|ps1|pyi?|python3?|r|rb|ruby|rs|rust|scala|sql|swift|tf|zig"
)
_PROSE = re.compile(r"adoc|csv|html?|json|markdown|mdx?|rst|svelte|toml|vue|xml|ya?ml")
_CODE_LINE = re.compile(
    r"\s*(?:(?:async |export |pub |public |private )*(?:def|class|function|func|fn|const|let|var) \w+ ?[(:={<\[]"
    r"|import [\w.{*\"]|from [\w.]+ import |(?:return|raise) \S"
    r"|#include|#!/|//|/\*|@[\w.]+(?:\(|$)|[\w.\[\]]+ [+:]?= \S)"
    r"|.*(?:[{}]|[\w)\]\"'];|\w\(.*\):?)$"
)
_DIFF = re.compile(
    r"^(?:diff --git |--- \S.*\n\+\+\+ \S.*\n[@+ -]|@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@)", re.MULTILINE
)
_HUNK = re.compile(r"@@(?: -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@ ?(.*))?")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,2})(?!`)(?:[^\n]|\n(?=[ \t]*\w)){1,400}?(?<!`)\1(?!`)")
_LITERAL = re.compile(
    r"(?P<comment>(?<![^\s;{})])(?:#(?![\[!])|--(?=\s))[^\n]*|(?<![:\\])//[^\n]*|(?<![\w/.*])/\*.*?(?:\*/|\Z))"
    r"""|\"\"\".*?\"\"\"|'''.*?'''|(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<!\\)'(?:[^'\\\n]|\\.)*+'|`[^`]*+`""",
    re.DOTALL,
)


@dataclass(frozen=True)
class Line:
    text: str
    number: int  # within the output
    new: bool = True  # False for a diff's context
    file_line: int | None = None
    adjoins: bool = True  # False for the definition that a hunk's header names, which may stand far above


@dataclass(frozen=True)
class Segment:
    """Lines in one language, named by a file suffix or a fence's label. A fragment may be unfinished."""

    lines: tuple[Line, ...]
    language: str = ""
    file: str | None = None  # the file that a diff changes
    fragment: bool = False

    @cached_property
    def is_code(self) -> bool:
        if is_source(self.language) or _PROSE.fullmatch(self.language):
            return is_source(self.language)
        written = [line.text.rstrip()[:300] for line in self.lines if line.text.strip()]
        return sum(bool(_CODE_LINE.match(text)) for text in written) * 3 > len(written)

    @cached_property
    def text(self) -> str:
        """The lines joined. In prose, code spans are blanked: they mention a thing and do not use it."""
        whole = "\n".join(line.text for line in self.lines)
        return whole if self.is_code else without_code_spans(whole)

    @cached_property
    def literals(self) -> list[re.Match[str]]:
        """Comments, which have the group `comment`, and strings, in the syntax of most languages."""
        return list(_LITERAL.finditer(self.text))

    @cached_property
    def skeleton(self) -> str:
        """The text with comments blanked and strings emptied. Every offset still holds."""
        return _LITERAL.sub(
            lambda found: _blank(found[0]) if found["comment"] else f'"{_blank(found[0][1:-1])}"', self.text
        )

    def index_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset)

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line.text) + 1 for line in self.lines))


def without_code_spans(text: str) -> str:
    return _CODE_SPAN.sub(lambda found: re.sub(r"[^\n]", "_", found[0]), text)


def language_of(file: str | None) -> str:
    return PurePosixPath(file or "").suffix.removeprefix(".").lower()


def is_source(language: str) -> bool:
    return bool(_CODE.fullmatch(language))


def is_diff(text: str) -> bool:
    return bool(_DIFF.search(text))


def starts_as_diff(text: str) -> bool:
    return bool(_DIFF.match(text.lstrip("\n")))


def is_patch(text: str, file: str | None = None) -> bool:
    """Whether it is a diff, and not a document or a program that only holds one."""
    language = language_of(file)
    holds_one = has_fence(text) or is_source(language) or _PROSE.fullmatch(language)
    return is_diff(text) and not holds_one


def diff_segments(lines: list[Line]) -> list[Segment]:
    """Each hunk as the changed file will read, and whatever stands between hunks.

    A hunk's own line counts are not trusted, because a model that writes a diff seldom gets them right.
    """
    segments: list[Segment] = []
    hunk: list[Line] = []
    between: list[Line] = []
    file, position, in_hunk, whole = None, None, not is_diff("\n".join(line.text for line in lines)), False

    def close() -> None:
        segments.extend([Segment(tuple(hunk), language_of(file), file, not whole), Segment(tuple(between))])
        hunk.clear()
        between.clear()

    for index, line in enumerate(lines):
        text = line.text
        if text.startswith("+++ ") and index and lines[index - 1].text.startswith("--- "):
            close()
            file, position, in_hunk = text[4:].split("\t")[0].strip('" ').removeprefix("b/"), None, True
        elif header := _HUNK.match(text):
            close()
            position, in_hunk, whole = (
                int(header[1]) if header[1] else None,
                True,
                text.startswith("@@ -0,0 "),
            )
            if header[2]:  # git names the enclosing definition here
                hunk.append(Line(header[2], line.number, new=False, adjoins=False))
        elif in_hunk and text[:1] in ("+", " ", ""):
            hunk.append(Line(text[1:], line.number, text[:1] == "+", position))
            position = position and position + 1
        elif not text.startswith(("-", "\\") if in_hunk else ("--- ", "index ")):
            if text.startswith("diff --git "):
                close()
                file, position, in_hunk = text.rpartition(" b/")[2].strip('"'), None, True
            else:
                in_hunk = in_hunk and position is None
                between.append(line)
    close()
    return [segment for segment in segments if segment.lines]


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
