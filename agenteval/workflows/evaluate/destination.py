"""Where a piece of work goes: the file that holds each round's text, and the folder that commands run in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.records import digest
from agenteval.files.process import Finished, run_process
from agenteval.files.text import read_text, why
from agenteval.runs.scope import Scope
from agenteval.workflows.evaluate.undo import Undo


@dataclass(frozen=True)
class Destination:
    """`file`, if there is one, holds each round's text while it is checked. It is written only during an edit."""

    folder: Path
    file: Path | None = None
    undo: Undo | None = None

    async def run(
        self, scope: Scope, command: str, stdin: str, variables: dict[str, str], *, merge_stderr: bool = False
    ) -> Finished:
        env = {**os.environ, **{f"AGENTEVAL_{name}": value for name, value in variables.items()}}
        timeout = scope.config.settings.timeout
        if self.undo:
            self.undo.command_started()
        try:
            done = await run_process(
                command, cwd=self.folder, timeout=timeout, stdin=stdin, env=env, merge_stderr=merge_stderr
            )
        except (OSError, ValueError) as error:
            raise NotJudged(f"`{command}` could not be started ({why(error)}).") from None
        if self.undo:
            self.undo.command_ended()
        return done

    def read(self) -> str | None:
        return read_text(self.file) if self.file and self.file.exists() else None

    def write(self, scope: Scope, text: str) -> None:
        """Put the text in the file, keeping whatever that replaces."""
        if not self.file:
            return
        assert self.undo
        held = self._keep(scope)
        if held is None or held.rstrip("\n") != text.rstrip("\n"):
            ending = "\r\n" if held and b"\r\n" in self.file.read_bytes() else "\n"
            self.undo.write((text.removesuffix("\n") + "\n").replace("\n", ending).encode("utf-8", "replace"))

    @contextmanager
    def restored_unless_accepted(self, scope: Scope) -> Iterator["FileEdit"]:
        """Unless the edit is marked accepted, the file ends as it began, whatever stopped the work."""
        if not self.file:
            yield FileEdit(self)
            return
        self._keep(scope)
        undo = Undo(scope.run.store, self.file)
        undo.begin()
        edit = FileEdit(replace(self, undo=undo))
        try:
            yield edit
        finally:
            with suppress(InputError, NotJudged, OSError):  # nothing may stand in the way of putting it back
                edit.changed = undo.changed
                if not edit.accepted:
                    self._keep(scope)
            undo.end(keep=edit.accepted)

    def _keep(self, scope: Scope) -> str | None:
        """The name holds a hash, so a resumed run cannot replace an earlier copy."""
        held = self.read()
        if self.file and held is not None:
            scope.keep(f"held-{digest(held)[:8]}-{self.file.name}.txt", held)
        return held


@dataclass
class FileEdit:
    destination: Destination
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
