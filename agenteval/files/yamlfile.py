"""YAML that users write: bounded, and with a line number on every complaint.

Scalars stay strings until a model's field says what they are, so `no`, `1.10` and `2026-01-02` mean
what their author meant.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.escape import encodable
from agenteval.core.fences import has_fence
from agenteval.core.records import require_known_format
from agenteval.files.text import read_text

ModelT = TypeVar("ModelT", bound=BaseModel)
Place = tuple[str | int, ...]

_TOO_DEEP = f"it nests deeper than the limit of {limits.YAML_DEPTH} levels"
_HASH = re.compile(r" #[^\s#]\S{0,40}")
_FOR_PEOPLE = {"description", "expected_outcome"}


@dataclass(frozen=True)
class Document:
    name: str
    data: Any
    lines: dict[Place, int]

    def line(self, *place: str | int) -> int:
        """The line of a key or item, or of the nearest thing that holds it."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)

    def validate(self, model: type[ModelT]) -> ModelT:
        data = {} if self.data is None else self.data
        if isinstance(data, dict) and "format" in data:
            require_known_format(data["format"], self.name, self.line("format"))
        try:
            return model.model_validate(data)
        except ValidationError as error:
            place, cause, remedy = explain(error, model)
            raise InputError(cause, file=self.name, line=self.line(*place), remedy=remedy) from None


def read_yaml(path: Path) -> Document:
    return parse_yaml(read_text(path, limits.YAML_BYTES), str(path), whole_texts=True)


def parse_yaml(text: str, name: str, *, whole_texts: bool = False) -> Document:
    """With `whole_texts`, a text that YAML would cut short at a `#`, as in "order #42", is refused."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml, lines = YAML(typ="safe", pure=True), dict[Place, int]()
    yaml.composer.warn_double_anchors = False  # reusing a name is valid YAML

    def build(node: Any, place: Place) -> Any:
        """Lists, dicts and strings. A key with no value counts as absent."""
        lines.setdefault(place, node.start_mark.line + 1)
        if node.id == "scalar":
            if whole_texts and _FOR_PEOPLE.isdisjoint(place[-1:]):
                _refuse_cut_text(node, text, name)
            return None if str(node.tag).endswith(":null") else encodable(node.value)
        if node.id == "sequence":
            return [build(item, (*place, index)) for index, item in enumerate(node.value)]
        yaml.constructor.flatten_mapping(node)  # applies `<<` keys
        lines.update({(*place, key.value): key.start_mark.line + 1 for key, _ in node.value})
        nodes = {key.value: value for key, value in node.value}
        return {
            key: data for key, value in nodes.items() if (data := build(value, (*place, key))) is not None
        }

    try:
        roots = [node for node in yaml.compose_all(text) if node.value != ""]
        if len(roots) > 1:
            raise _refusal(name, roots[1], "a second YAML document starts", "Keep one a file.")
        _check_nodes(roots, name)
        return Document(name, build(roots[0], ()) if roots else None, lines)
    except RecursionError:
        raise InputError(_TOO_DEEP, file=name, remedy="Flatten it.") from None
    except (YAMLError, AssertionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(
            f"this is not valid YAML ({problem})",
            file=name,
            line=line,
            remedy=_syntax_remedy(text.split("\n")[max(0, line - 2) : line]),
        ) from None


def explain(
    error: ValidationError, model: type[BaseModel], names: Mapping[str, str] | None = None
) -> tuple[Place, str, str]:
    """The place, cause and remedy of the most telling fault. A misspelt key explains a missing one.

    `names` says what to call a top-level key whose value came from elsewhere, such as a flag.
    """
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place, kind = fault["loc"], fault["type"]
    dotted = ".".join(str(part + 1 if isinstance(part, int) else part) for part in place)
    name = names[str(place[0])] if names else f"'{dotted}'"
    if kind == "extra_forbidden":
        return place, f"{name} is not a known key", did_you_mean(str(place[-1]), _keys(model, place[:-1]))
    if kind == "missing":
        return place, f"{name} is missing", "Add it."
    if kind in ("model_type", "dict_type"):
        return (
            place,
            f"{name if place else 'the file'} must hold keys and values",
            "Write `key: value` lines.",
        )
    message = (
        fault["msg"]
        .removeprefix("Value error, ")
        .replace("Input should", "it should")
        .partition(", unable to parse")[0]
    )
    if kind == "string_type" and isinstance(fault["input"], dict):
        return place, f"{name} must be text", "Put quotes round a value that holds ': '."
    value = f" is '{fault['input'][:60]}'" if isinstance(fault["input"], str) else ""
    return (
        place,
        f"{name}{value}: {message}" if place else message,
        "" if message.endswith(("?", ".")) else "Correct it.",
    )


def _keys(annotation: Any, place: Sequence[str | int]) -> list[str]:
    """The keys that the model at `place` accepts."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        while place and place[0] not in fields:  # an index, a mapping's key or a union's tag
            place = place[1:]
        return _keys(fields[str(place[0])].annotation, place[1:]) if place else list(fields)
    return [key for argument in get_args(annotation) for key in _keys(argument, place)]


def _syntax_remedy(lines: list[str]) -> str:
    if any("\xa0" in line for line in lines):
        return "Replace the no-break space on or above this line with an ordinary one."
    if lines and has_fence(lines[-1]):
        return "Remove the Markdown code fence."
    return "Indent with spaces, and quote any value that holds ': ' or starts with a symbol."


def _refusal(name: str, node: Any, cause: str, remedy: str) -> InputError:
    return InputError(cause, file=name, line=node.start_mark.line + 1, remedy=remedy)


def _refuse_cut_text(node: Any, text: str, name: str) -> None:
    """A comment has a space after its `#`, or follows a value that is plainly whole: one word, or a number."""
    cut = None if node.style else _HASH.match(text, node.end_mark.index)
    if cut and (
        " " in node.value or node.value.istitle() or (cut[0][2].isdigit() and not node.value.isdigit())
    ):
        cause = f"YAML takes '{cut[0].strip()}' and the rest of the line for a comment"
        remedy = "Put quotes round the whole text. If it is a comment, put a space after the #."
        raise InputError(cause, file=name, line=node.end_mark.line + 1, remedy=remedy)


def _check_nodes(roots: Sequence[Any], name: str) -> None:
    """Limits are checked before anything is built, since a few aliases can stand for billions of values."""
    waiting, values, characters = [(root, 0) for root in roots], 0, 0
    while waiting:
        node, depth = waiting.pop()
        values, characters = values + 1, characters + len(node.value) * (node.id == "scalar")
        if depth > limits.YAML_DEPTH:
            raise _refusal(name, node, _TOO_DEEP, "Flatten it.")
        if values > limits.YAML_NODES or characters > limits.YAML_CHARS:
            most = f"{limits.YAML_NODES:,} values or {limits.YAML_CHARS:,} characters"
            cause = f"with aliases expanded it is over the limit of {most}"
            raise _refusal(name, node, cause, "Use fewer aliases, or split the file.")
        children = (
            node.value if node.id == "sequence" else _values(node, name) if node.id == "mapping" else []
        )
        waiting += [(child, depth + 1) for child in reversed(children)]


def _values(mapping: Any, name: str) -> list[Any]:
    values = {}
    for key, value in mapping.value:
        if key.id != "scalar":
            raise _refusal(
                name, key, "a key must be plain text", "Put quotes round a value that starts with { or [."
            )
        if key.value in values:
            raise _refusal(name, key, f"'{key.value}' is given twice", "Keep one.")
        values[key.value] = value
    return list(values.values())
