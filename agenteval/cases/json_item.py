"""One case of a JSON suite, read leniently: its authors agree on little."""

from dataclasses import dataclass, field
from typing import Any

from agenteval.files.yamlfile import Document, Place


@dataclass
class Item:
    document: Document
    place: Place
    fields: dict[str, Any]
    _read: set[str] = field(default_factory=set)

    def line(self, *inner: str | int) -> int:
        return self.document.line(*self.place, *inner)

    def get(self, key: str) -> Any:
        self._read.add(key)
        return self.fields.get(key)

    def text(self, *keys: str) -> str:
        """The first of these that holds text."""
        self._read.update(keys)
        return first_text(self.fields, *keys)

    def listed(self, key: str) -> list[tuple[Any, int]]:
        """Each value under a key, with its line. A lone value is a list of one."""
        value = self.get(key)
        values = value if isinstance(value, list) else [] if value in (None, "", {}) else [value]
        return [(each, self.line(key, index)) for index, each in enumerate(values)]

    def words(self, key: str) -> list[str]:
        return [value for value, _ in self.listed(key) if isinstance(value, str)]

    @property
    def unread(self) -> list[str]:
        return [key for key, value in self.fields.items() if key not in self._read and value]


def first_text(fields: dict[str, Any], *keys: str) -> str:
    return next(
        (text.strip() for key in keys if isinstance(text := fields.get(key), str) and text.strip()), ""
    )
