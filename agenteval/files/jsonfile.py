"""JSON that users write: bounded, and with a line number on every complaint. Numbers stay as they are spelt."""

import json
import re
from collections.abc import Sequence
from typing import Any

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.core.escape import encodable
from agenteval.files.yamlfile import Document, Place

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},\n]|[^\s"\[\]{},:]++', re.DOTALL)


def parse_json(text: str, name: str, *, numbers: bool = False, first_line: int = 1) -> Document:
    """With `numbers` they are read as numbers, for data that is passed on to a model."""
    number = None if numbers else str
    try:
        data = json.loads(text, strict=False, parse_int=number, parse_float=number, parse_constant=str)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg.lower().removesuffix(' at')}, in column {error.colno})"
        remedy = "Look for a missing or extra comma, a comment, or a quote or backslash that is not escaped."
        if not text.strip():
            cause, remedy = "it is empty", "Fill it in, or remove it."
        elif text.lstrip().startswith("```"):
            remedy = "Remove the Markdown code fence."
        raise InputError(cause, file=name, line=first_line + error.lineno - 1, remedy=remedy) from None
    except RecursionError:
        raise _too_deep(name, None) from None
    except ValueError:
        raise InputError(
            "it holds a number that is too long", file=name, remedy="Put quotes round it."
        ) from None
    lines = _lines(text, name, first_line)
    return Document(name, _encodable(data) if "\\ud" in text.lower() else data, lines)


def parse_json_lines(text: str, name: str, *, numbers: bool = False) -> list[Document]:
    """A document for each line that is not blank."""
    lines = enumerate(text.split("\n"), 1)
    return [
        parse_json(line, name, numbers=numbers, first_line=number) for number, line in lines if line.strip()
    ]


def add_members(text: str, key: str | None, members: Sequence[Any], *, ascii_only: bool = False) -> str:
    """Valid JSON with members added to a list: the document itself, or the one under a key at its top.

    No character of the text is changed, but for the space in an empty list. The members follow its layout.
    """
    if not members:
        return text
    start, end = _list_span(text, key)
    held = text[start + 1 : end].rstrip()
    ending = found[0] if (found := re.search(r"\r\n?|\n", text.strip())) else "\n"
    step = found[1] if (found := re.search(r"[\r\n]([ \t]++)\S", text)) else "  "
    if held:
        lead, close = held[: len(held) - len(held.lstrip())], text[start + 1 + len(held) : end]
    else:
        outer = step if key is not None else ""
        lead, close = ending + outer + step, ending + outer
    # Members that each stand on one line are followed by more of the same.
    is_flat = bool(held) and not re.search(r"\{[ \t]*+[\r\n]", held)
    margin = ending + re.split(r"[\r\n]", lead)[-1]
    written = (
        json.dumps(each, indent=None if is_flat else step, ensure_ascii=ascii_only) for each in members
    )
    added = ",".join((lead or " ") + each.replace("\n", margin) for each in written)
    return f"{text[: start + 1]}{held}{',' if held else ''}{added}{close}{text[end:]}"


def _list_span(text: str, key: str | None) -> tuple[int, int]:
    """The offsets of that list's brackets."""
    opened: list[tuple[int, str]] = []  # each with the token before it, which in an object is its key
    before = ""
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            opened.append((token.start(), before))
        elif token[0] in "]}":
            start, name = opened.pop()
            if not opened or (key is not None and len(opened) == 1 and json.loads(name, strict=False) == key):
                return start, token.start()
        before = before if token[0] == "\n" else token[0]
    raise AssertionError("the text is not JSON")


def _lines(text: str, name: str, line: int) -> dict[Place, int]:
    """The line of every key and item of valid JSON. The json module keeps none, and drops a repeated key."""
    lines: dict[Place, int] = {}
    place: list[Any] = []  # None stands for an object's key that is yet to come
    for token in _TOKEN.findall(text):
        if token == ",":
            place[-1] = place[-1] + 1 if isinstance(place[-1], int) else None
        elif token in "]}":
            place.pop()
        elif place and place[-1] is None and token != "\n":
            place[-1] = json.loads(token, strict=False) if "\\" in token else token[1:-1]
            if tuple(place) in lines:
                raise InputError(f"'{place[-1]}' is given twice", file=name, line=line, remedy="Keep one.")
            lines[tuple(place)] = line
        elif token != "\n":
            lines.setdefault(tuple(place), line)
            if token in "[{":
                place.append(0 if token == "[" else None)
            if len(place) > limits.YAML_DEPTH:
                raise _too_deep(name, line)
        line += token.count("\n")
    return lines


def _encodable(data: Any) -> Any:
    """JSON can spell half of a surrogate pair, which no file or request can hold."""
    if isinstance(data, dict):
        return {encodable(key): _encodable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_encodable(item) for item in data]
    return encodable(data) if isinstance(data, str) else data


def _too_deep(name: str, line: int | None) -> InputError:
    cause = f"it nests deeper than the limit of {limits.YAML_DEPTH} levels"
    return InputError(cause, file=name, line=line, remedy="Flatten it.")
