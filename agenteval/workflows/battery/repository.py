"""A case's repository as an investigator sees it: the text files inside the scopes, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from agenteval.core.battery.investigation import sha256
from agenteval.core.errors import InputError, NotJudged
from agenteval.files.paths import shown, walk
from agenteval.files.text import decode, why
from agenteval.subjects.toolbox import Refused

FILE_BYTES = 1_000_000
MOST_FILES = 5_000


@dataclass(frozen=True)
class Repository:
    """The files that an investigator may read, each with the hash of its bytes. Every tool goes through this list."""

    root: Path
    scopes: tuple[str, ...]
    files: Mapping[str, str]

    @classmethod
    def scan(cls, root: Path, scopes: Sequence[str] = (".",)) -> "Repository":
        files: dict[str, str] = {}
        for file in walk(root):
            path = shown(root, file)
            if in_scope(path, scopes) and is_plain_file(file) and (data := _text_bytes(file)) is not None:
                files[path] = sha256(data)
            if len(files) > MOST_FILES:
                cause = f"its scopes hold over the limit of {MOST_FILES:,} files"
                raise InputError(cause, file=root, remedy="Narrow `scopes` in case.yaml.")
        return cls(root, tuple(scopes), dict(sorted(files.items())))

    def under(self, path: str) -> list[str]:
        """The readable files at or below a path. A path out of scope gets the same refusal as a missing one."""
        wanted = relative(path)
        found = [file for file in self.files if _within(file, wanted)]
        if not found:
            raise Refused(
                f"'{path}' is not a readable file or folder inside the allowed scopes ('.' is all of them)"
            )
        return found

    def file(self, path: str) -> str:
        if self.under(path) != [relative(path)]:
            raise Refused(f"'{path}' is a folder; name a file")
        return relative(path)

    def lines(self, file: str) -> list[str]:
        """A listed file's lines, provided that its bytes are still those that were listed."""
        data = _text_bytes(self.root / file) if is_plain_file(self.root / file) else None
        if data is None or sha256(data) != self.files[file]:
            raise self._changed(file)
        return _decoded(data).removesuffix("\n").split("\n")

    @cached_property
    def line_count(self) -> int:
        return sum(len(self.lines(file)) for file in self.files)

    def require_unchanged(self) -> None:
        now = Repository.scan(self.root, self.scopes).files
        if changed := sorted(file for file in {*now, *self.files} if now.get(file) != self.files.get(file)):
            raise self._changed(changed[0])

    def _changed(self, file: str) -> NotJudged:
        return NotJudged(
            f"The case's repository changed during the run ({file}). Restore it: an investigator may only read."
        )


def relative(path: str) -> str:
    """A path in the one spelling that the list of files uses."""
    parsed = PurePosixPath(path.strip().replace("\\", "/"))
    if parsed.is_absolute() or PureWindowsPath(path).drive:
        raise Refused(f"'{path}' is an absolute path; write it from the top of the repository")
    if ".." in parsed.parts:
        raise Refused(f"'{path}' holds '..', which is not allowed")
    return str(parsed)


def in_scope(path: str, scopes: Sequence[str]) -> bool:
    return any(_within(path, scope) for scope in scopes)


def is_plain_file(file: Path) -> bool:
    """A link is never followed, wherever it leads."""
    return not file.is_symlink() and file.is_file()


def _within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def _text_bytes(file: Path) -> bytes | None:
    """None for a file that is too large, or is not text."""
    try:
        if file.stat().st_size > FILE_BYTES:
            return None
        data = file.read_bytes()
    except OSError as error:
        raise InputError(
            f"cannot read it ({why(error)})", file=file, remedy="Check its permissions."
        ) from None
    try:
        _decoded(data)
    except InputError:
        return None
    return data


@lru_cache(maxsize=64)  # each search reads every file again, and finding an encoding is slow
def _decoded(data: bytes) -> str:
    return decode(data, "")
