"""The code fence that a model or a chat window puts round a whole text."""

import re
from dataclasses import dataclass

# The label runs to the end of the line, unless the content starts on that line, as in ```json {"a": 1}```.
_OPENING = re.compile(r"""(`{3,}+|~{3,}+)(?:[^\n`"]*+(?<!\{)(\n)|[\w-]*+)""")
_AT_LINE_START = re.compile(r"^(?:```|~~~)", re.MULTILINE)


@dataclass(frozen=True)
class Fence:
    mark: str
    body: str
    lines_above: int  # above the body
    outside: str  # the text before and after the fence
    inline: bool


def outer_fence(text: str) -> Fence | None:
    """From the first opening mark to the last one like it."""
    opening = _OPENING.search(text)
    if not opening or (end := text.rfind(opening[1], opening.end())) < 0:
        return None
    mark, start = opening[1], opening.end()
    outside = text[: opening.start()] + text[end + len(mark) :]
    return Fence(
        mark, text[start:end].removesuffix("\n"), text.count("\n", 0, start), outside, not opening[2]
    )


def unfenced(text: str, *, keep_lines: bool = False, nested: bool = False) -> str:
    """The content of a text that is wholly one code block, or else the text as it is.

    `keep_lines` pads it so that line numbers still hold. `nested` lets it hold fences with the same mark.
    """
    fence = outer_fence(text)
    if not fence or fence.inline or fence.outside.strip() or (not nested and f"\n{fence.mark}" in fence.body):
        return text
    return "\n" * fence.lines_above * keep_lines + fence.body


def has_fence(text: str) -> bool:
    return bool(_AT_LINE_START.search(text))
