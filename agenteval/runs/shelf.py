"""Keeping a large run's records on disk, so that memory does not grow with its texts."""

import pickle
import sys
import tempfile
from contextlib import suppress
from functools import cache, lru_cache
from io import SEEK_END
from pathlib import Path
from typing import IO, Any, TypeVar, cast
from weakref import WeakValueDictionary, finalize

from pydantic import BaseModel

from agenteval.core.result import Case

IN_MEMORY = 500_000  # bytes of records that stay as they are, so that a small run writes nothing
_SHORT = 80  # characters of a text that its stand-in still holds
_ON_DISK = object()
_shelves: "WeakValueDictionary[int, Shelf]" = WeakValueDictionary()

RecordT = TypeVar("RecordT", bound=BaseModel)


class Shelf:
    """Its file has no name, so nothing else can write what is unpickled, and no kill leaves it behind."""

    def __init__(self, folder: Path | None = None, *, enabled: bool = True) -> None:
        self._folder = folder
        self._enabled = enabled
        self._room = IN_MEMORY
        self._file: IO[bytes] | None = None
        _shelves[id(self)] = self

    def put(self, record: RecordT) -> RecordT:
        """A stand-in that reads like the record and cannot be changed. Or the record, if it stays in memory."""
        if not self._enabled or type(record) is _Shelved:  # type: ignore[comparison-overlap]
            return record
        data = pickle.dumps(record, pickle.HIGHEST_PROTOCOL)
        self._room -= len(data)
        if self._room < 0:
            with suppress(OSError):  # a full disk costs memory, never a verdict
                fields = vars(record)
                small = tuple(_if_small(fields[name]) for name in _positions(type(record)))
                return cast(RecordT, _Shelved(self, self._write(data), len(data), type(record), small))
        return record

    def read(self, start: int, size: int) -> Any:
        assert self._file
        self._file.seek(start)
        return pickle.loads(self._file.read(size))

    def _write(self, data: bytes) -> int:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
            finalize(self, self._file.close)
        start = self._file.seek(0, SEEK_END)
        while data:
            data = data[self._file.write(data) :]
        return start


def whole(record: RecordT) -> RecordT:
    """The record itself, with nothing left on disk: for writing it out, or changing it."""
    if type(record) is _Shelved:  # type: ignore[comparison-overlap]
        record = record._shelf.read(record._start, record._size)  # type: ignore[attr-defined]
    if isinstance(record, Case) and _Shelved in map(type, record.outputs):
        return record.model_copy(update={"outputs": list(map(whole, record.outputs))})
    return record


class _Shelved:
    """Numbers and short texts are at hand, which is all that most passes over the cases need."""

    __slots__ = ("_kind", "_shelf", "_size", "_small", "_start")

    def __init__(
        self, shelf: Shelf, start: int, size: int, kind: type[BaseModel], small: tuple[Any, ...]
    ) -> None:
        self._shelf, self._start, self._size, self._kind, self._small = shelf, start, size, kind, small

    def __getattr__(self, name: str) -> Any:
        position = _positions(self._kind).get(name)
        if position is None:
            # pydantic's own methods cannot see through the stand-ins of a case's outputs.
            if name.startswith("model_"):
                return getattr(whole(cast(BaseModel, self)), name)
        elif (value := self._small[position]) is not _ON_DISK:
            return [] if value == () else value
        return getattr(_recent(self._shelf, self._start, self._size), name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`, on which the sandbox of a repository's own templates relies."""
        return self._kind

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        held = {place: value for place, value in enumerate(self._small) if value is not _ON_DISK}
        return _stand_in, (id(self._shelf), self._start, self._size, self._kind, held)


def _stand_in(shelf: int, start: int, size: int, kind: type[BaseModel], held: dict[int, Any]) -> _Shelved:
    small = tuple(held.get(place, _ON_DISK) for place in _positions(kind).values())
    return _Shelved(_shelves[shelf], start, size, kind, small)


def _if_small(value: object) -> object:
    if isinstance(value, str):
        return sys.intern(str(value)) if len(value) <= _SHORT else _ON_DISK
    if isinstance(value, list):
        return _ON_DISK if value else ()
    return value if value is None or isinstance(value, int | float) else _ON_DISK


@cache
def _positions(kind: type[BaseModel]) -> dict[str, int]:
    return {name: position for position, name in enumerate(kind.model_fields)}


@lru_cache(maxsize=8)
def _recent(shelf: Shelf, start: int, size: int) -> Any:
    return shelf.read(start, size)
