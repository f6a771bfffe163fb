"""The thing under test at one commit: a skill or agent, a skill's description, or a plugin's skills.

Every command loads its subjects here. An InputError's cause is worded to follow the subject's name.
"""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from agenteval.core.arguments import fill_arguments
from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files.paths import lineage
from agenteval.library.hidden import withheld_notes
from agenteval.library.index import Entry, Instructions, Library
from agenteval.library.plugin_files import PLUGIN_ROOT, shared_files, with_shared_files
from agenteval.library.skill import Skill, load_skill

SubjectKind = Literal["skill", "agent", "command", "plugin"]
DEFAULT_MODEL = "sonnet"  # for a subject that names none


@dataclass(frozen=True)
class Version:
    """One version of a subject, as read from `library`.

    `name`, `kind` and `file` say what gets the verdict. `files` and `fingerprint` say when it has changed.
    """

    library: Library
    name: str
    kind: SubjectKind
    file: str
    files: Sequence[str]
    fingerprint: str
    instructions: Instructions | None = None  # set if its text goes in the prompt
    own: Skill | None = None  # that text, ready to be sent
    preloaded: tuple[Skill, ...] = ()
    listed: tuple[Skill, ...] = ()  # offered by description, for the model to choose
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> str | None:
        return self.instructions.model if self.instructions else None

    @property
    def effort(self) -> str | None:
        return self.instructions.effort if self.instructions else None

    @property
    def tools(self) -> list[str] | None:
        """The only tools that it may have, or None if it does not narrow them."""
        return self.instructions.tools if self.instructions else None

    @property
    def disallowed_tools(self) -> list[str]:
        return self.instructions.disallowed_tools if self.instructions else []

    @property
    def missing(self) -> list[str]:
        """Why any skill that it preloads is left out."""
        return self.instructions.missing if self.instructions else []


def load_version(library: Library, subject: str | Entry, *, tools: bool, arguments: str = "") -> Version:
    """A skill, agent or command. With `tools`, the skills' folders are part of it."""
    loaded = library.load(subject)
    entry = loaded.entry
    own, *preloaded = (
        _skill(library, each) if tools else Skill(each.name, "", text)
        for each, text in {entry: loaded.text, **loaded.preloaded}.items()
    )
    notes = _left_out(library, entry.plugin_folder, [own, *preloaded]) if tools else []
    for each in (entry, *loaded.preloaded) if tools else ():
        notes += withheld_notes(each.name, library.withheld(each))
    if not tools and entry.kind != "agent" and own.commands:
        notes = [f"A case with no tools does not run the inline commands of {entry.file}: {own.commands[0]}"]
    return Version(
        library,
        library.name_of(entry) or entry.name,
        entry.kind,
        entry.file,
        *_identity(library, entry, tools),
        instructions=loaded,
        own=replace(own, text=fill_arguments(own.text, arguments)),
        preloaded=tuple(replace(each, text=fill_arguments(each.text, "")) for each in preloaded),
        notes=tuple(notes),
    )


def load_description(library: Library, subject: str | Entry, today: Library, file_today: str) -> Version:
    """A skill's description in a list of skills. It goes by today's name, among today's neighbours."""
    loaded = library.load(subject)
    entry = today.entry_at(file_today) or loaded.entry
    if entry.kind == "agent":
        raise InputError("is an agent, and only skills are listed", remedy="Name a skill in the trigger set.")
    if not is_listed(loaded):
        remedy = "Remove `disable-model-invocation`, or the trigger set."
        raise InputError("cannot be chosen by a model", remedy=remedy)
    listed = [Skill(entry.qualified, loaded.description, ""), *_neighbours(today, entry)]
    name, file = today.name_of(entry) or entry.name, loaded.entry.file
    ordered = tuple(sorted(listed, key=lambda skill: skill.name))
    return Version(library, name, entry.kind, file, [file], digest(loaded.description), listed=ordered)


def load_plugin(library: Library, name: str, folders: Sequence[str], message: str) -> Version:
    """The skills in these folders. If the user's `message` invokes one as `/name`, its text goes in the prompt."""
    entries = [each for folder in folders for each in _skills_in(library, folder)]
    if not entries:
        raise InputError("has no skill", remedy="Put the case in its plugin, or name that under `plugins:`.")
    parts = [_identity(library, entry, True) for entry in entries]
    files = [file for names, _ in parts for file in names]
    version = Version(library, name, "plugin", folders[0] or ".", files, digest([each for _, each in parts]))
    if len(entries) == 1:
        only = entries[0]
        version = replace(version, name=library.name_of(only) or only.name, kind=only.kind, file=only.file)
    command, _, arguments = message.replace("\n", " ", 1).partition(" ")
    listed = []
    for entry in entries:
        loaded, skill = library.load(entry), _skill(library, replace(entry, name=entry.qualified))
        if command in (f"/{entry.name}", f"/{entry.qualified}"):
            own = replace(skill, text=fill_arguments(skill.text, arguments))
            version = replace(version, instructions=loaded, own=own)
        elif is_listed(loaded):
            listed.append(skill)
    notes = [note for folder in folders for note in _left_out(library, folder, listed)]
    notes += [note for each in entries for note in withheld_notes(each.name, library.withheld(each))]
    return replace(version, listed=tuple(listed), notes=tuple(notes))


def is_listed(loaded: Instructions) -> bool:
    return loaded.frontmatter.text("disable-model-invocation").lower() != "true"


def _left_out(library: Library, folder: str | None, skills: list[Skill]) -> list[str]:
    """What a plugin has in real life, and not here."""
    if folder is None or not (plugin := library.plugins.get(folder)):
        return []
    parts = {"hooks": ("hooks", "hooks/hooks.json"), "MCP servers": ("mcpServers", ".mcp.json")}
    notes = [
        f"The {part} of the plugin {plugin.name} do not run."
        for part, (key, file) in parts.items()
        if plugin.manifest.get(key) or library.source.is_file(posixpath.join(folder, file))
    ]
    notes += [
        f"{skill.name} uses ${{CLAUDE_PLUGIN_ROOT}}, which works only in a skill, with a path after it."
        for skill in skills
        if PLUGIN_ROOT.search(skill.text)
    ]
    return notes


# The cases of a suite share these, and come one after another.
@lru_cache(maxsize=256)
def _identity(library: Library, entry: Entry, tools: bool) -> tuple[list[str], str]:
    files, fingerprint = library.files_of(entry, tools), library.fingerprint(entry, tools)
    if tools and (shared := shared_files(library, entry)):
        return list(dict.fromkeys(files + shared)), digest([fingerprint, dict(_skill(library, entry).files)])
    return files, fingerprint


@lru_cache(maxsize=256)
def _skill(library: Library, entry: Entry) -> Skill:
    try:
        return with_shared_files(library, entry, load_skill(library, entry))
    except InputError as error:
        raise InputError(f"cannot be given {error.file}: {error.cause}", remedy=error.remedy) from None


@lru_cache(maxsize=8)
def _neighbours(library: Library, entry: Entry) -> list[Skill]:
    found = []
    for each in library.neighbours(entry):
        with suppress(InputError):  # a skill that cannot be read is not listed in real life either
            loaded = library.load(each)
            found += [Skill(each.qualified, loaded.description, "")] if is_listed(loaded) else []
    return found


@lru_cache(maxsize=8)
def _skills_in(library: Library, folder: str) -> list[Entry]:
    """A plugin's skills and commands, or those below a plain folder. Of several copies, the first."""
    found: dict[str, Entry] = {}
    for listed in library.entries:
        entry = library.entry_at(library.source.real(listed.file) or "") or listed  # .claude/ may link to it
        inside = entry.plugin_folder == folder if folder in library.plugins else folder in lineage(entry.file)
        if inside and entry.kind != "agent":
            found.setdefault(entry.qualified, entry)
    return list(found.values())
