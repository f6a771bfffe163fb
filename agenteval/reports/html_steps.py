"""A transcript arranged for the page: a fold for each call with its result, each file, and the last message."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import Section
from agenteval.reports.html_quotes import Piece


@dataclass(frozen=True)
class Fold:
    """A part of a transcript that folds away on the page.

    `parts` are its sections, each with its kind. One that is quoted starts open, so that its link works anywhere.
    """

    kind: str
    title: str
    remark: str = ""
    parts: list[tuple[str, list[Piece]]] = field(default_factory=list)

    @property
    def quotes(self) -> list[Piece]:
        return [piece for _, pieces in self.parts for piece in pieces if piece.quotes]


def edges(found: Sequence[Section], text: str) -> list[int]:
    """Where the text must be cut: around each heading, and before the empty line that ends a section."""
    return [edge for section in found for edge in (section.start, section.body, _end(section, text))]


def folds(done: Transcript, found: Sequence[Section], text: str, pieces: Sequence[Piece]) -> list[Fold]:
    """`pieces` are the whole text, cut at its `edges` among other places."""
    starts, at = [section.start for section in found], 0
    held: list[list[tuple[int, Piece]]] = [[] for _ in found]
    for piece in pieces:
        held[bisect_right(starts, at) - 1].append((at, piece))
        at += len(piece.text)
    made: list[Fold] = []
    calls = enumerate(done.calls, 1)
    for section, placed in zip(found, held, strict=True):
        if section.kind == "CALL":
            number, call = next(calls)
            made.append(Fold("call", f"{number}. {call.gist}", call.outcome))
        elif section.kind == "FILE":
            change, _, path = section.title.partition(": ")
            made.append(Fold("file", path, change))
        elif section.kind == "USER":
            made.append(Fold("said", "The user"))
        elif section.kind == "SAID":
            made.append(Fold("said", f"Said {section.title}" if section.title else "Its last message"))
        elif section.kind != "RESULT":
            made.append(Fold("facts", ""))
        made[-1].parts.append((section.kind.lower(), _shown(section, text, placed)))
    return made


def _shown(section: Section, text: str, placed: Sequence[tuple[int, Piece]]) -> list[Piece]:
    """The fold's title stands for the heading, unless that is quoted."""
    is_quoted = any(piece.quotes for at, piece in placed if at < section.body)
    start, end = section.start if is_quoted else section.body, _end(section, text)
    return [piece for at, piece in placed if start <= at < end or piece.starting]


def _end(section: Section, text: str) -> int:
    return section.end if section.end == len(text) else max(section.body, section.end - 2)
