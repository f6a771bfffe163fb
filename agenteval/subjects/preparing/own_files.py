"""Which files of a case's workspace are the subject's own, so that each side must get its version or none."""

import posixpath
from collections.abc import Iterator

from agenteval.cases.case import EvalCase, Fixture
from agenteval.files.paths import lineage
from agenteval.files.source import Source
from agenteval.library.version import Version
from agenteval.subjects.workspace import SETUP_FILE

_STANDARD_FOLDERS = ("scripts", "references")


def copied(case: EvalCase) -> list[tuple[str, str]]:
    """Each file or folder that the workspace copies: its place there, and its name from the root."""
    fixture = case.fixture or Fixture()
    return [*([] if fixture.folder is None else [("", fixture.folder)]), *fixture.files.items()]


def own_files(case: EvalCase, source: Source, version: Version, today: Version) -> dict[str, str]:
    """The names of this version's files in `source`, by their place in the workspace."""
    parts = set(map(source.real, version.files)) - {None, source.real(case.file)}
    text = "\n".join(each for known in (version, today) for each in _texts(known))
    folders = [source.real(each) or "" for each in _folders(version)]
    found = {}
    for place, given in copied(case):
        top = _as_in(version, today, given)
        for at, name in _files(source, place, top):
            if source.real(name) in parts and not _is_input(source, top, name, folders, text):
                found[at] = name
    written = [SETUP_FILE, *(case.fixture.texts if case.fixture else ())]
    return {at: name for at, name in found.items() if at not in written}


def _is_input(source: Source, top: str, name: str, folders: list[str], text: str) -> bool:
    """Test data may be kept in a skill's folder too. It is what the skill's text does not point to."""
    top, name = source.real(top) or "", source.real(name) or ""
    folder = next((each for each in folders if each in lineage(top)[1:] and each != top), None)
    if folder is None:
        return False
    top, name = (each.removeprefix(f"{folder}/") for each in (top, name))
    is_standard = name == "SKILL.md" or name.partition("/")[0] in _STANDARD_FOLDERS
    return not (is_standard or name in text or f"{top}/" in text)


def _as_in(version: Version, today: Version, name: str) -> str:
    """Where a path inside today's skill is in this version, whose folder may have had another name."""
    name = "" if name == "." else name
    then, now = (each.instructions.folder if each.instructions else None for each in (version, today))
    if then is None or now is None or then == now or now not in lineage(name):
        return name
    return posixpath.join(then, name.removeprefix(now).lstrip("/")).rstrip("/")


def _files(source: Source, place: str, top: str) -> Iterator[tuple[str, str]]:
    if source.is_file(top):
        yield place, top
    for name in source.files(top):
        yield posixpath.join(place, name.removeprefix(f"{top}/")), name


def _texts(version: Version) -> list[str]:
    loaded = version.instructions
    return [loaded.text, *loaded.preloaded.values()] if loaded else []


def _folders(version: Version) -> list[str]:
    loaded = version.instructions
    entries = [loaded.entry, *loaded.preloaded] if loaded else []
    return [each.folder for each in entries if each.folder is not None]
