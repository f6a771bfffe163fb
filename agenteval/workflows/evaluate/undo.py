"""A user's file while drafts stand in it: each replaces it whole, and the original outlives a kill.

The original and a journal of the drafts are in `.agenteval/undo/`, in a folder named for the file. They are not in
the run's folder, because `evaluate` must have the original back before it can tell which run to resume.
"""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from agenteval.core.errors import InputError, NotJudged, StorageError
from agenteval.core.escape import file_name
from agenteval.files.config import Config
from agenteval.files.paths import shown
from agenteval.files.text import why
from agenteval.runs.journal import JOURNAL, Journal
from agenteval.runs.store import Store


class Undo:
    def __init__(self, store: Store, file: Path) -> None:
        self.file = Path(os.path.realpath(file))  # a link keeps leading to it
        self._store, self._name = store, shown(store.root, self.file)
        self.folder = store.path / "undo" / _hash(os.fsencode(self._name))
        self.original = self.folder / "original"
        self._journal = Journal(store, self.folder)

    def begin(self) -> None:
        """Copy the original. Putting it back is then a rename, which works on a full disk."""
        if self.folder.parent.is_symlink() or self.folder.is_symlink():
            raise NotJudged(f"{self.folder} is behind a symbolic link. Remove the link.")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._take_journal()
            if (data := content(self.file)) is not None:
                _write_like(self.file, self.original, data)
            self._note("began", _hash(data))
        except (OSError, StorageError) as error:
            self._journal.close()
            shutil.rmtree(self.folder, ignore_errors=True)
            cause = why(error) if isinstance(error, OSError) else str(error).rstrip(".")
            raise NotJudged(
                f"No copy of {self._name} could be kept, so it was left alone: {cause}."
            ) from None

    @property
    def changed(self) -> bool:
        return _hash(content(self.file)) != self._journal.notes["began"]

    @property
    def edited(self) -> bool:
        """Whether someone else has changed the file since the run last did."""
        notes = self._journal.notes
        return self.changed and _hash(content(self.file)) not in notes and notes.get("command") != "running"

    def keep_edit(self) -> str | None:
        """End, and leave the file as it is. Returns where the original is kept."""
        try:
            copy = self._set_aside(self.original, "original")
        except OSError:  # the record stays, and the next run clears up
            self._journal.close()
            return shown(self._store.root, self.original)
        self.end(keep=True)
        return copy

    def write(self, data: bytes) -> None:
        self._note(_hash(data), "draft")
        try:
            if self.file.exists() and not os.access(self.file, os.W_OK):
                raise PermissionError("it is read-only")
            self._replace(data)
        except OSError as error:
            raise NotJudged(f"{self._name} could not be written ({why(error)}).") from None

    def command_started(self) -> None:
        self._note("command", "running")

    def command_ended(self) -> None:
        self._note(_hash(content(self.file)), "draft")
        self._note("command", "ended")

    def end(self, *, keep: bool) -> None:
        """Unless the file is kept as it now is, it is put back. If that fails the record stays, for the next run."""
        try:
            if not keep and self.changed:
                self._put_back()
            # Emptied while it is still locked, or another run could take accepted work for a draft.
            os.truncate(self.folder / JOURNAL, 0)
            self._journal.close()
            shutil.rmtree(self.folder, ignore_errors=True)
        except OSError as error:
            kept = f" The original is {self.original}." if self.original.exists() else ""
            raise NotJudged(f"{self._name} could not be put back ({why(error)}).{kept}") from None
        finally:
            self._journal.close()

    def recover(self, *, resume: bool, dry_run: bool) -> str | None:
        """Clear up after a run that was killed, and say what was done. An edit made since then is never undone."""
        if not (self.folder / JOURNAL).is_file() or not self._store.trusts(self.folder / JOURNAL):
            return None
        if not self._store.trusts(self.original):
            return None
        if not self._journal.open():
            return f"Another run is writing {self._name}, so it may hold a draft."
        try:
            notes = self._journal.notes
            if dry_run:
                left = "began" in notes and self.changed
                return (
                    f"A run that was stopped left a draft in {self._name}. A real run puts it back."
                    if left
                    else None
                )
            self._beside.unlink(missing_ok=True)
            if "began" not in notes or not self.changed:
                self.end(keep=True)
                return None
            # What a command wrote as the run was killed cannot be told from a later edit. --resume settles it.
            if _hash(content(self.file)) in notes or (resume and notes.get("command") == "running"):
                copy = self._set_aside(self.file, "draft")
                self.end(keep=False)
                return (
                    f"A run that was stopped left a draft in {self._name}, which is now put back as it was."
                    + (f" The draft is {copy}." if copy else "")
                )
            copy = self.keep_edit()
            return (
                f"{self._name} has changed since a run that wrote to it was stopped, and is taken as it is now."
                + (f" What it held before that run is {copy}." if copy else "")
            )
        finally:
            self._journal.close()

    @property
    def _beside(self) -> Path:
        return self.file.with_name(f".agenteval-{self.folder.name}.tmp")

    def _take_journal(self) -> None:
        if not (self.folder / JOURNAL).is_symlink():
            if not self._journal.open():
                raise NotJudged(f"Another run is writing {self._name}. Wait for it to end.")
            if "began" not in self._journal.notes:
                return
            self._journal.close()
        raise NotJudged(
            f"There is a record of another run's draft in {self._name}. Run this again to have it undone. "
            f"If this message comes back, the record came with the repository. "
            f"Remove {shown(self._store.root, self.folder)}."
        )

    def _note(self, key: str, text: str) -> None:
        self._journal.note(key, text)
        self._journal.notes[key] = text

    def _replace(self, data: bytes) -> None:
        before = modified(self.file)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        _write_like(self.file, self._beside, data)
        try:
            self._beside.replace(self.file)
        finally:
            self._beside.unlink(missing_ok=True)
        advance_mtime(self.file, before)

    def _put_back(self) -> None:
        if self._journal.notes["began"] == _hash(None):
            self.file.unlink(missing_ok=True)
            return
        data, before = self.original.read_bytes(), modified(self.file)
        try:
            self.original.replace(self.file)
        except OSError:  # as when the two are on different disks
            self._replace(data)
        advance_mtime(self.file, before)

    def _set_aside(self, file: Path, word: str) -> str | None:
        if (data := content(file)) is None:
            return None
        copy = self.folder.with_name(file_name(f"{word}-{_hash(data)[:8]}-{self.file.name}.txt"))
        _write_like(file, copy, data)
        return shown(self._store.root, copy)


def recover(config: Config, files: list[Path]) -> list[str]:
    """Warnings. Only files that this command names are touched, so a planted record can reach no other."""
    store, warnings = Store(config.store), []
    for file in files:
        try:
            said = Undo(store, file).recover(resume=config.resume, dry_run=config.dry_run)
        except NotJudged as error:
            raise InputError(str(error)) from None
        except OSError as error:
            cause = f"what a stopped run left in it could not be undone ({why(error)})"
            raise InputError(cause, file=file, remedy="Free some space, or check its permissions.") from None
        warnings += [said] if said else []
    return warnings


def content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def modified(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0.0


def advance_mtime(file: Path, since: float) -> None:
    """Python's bytecode cache takes two versions of one size and one second for the same file."""
    with suppress(OSError):
        os.utime(file)
        if int(modified(file)) <= int(since):
            os.utime(file, (since, int(since) + 1))


def _hash(data: bytes | None) -> str:
    return "absent" if data is None else sha256(data).hexdigest()[:24]


def _write_like(model: Path, path: Path, data: bytes) -> None:
    """A new file that is whole and on the disk, with the owner and permissions of `model`; or else none."""
    path.unlink(missing_ok=True)
    try:
        with path.open("xb") as file:
            if model.exists():
                with suppress(
                    OSError, AttributeError
                ):  # only root may give a file away, and Windows has no owners
                    os.chown(path, model.stat().st_uid, model.stat().st_gid)
                with suppress(OSError):  # some file systems have no permissions
                    shutil.copystat(model, path)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise
