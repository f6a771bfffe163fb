"""Regular expressions that users write, in Python's syntax: bounded in size and in time."""

import re
from typing import Any

from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line

REGEX_SECONDS = 2.0
MOST_PIECES = 100_000

_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]?|\{(?P<least>[\d\s]++)|.", re.DOTALL)
_COUNT = re.compile(r"\{([\d\s]++)")
# In a comment or a nested set, a bracket may not be what it seems.
_OPAQUE = re.compile(r"\(\?(?:#|[\w-]*?[xV])|\[:")


def pattern_fault(pattern: str) -> str | None:
    """Why the pattern cannot be used, if it cannot."""
    import regex

    if _unrolled_size(pattern) > MOST_PIECES:
        return f"its repeats come to more than the limit of {MOST_PIECES:,} characters"
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        return str(error)
    return None


def search(pattern: str, text: str) -> Any:
    """The first match of a pattern that has no fault, with `^` and `$` at every line."""
    import regex  # unlike `re`, it can give up on a pattern that backtracks without end

    # Within double quotes, JSON and YAML read a lone \b as a backspace.
    meant = pattern.replace("\b", r"\b")
    try:
        return regex.search(meant, text, regex.MULTILINE, timeout=REGEX_SECONDS)
    except (TimeoutError, MemoryError):
        shown = one_line(pattern, 200)
        raise NotJudged(f"The pattern `{shown}` ran for over {REGEX_SECONDS:g} s. Simplify it.") from None


def _unrolled_size(pattern: str) -> int:
    """The compiler writes out every required repeat, so `.{10000000}` would take gigabytes. An upper bound."""
    if _OPAQUE.search(pattern):
        size = len(pattern)
        for count in _COUNT.findall(pattern):
            size = min(size * _times(count), MOST_PIECES + 1)
        return size
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append(0)
            continue
        if piece["least"]:
            last *= _times(piece["least"]) - 1
        else:
            last = groups.pop() if piece[0] == ")" and len(groups) > 1 else 1
        groups[-1] += last
        if groups[-1] > MOST_PIECES:
            break
    return sum(groups)


def _times(count: str) -> int:
    return int("".join(count.split()).lstrip("0")[:10] or 1)
