"""A reply schema as a grammar for llguidance, the decoder inside mistralrs.

Its own JSON Schema support cannot say "a passage of this text", and lets a small model pad with white space.
"""

import json

from agenteval.core.messages import Schema
from agenteval.core.passages import pieces
from agenteval.core.quotes import is_quotable

LONGEST_QUOTE = 240  # where the schema names no length

_CHARACTER = r'([^"\\\x00-\x1f]|\\["\\nt])'


def grammar(schema: Schema, quotable: str | None) -> str:
    """Lark for one line of JSON, in which every `quote` is a passage of `quotable`, if that has any."""
    rules = _Rules(quotable or "")
    start = rules.value(schema)
    return "\n".join([f"start: {start}", *(f"{name}: {body}" for body, name in rules.names.items())])


class _Rules:
    """Equal rules share a name, so the text is in the grammar once however many criteria there are."""

    def __init__(self, text: str) -> None:
        self.names: dict[str, str] = {}
        self._pieces = [_json(piece)[1:-1] for piece in pieces(text)] if is_quotable(text) else []
        self._quotes: dict[int, str] = {}

    def value(self, schema: Schema, key: str = "") -> str:
        if "enum" in schema:
            return self._named("T", " | ".join(_json(_json(word)) for word in schema["enum"]))
        if "properties" in schema:
            members = [
                f"{_json(_json(name) + ': ')} {self.value(part, name)}"
                for name, part in schema["properties"].items()
            ]
            return self._named("r", '"{" ' + ' ", " '.join(members) + ' "}"')
        if "items" in schema:
            return self._array(schema)
        if schema.get("type") != "string":
            return self._named(
                "r", "%json " + _json({**schema, "x-guidance": {"whitespace_flexible": False}})
            )
        if key == "quote" and self._pieces:
            return self._quote(schema.get("maxLength", LONGEST_QUOTE))
        return self._named("T", f'/"{_CHARACTER}{{0,{schema.get("maxLength", "")}}}"/')

    def _array(self, schema: Schema) -> str:
        least, most = schema.get("minItems", 0), schema.get("maxItems")
        if most == 0:
            return '"[]"'
        fields = schema["items"].get("properties", {})
        if least == most == len(ids := fields.get("id", {}).get("enum", ())):
            # One entry for each id, in order. Left to choose, a small model repeats the first.
            entries = (self.value({"properties": {**fields, "id": {"enum": [id]}}}) for id in ids)
            return self._named("r", '"[" ' + ' ", " '.join(entries) + ' "]"')
        item = self.value(schema["items"])
        more = "" if most == 1 else f' (", " {item}){{{max(0, least - 1)},{most - 1 if most else ""}}}'
        return self._named("r", f'"[" ({item}{more}){"" if least else "?"} "]"')

    def _quote(self, length: int) -> str:
        if length not in self._quotes:
            # Some quote must fit, even if the text is one enormous word.
            most = max(length, 2, min(len(piece) for piece in self._pieces if is_quotable(piece)))
            run = self._named("T", "%regex " + _json({"substring_chunks": self._pieces}))
            trimmed, worded = f"/[^ ](.{{0,{most - 2}}}[^ ])?/", r"/.*[\p{L}\p{N}].*/"
            self._quotes[length] = self._named("T", rf'"\"" ({run} & {trimmed} & {worded}) "\""')
        return self._quotes[length]

    def _named(self, prefix: str, body: str) -> str:
        """Lark reads an upper-case name as a terminal, and a lower-case one as a rule."""
        return self.names.setdefault(body, f"{prefix}{len(self.names)}")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
