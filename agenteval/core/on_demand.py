"""Sequences whose items are made or read when they are asked for, so that a large run never holds them all.

The functions here take the place of a comprehension or `sorted` over a result's cases. Given a list, they give a list.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, overload

T = TypeVar("T")
U = TypeVar("U")


class OnDemand(Sequence[T]):
    """A sequence that holds none of its items.

    `make` gives the item at a position. It is called at each access, so a change to an item is not kept.
    """

    def __init__(self, size: int, make: Callable[[int], T]) -> None:
        self._positions, self._make = range(size), make

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        if isinstance(index, slice):
            return at(self, self._positions[index])
        return self._make(self._positions[index])

    def __iter__(self) -> Iterator[T]:
        return map(self._make, self._positions)


def at(items: Sequence[T], positions: Sequence[int]) -> Sequence[T]:
    return _like([items], OnDemand(len(positions), lambda index: items[positions[index]]))


def mapped(items: Sequence[T], change: Callable[[T], U]) -> Sequence[U]:
    return _like([items], OnDemand(len(items), lambda index: change(items[index])))


def joined(*parts: Sequence[T]) -> Sequence[T]:
    def item(index: int) -> T:
        for part in parts:
            if index < len(part):
                break
            index -= len(part)
        return part[index]

    return _like(parts, OnDemand(sum(map(len, parts)), item))


def only(items: Sequence[T], keep: Callable[[T], object]) -> Sequence[T]:
    return at(items, [position for position, item in enumerate(items) if keep(item)])


def ordered(items: Sequence[T], key: Callable[[T], Any]) -> Sequence[T]:
    keys = list(map(key, items))
    return at(items, sorted(range(len(keys)), key=keys.__getitem__))


def grouped_by(items: Sequence[T], key: Callable[[T], U]) -> dict[U, Sequence[T]]:
    positions = defaultdict(list)
    for position, item in enumerate(items):
        positions[key(item)].append(position)
    return {name: at(items, group) for name, group in positions.items()}


def _like(sources: Sequence[Sequence[Any]], items: OnDemand[T]) -> Sequence[T]:
    return items if any(isinstance(source, OnDemand) for source in sources) else list(items)
