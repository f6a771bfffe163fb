"""Rows from JSON Lines, a JSON array, or a table as a spreadsheet saves it. The content decides which."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.fences import unfenced

Row = tuple[int, dict[str, Any]]  # the line on which it starts, and its values by column

HEADER_WITHIN = 20  # lines; a title and notes may come first

_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff]+|(?:#|//).*)*")


def read_rows(text: str, file: str, columns: Collection[str], required: Sequence[str]) -> list[Row]:
    """The rows, with only `columns`, in any letter case. A table's header is the first line with all of `required`."""
    if not text.strip():
        return []
    text = unfenced(text, keep_lines=True, nested=True)  # as copied from a chat
    is_json = text.startswith("{", _skip(text, 0))
    rows = []
    for line, cells in _objects(text, file) if is_json else _table(text, file, required):
        values: dict[str, Any] = {}
        for name, value in ((_column(name), value) for name, value in cells):
            if name in values:
                raise InputError(f"'{name}' is given twice", file=file, line=line, remedy="Keep one.")
            if name in columns:
                values[name] = value
        rows.append((line, values))
    return rows


def _column(name: str) -> str:
    return name.strip().strip("\ufeff\u200b#*: ").lower()


def _skip(text: str, at: int) -> int:
    """Past whatever may stand between objects."""
    return gap.end() if (gap := _BETWEEN.match(text, at)) else at


def _objects(text: str, file: str) -> Iterator[tuple[int, Sequence[tuple[str, Any]]]]:
    decoder = json.JSONDecoder(object_pairs_hook=tuple)
    remedy = "Write one JSON object on each line."
    line, counted, end = 1, 0, 0
    while (start := _skip(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            pairs, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            fault = getattr(error, "msg", "it is too large").removesuffix(" at").removesuffix(" starting")
            raise InputError(
                f"this item is not valid JSON ({fault})", file=file, line=line, remedy=remedy
            ) from None
        if not isinstance(pairs, tuple):
            raise InputError("this is not a JSON object", file=file, line=line, remedy=remedy)
        yield line, pairs


def _table(text: str, file: str, required: Sequence[str]) -> Iterator[tuple[int, Sequence[tuple[str, Any]]]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    lines = io.StringIO(text).readlines()
    above, delimiter, header = _header(lines, file, required)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            filled = [number for number, cell in enumerate(cells, 1) if cell.strip()]
            if filled and filled[-1] > len(header):
                raise InputError(
                    f"this row has {filled[-1]} cells, and the header has {len(header)}",
                    file=file,
                    line=line,
                    remedy=f"Put double quotes round a cell that holds {delimiter!r}.",
                )
            if filled and not _is_header(cells, required):
                yield line, list(zip(header, cells, strict=False))
            line = above + reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a quoted cell in this row is not closed properly",
            file=file,
            line=line,
            remedy='Inside a quoted cell, write a double quote twice ("").',
        ) from None


def _header(lines: Sequence[str], file: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its cells."""
    line, cause = 1, "this is neither JSON Lines nor a table with a header"
    for number, text in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            if _is_header(cells, required):
                return number, delimiter, cells
            lacking = [name for name in required if not _is_header(cells, [name])]
            if len(lacking) < len(required):
                line, cause = number, f"the header has no column '{lacking[0]}'"
    raise InputError(cause, file=file, line=line, remedy="Start a table with the line: text,criterion,label")


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    return set(map(_column, cells)).issuperset(required)
