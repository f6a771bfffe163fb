"""Texts that items keep in files of their own, so that several can share a long one."""

from pathlib import Path

from agenteval.core.errors import InputError
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.paths import inside
from agenteval.files.text import read_text
from agenteval.files.yamlfile import read_yaml

FILE_COLUMNS = ("text_file", "transcript_file")


class Texts:
    """A reader of the files that items name. None may lie outside the folder, since its text is sent to a judge."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._read: dict[tuple[str, str], tuple[str, Transcript | None]] = {}

    def read(self, column: str, name: str) -> tuple[str, Transcript | None]:
        if (column, name) not in self._read:
            path = self._path(name)
            found = (read_text(path).strip(), None) if column != "transcript_file" else _transcript(path)
            self._read[column, name] = found
        return self._read[column, name]

    def _path(self, name: str) -> Path:
        try:
            return inside(self._folder, name.replace("\\", "/"))
        except InputError:
            raise InputError(
                "it is not among the files beside the labels", remedy="Keep it in their folder, or below it."
            ) from None


def _transcript(path: Path) -> tuple[str, Transcript]:
    transcript = read_yaml(path).validate(Transcript)
    if not (transcript.calls or transcript.files or transcript.last_message):
        raise InputError("this is not a transcript", remedy="Give it `calls`, `files` or `last_message`.")
    return transcript_text(transcript), transcript
