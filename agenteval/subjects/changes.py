"""What changed in a trial's folder: for the transcript, and for a resumed run to put back."""

import base64
import difflib
import json
import os
import shutil
import stat
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from agenteval.core.escape import encodable
from agenteval.core.transcript import FileChange, workspace_path
from agenteval.subjects.scratch import HOME, WORKSPACE, Listing, Scratch
from agenteval.subjects.toolbox import Refused

# The most text that a transcript holds of one file, and of all of them.
FILE_BYTES, ALL_BYTES = 1_000_000, 5_000_000
# The most that the journal holds of what one command wrote.
JOURNALLED_BYTES = 5_000_000
# Comparing lines can take time that grows with the product of the two lengths.
_MOST_COMPARED = 4_000_000
# What programs leave behind by themselves, which is no work of the subject's.
_LITTER = {
    ".git",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".cache",
    ".npm",
    "node_modules",
}


def contents(scratch: Scratch, watched: Collection[str] = ()) -> dict[str, bytes]:
    """The files of the workspace and the home folder. A link stands for its target's name."""
    found, wanted = {}, set(map(workspace_path, watched))
    for path, status in (entry for folder in (WORKSPACE, HOME) for entry in scratch.walk(folder)):
        if _LITTER.isdisjoint(path.split("/")) or workspace_path(path) in wanted:
            if stat.S_ISLNK(status.st_mode):
                found[path] = b"A link to " + os.fsencode(scratch.real(path).readlink())
            elif stat.S_ISREG(status.st_mode):
                found[path] = _read(scratch, path, status)
    return found


def file_changes(
    before: Mapping[str, bytes], after: Mapping[str, bytes], watched: Collection[str]
) -> list[FileChange]:
    wanted, changes, room = set(map(workspace_path, watched)), [], ALL_BYTES
    for path in sorted({*before, *after}):
        old, new, name = before.get(path), after.get(path), encodable(workspace_path(path))
        if old == new and name not in wanted:
            continue
        text = _text(new) if room > 0 or name in wanted else None
        room -= len(text or "")
        if old is None or new is None:
            changes.append(FileChange(path=name, change="created" if old is None else "deleted", text=text))
        else:
            diff = _diff(_text(old), text) if old != new else ""
            changes.append(
                FileChange(path=name, change="unchanged" if old == new else "changed", text=text, diff=diff)
            )
    return changes


def pack(scratch: Scratch, before: Listing, after: Listing) -> str | None:
    """What a command did to the files, as text for the journal. None if that is too much."""
    touched = {
        path: now for path, now in after.items() if path not in before or _mark(before[path]) != _mark(now)
    }
    if sum(status.st_size for status in touched.values() if stat.S_ISREG(status.st_mode)) > JOURNALLED_BYTES:
        return None
    entries: dict[str, Any] = dict.fromkeys(path for path in reversed(before) if path not in after)
    for path, status in touched.items():
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(scratch.real(path).readlink())
        else:
            data = _read(scratch, path, status) if stat.S_ISREG(status.st_mode) else b""
        entries[path] = [status.st_mode, status.st_mtime_ns, base64.b64encode(data).decode()]
    return base64.b64encode(zlib.compress(json.dumps(entries).encode(), 1)).decode()


def unpack(scratch: Scratch, packed: str) -> bool:
    """Do again to the files what a command did. False if that cannot be done."""
    with suppress(OSError, ValueError, TypeError, AttributeError, zlib.error, Refused):
        for path, entry in json.loads(zlib.decompress(base64.b64decode(packed))).items():
            _restore(scratch, path, entry)
        return True
    return False


def _restore(scratch: Scratch, path: str, entry: Any) -> None:
    folder, _, name = path.rpartition("/")
    if name in ("", ".", ".."):
        raise ValueError(path)
    file = scratch.real(f"{scratch.resolve(folder)}/{name}")
    mode, modified, data = entry or (0, 0, "")
    if file.is_symlink() or not file.is_dir():
        file.unlink(missing_ok=True)
    elif not stat.S_ISDIR(mode):
        shutil.rmtree(file)
    if stat.S_ISDIR(mode):
        file.mkdir(exist_ok=True)
    elif stat.S_ISLNK(mode):
        file.symlink_to(os.fsdecode(base64.b64decode(data)))
    elif stat.S_ISREG(mode):
        file.write_bytes(base64.b64decode(data))
        file.chmod(mode & 0o777)
        os.utime(file, ns=(modified, modified))


def _mark(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns


def _read(scratch: Scratch, path: str, status: os.stat_result) -> bytes:
    if not status.st_mode & stat.S_IRUSR:
        scratch.real(path).chmod(status.st_mode | stat.S_IRUSR)
    return scratch.real(path).read_bytes()


def _text(data: bytes | None) -> str | None:
    return (
        None if data is None or len(data) > FILE_BYTES or b"\0" in data else data.decode("utf-8", "replace")
    )


def _diff(old: str | None, new: str | None) -> str:
    """Empty if there can be none. The transcript then shows the new text."""
    if old is None or new is None:
        return ""
    was, now = old.splitlines(), new.splitlines()
    if len(was) * len(now) > _MOST_COMPARED:
        return ""
    return "\n".join(list(difflib.unified_diff(was, now, lineterm=""))[2:])
