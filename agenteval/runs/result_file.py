"""`result.json`, written and read a case at a time, so that a large one is never held whole."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, get_args

from agenteval.core.records import require_known_format
from agenteval.core.result import RunResult
from agenteval.runs.folder import RecordT, read_record

# No string in JSON holds a line break, so in our layout the indentation alone shows where a case ends.
_CASES = '  "cases": ['
_INDENT = "\n    "


def result_json(result: RunResult[Any], *, ensure_ascii: bool = False) -> Iterator[str]:
    """Pieces that join to what `model_dump_json(indent=2)` gives."""
    rest = result.model_copy(update={"cases": []}).model_dump_json(indent=2, ensure_ascii=ensure_ascii)
    before, _, after = rest.partition(f"\n{_CASES}]")
    yield f"{before}\n{_CASES}"
    for number, case in enumerate(result.cases):
        text = case.model_dump_json(indent=2, ensure_ascii=ensure_ascii)
        yield ("," if number else "") + _INDENT + text.replace("\n", _INDENT)
    yield ("\n  ]" if result.cases else "]") + after


def read_result(path: Path, model: type[RecordT], keep: Callable[[Any], Any] = lambda case: case) -> RecordT:
    """Like `read_record`. Each case passes through `keep` as it is read, if `model` has `cases`."""
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError), path.open("rb") as file:
        return _read_in_pieces(file, model, keep)
    # It is damaged, which this explains, or another program has laid it out anew.
    record = read_record(path, model)
    if cases := getattr(record, "cases", None):
        cases[:] = map(keep, cases)
    return record


def _read_in_pieces(file: BinaryIO, model: type[RecordT], keep: Callable[[Any], Any]) -> RecordT:
    field, rest, cases = model.model_fields.get("cases"), [], []
    for line in file:
        rest.append(line)
        if line.rstrip() == _CASES.encode():
            for text in _cases(file, rest):
                if field:
                    cases.append(keep(get_args(field.annotation)[0].model_validate(json.loads(text))))
    data = json.loads(b"".join(rest))
    require_known_format(data["format"], file.name)
    if data["cases"]:
        raise ValueError("not our layout")
    record = model.model_validate(data)
    return record.model_copy(update={"cases": cases}) if field else record


def _cases(file: BinaryIO, rest: list[bytes]) -> Iterator[bytes]:
    """The text of each case, up to the line that closes the list, which is added to `rest`."""
    lines: list[bytes] = []
    for line in file:
        if line.startswith(b"  ]") and not lines:
            rest.append(line)
            return
        if line.startswith(b"    }") and line.rstrip() in (b"    }", b"    },"):
            yield b"".join([*lines, b"}"])
            lines.clear()
        else:
            lines.append(line)
    raise ValueError("the list never closes")
