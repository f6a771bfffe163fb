"""What a subject with tools starts from. It is held in memory, and laid out afresh for each trial."""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.source import Source
from agenteval.subjects import caps

SETUP_FILE = "agenteval-setup.sh"
_NEVER_COPIED = {".git", ".agenteval"}


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @cached_property
    def _hash(self) -> str:
        return sha256(self.data).hexdigest()

    def identity(self) -> tuple[str, bool]:
        return self._hash, self.executable


Files = Mapping[str, File]


@dataclass(frozen=True)
class Workspace:
    """`files` go in /workspace, and each of `folders` in /folders/NAME, to be read only.

    `setup` is a bash script that runs first, in the sandbox. `setup_files` are in /setup until it ends.
    `env` is added to the environment of commands. The transcript holds the `watched` files even if unchanged.
    """

    files: Files = field(default_factory=dict)
    setup: str = ""
    setup_files: Files = field(default_factory=dict)
    folders: Mapping[str, Files] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    watched: tuple[str, ...] = ()


def read_files(source: Source, names: Iterable[str], under: str = "") -> dict[str, File]:
    """Those files of the source, by their paths from the folder `under`."""
    names, files, size = list(names), {}, 0
    for name in names:
        data = source.read_bytes(name)
        size += len(data)
        if len(data) > limits.FILE_BYTES:
            cause = f"it is over the limit of {limits.FILE_BYTES / 1e6:g} MB for a file in a workspace"
            raise InputError(cause, file=name, remedy="Leave it out, or have a set-up script make it.")
        if size > caps.WORKSPACE_BYTES or len(names) > caps.WORKSPACE_FILES:
            cause = f"it is over the limit for a workspace, {caps.WORKSPACE_SIZE}"
            raise InputError(cause, file=under or ".", remedy="Keep only what the case needs.")
        files[name.removeprefix(f"{under}/")] = File(data, source.is_executable(name))
    return files


def read_fixture(source: Source, folder: str, hidden: Collection[str] = ()) -> Workspace:
    """A workspace that copies a folder, less the `hidden` files and folders, which are named from the root."""
    folder = _plain(folder)
    if not source.is_folder(folder):
        raise InputError(
            "no such folder", file=folder, remedy="Name the folder that the subject starts from."
        )
    # A fixture may itself lie in a hidden folder, such as that of the scenarios.
    secret = tuple(f"{name}/" for name in map(_plain, hidden) if not f"{folder}/".startswith(f"{name}/"))
    script = posixpath.join(folder, SETUP_FILE)
    names = [
        name
        for name in source.files(folder)
        if name != script
        and not any(
            f"{stop}/".startswith(secret) or _NEVER_COPIED.intersection(stop.split("/"))
            for stop in source.route(name)
        )
    ]
    return Workspace(
        read_files(source, names, folder), source.read_text(script) if source.is_file(script) else ""
    )


def _plain(name: str) -> str:
    name = posixpath.normpath(name)
    return "" if name == "." else name
