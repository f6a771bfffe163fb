"""The files that a skill reaches through ${CLAUDE_PLUGIN_ROOT}, such as scripts that its plugin's skills share."""

import posixpath
import re
from dataclasses import replace

from agenteval.files.contents import read_files
from agenteval.files.paths import lineage
from agenteval.library.index import Entry, Library
from agenteval.library.skill import Skill

PLUGIN_ROOT = re.compile(r"\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b")
SHARED = "_plugin"  # where they appear in the skill's folder

_PATH = re.compile(rf"""(?:{PLUGIN_ROOT.pattern})(?P<quote>"?)/(?P<path>[\w./-]*+)""")


def shared_files(library: Library, entry: Entry) -> list[str]:
    """Each of the plugin's top folders that the text points into, whole, since a script needs its neighbours."""
    root = entry.plugin_folder
    if root is None or entry.kind == "agent":
        return []
    tops = set()
    for found in _PATH.finditer(library.load(entry).text):
        if _within_skill(entry, found["path"]) is None:
            parts = found["path"].rstrip(".").split("/")
            tops.add(posixpath.join(root, *parts[: 2 if parts[0] == "skills" else 1]))
    as_one_skill = replace(entry, kind="skill", file=posixpath.join(root, "SKILL.md"))
    readable = filter(library.source.is_file, library.folder_files(as_one_skill) if tops else [])
    return [name for name in readable if not tops.isdisjoint(lineage(name))]


def with_shared_files(library: Library, entry: Entry, skill: Skill) -> Skill:
    """The skill with those files, and with its paths leading to them."""
    if entry.plugin_folder is None or entry.kind == "agent":
        return skill
    shared = read_files(library.source, shared_files(library, entry), entry.plugin_folder)

    def placed(found: re.Match[str]) -> str:
        own = _within_skill(entry, found["path"])
        return skill.path + found["quote"] + (f"/{SHARED}/{found['path']}" if own is None else own)

    files = {**skill.files, **{f"{SHARED}/{name}": file for name, file in shared.items()}}
    return replace(skill, text=_PATH.sub(placed, skill.text), files=files)


def _within_skill(entry: Entry, path: str) -> str | None:
    """What follows the skill's own folder in a path from the plugin's, if it lies there."""
    if entry.folder is None:
        return None
    whole = posixpath.join("/", entry.plugin_folder or "", path)
    own = f"/{entry.folder}".rstrip("/")
    return whole.removeprefix(own) if f"{whole}/".startswith(f"{own}/") else None
