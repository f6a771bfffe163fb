"""One trial's folder on disk. The subject sees it as the root, so its paths are the same in every trial."""

import os
import posixpath
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agenteval.core import caps
from agenteval.core.errors import NotJudged, StorageError
from agenteval.files.contents import Files
from agenteval.files.text import why
from agenteval.subjects.toolbox import Refused

WORKSPACE, HOME, TEMPORARY, SETUP = "/workspace", "/home/agent", "/tmp", "/setup"
WRITABLE = (WORKSPACE, HOME, TEMPORARY)
READ_ONLY = ("/skills", "/folders", SETUP)
_LEAST_FREE = 65_536  # bytes

Listing = dict[str, os.stat_result]


class Scratch:
    """A trial's folder. Its methods take paths as the subject sees them, and `real` gives the machine's."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.used = 0  # bytes, as last counted

    def real(self, path: str) -> Path:
        return Path(f"{self.root}{path}")

    def lay_out(self, folder: str, files: Files) -> None:
        """The names come from a repository, so each is kept inside the folder."""
        self.real(folder).mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            path = self.real(folder + posixpath.normpath(f"/{name.lstrip('/')}"))
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            self.used += len(file.data) * (folder == WORKSPACE)
            if file.executable:
                path.chmod(0o755)

    def resolve(self, given: str, *, writing: bool = False) -> str:
        """Where a path of the subject's leads once links are followed. Refused if the subject may not go there."""
        home = given == "~" or given.startswith("~/")
        path = posixpath.normpath(HOME + given[1:] if home else posixpath.join(WORKSPACE, given))
        real = Path(os.path.realpath(self.real(path)))
        path = f"/{real.relative_to(self.root).as_posix()}" if real.is_relative_to(self.root) else ""
        allowed = (WORKSPACE, HOME) if writing else (*WRITABLE, *READ_ONLY)
        if not any(f"{path}/".startswith(f"{folder}/") for folder in allowed):
            raise Refused(
                f"{given} is outside what you may {'write' if writing else 'read'}. "
                f"Give a path from the workspace, {WORKSPACE}, that no link leads out of."
            )
        return path

    def walk(self, folder: str, *, unlock: bool = False) -> Iterator[tuple[str, os.stat_result]]:
        """All that is below a folder, in order of name. No link is followed.

        A folder that its owner may not list seems empty, unless `unlock` opens it for good.
        """
        if unlock and (mode := self.real(folder).stat().st_mode) & 0o500 != 0o500:
            self.real(folder).chmod(mode | 0o500)
        try:
            with os.scandir(self.real(folder)) as found:
                entries = sorted((entry.name, entry.stat(follow_symlinks=False)) for entry in found)
        except PermissionError:
            return
        for name, status in entries:
            yield (path := f"{folder}/{name}"), status
            if stat.S_ISDIR(status.st_mode):
                yield from self.walk(path, unlock=unlock)

    def read(self, path: str, status: os.stat_result) -> bytes:
        """A file's bytes, even if a command took away the permission to read it."""
        file = self.real(path)
        if status.st_mode & stat.S_IRUSR:
            return file.read_bytes()
        file.chmod(status.st_mode | stat.S_IRUSR)
        data = file.read_bytes()
        file.chmod(status.st_mode)
        return data

    def require_disk(self, output: str = "") -> None:
        """Raise NotJudged if the disk is full, or if a command's `output` shows that it was."""
        disk = os.statvfs(self.root) if os.name == "posix" else None
        free, no_inodes = shutil.disk_usage(self.root).free, disk and disk.f_files and not disk.f_favail
        # With room for a whole workspace, that message came from somewhere else.
        was_full = "No space left on device" in output and free < caps.WORKSPACE_BYTES
        if free < _LEAST_FREE or no_inodes or was_full or ": Disk quota exceeded" in output:
            raise NotJudged(
                "The temporary folder filled up during the trial. Free some space, or set TMPDIR."
            )

    def listing(self) -> Listing | None:
        """All that a command could have changed. None if that is past the limit for a workspace."""
        found, size = {folder: self.real(folder).lstat() for folder in WRITABLE}, 0
        for path, status in (entry for folder in WRITABLE for entry in self.walk(folder)):
            found[path] = status
            size += status.st_size if stat.S_ISREG(status.st_mode) else 0
            if (
                size > caps.WORKSPACE_BYTES
                or len(found) > 2 * caps.WORKSPACE_FILES
                or path.count("/") > caps.WORKSPACE_DEPTH
            ):
                return None
        self.used = size
        return found

    def is_overfull(self) -> bool:
        """Asked while a command runs, so files may vanish as they are counted."""
        try:
            return self.listing() is None
        except OSError:
            return False


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    """Trouble with the disk is a broken measurement."""
    try:
        root = Path(tempfile.mkdtemp(prefix="agenteval-")).resolve()
        try:
            for folder in WRITABLE:
                Path(f"{root}{folder}").mkdir(parents=True)
            yield Scratch(root)
        finally:
            _remove(root)
    except OSError as error:
        raise StorageError(
            f"The trial's workspace failed ({why(error)}). Check TMPDIR and its free space."
        ) from None


def _remove(root: Path) -> None:
    try:
        shutil.rmtree(root)
    except (OSError, RecursionError):  # a command left folders that are locked, or nested very deep
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, root], capture_output=True, check=False)
