"""Installing a version of a subject: each of its files goes where a real agent program looks."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from operator import or_

from agenteval.core.errors import InputError
from agenteval.core.escape import file_name
from agenteval.core.messages import Request
from agenteval.files.contents import File, read_files
from agenteval.files.frontmatter import split_frontmatter
from agenteval.library.hidden import withheld_notes
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.plugins import MANIFEST
from agenteval.library.shared_files import OF_REPOSITORY, shared_files
from agenteval.library.version import Version
from agenteval.subjects.execution.scratch import HOME, WORKSPACE
from agenteval.subjects.installation import PLUGINS, STATE, Installation
from agenteval.subjects.installed_files import plugin_files, plugin_of, project_files, project_of
from agenteval.subjects.subject import Subject
from agenteval.subjects.workspace import Workspace

# All of a skill's frontmatter that bears on whether it is chosen.
_LISTING = ("description", "when_to_use", "paths", "disable-model-invocation")
_SHOWN = (f"{WORKSPACE}/", f"{HOME}/", f"{PLUGINS}/")
_KEY = re.compile(r"(?m)^([\w-]+)[ \t]*:.*\n(?:[ \t].*\n|- .*\n|\n)*")


def on_program(
    subject: Subject,
    runner: str,
    version: Version | None,
    *,
    installed: Installation | None = None,
    appended: str = "",
    tools: tuple[str, ...] = (),
) -> Subject:
    """The subject as a real program runs it: `version` is installed, and none of our prompt is sent.

    `appended` is added to the program's own system prompt, and `tools`, if any, narrow its own.
    """
    installed = installed or (install(runner, version) if version else Installation())
    return replace(
        subject,
        runner=runner,
        installed=installed,
        request=Request(appended, subject.message),
        workspace=subject.workspace or Workspace(),
        tools=tools,
        skills=(),
        preloaded=version.preloaded if version and installed.agent else (),
    )


def install(runner: str, version: Version) -> Installation:
    """The subject, with the rest of its plugin or of its .claude/. Raises InputError if a file cannot be read.

    An instruction file needs nothing installed, as it comes with the workspace.
    """
    if version.kind == "instructions":
        agents = (entry.file for entry in version.library.entries if project_of(entry) == "")
        return Installation(models=tuple(dict.fromkeys(_models(version.library, agents))))
    entry = version.instructions.entry if version.instructions else None
    return _install(runner, version.library, _entries(version), entry)


def install_without(runner: str, version: Version) -> Installation:
    """The rest of the subject's plugin or .claude/, and none of the subject's own files."""
    return _install_without(runner, version.library, _entries(version))


def withheld_from(version: Version) -> list[str]:
    """Notes on the subject's files that are hidden from it."""
    library = version.library
    return [note for each in _entries(version) for note in withheld_notes(each.name, library.withheld(each))]


def install_listing(version: Version) -> Installation:
    """For a trigger set: each listed skill with no body, so that only an edit to the list counts.

    The frontmatter stays as it was written, since it is the program that must be able to read it.
    """
    library, files, plugins = version.library, {}, set()
    neighbours = {each.qualified: each for each in map(library.entry_at, version.neighbours) if each}
    for skill in version.listed:
        entry = neighbours.get(skill.name) or library.entry_at(version.file)
        assert entry
        plugin, _, name = skill.name.rpartition(":")
        top = f"{PLUGINS}/{file_name(plugin)}" if plugin else STATE
        if plugin:
            plugins.add(top)
            files[f"{top}/{MANIFEST}"] = File(json.dumps({"name": plugin}).encode())
        files[f"{top}/skills/{file_name(name)}/SKILL.md"] = _listed(library, entry, name)
    return Installation(files, plugins=tuple(sorted(plugins)))


@lru_cache(maxsize=4096)
def _listed(library: Library, entry: LibraryEntry, name: str) -> File:
    text = library.source.read_text(entry.file)
    read = split_frontmatter(text)
    if not read.text("description"):  # the program then takes one from the body
        return File(text.encode())
    header = _without_keys(
        text.removesuffix(read.body), {key for key in _KEY.findall(read.header) if key not in _LISTING}
    )
    return File(header.replace("---\n", f"---\nname: {json.dumps(name)}\n", 1).encode())


def _entries(version: Version) -> tuple[LibraryEntry, ...]:
    if version.instructions and version.kind != "plugin":
        return version.instructions.entry, *version.instructions.preloaded
    found = filter(None, map(version.library.entry_at, version.files))
    return () if version.kind == "instructions" else tuple(dict.fromkeys(found))


# The cases of a suite share these, and come one after another.
@lru_cache(maxsize=64)
def _install(
    runner: str, library: Library, entries: tuple[LibraryEntry, ...], own: LibraryEntry | None
) -> Installation:
    whole = _homes(runner, library, entries)
    for entry in entries:
        folder, place = posixpath.dirname(entry.file), posixpath.dirname(_place(runner, library, entry))
        above = [name for key, name in shared_files(library, entry).items() if key.startswith(OF_REPOSITORY)]
        own_files = [] if _home(runner, library, entry) else library.folder_files(entry) or [entry.file]
        whole |= _copy(library, [*own_files, *above], folder, place)
    if own is None:
        return whole
    # The side says which model runs. Left in, this key would overrule it.
    place = _place(runner, library, own)
    text = library.source.read_text(own.file)
    if (bare := _without_keys(text, {"model"})) != text:
        whole = replace(whole, files={**whole.files, place: File(bare.encode())})
    names = _names(runner, library, own, place)
    return replace(whole, agent=names[-1]) if own.kind == "agent" else replace(whole, skill=names)


@lru_cache(maxsize=64)
def _install_without(runner: str, library: Library, entries: tuple[LibraryEntry, ...]) -> Installation:
    whole, own = _homes(runner, library, entries), set()
    for entry in entries:
        folder, file = posixpath.split(_place(runner, library, entry))
        own.add(f"{folder}/" if entry.kind == "skill" else f"{folder}/{file}/")
    files = {place: file for place, file in whole.files.items() if not f"{place}/".startswith(tuple(own))}
    return replace(whole, files=files, plugins=tuple(p for p in whole.plugins if f"{p}/{MANIFEST}" in files))


def _homes(runner: str, library: Library, entries: Iterable[LibraryEntry]) -> Installation:
    homes = dict.fromkeys(filter(None, (_home(runner, library, entry) for entry in entries)))
    return reduce(or_, (_around(library, *home) for home in homes), Installation())


def _home(runner: str, library: Library, entry: LibraryEntry) -> tuple[str, str] | None:
    """The plugin or project that is installed whole with the entry: its folder, and its place in the sandbox."""
    if runner != "claude-code":
        return None
    if (plugin := plugin_of(library, entry)) is not None:
        return plugin, f"{PLUGINS}/{file_name(library.plugins[plugin].name)}"
    return None if (project := project_of(entry)) is None else (project, WORKSPACE)


def _place(runner: str, library: Library, entry: LibraryEntry) -> str:
    """Where the entry's own file goes. A skill's text may name its files from the project's root."""
    if home := _home(runner, library, entry):
        return posixpath.join(home[1], entry.file.removeprefix(f"{home[0]}/"))
    if runner == "codex" and entry.file.startswith((".agents/skills/", ".codex/skills/")):
        return f"{WORKSPACE}/{entry.file}"
    folder = f"/{file_name(entry.name)}" if entry.kind == "skill" else ""
    return f"{STATE}/{entry.kind}s{folder}/{posixpath.basename(entry.file)}"


def _names(runner: str, library: Library, entry: LibraryEntry, place: str) -> tuple[str, ...]:
    """Claude Code knows a skill by its folder, a command by its path, and an agent by its `name`."""
    if runner == "codex":
        return entry.name, entry.qualified
    home = _home(runner, library, entry)
    prefix = [library.plugins[home[0]].name] if home and home[1] != WORKSPACE else []
    *folders, stem = place.removesuffix(".md").split("/")
    if entry.kind == "skill":
        is_root = home and posixpath.dirname(place) == home[1]
        first = [entry.name if is_root else folders[-1]]
    else:
        top = f"{entry.kind}s"
        inner = folders[len(folders) - folders[::-1].index(top) :] if top in folders else []
        first = [*inner, stem] if entry.kind == "command" else [*(inner if prefix else []), entry.name]
    known = ":".join([*prefix, *first])
    return (known,) if entry.kind == "agent" else (known, ":".join([*prefix, entry.name]), entry.name)


@lru_cache(maxsize=16)
def _around(library: Library, folder: str, place: str) -> Installation:
    if place == WORKSPACE:
        return _copy(library, project_files(library, folder), folder, place)
    copied = _copy(library, plugin_files(library, folder), folder, place)
    # A plugin may be described only by its marketplace, or only by its folder's name.
    plugin = library.plugins[folder]
    described = {
        key: value
        for key, value in plugin.manifest.items()
        if key not in ("source", "strict", "category", "tags")
    }
    manifest = File(json.dumps({**described, "name": plugin.name}).encode())
    return replace(copied, files={f"{place}/{MANIFEST}": manifest, **copied.files}, plugins=(place,))


def _copy(library: Library, names: Collection[str], folder: str, place: str) -> Installation:
    """Each file keeps its path from `folder`, unless that climbs out of what the sandbox shows."""
    files = {
        at: file
        for name, file in read_files(library.source, names).items()
        if (at := posixpath.normpath(f"{place}/{posixpath.relpath(f'/{name}', f'/{folder}')}")).startswith(
            _SHOWN
        )
    }
    return Installation(files, tuple(names), models=tuple(dict.fromkeys(_models(library, names))))


def _models(library: Library, names: Iterable[str]) -> Iterable[str]:
    for entry in filter(None, map(library.entry_at, names)):
        with suppress(InputError):  # the program cannot read it either
            yield from filter(None, [library.load(entry).model])


def _without_keys(text: str, keys: Collection[str]) -> str:
    """The text of a Markdown file, less these keys of its frontmatter."""
    header = split_frontmatter(text).header
    kept = _KEY.sub(lambda entry: "" if entry[1] in keys else entry[0], header)
    return text.replace(header, kept, 1)
