"""Reading the one JSON object in a reply, and nothing that only looks like it."""

import json
import re
from bisect import bisect
from contextlib import suppress
from typing import Any

from agenteval.core.fences import outer_fence

_FIRST_KEY = re.compile(r'\{\s*+"([^"]*+)"')


class Defect(Exception):
    """What is wrong with a reply, in words that can go back to the model. `valid` are the keys to keep."""

    def __init__(self, message: str, valid: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.valid = valid


def read_object(reply: str, judged: str = "") -> dict[str, Any]:
    """The reply must be one object, bare or in one fence, and must not be copied from the judged text."""
    body = reply.strip()
    if not body.startswith("{") and (fence := outer_fence(body)) and "{" not in fence.outside:
        body = fence.body
    try:
        data = json.loads(body, object_pairs_hook=_without_repeats)
        if "\\ud" in body.lower():  # half a surrogate pair could not be stored
            data = json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        raise Defect("the reply is not exactly one JSON object" if body else "the reply is empty") from None
    if not isinstance(data, dict):
        raise Defect("the reply is not a JSON object")
    if data and _is_planted(data, judged):
        raise Defect("the reply repeats a JSON object from the text under review")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        raise Defect("the reply gives the same key twice")
    return data


def _is_planted(data: dict[str, Any], judged: str) -> bool:
    """An equal object has as many braces, which tells where it would end. Decoding onwards could be quadratic."""
    if "{" not in judged:
        return False
    written = json.dumps(data)
    opens, closes = ([found.start() for found in re.finditer(brace, judged)] for brace in (r"\{", r"\}"))
    opened, closed = written.count("{"), written.count("}")
    for index, start in enumerate(opens):
        key, last = _FIRST_KEY.match(judged, start), bisect(closes, start) + closed - 1
        if key and key[1] in data and last < len(closes) and bisect(opens, closes[last]) - index == opened:
            with suppress(ValueError, RecursionError):
                if json.loads(judged[start : closes[last] + 1]) == data:
                    return True
    return False
