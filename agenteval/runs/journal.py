"""Each finished call, appended at once, so that a resumed run replays it instead of paying again.

One JSON object a line, each with its `format`. It is one of:

- a call: `key`, `case`, `model`, `reply`;
- a `note` on work that was no call;
- `void`, with the keys of replies that led to an error. They still count as spent, but are asked for again;
- news of a `batch`: its `keys` as it leaves, its `id`, the keys `dropped` with no reply, or that it is `cancelled`.
"""

import json
import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from functools import cache
from math import inf
from pathlib import Path
from secrets import token_hex
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter

from agenteval.core.errors import InputError
from agenteval.core.messages import Reply, part_from_json, part_to_json
from agenteval.core.records import FORMAT, LaterFormat, require_known_format
from agenteval.core.secrets import redact_json
from agenteval.core.usage import Usage
from agenteval.runs.store import Store

JOURNAL = "journal.jsonl"
_BATCHES_KEPT = 29 * 86_400  # seconds
_SHORT_NOTE = 200  # characters

T = TypeVar("T")


@dataclass
class SentBatch:
    """A batch of calls that was sent to the provider.

    `keys` are its calls whose replies are not in the journal yet. `id` is None if the server never gave it.

    `mark` is random, and tells its results from those of another run's batch of the same requests.
    """

    number: int
    at: float
    size: int
    keys: set[str]
    mark: str
    id: str | None = None
    cancelled: bool = False

    @property
    def name(self) -> str:
        return f"batch {self.id}" if self.id else "a batch that was never confirmed"

    def custom_id(self, key: str) -> str:
        return self.mark + key[len(self.mark) :]


class Journal:
    def __init__(self, store: Store, folder: Path | None) -> None:
        self.usage: dict[str, Usage] = defaultdict(Usage)  # by case, earlier attempts at the run included
        self.recorded = Usage()  # by this attempt alone
        self.earlier_cost = 0.0
        self.replayed = 0  # of the `stored` replies
        self.damaged = 0  # lines that could not be read
        self.notes: dict[str, str] = {}  # the short ones; `recall` finds any
        self.batches: dict[int, SentBatch] = {}
        self.batch_of: dict[str, SentBatch] = {}  # by the key of a call that is still in one
        self._store = store
        self._path = folder / JOURNAL if folder else None
        # Where each line starts. The texts stay on disk until they are asked for.
        self._replies: dict[str, int] = {}
        self._notes: dict[str, int] = {}
        self._descriptor: int | None = None

    def open(self) -> bool:
        """Take the journal for this process and read what it holds. False if another process has it."""
        if self._path is None:
            return True
        try:
            self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
            if not _lock(self._descriptor):
                self.close()
                return False
            with self._path.open("rb") as lines:
                for line in lines:
                    self._read(line, lines.tell() - len(line))
                    if not line.endswith(b"\n"):
                        os.write(self._descriptor, b"\n")
        except OSError as error:
            self.close()
            self._store.failed(error)
        except InputError:
            self.close()
            raise
        return True

    @property
    def stored(self) -> int:
        """The replies that earlier attempts at the run left for this one."""
        return len(self._replies)

    @property
    def open_batches(self) -> list[SentBatch]:
        """Those that hold replies which are paid for, and which the service still keeps."""
        kept = (batch for batch in self.batches.values() if time.time() - batch.at < _BATCHES_KEPT)
        return [batch for batch in kept if batch.keys and not batch.cancelled]

    def peek(self) -> Self:
        """Read the journal without taking it, as for a run that another process may be writing."""
        if self._path:
            with suppress(OSError), self._path.open("rb") as lines:
                for line in lines:
                    self._read(line, lines.tell() - len(line))
        return self

    def replay(self, key: str) -> Reply | None:
        entry = self._entry_at(self._replies.get(key))
        self.replayed += bool(entry)
        return _reply(entry["reply"]) if entry else None

    def recall(self, key: str) -> str | None:
        entry = self._entry_at(self._notes.get(key))
        return entry["note"] if entry else None

    def record(self, key: str, case: str, model: str, reply: Reply) -> None:
        self.usage[case].count(reply.tokens, reply.cost_usd)
        self.recorded.count(reply.tokens, reply.cost_usd)
        self._leave_batch(key)
        whole = {**vars(reply), "tokens": vars(reply.tokens), "parts": list(map(part_to_json, reply.parts))}
        self._append({"key": key, "case": case, "model": model, "reply": whole})

    def note(self, key: str, text: str) -> None:
        self._append({"key": key, "note": text})

    def void(self, keys: Iterable[str]) -> None:
        self._append({"void": list(keys)})

    def begin_batch(self, keys: list[str]) -> SentBatch:
        entry = {"batch": max(self.batches, default=0) + 1, "at": time.time(), "keys": keys}
        entry["mark"] = token_hex(8)
        self._append(entry)
        return self._apply_to_batch(entry)

    def update_batch(self, batch: SentBatch, **news: object) -> None:
        entry = {"batch": batch.number, **news}
        self._apply_to_batch(entry)
        self._append(entry)

    def close(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.close(self._descriptor)
            self._descriptor = None

    def _append(self, entry: dict[str, Any]) -> None:
        if self._descriptor is None:
            return
        data = redact_json(json.dumps({"format": FORMAT, **entry}), self._store.secrets).encode() + b"\n"
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            self._store.failed(error)

    def _entry_at(self, start: int | None) -> Any:
        """None if it can no longer be read, and then the work is done again."""
        if self._path and start is not None:
            with suppress(OSError, ValueError), self._path.open("rb") as lines:
                lines.seek(start)
                return json.loads(lines.readline())
        return None

    def _read(self, line: bytes, start: int) -> None:
        try:
            entry = json.loads(line)
            require_known_format(entry.get("format", 1), str(self._path))
            if "void" in entry:
                for key in _checked(list[str], entry["void"]):
                    self._replies.pop(key, None)
            elif "batch" in entry:
                self._apply_to_batch(entry)
            elif "note" in entry:
                if len(_checked(str, entry["note"])) <= _SHORT_NOTE:
                    self.notes[entry["key"]] = entry["note"]
                self._notes[entry["key"]] = start
            else:
                reply = _reply(entry["reply"])
                self._replies[entry["key"]] = start
                self.usage[entry["case"]].count(reply.tokens, reply.cost_usd)
                self.earlier_cost += reply.cost_usd or 0.0
                self._leave_batch(entry["key"])
        except LaterFormat:
            raise
        except (InputError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self.damaged += bool(line.strip())  # as when torn by a crash: that call is made again

    def _apply_to_batch(self, entry: dict[str, Any]) -> SentBatch:
        number = _checked(int, entry["batch"])
        if "keys" in entry:
            keys = _checked(set[str], entry["keys"])
            mark = _checked(str, entry.get("mark", ""))
            self.batches[number] = SentBatch(number, _checked(float, entry["at"]), len(keys), keys, mark)
            for key in keys:
                self._leave_batch(key)
                self.batch_of[key] = self.batches[number]
        batch = self.batches[number]
        if entry.get("id"):
            batch.id = _checked(str, entry["id"])
        batch.cancelled |= entry.get("cancelled") is True
        for key in batch.keys.intersection(entry.get("dropped", ())):
            self._leave_batch(key)
        return batch

    def _leave_batch(self, key: str) -> None:
        if batch := self.batch_of.pop(key, None):
            batch.keys.discard(key)


def _reply(stored: dict[str, Any]) -> Reply:
    parts = [part_from_json(part) for part in stored.get("parts", ())]
    reply = _checked(Reply, {**stored, "tokens": stored["tokens"], "parts": ()})
    if not all(
        0 <= (number or 0) < inf for number in (reply.cost_usd, reply.seconds, *astuple(reply.tokens))
    ):
        raise ValueError("not an amount")
    return replace(reply, parts=tuple(_checked(type(part), vars(part)) for part in parts))


def _checked(kind: type[T], value: object) -> T:
    checked: T = _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    return checked


_adapter = cache(TypeAdapter)


def in_use(folder: Path) -> bool:
    """Whether a live process is writing this run."""
    with locked(folder) as ours:
        return not ours


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Keep other processes from taking this run meanwhile. False if one has it already."""
    try:
        journal = (folder / JOURNAL).open("rb")
    except OSError:
        yield True
        return
    with journal:
        yield _lock(journal.fileno())


def _lock(descriptor: int) -> bool:
    """The lock ends with the process, however that ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            pass  # a file system without locks
    return True
