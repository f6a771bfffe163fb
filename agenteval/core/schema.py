"""Reply schemas in the subset that every provider takes: closed objects, no references, no unions."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, BeforeValidator, Field

from agenteval.core.messages import Schema

_KEPT = ("type", "enum", "maxLength", "maxItems", "minItems")

# For Literal fields: providers may change an enum's letter case.
Upper = BeforeValidator(lambda word: word.strip().upper() if isinstance(word, str) else word)
Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


def brief(characters: int) -> Any:
    """Annotates a string with a length that decoders enforce where they can. A longer reply is still valid."""
    return Field(json_schema_extra={"maxLength": characters})


def few(items: int) -> Any:
    """The same for a list. Small models run on without such bounds."""
    return Field(json_schema_extra={"maxItems": items})


def closed_object(properties: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@cache
def schema_of(model: type[BaseModel]) -> Schema:
    whole = model.model_json_schema()

    def simplify(node: Schema) -> Schema:
        if "$ref" in node:
            return simplify(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "object":
            return closed_object({name: simplify(part) for name, part in node["properties"].items()})
        kept = {key: node[key] for key in _KEPT if key in node}
        if "const" in node:
            kept["enum"] = [node["const"]]
        return {**kept, "items": simplify(node["items"])} if "items" in node else kept

    return simplify(whole)


def without_bounds(schema: Schema) -> Schema:
    if "properties" in schema:
        return closed_object({name: without_bounds(part) for name, part in schema["properties"].items()})
    kept: Schema = {key: schema[key] for key in ("type", "enum") if key in schema}
    return {**kept, "items": without_bounds(schema["items"])} if "items" in schema else kept


def sketch(schema: Schema) -> str:
    """The shape in a line, for the prompt: some servers ignore the schema without saying so."""
    if "properties" in schema:
        return "{" + ", ".join(f'"{key}": {sketch(part)}' for key, part in schema["properties"].items()) + "}"
    if "items" in schema:
        return f"[{sketch(schema['items'])}, ...]"
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    return f"<{schema['type']}>"
