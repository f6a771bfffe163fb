"""What a user types after a skill's name, put where the skill asks for it."""

import re

_PLACEHOLDER = re.compile(r"\$ARGUMENTS(?:\[(\d{1,4})\]|(?!\w))")
_WORD = re.compile(r""""([^"]*+)"|'([^']*+)'|(\S++)""")


def fill_arguments(text: str, arguments: str) -> str:
    """`$ARGUMENTS` is all of them, and `$ARGUMENTS[N]` one word, from 0. `$1` is left, as shell snippets use it."""
    words = ["".join(parts) for parts in _WORD.findall(arguments)] if "$ARGUMENTS[" in text else []

    def value(found: re.Match[str]) -> str:
        return "".join(words[int(found[1]) : int(found[1]) + 1]) if found[1] else arguments

    return _PLACEHOLDER.sub(value, text)
