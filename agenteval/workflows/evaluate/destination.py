"""Where a piece of work goes: the file that holds each round's text, and the folder that commands run in."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.records import digest
from agenteval.files.process import Finished, run_process
from agenteval.files.text import read_text, why
from agenteval.runs.scope import Scope


@dataclass(frozen=True)
class Destination:
    """`file`, if there is one, holds each round's text while it is checked."""

    folder: Path
    file: Path | None = None

    async def run(
        self, scope: Scope, command: str, stdin: str, variables: dict[str, str], *, merge_stderr: bool = False
    ) -> Finished:
        env = {**os.environ, **{f"AGENTEVAL_{name}": value for name, value in variables.items()}}
        timeout = scope.config.settings.timeout
        try:
            return await run_process(
                command, cwd=self.folder, timeout=timeout, stdin=stdin, env=env, merge_stderr=merge_stderr
            )
        except (OSError, ValueError) as error:
            raise NotJudged(f"`{command}` could not be started ({why(error)}).") from None

    def read(self) -> str | None:
        return read_text(self.file) if self.file and self.file.exists() else None

    def write(self, scope: Scope, text: str) -> None:
        """Put the text in the file, keeping whatever that replaces."""
        if not self.file:
            return
        held = self._keep(scope)
        if held is None or held.rstrip("\n") != text.rstrip("\n"):
            ending = "\r\n" if held and b"\r\n" in self.file.read_bytes() else "\n"
            self._write((text.removesuffix("\n") + "\n").replace("\n", ending).encode("utf-8", "replace"))

    @contextmanager
    def restored_unless_accepted(self, scope: Scope) -> Iterator["FileEdit"]:
        """Unless the edit is marked accepted, the file ends as it began, whatever stopped the work."""
        self._keep(scope)
        before, edit = self._bytes(), FileEdit()
        try:
            yield edit
        finally:
            edit.changed = self._bytes() != before
            if edit.changed and not edit.accepted:
                with suppress(InputError, NotJudged):  # nothing may stand in the way of putting it back
                    self._keep(scope)
                self._write(before)

    def advance_mtime(self, since: float) -> None:
        """Python's bytecode cache takes two versions of one size and one second for the same file."""
        if self.file and self.file.exists() and int(self.file.stat().st_mtime) <= int(since):
            os.utime(self.file, (time.time(), int(since) + 1))

    def modified(self) -> float:
        return self.file.stat().st_mtime if self.file and self.file.exists() else 0.0

    def _bytes(self) -> bytes | None:
        return self.file.read_bytes() if self.file and self.file.exists() else None

    def _keep(self, scope: Scope) -> str | None:
        """The name holds a hash, so a resumed run cannot replace an earlier copy."""
        held = self.read()
        if self.file and held is not None:
            scope.keep(f"held-{digest(held)[:8]}-{self.file.name}.txt", held)
        return held

    def _write(self, data: bytes | None) -> None:
        """In place, so that the file keeps its permissions and its links."""
        assert self.file
        before = self.modified()
        try:
            if data is None:
                self.file.unlink(missing_ok=True)
            else:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                self.file.write_bytes(data)
                self.advance_mtime(before)
        except OSError as error:
            raise NotJudged(f"{self.file} could not be written ({why(error)}).") from None


@dataclass
class FileEdit:
    accepted: bool = False
    changed: bool = False


def writable(path: Path) -> Path:
    """Refuse, before anything is spent, a file whose content could not be kept or must not be touched."""
    if {".git", ".agenteval"} & {part.lower() for part in (*path.parts, *path.resolve().parts)}:
        raise InputError(
            "no output is written inside .git or .agenteval", file=path, remedy="Name another file."
        )
    if path.exists() and not path.is_file():
        raise InputError(
            "this is not a regular file", file=path, remedy="Name a file that can hold the output."
        )
    if path.exists():
        read_text(path)
    return path


def evidence_file(scope: Scope, name: str, text: str) -> str:
    """Keep a copy for a command to open, and return its path. The command is free to alter it."""
    return str((scope.run.folder or Path()) / (scope.keep(name, text) or ""))
