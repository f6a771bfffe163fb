"""`.agenteval/`: runs, trials and the cache. It lies in an untrusted tree, so tracked files are ignored."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from agenteval.core.errors import InputError, StorageError
from agenteval.core.secrets import redact, redact_json
from agenteval.files import git
from agenteval.files.text import pieces_of, why, write_text

STORE = ".agenteval"
TRIAL_LIFETIME = 14 * 86_400  # seconds


class Store:
    """With `required`, a failed write raises StorageError. Without, the run goes on and `fault` says why."""

    def __init__(self, root: Path, secrets: tuple[str, ...] = (), *, required: bool = True) -> None:
        self.root = root
        self.path = root / STORE
        self.secrets = secrets
        self.required = required
        self.fault: str | None = None
        self._linked = any((self.path / part).is_symlink() for part in ("", "runs", "cache", "trials"))

    def create(self) -> bool:
        if self._linked:
            return self.failed(OSError("it holds a symbolic link; remove the link"))
        return (self.path / ".gitignore").is_file() or self.write(self.path / ".gitignore", "*\n")

    def write(self, path: Path, text: str | Iterable[str]) -> bool:
        if self._linked:
            return False
        clean = redact_json if path.suffix == ".json" else redact
        try:
            write_text(path, (clean(piece, self.secrets) for piece in pieces_of(text)))
        except OSError as error:
            return self.failed(error)
        return True

    def failed(self, error: OSError) -> bool:
        self.fault = self.fault or (
            f"Evidence could not be written under {self.path} ({why(error)}). "
            "Free some space or make the folder writable."
        )
        if self.required:
            raise StorageError(self.fault) from None
        return False

    def trusts(self, path: Path) -> bool:
        """Whether a file here can be ours: neither it nor a folder above it came with the repository."""
        if self._linked or self._tracked is None:
            return False
        if not self._tracked:
            return True
        relative = path.relative_to(self.root)
        return self._tracked.isdisjoint(part.as_posix().lower() for part in (relative, *relative.parents))

    def runs(self) -> list[Path]:
        """Run folders, newest first."""
        try:
            return sorted((self.path / "runs").iterdir(), key=str, reverse=True)
        except OSError:
            return []

    @cached_property
    def _tracked(self) -> frozenset[str] | None:
        try:
            return frozenset(name.lower() for name in git.tracked(self.root, STORE))
        except InputError:
            return None  # git cannot say, so nothing is trusted
