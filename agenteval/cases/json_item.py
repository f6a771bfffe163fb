"""An object in a JSON suite, read leniently: the authors of suites agree on little."""

import re
from typing import Any

from agenteval.files.yamlfile import Document, Place


def plain_key(key: str) -> str:
    """`expectedOutput`, `Expected output` and `expected-output` are all `expected_output`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", key.strip()).lower()


class Item:
    """An object's fields under their plain keys. It remembers which were read, so that the rest can be named."""

    def __init__(self, document: Document, place: Place, written: dict[str, Any]) -> None:
        self.document, self.place = document, place
        self.fields: dict[str, Any] = {}
        self._spelling: dict[str, str] = {}
        self._read: set[str] = set()
        for key, value in written.items():
            plain = plain_key(key)
            if plain != key and (plain in written or plain in self.fields):
                plain = key  # a second spelling stays apart, and so is named as unread
            self.fields[plain], self._spelling[plain] = value, key

    def line(self, key: str | None = None) -> int:
        return self.document.line(*(self.place_of(key) if key else self.place))

    def place_of(self, key: str) -> Place:
        return (*self.place, self._spelling.get(key, key))

    def get(self, key: str) -> Any:
        self._read.add(key)
        return self.fields.get(key)

    def first(self, *keys: str) -> str | None:
        """The first of these keys that has a value."""
        return next((key for key in keys if self.fields.get(key) not in (None, "", [], {})), None)

    def text(self, *keys: str) -> str:
        """The first text under one of these keys."""
        for key in keys:
            if isinstance(value := self.fields.get(key), str) and value.strip():
                self._read.add(key)
                return value.strip()
        return ""

    def listed(self, key: str) -> list[tuple[Any, Place]]:
        """Each value under a key, with its place. A lone value is a list of one."""
        value, place = self.get(key), self.place_of(key)
        if isinstance(value, list):
            return [(each, (*place, index)) for index, each in enumerate(value)]
        return [] if value in (None, "", {}) else [(value, place)]

    def words(self, key: str) -> list[str]:
        return [value for value, _ in self.listed(key) if isinstance(value, str)]

    def inner(self, value: Any, place: Place, key: str) -> "Item":
        """A value of this item as an item. If it is no object, it stands under `key`."""
        return Item(self.document, place, value if isinstance(value, dict) else {key: value})

    @property
    def unread(self) -> list[str]:
        return [key for key, value in self.fields.items() if key not in self._read and value]
