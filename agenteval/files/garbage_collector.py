"""Tuning the garbage collector, which only the command line does. A program that calls the API keeps its own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ours = False


def take_over() -> None:
    """For a process that is ours alone: most of what it makes lives to the end, so collect less often."""
    global _ours
    _ours = True
    gc.set_threshold(20_000)


@contextmanager
def quick_import() -> Iterator[None]:
    """An SDK's import makes a great many objects that never die. Collecting among them is wasted time."""
    if _ours:
        gc.disable()
    try:
        yield
    finally:
        if _ours:
            gc.freeze()
            gc.enable()
