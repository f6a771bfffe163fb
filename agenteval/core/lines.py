"""Runs of lines in a file."""

from collections.abc import Iterable

from agenteval.core.errors import first_few
from agenteval.core.records import Record

Line = tuple[str, int]  # a file, and a line's number from 1


class Lines(Record):
    """The lines from `start` to `end`, both included."""

    file: str
    start: int
    end: int

    @property
    def each(self) -> set[Line]:
        return {(self.file, number) for number in range(self.start, self.end + 1)}

    def __str__(self) -> str:
        return f"{self.file}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")


def runs_of(lines: Iterable[Line]) -> list[Lines]:
    """Adjacent lines joined, in order."""
    runs: list[Lines] = []
    for file, number in sorted(lines):
        if runs and (runs[-1].file, runs[-1].end + 1) == (file, number):
            runs[-1].end = number
        else:
            runs.append(Lines(file=file, start=number, end=number))
    return runs


def listed(runs: Iterable[Lines], most: int = 6) -> str:
    return first_few([str(run) for run in runs], most)
