"""Finding a judge's quote in the judged text.

Both are reduced to words and punctuation marks, so layout is forgiven and a changed word is not.
"""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

# Scripts written without spaces: each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])"
# A contraction is one word, so that "can" is not found in "can't".
TOKEN = re.compile(rf"{_LETTER}+(?:(?:_+|['’](?=t\b)){_LETTER}+)*|[^\s*_`~\u200b-\u200d\ufe0f\ufeff]")
_PREFIX = re.compile(r"(?m)^(?:[ \t]*(?:[+>•]|-(?![\d.])|(?:#{1,6}|\d{1,3}[.)]|\[[ xX]\])(?=[ \t])))+")
_TYPOGRAPHY = str.maketrans("‘’‚‛“”„‟«»‐‑–—", '\'\'\'\'""""""----')
_WRAPPING = "\"'“”‘’.… \t\n"


@dataclass(frozen=True)
class Span:
    """A passage as the text itself spells it. `line` counts from 1."""

    text: str
    start: int
    end: int
    line: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Span":
        return cls(text[start:end], start, end, text.count("\n", 0, start) + 1)


def is_quotable(text: str) -> bool:
    """Empty or punctuation-only text holds nothing to quote."""
    return any(character.isalnum() for character in text)


def find_quote(quote: str, text: str) -> Span | None:
    if not is_quotable(quote):
        return None
    for candidate in dict.fromkeys((quote, quote.strip(_WRAPPING))):
        for quote_bare, text_bare in ((False, False), (True, True), (False, True), (True, False)):
            needle = _Tokens(candidate, quote_bare).joined
            if is_quotable(needle) and (found := _tokens_of(text, text_bare).find(needle)):
                return Span.of(text, *found)
    return None


def closest_line(wanted: str, text: str) -> Span | None:
    """The line that shares most words with `wanted`: the evidence for something that is absent."""
    words = set(re.findall(r"\w+", wanted.lower()))
    lines = [line for line in re.finditer(r"\S(?:.*\S)?", text) if is_quotable(line[0])]
    if not lines:
        return None
    best = max(lines, key=lambda line: len(words.intersection(re.findall(r"\w+", line[0].lower()))))
    return Span.of(text, best.start(), min(best.end(), best.start() + 200))


class _Tokens:
    """A text's tokens joined by spaces, and the way back to its own offsets."""

    def __init__(self, text: str, bare: bool) -> None:
        if bare:
            text = _PREFIX.sub(lambda prefix: " " * len(prefix[0]), text)
        self._spans = [token.span() for token in TOKEN.finditer(text)]
        words = [text[start:end] for start, end in self._spans]
        if not text.isascii():
            words = [unicodedata.normalize("NFC", word).translate(_TYPOGRAPHY) for word in words]
        self.joined = f" {' '.join(words)} "
        self._offsets = list(accumulate((len(word) + 1 for word in words), initial=0))

    def find(self, needle: str) -> tuple[int, int] | None:
        at = self.joined.find(needle)
        if at < 0:
            return None
        first = bisect_left(self._offsets, at)
        last = bisect_left(self._offsets, at + len(needle) - 1) - 1
        return self._spans[first][0], self._spans[last][1]


_tokens_of = lru_cache(maxsize=8)(_Tokens)
