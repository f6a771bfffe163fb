"""The result as JSON, a case at a time."""

from collections.abc import Iterator
from typing import Any

from agenteval.core.result import RunResult
from agenteval.runs.shelf import whole

CASES_OPEN, CASES_CLOSE = '\n  "cases": [', "\n  ]"
_INDENT = "\n    "


def json_report(result: RunResult[Any], *, ensure_ascii: bool = False) -> Iterator[str]:
    """Pieces that join to what `model_dump_json(indent=2)` gives. No string in JSON holds a line break."""
    rest = result.model_copy(update={"cases": []}).model_dump_json(indent=2, ensure_ascii=ensure_ascii)
    before, _, after = rest.partition(f"{CASES_OPEN}]")
    yield before + CASES_OPEN
    for number, case in enumerate(result.cases):
        text = whole(case).model_dump_json(indent=2, ensure_ascii=ensure_ascii)
        yield ("," if number else "") + _INDENT + text.replace("\n", _INDENT)
    yield (CASES_CLOSE if result.cases else "]") + after
