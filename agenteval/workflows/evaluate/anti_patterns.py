"""Placeholders and stubs in an output, be it a diff, a source file, or prose with code in it."""

from collections.abc import Iterator

from agenteval.core.escape import one_line
from agenteval.core.evaluate.placeholders import placeholders
from agenteval.core.evaluate.segments import (
    Line,
    Segment,
    diff_segments,
    is_diff,
    is_source,
    language_of,
    starts_as_diff,
)
from agenteval.core.evaluate.stubs import stubs
from agenteval.core.evaluate.verdict import AntiPattern
from agenteval.files.markdown import Markdown


def unfinished(text: str, file: str | None = None) -> list[AntiPattern]:
    """In order of line. The suffix of `file` says what the text is; without one, its look does."""
    found = [fault for segment in _segments(text, language_of(file)) for fault in _faults(segment)]
    return sorted(found, key=lambda fault: fault.line or 0)


def _segments(text: str, language: str) -> Iterator[Segment]:
    lines = [Line(line, number) for number, line in enumerate(text.split("\n"), 1)]
    if is_source(language) and not starts_as_diff(text):
        yield Segment(tuple(lines), language)
        return
    start = 0
    for token in Markdown(text).tokens if "```" in text or "~~~" in text else ():
        if token.type != "fence" or not token.map:
            continue
        opening, end = token.map
        if is_diff("\n".join(line.text for line in lines[start:opening])):
            break  # the fence belongs to a file in the diff
        yield Segment(tuple(lines[start : opening + 1]), language or "md")
        inside = [
            Line(line, opening + 2 + i) for i, line in enumerate(token.content.removesuffix("\n").split("\n"))
        ]
        yield from _of_one_kind(inside, "".join(token.info.lower().split()[:1]))
        start = end
    yield from _of_one_kind(lines[start:], language or ("md" if start else ""))


def _of_one_kind(lines: list[Line], language: str) -> list[Segment]:
    if language in ("diff", "patch") or is_diff("\n".join(line.text for line in lines)):
        return diff_segments(lines)
    return [Segment(tuple(lines), language)]


def _faults(segment: Segment) -> Iterator[AntiPattern]:
    def fault(kind: str, index: int, change: str) -> AntiPattern:
        line = segment.lines[index]
        place = {"line": line.number, "file": segment.file, "file_line": line.file_line}
        return AntiPattern.model_validate(
            {"kind": kind, "quote": one_line(line.text, 160), "change": change, **place}
        )

    for index in placeholders(segment):
        yield fault("placeholder", index, "Replace the placeholder with the finished content.")
    for name, first, _ in stubs(segment):
        what = f"`{name}`, which is only a stub" if name else "the function in place of this stub"
        yield fault("stub", first, f"Write the body of {what}.")
