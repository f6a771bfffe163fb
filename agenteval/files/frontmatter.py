"""The header of an agent or skill file. It looks like YAML and very often is not."""

import re
from dataclasses import dataclass
from typing import Any

from agenteval.core.errors import InputError
from agenteval.files.yamlfile import parse_yaml

_HEADER = re.compile(
    r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w-]+[ \t]*:)((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)


@dataclass(frozen=True)
class Frontmatter:
    header: str
    body: str

    def get(self, key: str) -> Any:
        """One key's value, parsed alone so that a fault in another key cannot hide it."""
        entry = re.search(rf"(?m)^{re.escape(key)}[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)", self.header)
        if entry is None:
            return None
        try:
            return parse_yaml(f"value: {entry[1]}", "frontmatter").data.get("value")
        except InputError:
            return entry[1].strip()

    def names(self, key: str) -> list[str]:
        """A key that lists names, in YAML's forms or separated by commas."""
        value = self.get(key)
        items = value if isinstance(value, list) else str(value or "").split(",")
        return [name for item in items if item and (name := str(item).strip("[]\"' \t\n"))]


def split_frontmatter(text: str) -> Frontmatter:
    found = _HEADER.match(text)
    return Frontmatter(found[1], text[found.end() :]) if found else Frontmatter("", text)
