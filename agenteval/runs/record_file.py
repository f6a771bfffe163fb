"""Where a large run's finished cases wait, so that memory does not grow with its texts."""

import pickle
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from io import SEEK_END
from pathlib import Path
from typing import IO, Generic, TypeVar
from weakref import finalize

from agenteval.core.on_demand import OnDemand

IN_MEMORY = 3_000_000  # bytes of records, up to which nothing is written

T = TypeVar("T")


class RecordFile(Generic[T]):
    """Numbered records. If they outgrow IN_MEMORY they move to a file in `folder`, and are read back from it.

    They move as soon as the `expected` number would outgrow it, since memory once taken is seldom given back.
    The file has no name, so nothing else can write what is unpickled, and no kill leaves it behind.
    """

    def __init__(self, folder: Path | None = None, expected: int = 0, *, enabled: bool = True) -> None:
        self._folder = folder
        self._enabled = enabled
        self._expected = expected
        self._size, self._is_large = 0, False
        self._held: dict[int, T] = {}
        self._written: dict[int, tuple[int, int]] = {}  # the start and the length
        self._file: IO[bytes] | None = None

    def add(self, record: T) -> int:
        number = len(self._held) + len(self._written)
        self._held[number] = record
        if self._enabled and not self._is_large:
            self._size += len(pickle.dumps(record))
            self._is_large = self._size * max(1, self._expected / (number + 1)) > IN_MEMORY
        if self._is_large:
            with suppress(OSError):  # a full disk costs memory, never a verdict
                while self._held:
                    self._write(next(reversed(self._held)))
        return number

    def get(self, number: int) -> T:
        if number in self._held:
            return self._held[number]
        assert self._file
        start, length = self._written[number]
        self._file.seek(start)
        record: T = pickle.loads(self._file.read(length))
        return record

    def read(self, numbers: Sequence[int]) -> Sequence[T]:
        """A list, unless some records are on disk."""
        records = OnDemand(len(numbers), lambda index: self.get(numbers[index]))
        return records if self._written else list(records)

    def _write(self, number: int) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
            finalize(self, self._file.close)
        data = pickle.dumps(self._held[number])
        place = self._file.seek(0, SEEK_END), len(data)
        while data:
            data = data[self._file.write(data) :]
        self._written[number] = place
        del self._held[number]
