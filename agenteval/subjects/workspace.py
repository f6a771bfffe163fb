"""What a subject with tools starts from. It is held in memory, and laid out afresh for each trial."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from agenteval.core.errors import InputError
from agenteval.files.contents import Files, read_files
from agenteval.files.source import Source

SETUP_FILE = "agenteval-setup.sh"
_NEVER_COPIED = {".git", ".agenteval"}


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
