"""Where a piece of work goes: the file that holds each round's text, and the folder that commands run in."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.records import digest
from agenteval.core.secrets import redact
from agenteval.files.process import Finished, run_process
from agenteval.files.text import encoding_of, read_text, why
from agenteval.runs.scope import Scope
from agenteval.workflows.evaluate.undo import Undo

EDITED = "Something else edited the file under review during the run. Run this again."


@dataclass(frozen=True)
class Destination:
    """The folder that commands run in, and the file, if any, that holds each round's text while it is checked."""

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
        if self.undo.edited:
            raise NotJudged(EDITED)
        held = self._keep(scope)
        if held is None or held.rstrip("\n") != text.rstrip("\n"):
            _refuse_redacted(text, held or "", scope.config.secrets)
            self.undo.write(_saved_like(self.file, text.removesuffix("\n") + "\n"))

    def holds(self, text: str) -> bool:
        """Whether the file holds this text, or there is no file."""
        held = self.read()
        return held is None or held.rstrip("\n") == text.rstrip("\n")

    @contextmanager
    def restored_unless_accepted(self, scope: Scope) -> Iterator["FileEdit"]:
        """Unless the edit is marked accepted, the file ends as it began, whatever stopped the work.

        The exception is an edit that someone else made meanwhile, which is never undone.
        """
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
            by_another = False
            with suppress(InputError, NotJudged, OSError):  # nothing may stand in the way of putting it back
                by_another = undo.edited
                edit.changed = undo.changed and not by_another
                if not edit.accepted:
                    self._keep(scope)
            if by_another:
                edit.original = undo.keep_edit()
            else:
                undo.end(keep=edit.accepted)

    def _keep(self, scope: Scope) -> str | None:
        """Copy the file's text to the evidence, under a name with its hash so that no earlier copy is replaced."""
        held = self.read()
        if self.file and held is not None:
            scope.keep(f"held-{digest(held)[:8]}-{self.file.name}.txt", held)
        return held


@dataclass
class FileEdit:
    destination: Destination
    accepted: bool = False
    changed: bool = False
    original: str | None = None  # where it is kept, if someone else's edit stands in the file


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


@contextmanager
def copies(**texts: str | bytes) -> Iterator[dict[str, str]]:
    """Temporary files with these texts, for a command. The evidence would not do, since its secrets are redacted."""
    with tempfile.TemporaryDirectory(prefix="agenteval-", ignore_cleanup_errors=True) as folder:
        paths = {name: Path(folder, f"{name.lower()}.txt") for name in texts}
        for name, text in texts.items():
            paths[name].write_bytes(text.encode("utf-8", "replace") if isinstance(text, str) else text)
        yield {name: str(path) for name, path in paths.items()}


def _refuse_redacted(text: str, held: str, secrets: tuple[str, ...]) -> None:
    """Keys are blanked in a model's reply and in the journal, and that must not reach the user's file."""
    blanks = (redact(secret, secrets) for secret in secrets if secret in held)
    if any(blank in text and blank not in held for blank in blanks):
        raise NotJudged(
            "The file holds the value of a key in your environment, and the revision has it blanked out. "
            "Take the key out of the file."
        )


def _saved_like(file: Path, text: str) -> bytes:
    """The text in the file's present encoding, with the line ends that most of its lines have."""
    data = file.read_bytes() if file.exists() else b""
    encoding = "utf-8" if data.isascii() and b"\0" not in data else encoding_of(data)
    held = data.decode(encoding)
    if held.count("\r\n") * 2 > held.count("\n"):
        text = text.replace("\n", "\r\n")
    try:
        return text.encode("utf-8", "replace").decode().encode(encoding)
    except UnicodeEncodeError as error:
        raise NotJudged(
            f"The revision holds '{error.object[error.start]}', which {file.name} cannot hold in {encoding}. "
            "Save the file as UTF-8."
        ) from None
