"""Validated judgments, by the hash of everything that shaped them. It is only ever a shortcut."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agenteval.core.records import FORMAT
from agenteval.core.secrets import redact_json
from agenteval.files.text import write_text
from agenteval.runs.store import Store


class Cached(NamedTuple):
    data: dict[str, Any]
    model: str


class JudgmentCache:
    def __init__(self, store: Store, *, enabled: bool) -> None:
        self._store = store
        self._enabled = enabled

    def get(self, key: str) -> Cached | None:
        """An entry that is absent, corrupt, foreign or of another format is a miss."""
        if not self._enabled:
            return None
        path = self._path(key)
        try:
            entry = json.loads(path.read_bytes()) if path.is_file() and self._store.trusts(path) else {}
            if entry["format"] == FORMAT and entry["key"] == key and isinstance(entry["data"], dict):
                with suppress(OSError):
                    os.utime(path, (time.time(),) * 2)  # so that pruning sees that it is in use
                return Cached(entry["data"], str(entry["model"]))
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            pass
        return None

    def put(self, key: str, data: dict[str, Any], model: str) -> None:
        if self._enabled and self._store.fault is None:
            entry = json.dumps({"format": FORMAT, "key": key, "model": model, "data": data})
            with suppress(OSError):
                write_text(self._path(key), redact_json(entry, self._store.secrets))

    def _path(self, key: str) -> Path:
        return self._store.path.joinpath("cache", f"{key}.json")
