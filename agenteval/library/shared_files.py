"""The files that a skill reaches outside its folder, through `../` or ${CLAUDE_PLUGIN_ROOT}."""

import posixpath
import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from agenteval.core import limits
from agenteval.core.errors import InputError
from agenteval.files.contents import File, read_files
from agenteval.files.paths import lineage
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.skill import Skill

PLUGIN_ROOT = re.compile(r"\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b")
# Where they appear in the skill's folder.
OF_PLUGIN, OF_REPOSITORY = "_plugin", "_repository"

_PATH = re.compile(rf"""(?:{PLUGIN_ROOT.pattern})(?P<quote>"?)/(?P<path>[\w./-]*+)""")
_UPWARD = re.compile(r"(?:(?<![\w./-])|(?<=SKILL_DIR\}/)|(?<=SKILL_DIR/))\.\./[\w./-]*+")


def side_files(library: Library, entry: LibraryEntry) -> dict[str, str]:
    """The files that a skill can read besides its SKILL.md, by their places in its folder."""
    own = (name for name in library.folder_files(entry) if name != entry.file)
    return {name.removeprefix(f"{entry.folder}/"): name for name in own} | shared_files(library, entry)


@lru_cache(maxsize=256)
def shared_files(library: Library, entry: LibraryEntry) -> dict[str, str]:
    """Those of its side files that lie outside its folder."""
    found = {f"{OF_REPOSITORY}/{name}": name for name in _above(library, entry)}
    inside = (name.removeprefix(f"{entry.plugin_folder}/") for name in _in_plugin(library, entry))
    return found | {f"{OF_PLUGIN}/{name}": posixpath.join(entry.plugin_folder or "", name) for name in inside}


def with_shared_files(library: Library, entry: LibraryEntry, skill: Skill) -> Skill:
    """The skill with those files, and with its paths leading to them."""
    if entry.kind == "agent":
        return skill
    places = shared_files(library, entry)
    read = read_files(library.source, dict.fromkeys(places.values()))
    reached = {
        each for place, name in places.items() if place.startswith(OF_REPOSITORY) for each in lineage(name)
    }

    def from_plugin(found: re.Match[str]) -> str:
        own = _within_skill(entry, found["path"])
        return skill.path + found["quote"] + (f"/{OF_PLUGIN}/{found['path']}" if own is None else own)

    def from_above(text: str, file: str) -> str:
        def placed(found: re.Match[str]) -> str:
            path = found[0].rstrip("./")
            if (target := _target(library, entry, file, path)) is None or target not in reached:
                return found[0]
            start = "" if text[found.start() - 1 : found.start()] == "/" else f"{skill.path}/"
            return f"{start}{OF_REPOSITORY}/{target}{found[0][len(path) :]}"

        return _UPWARD.sub(placed, text)

    files = {**skill.files, **{place: read[name] for place, name in places.items()}}
    for place, file in skill.files.items() if reached else ():
        if place.endswith(".md"):
            text = from_above(file.data.decode(errors="surrogateescape"), f"{entry.folder}/{place}")
            files[place] = File(text.encode(errors="surrogateescape"), file.executable)
    text = from_above(skill.text.replace(f"{skill.path}/../", "../"), entry.file)
    return replace(
        skill, text=text if entry.plugin_folder is None else _PATH.sub(from_plugin, text), files=files
    )


def _above(library: Library, entry: LibraryEntry) -> list[str]:
    """The files and folders that the skill's Markdown names with `../`, and those that they name in turn."""
    source, found = library.source, dict[str, None]()
    pending = [name for name in library.folder_files(entry) if name.endswith(".md")] if entry.folder else []
    for file in pending:
        with suppress(InputError):
            for path in dict.fromkeys(_UPWARD.findall(source.read_text(file, limits.MARKDOWN_BYTES))):
                if target := _target(library, entry, file, path.rstrip("./")):
                    names = library.hidden.below(target).shown if source.is_folder(target) else [target]
                    new = [name for name in names if name not in found and library.shows(name)]
                    found |= dict.fromkeys(new)
                    # Another skill's references are its own. To follow them would take in a whole collection.
                    pending += [name for name in new if name.endswith(".md") and not library.entry_at(name)]
    return list(found)


def _target(library: Library, entry: LibraryEntry, file: str, path: str) -> str | None:
    """What a path names outside the skill, taken from the file that holds it or else from the skill's folder."""
    source = library.source
    own = source.real(entry.folder or "") or ""
    for start in (posixpath.dirname(file), entry.folder or ""):
        name = source.real(posixpath.join(start, path))
        if name is not None and (source.is_file(name) or source.is_folder(name)):
            return None if own in lineage(name) or name in lineage(own) else name
    return None


def _in_plugin(library: Library, entry: LibraryEntry) -> list[str]:
    """Each of the plugin's top folders that the text points into, whole, since a script needs its neighbours."""
    root = entry.plugin_folder
    if root is None or entry.kind == "agent":
        return []
    tops = set()
    for found in _PATH.finditer(library.load(entry).text):
        if _within_skill(entry, found["path"]) is None:
            parts = found["path"].rstrip(".").split("/")
            tops.add(posixpath.join(root, *parts[: 2 if parts[0] == "skills" else 1]))
    readable = library.hidden.below(root).shown if tops else []
    return [name for name in readable if not tops.isdisjoint(lineage(name)) and library.source.is_file(name)]


def _within_skill(entry: LibraryEntry, path: str) -> str | None:
    """What follows the skill's own folder in a path from the plugin's, if it lies there."""
    if entry.folder is None:
        return None
    whole = posixpath.join("/", entry.plugin_folder or "", path)
    own = f"/{entry.folder}".rstrip("/")
    return whole.removeprefix(own) if f"{whole}/".startswith(f"{own}/") else None
