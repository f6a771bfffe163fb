"""Rows that `report --labels` wrote, and that a spreadsheet may have saved since."""

import re
from collections.abc import Iterable

from agenteval.core.records import digest

HASH = "export_hash"  # the column that marks such a row, and shows whether its texts are still whole
TEXT_COLUMNS = ("task", "text", "criterion")
CELL_CHARS = 16_000  # a spreadsheet's cell holds 32,767 UTF-16 units, and a character may take two

_DATE_CHARS = 40


def as_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet could take it for a formula, a number or a date."""
    return f"'{text}" if _could_be_converted(text) else text


def row_hash(texts: Iterable[str]) -> str:
    """White space does not count, and the first letter keeps the hash from being read as a number."""
    return "h" + digest(["".join(text.split()) for text in texts])[:10]


def _could_be_converted(text: str) -> bool:
    like_a_date = len(text) <= _DATE_CHARS and re.search(r"\d", text)
    return bool(text) and bool(not text[0].isalpha() or like_a_date or text.lower() in ("true", "false"))
