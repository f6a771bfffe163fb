"""YAML that users write: bounded, and with a line number on every complaint.

Scalars stay strings until a model's field says what they are, so `no`, `1.10` and `2026-01-02` mean
what their author meant.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from agenteval.core import limits
from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.escape import encodable
from agenteval.core.records import require_known_format
from agenteval.files.text import read_text

ModelT = TypeVar("ModelT", bound=BaseModel)
Place = tuple[str | int, ...]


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
    return parse_yaml(read_text(path, limits.YAML_BYTES), str(path))


def parse_yaml(text: str, name: str) -> Document:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        roots = [node for node in YAML(typ="safe", pure=True).compose_all(text) if node.value != ""]
    except RecursionError:
        raise _too_deep(name, None) from None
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
    if len(roots) > 1:
        line = roots[1].start_mark.line + 1
        raise InputError("a second YAML document starts", file=name, line=line, remedy="Keep one a file.")
    builder = _Builder(name)
    return Document(name, builder.build(roots[0], ()) if roots else None, builder.lines)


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
    if lines and lines[-1].startswith("```"):
        return "Remove the Markdown code fence."
    return "Indent with spaces, and quote any value that holds ': ' or starts with a symbol."


def _too_deep(name: str, line: int | None) -> InputError:
    cause = f"it nests deeper than the limit of {limits.YAML_DEPTH} levels"
    return InputError(cause, file=name, line=line, remedy="Flatten it.")


class _Builder:
    """Turns YAML nodes into lists, dicts and strings. A key with no value counts as absent."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: dict[Place, int] = {}
        self.nodes = 0
        self.characters = 0

    def build(self, node: Any, place: Place, depth: int = 0) -> Any:
        line = node.start_mark.line + 1
        self.lines.setdefault(place, line)
        self.nodes += 1
        self.characters += len(node.value) if node.id == "scalar" else 0
        if depth > limits.YAML_DEPTH:
            raise _too_deep(self.name, line)
        if self.nodes > limits.YAML_NODES or self.characters > limits.YAML_CHARS:
            raise InputError(
                f"with aliases expanded it is over the limit of {limits.YAML_NODES:,} values "
                f"or {limits.YAML_CHARS:,} characters",
                file=self.name,
                line=line,
                remedy="Use fewer aliases, or split the file.",
            )
        if node.id == "scalar":
            return None if str(node.tag).endswith(":null") else encodable(node.value)
        if node.id == "sequence":
            return [self.build(item, (*place, index), depth + 1) for index, item in enumerate(node.value)]
        return self._mapping(node, place, depth + 1)

    def _mapping(self, node: Any, place: Place, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.id != "scalar":
                remedy = "Put quotes round a value that starts with { or [."
                raise InputError("a key must be plain text", file=self.name, line=line, remedy=remedy)
            if key.value in own:
                raise InputError(
                    f"'{key.value}' is given twice", file=self.name, line=line, remedy="Keep one."
                )
            sources = value.value if value.id == "sequence" else [value]
            if key.value == "<<" and all(source.id == "mapping" for source in sources):
                for source in sources:
                    merged = {**self.build(source, place, depth), **merged}
            else:
                self.lines[(*place, key.value)] = line
                own[key.value] = self.build(value, (*place, key.value), depth)
        return {key: value for key, value in {**merged, **own}.items() if value is not None}
