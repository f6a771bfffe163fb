"""The instruction files that a subject is given besides the thing under test. Both sides get the same ones."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from agenteval.files.contents import Files
from agenteval.files.source import PathKind, Source
from agenteval.library.index import Library
from agenteval.library.instruction_files import (
    INSTRUCTION_FILES,
    InstructionFile,
    paths_apply,
    read_instruction_files,
    subject_of,
)


def in_workspace(files: Files, names: Sequence[str] = INSTRUCTION_FILES) -> list[InstructionFile]:
    """Those at the root of a workspace. AGENTS.md is read only where there is no CLAUDE.md."""
    if not any(name in files or f".claude/{name}" in files for name in names) and not any(
        name.startswith(".claude/rules/") for name in files
    ):
        return []
    source = _InMemory(files)
    found = (read_instruction_files(source, name, lambda _: True)[0] for name in names)
    return applying(next(filter(None, found), []), files)


@lru_cache(maxsize=8)
def in_repository(library: Library, project: str) -> list[InstructionFile]:
    """Those of the repository's root, then those of the folder `project` that holds a `.claude`."""
    files: list[InstructionFile] = []
    for folder in dict.fromkeys(["", project]):
        names = (posixpath.join(folder, name) for name in INSTRUCTION_FILES)
        found = (read_instruction_files(library.source, name, library.shows)[0] for name in names)
        files += next(filter(None, found), [])
    return files


def applying(files: Sequence[InstructionFile], workspace: Collection[str]) -> list[InstructionFile]:
    """Without the rules whose `paths:` fit no file of the workspace."""
    return [each for each in files if paths_apply(each.name, each.paths, workspace)]


def own_places(source: Source, files: Sequence[InstructionFile]) -> set[str]:
    """Where a copy of the repository holds these instructions. A file such as an imported README is not theirs."""
    own = {each.name for each in files if subject_of(each.name) or ".claude" in each.name.split("/")}
    targets = {real for name in own if (real := source.real(name))}
    beside = (posixpath.join(posixpath.dirname(name), each) for name in own for each in INSTRUCTION_FILES)
    return own | targets | {name for name in beside if source.real(name) in targets}


class _InMemory(Source):
    root = Path("/workspace")

    def __init__(self, files: Files) -> None:
        self._files = files

    def _kind(self, real: str) -> PathKind | None:
        return "file" if real in self._files else "folder" if self._children(real) else None

    def _children(self, real: str) -> Mapping[str, PathKind]:
        start = posixpath.join(real, "")
        below = (name.removeprefix(start).partition("/") for name in self._files if name.startswith(start))
        return {child: "folder" if slash else "file" for child, slash, _ in below}

    def _content(self, real: str, most: int) -> bytes:
        return self._files[real].data[:most]

    def _target(self, real: str) -> str:
        raise AssertionError("a workspace holds no link")

    def _executable(self, real: str) -> bool:
        return self._files[real].executable
