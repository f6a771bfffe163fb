"""What a command did to the files, packed for the journal so that a resumed run can do it again."""

import base64
import json
import os
import shutil
import stat
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from agenteval.subjects.execution.scratch import WRITABLE, Listing, Scratch
from agenteval.subjects.toolbox import Refused

JOURNALLED_BYTES = 5_000_000  # of what one command wrote


def pack(scratch: Scratch, before: Listing, after: Listing) -> str | None:
    """None if the change is too large to keep, or could not be made again exactly."""
    touched = {
        path: now for path, now in after.items() if path not in before or _mark(before[path]) != _mark(now)
    }
    size = sum(status.st_size for status in touched.values() if stat.S_ISREG(status.st_mode))
    if size > JOURNALLED_BYTES or not all(map(_can_be_restored, touched.values())):
        return None
    entries: dict[str, Any] = dict.fromkeys(path for path in reversed(before) if path not in after)
    for path, status in touched.items():
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(scratch.real(path).readlink())
        else:
            data = scratch.read(path, status) if stat.S_ISREG(status.st_mode) else b""
        entries[path] = [status.st_mode, status.st_mtime_ns, base64.b64encode(data).decode()]
    return base64.b64encode(zlib.compress(json.dumps(entries).encode(), 1)).decode()


def unpack(scratch: Scratch, packed: str) -> bool:
    """Do again to the files what a command did. False if that cannot be done."""
    with suppress(OSError, ValueError, TypeError, AttributeError, zlib.error, Refused):
        entries = json.loads(zlib.decompress(base64.b64decode(packed)))
        for path, entry in entries.items():
            _restore(_place(scratch, path), entry)
        # Inside out, since filling a folder needs its permission and changes its time.
        for path, entry in reversed(entries.items()):
            if entry:
                file, (mode, modified, _) = _place(scratch, path), entry
                if not file.is_symlink():
                    file.chmod(stat.S_IMODE(mode))
                os.utime(file, ns=(modified, modified), follow_symlinks=False)
        return True
    return False


def _can_be_restored(status: os.stat_result) -> bool:
    """A hard link, a pipe and a folder that cannot be listed are beyond the journal."""
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode & 0o500 == 0o500
    return status.st_nlink == 1 and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode))


def _place(scratch: Scratch, path: str) -> Path:
    """A journal may be damaged, so its paths are checked like a subject's."""
    folder, _, name = path.rpartition("/")
    if name in ("", ".", ".."):
        raise ValueError(path)
    return scratch.real(path if path in WRITABLE else f"{scratch.resolve(folder)}/{name}")


def _restore(file: Path, entry: Any) -> None:
    mode, _, data = entry or (0, 0, "")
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
    elif mode:
        raise ValueError(file)


def _mark(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mode, status.st_ino, status.st_size, status.st_nlink, status.st_ctime_ns
