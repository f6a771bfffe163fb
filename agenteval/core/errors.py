"""The ways a run can end without a verdict. Each message is a sentence for the user."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import Literal

FailureKind = Literal[
    "no_key",  # there are no credentials at all
    "access",  # the credentials are rejected or have no credit, or the provider or sandbox is not set up
    "model",  # the model does not exist
    "request",  # this request cannot work; others may
    "outage",  # the service is down, before or after the retries
    "timeout",  # the service does not answer
    "throttled",  # the service asks for fewer calls
    "budget",  # the budget is spent
    "cut_off",  # a subject's reply reached a limit on its length
    "refused",  # the model declined to give a subject's reply
    "reply",  # a judge's or driver's reply cannot be used, even after repairs
    "stopped",  # the run makes no more calls for another reason, as when a batch is cancelled
    "other",
]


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

    def __init__(self, message: str, kind: FailureKind = "other") -> None:
        super().__init__(message)
        self.kind = kind


class StorageError(NotJudged):
    """Evidence could not be written, so nothing more may be scored."""


def describe(error: BaseException) -> str:
    """One sentence for the user, whether or not we saw this error coming."""
    if isinstance(error, AgentevalError):
        return str(error)
    return f"A bug in agenteval ({type(error).__name__}: {error}). Please report it."


def failure_kind(error: BaseException) -> FailureKind:
    return error.kind if isinstance(error, NotJudged) else "other"


def location(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if file and line else file or ""


def first_few(names: Sequence[str], most: int) -> str:
    """Such as "a, b, c and 4 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` may be a misspelling of."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    return next((names[close] for close in get_close_matches(word.lower(), names, n=1)), None)


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A remedy for an unknown name: the nearest known one, else `otherwise`, else all of them."""
    names = list(dict.fromkeys(known))
    if close := nearest(word, names):
        return f"Did you mean '{close}'?"
    return otherwise or f"Choose from: {', '.join(names)}."
