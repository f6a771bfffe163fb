"""The ways a run can end without a verdict. Each message is a sentence for the user."""

from collections.abc import Iterable, Sequence
from os import PathLike


class AgentevalError(Exception):
    """Base of every error that agenteval raises on purpose."""


class InputError(AgentevalError):
    """Wrong usage or input: exit status 2."""

    def __init__(
        self,
        cause: str,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        remedy: str | None = None,
    ) -> None:
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line
        self.remedy = remedy
        place = f"{location(self.file, line)}: " if self.file else ""
        stop = "" if cause.endswith((".", "?")) else "."
        super().__init__(f"{place}{cause}{stop} {remedy or ''}".rstrip())


class NotJudged(AgentevalError):
    """A measurement broke. The case gets status `error`, never a pass or a fail."""


class StorageError(NotJudged):
    """Evidence could not be written, so nothing more may be scored."""


def describe(error: BaseException) -> str:
    """One sentence for the user, whether or not we saw this error coming."""
    if isinstance(error, AgentevalError):
        return str(error)
    return f"A bug in agenteval ({type(error).__name__}: {error}). Please report it."


def location(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if file and line else file or ""


def first_few(names: Sequence[str], most: int) -> str:
    """Such as "a, b, c and 4 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    if close := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{names[close[0]]}'?"
    return f"Choose from: {', '.join(names.values())}."
