"""Finding a judge's quote in the judged text.

Both are reduced to words and punctuation marks, so layout is forgiven and a changed word is not.
"""

import json
import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

# Scripts written without spaces: each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_MARKS = r"[\p{M}--\p{Variation_Selector}]*+"  # accents and vowel signs belong to the character before them
_LETTERS = rf"(?:[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]{_MARKS})++"
# A contraction is one word, so that "can" is not found in "can't". So are letters either side of a joiner.
_TOKEN = (
    rf"(?V1){_LETTERS}(?:(?:_++|[\xad\u200c\u200d]|['’](?=t\b)){_LETTERS})*+"
    rf"|[^\s\x1c-\x1f*_`~\xad\u200b-\u200d\ufeff\p{{Variation_Selector}}]{_MARKS}"
)
_JSON_ESCAPE = re.compile(r"""\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u[\dA-Fa-f]{4}|\\["\\/nrt]""")
_PREFIX = re.compile(r"(?m)^(?:[ \t]*(?:[+>•]|-(?![\d.])|(?:#{1,6}|\d{1,3}[.)]|\[[ xX]\])(?=[ \t])))+")
_TYPOGRAPHY = str.maketrans("‘’‚‛“”„‟«»‐‑–—", '\'\'\'\'""""""----', "\xad\u200c\u200d")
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
    found = _find(quote, text)
    if not found and "\\" in text:
        # In a JSON string, a judge quotes what the escapes stand for, or starts right after one.
        decoded, offsets = _unescaped(text)
        found = _find(quote, decoded) or _find(_unescaped(quote)[0], decoded)
        found = found and (offsets[found[0]], offsets[found[1]])
    return Span.of(text, *found) if found else None


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each word and punctuation mark starts and ends."""
    return [token.span() for token in _token_pattern().finditer(text)]


@cache
def _token_pattern() -> Any:
    import regex  # `re` has no class for combining marks

    return regex.compile(_TOKEN)


@lru_cache(maxsize=4)
def _unescaped(text: str) -> tuple[str, list[int]]:
    """The text with JSON's escapes decoded, and the offset in `text` of each character and of the end."""
    offsets, copied = list[int](), 0
    for escape in _JSON_ESCAPE.finditer(text):
        offsets += range(copied, escape.start() + 1)
        copied = escape.end()
    decoded = _JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)
    return decoded, [*offsets, *range(copied, len(text) + 1)]


def _find(quote: str, text: str) -> tuple[int, int] | None:
    if not is_quotable(quote):
        return None
    for candidate in dict.fromkeys((quote, quote.strip(_WRAPPING))):
        for quote_bare, text_bare in ((False, False), (True, True), (False, True), (True, False)):
            needle = _Tokens(candidate, quote_bare).joined
            if is_quotable(needle) and (found := _tokens_of(text, text_bare).find(needle)):
                return found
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
        self._spans = token_spans(text)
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
