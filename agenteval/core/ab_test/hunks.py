"""An edit cut into hunks, and what its files hold once some of those are reverted."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, product

_MOST_COMPARED = 4_000_000  # pairs of lines; a larger stretch is one hunk, as comparing it would be slow
_MOST_PAIRED = 10_000  # pairs of paragraphs, likewise
_ALIKE = 0.35  # the share of their words that two texts have in common, if one is an edit of the other
_STARTS_PARAGRAPH = re.compile(rb"\s*(?:[-*+#|]|\d+[.)]\s|[\w-]+:\s)")  # an item, heading, row or key
_ENDS_PARAGRAPH = re.compile(rb"(?:^|[.!?]|^---)\s*$")


@dataclass(frozen=True)
class Content:
    """One version of a file."""

    data: bytes
    executable: bool = False


@dataclass(frozen=True, eq=False)
class FileEdit:
    """A file at the merge base and today, under today's name. It is added, or removed, if either is None."""

    name: str
    old: Content | None
    new: Content | None
    old_name: str = ""

    @cached_property
    def is_binary(self) -> bool:
        return any(b"\0" in each.data for each in (self.old, self.new) if each)

    @cached_property
    def new_lines(self) -> list[bytes]:
        return self._lines(self.new)

    @cached_property
    def old_lines(self) -> list[bytes]:
        """With today's line ends, which a checkout may have changed. No checkout gives a mix of both."""
        lines = self._lines(self.old)
        ends = {line.endswith(b"\r\n") for line in self.new_lines if line.endswith(b"\n")}
        if self.is_binary or len(ends) != 1:
            return lines
        return [line.rstrip(b"\r\n") + self.line_end if line.endswith(b"\n") else line for line in lines]

    @property
    def line_end(self) -> bytes:
        return b"\r\n" if self.new_lines and self.new_lines[0].endswith(b"\r\n") else b"\n"

    def _lines(self, content: Content | None) -> list[bytes]:
        if content is None:
            return []
        return [content.data] if self.is_binary else io.BytesIO(content.data).readlines()


@dataclass(frozen=True)
class Hunk:
    """The lines `old` of a file became the lines `new`, both counted from 0.

    With neither, it is a change of the file's mode, or an empty file that was added or removed.
    """

    file: FileEdit
    old: range
    new: range

    @property
    def removed(self) -> list[bytes]:
        return self.file.old_lines[self.old.start : self.old.stop]

    @property
    def added(self) -> list[bytes]:
        return self.file.new_lines[self.new.start : self.new.stop]

    @property
    def lines(self) -> tuple[int, int]:
        """Its first and last line today, from 1. A deletion is at the line that now stands in its place."""
        written = [number + 1 for number in self.new if self.file.new_lines[number].strip()]
        if written:
            return written[0], written[-1]
        line = max(min(self.new.start + 1, len(self.file.new_lines)), 1)
        return line, line

    # Empty ranges are all equal, wherever they are.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hunk) and (self.file, self.position) == (other.file, other.position)

    def __hash__(self) -> int:
        return hash((self.file, self.position))

    @property
    def position(self) -> tuple[int, int, int, int]:
        return self.new.start, self.new.stop, self.old.start, self.old.stop


def hunks_of(file: FileEdit) -> list[Hunk]:
    """Each run of changed lines. Rewritten paragraphs with only blank lines between them are one hunk."""
    hunks: list[Hunk] = []
    for hunk in _changed_runs(file):
        if hunks and _continues(hunks[-1], hunk):
            first = hunks.pop()
            hunk = Hunk(file, range(first.old.start, hunk.old.stop), range(first.new.start, hunk.new.stop))
        hunks.append(hunk)
    old, new = file.old, file.new
    if old.executable != new.executable if old and new else old != new and not hunks:
        hunks.append(Hunk(file, range(0), range(0)))
    return hunks


def paragraphs_of(hunk: Hunk) -> list[Hunk]:
    """A hunk cut into paragraphs and list items, each new one paired with the old one that it resembles."""
    file = hunk.file
    if file.is_binary or not (hunk.old or hunk.new):
        return [hunk]
    old, new = _paragraphs(file.old_lines, hunk.old), _paragraphs(file.new_lines, hunk.new)
    pieces, old_at, new_at = [], hunk.old.start, hunk.new.start
    for before, after in _paired(file, old, new):
        piece = Hunk(file, range(old_at, old_at := old_at + before), range(new_at, new_at := new_at + after))
        pieces += [piece] if piece.removed != piece.added else []
    return pieces or [hunk]


def reverted(hunks: Iterable[Hunk]) -> dict[FileEdit, Content | None]:
    """Today's files with these hunks undone. None is a file that would not exist."""
    by_file = defaultdict(list)
    for hunk in hunks:
        by_file[hunk.file].append(hunk)
    return {file: _reverted_file(file, own) for file, own in by_file.items()}


def _reverted_file(file: FileEdit, hunks: Sequence[Hunk]) -> Content | None:
    lines = list(file.new_lines)
    for hunk in sorted(hunks, key=lambda each: each.position, reverse=True):
        lines[hunk.new.start : hunk.new.stop] = hunk.removed
    if file.old is None and not lines:
        return None
    # A line that ended its file without a line end may now have others after it.
    lines[:-1] = [line if line.endswith(b"\n") else line + file.line_end for line in lines[:-1]]
    # Appending to a file with no last line end gave it one.
    if lines and file.old_lines and any(hunk.new and hunk.new.stop == len(file.new_lines) for hunk in hunks):
        lines[-1] = (
            lines[-1] if file.old_lines[-1].endswith(b"\n") or file.is_binary else lines[-1].rstrip(b"\r\n")
        )
    has_old_mode = file.new is None or any(not (hunk.old or hunk.new) for hunk in hunks)
    mode = file.old if has_old_mode else file.new
    return Content(b"".join(lines), bool(mode and mode.executable))


def _changed_runs(file: FileEdit) -> Iterator[Hunk]:
    old, new = (
        lines if file.is_binary else [line.rstrip(b"\r\n") for line in lines]
        for lines in (file.old_lines, file.new_lines)
    )
    start, end, shorter = 0, 0, min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        start += 1
    while end < shorter - start and old[-end - 1] == new[-end - 1]:
        end += 1
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) * len(new) > _MOST_COMPARED:
        yield Hunk(file, range(start, start + len(old)), range(start, start + len(new)))
        return
    for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield Hunk(file, range(start + a, start + b), range(start + c, start + d))


def _continues(first: Hunk, second: Hunk) -> bool:
    """Blank lines match by accident in a rewrite, and would pair paragraphs that have nothing in common."""
    between = first.file.new_lines[first.new.stop : second.new.start]
    return not any(map(bytes.strip, between)) and all(
        _likeness(_words(each.removed), _words(each.added)) < _ALIKE for each in (first, second)
    )


def _paragraphs(lines: Sequence[bytes], span: range) -> list[range]:
    """Each takes the blank lines that follow it."""
    starts = [
        number
        for number in span[1:]
        if lines[number].strip()
        if _STARTS_PARAGRAPH.match(lines[number]) or _ENDS_PARAGRAPH.search(lines[number - 1].strip())
    ]
    if starts and not any(map(bytes.strip, lines[span.start : starts[0]])):
        del starts[0]
    return [range(*ends) for ends in pairwise([span.start, *starts, span.stop])] if span else []


def _paired(file: FileEdit, old: Sequence[range], new: Sequence[range]) -> Iterator[tuple[int, int]]:
    """The sizes of each old paragraph and of its successor, in order. One with no partner is paired with 0."""
    matches: list[tuple[int, int]] = []
    if len(old) * len(new) <= _MOST_PAIRED:
        before = [_words(file.old_lines[each.start : each.stop]) for each in old]
        after = [_words(file.new_lines[each.start : each.stop]) for each in new]
        scores = {
            (a, b): _likeness(before[a], after[b]) for a, b in product(range(len(old)), range(len(new)))
        }
        for a, b in sorted(scores, key=lambda pair: -scores[pair]):
            if scores[a, b] >= _ALIKE and all((a - c) * (b - d) > 0 for c, d in matches):
                matches.append((a, b))
    for (a, b), (c, d) in pairwise([(-1, -1), *sorted(matches), (len(old), len(new))]):
        gone, come = list(map(len, old[a + 1 : c])), list(map(len, new[b + 1 : d]))
        if len(gone) == len(come):
            yield from zip(gone, come, strict=True)
        else:
            yield from [*((size, 0) for size in gone), *((0, size) for size in come)]
        if c < len(old):
            yield len(old[c]), len(new[d])


def _words(lines: Sequence[bytes]) -> set[bytes]:
    return set(re.findall(rb"[\w\x80-\xff]+", b" ".join(lines).lower()))


def _likeness(first: set[bytes], second: set[bytes]) -> float:
    return len(first & second) / max(len(first | second), 1)
