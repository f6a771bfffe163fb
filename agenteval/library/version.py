"""The thing under test at one commit: a skill or agent, a skill's description, a plugin's skills, or CLAUDE.md.

Every command loads its subjects here. An InputError's cause is worded to follow the subject's name.
"""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files.paths import lineage
from agenteval.library.hidden import withheld_notes
from agenteval.library.identity import for_loop
from agenteval.library.index import Absent, Instructions, Library, LibraryEntry
from agenteval.library.instruction_files import InstructionFile, read_instruction_files
from agenteval.library.listing import LIST_CHARS, within_limit
from agenteval.library.shared_files import PLUGIN_ROOT, shared_files, with_shared_files
from agenteval.library.skill import Skill, argument_names, load_skill

SubjectKind = Literal["skill", "agent", "command", "plugin", "instructions"]
DEFAULT_MODEL = "sonnet"  # for a subject that names none

_NAME_ONLY = f"is listed by name only, because the list of skills is over {LIST_CHARS:,} characters."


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
    instruction_files: tuple[InstructionFile, ...] = ()  # if those are what is tested
    neighbours: tuple[str, ...] = ()  # the files of the other skills in `listed`, if only one is tested
    warnings: tuple[str, ...] = ()  # where a model gets something else than the author wrote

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


def load_version(
    library: Library, subject: str | LibraryEntry, *, tools: bool, arguments: str = ""
) -> Version:
    """A skill, agent or command. With `tools`, the skills' folders are part of it."""
    loaded = library.load(subject)
    entry = loaded.entry
    own, *preloaded = (
        _skill(library, each)
        if tools
        else Skill(each.name, "", text, argument_names=argument_names(library.load(each)))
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
        own=own if entry.kind == "agent" else own.called_with(arguments, loaded.effort),
        preloaded=tuple(each.called_with("", loaded.effort) for each in preloaded),
        notes=tuple(notes),
    )


def load_agent(library: Library, name: str, *, tools: bool) -> Version:
    """The agent or skill that --agent names. An error is a whole sentence."""
    try:
        return load_version(library, name, tools=tools)
    except InputError as error:
        remedy = (error.remedy or "").partition(" If it was removed")[0]
        raise InputError(f"the agent '{name}' {error.cause}", remedy=remedy) from None


def load_description(
    library: Library, subject: str | LibraryEntry, known_as: LibraryEntry | None = None
) -> Version:
    """A skill's description in the list of skills. It takes the name of `known_as`, if it was renamed since."""
    loaded = library.load(subject)
    entry, listed = loaded.entry, loaded.listed
    if entry.kind == "agent":
        raise InputError("is an agent, and only skills are listed", remedy="Name a skill in the trigger set.")
    if listed.description is None:
        remedy = f"Remove that key from {entry.file}, or remove the trigger set."
        raise InputError(f"cannot be chosen by a model: it {listed.fault}", remedy=remedy)
    return _in_list(library, entry, (known_as or entry).qualified)


def load_instruction_file(library: Library, name: str) -> Version:
    """A CLAUDE.md or an AGENTS.md, with its imports and rules."""
    try:
        files, faults = read_instruction_files(library.source, name, library.shows)
    except InputError as error:
        raise InputError(f"cannot be read from {error.file}: {error.cause}", remedy=error.remedy) from None
    if not files:
        raise Absent("is not in this repository", remedy="Write its path from the root, or remove this case.")
    return Version(
        library,
        name,
        "instructions",
        files[0].name,
        [each.name for each in files],
        digest([(each.text, each.paths) for each in files]),
        instruction_files=tuple(files),
        warnings=tuple(f"{name} is tested without {fault}." for fault in faults),
    )


def load_plugin(library: Library, name: str, folders: Sequence[str], message: str) -> Version:
    """The skills in these folders. If the user's `message` invokes one as `/name`, its text goes in the prompt."""
    entries = [each for folder in folders for each in _skills_in(library, folder)]
    if not entries:
        raise Absent("has no skill", remedy="Put the case in its plugin, or name that under `plugins:`.")
    parts = [_identity(library, entry, True) for entry in entries]
    files = [file for names, _ in parts for file in names]
    version = Version(library, name, "plugin", folders[0] or ".", files, digest([each for _, each in parts]))
    if len(entries) == 1:
        only = entries[0]
        version = replace(version, name=library.name_of(only) or only.name, kind=only.kind, file=only.file)
    command, _, arguments = message.replace("\n", " ", 1).partition(" ")
    listed, warnings = [], []
    for entry in entries:
        loaded, skill = library.load(entry), _skill(library, replace(entry, name=entry.qualified))
        if command in (f"/{entry.name}", f"/{entry.qualified}"):
            own = skill.called_with(arguments, loaded.effort)
            version = replace(version, instructions=loaded, own=own)
        elif loaded.listed.description is not None:
            listed.append(replace(skill, description=loaded.listed.description))
            warnings += [f"{entry.qualified} {loaded.listed.fault}."] if loaded.listed.fault else []
    fitted = within_limit({skill.name: skill.description for skill in listed})
    warnings += [f"{name} {_NAME_ONLY}" for name, description in fitted.items() if not description]
    listed = [replace(skill, description=fitted[skill.name]) for skill in listed]
    notes = [note for folder in folders for note in _left_out(library, folder, listed)]
    notes += [note for each in entries for note in withheld_notes(each.name, library.withheld(each))]
    return replace(version, listed=tuple(listed), notes=tuple(notes), warnings=tuple(warnings))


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
def _identity(library: Library, entry: LibraryEntry, tools: bool) -> tuple[list[str], str]:
    files, fingerprint = library.files_of(entry, tools), library.fingerprint(entry, tools)
    parts = (entry, *library.load(entry).preloaded) if tools else ()
    if shared := [name for part in parts for name in shared_files(library, part).values()]:
        given = [dict(_skill(library, part).files) for part in parts]
        return list(dict.fromkeys(files + shared)), digest([fingerprint, given])
    return files, fingerprint


@lru_cache(maxsize=256)
def _skill(library: Library, entry: LibraryEntry) -> Skill:
    try:
        skill = with_shared_files(library, entry, load_skill(library, entry))
    except InputError as error:
        raise InputError(f"cannot be given {error.file}: {error.cause}", remedy=error.remedy) from None
    return replace(skill, files={name: for_loop(name, file) for name, file in skill.files.items()})


@lru_cache(maxsize=8)
def _in_list(library: Library, entry: LibraryEntry, name: str) -> Version:
    own, others = library.load(entry).listed, {}
    for each in library.neighbours(entry):
        with suppress(InputError):  # Claude Code does not list a skill that it cannot read
            if (description := library.load(each).listed.description) is not None:
                others[each] = description
    fitted = within_limit(
        {**{each.qualified: text for each, text in others.items()}, name: own.description or ""}
    )
    faults = [f"{own.fault}."] if own.fault else []
    faults += [_NAME_ONLY] if own.description and not fitted[name] else []
    return Version(
        library,
        library.name_of(entry) or entry.name,
        entry.kind,
        entry.file,
        [entry.file],
        digest(own.description),
        listed=tuple(_list_item(*each) for each in fitted.items()),
        neighbours=tuple(each.file for each in others),
        warnings=tuple(f"{name} {fault}" for fault in faults),
    )


@lru_cache(maxsize=8192)  # each is in the list of every neighbour
def _list_item(name: str, description: str) -> Skill:
    return Skill(name, description, "")


@lru_cache(maxsize=8)
def _skills_in(library: Library, folder: str) -> list[LibraryEntry]:
    """A plugin's skills and commands, or those below a plain folder. Of several copies, the first."""
    found: dict[str, LibraryEntry] = {}
    for listed in library.entries:
        entry = library.entry_at(library.source.real(listed.file) or "") or listed  # .claude/ may link to it
        inside = entry.plugin_folder == folder if folder in library.plugins else folder in lineage(entry.file)
        if inside and entry.kind != "agent":
            found.setdefault(entry.qualified, entry)
    return list(found.values())
