"""What a subject with tools starts from. It is held in memory, and laid out afresh for each trial."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from agenteval.core.errors import InputError
from agenteval.files.contents import Files, read_files
from agenteval.files.source import Source
from agenteval.library.hidden import Hidden, Reason

SETUP_FILE = "agenteval-setup.sh"


@dataclass(frozen=True)
class Workspace:
    """The files and variables that a trial with tools starts from.

    `files` go in /workspace, and each of `folders` in /folders/NAME, to be read only.
    `setup` is a bash script that runs first, in the sandbox. `setup_files` are in /setup until it ends.
    `env` is added to the environment of commands. The transcript holds the `watched` files even if unchanged.
    """

    files: Files = field(default_factory=dict)
    setup: str = ""
    setup_files: Files = field(default_factory=dict)
    folders: Mapping[str, Files] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    watched: tuple[str, ...] = ()


def read_fixture(
    hidden: Hidden, folder: str, left_out: Collection[str] = ()
) -> tuple[Workspace, dict[str, Reason]]:
    """A workspace that copies a folder, and what was withheld from it."""
    source, folder = hidden.source, "" if (plain := posixpath.normpath(folder)) == "." else plain
    if not source.is_folder(folder):
        raise InputError(
            "no such folder", file=folder, remedy="Name the folder that the subject starts from."
        )
    script, listing = posixpath.join(folder, SETUP_FILE), hidden.below(folder)
    names = [name for name in listing.shown if name != script and name not in left_out]
    setup = source.read_text(script) if source.is_file(script) else ""
    return Workspace(read_once(source, tuple(names), folder), setup), listing.withheld


@lru_cache(maxsize=32)
def read_once(source: Source, names: tuple[str, ...], under: str = "") -> Files:
    """Like `read_files`, but cases that share a fixture share its files in memory."""
    return read_files(source, names, under)
