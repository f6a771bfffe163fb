"""One version of what a case tests: a skill or agent, a skill's description, or a plugin's skills."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from agenteval.core.arguments import fill_arguments
from agenteval.core.errors import InputError
from agenteval.core.records import digest
from agenteval.files.library import Entry, Instructions, Library
from agenteval.files.paths import lineage
from agenteval.subjects.skills import Skill, load_skill
from agenteval.workflows.ab_test.case import EvalCase
from agenteval.workflows.ab_test.plugin_files import PLUGIN_ROOT, shared_files, with_shared_files

SubjectKind = Literal["skill", "agent", "command", "plugin"]


@dataclass
class Version:
    """`name`, `kind` and `file` are what gets the verdict. `files` and `fingerprint` say when it has changed."""

    name: str
    kind: SubjectKind
    file: str
    files: list[str]
    fingerprint: str
    instructions: Instructions | None = None  # set if its text goes in the prompt
    own: Skill | None = None  # that text, ready to be sent
    preloaded: list[Skill] = field(default_factory=list)
    listed: list[Skill] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def load_version(case: EvalCase, library: Library, today: Library, tools: bool) -> Version:
    """Raises an InputError whose cause is worded to follow the subject's name."""
    if case.plugins:
        return _plugin(case, library)
    entry = library.entry_at(case.subject_file or "")
    loaded = library.load(entry or case.subject)
    if case.should_trigger is not None:
        return _description(case, loaded, today)
    entry = loaded.entry
    files, fingerprint = _identity(library, entry, tools)
    version = Version(
        library.name_of(entry) or entry.name, entry.kind, entry.file, files, fingerprint, loaded
    )
    texts = {entry: loaded.text, **loaded.preloaded}
    own, *version.preloaded = (
        _skill(library, each) if tools else Skill(each.name, "", text) for each, text in texts.items()
    )
    version.own = replace(own, text=fill_arguments(own.text, case.prompt))
    if tools:
        version.notes = _left_out(library, entry.plugin_folder, [own, *version.preloaded])
    elif commands := own.commands if entry.kind != "agent" else []:
        version.notes = [
            f"A case with no tools does not run the inline commands of {entry.file}: {commands[0]}"
        ]
    return version


def _description(case: EvalCase, loaded: Instructions, today: Library) -> Version:
    """Both versions go by today's name, among today's neighbours, so that only the description differs."""
    entry = today.entry_at(case.subject_file or "") or loaded.entry
    if entry.kind == "agent":
        raise InputError("is an agent, and only skills are listed", remedy="Name a skill in the trigger set.")
    if not is_listed(loaded):
        remedy = "Remove `disable-model-invocation`, or the trigger set."
        raise InputError("cannot be chosen by a model", remedy=remedy)
    listed = [Skill(entry.qualified, loaded.description, ""), *_neighbours(today, entry)]
    name, file = today.name_of(entry) or entry.name, loaded.entry.file
    version = Version(name, entry.kind, file, [file], digest(loaded.description))
    version.listed = sorted(listed, key=lambda skill: skill.name)
    return version


def _plugin(case: EvalCase, library: Library) -> Version:
    entries = [each for folder in case.plugins for each in _skills_in(library, folder)]
    if not entries:
        raise InputError("has no skill", remedy="Put the case in its plugin, or name that under `plugins:`.")
    parts = [_identity(library, entry, True) for entry in entries]
    files = [name for names, _ in parts for name in names]
    version = Version(
        case.subject, "plugin", case.plugins[0] or ".", files, digest([each for _, each in parts])
    )
    if len(entries) == 1:
        only = entries[0]
        version.name, version.kind, version.file = library.name_of(only) or only.name, only.kind, only.file
    command, _, arguments = case.prompt.replace("\n", " ", 1).partition(" ")
    for entry in entries:
        loaded, skill = library.load(entry), _skill(library, replace(entry, name=entry.qualified))
        if command in (f"/{entry.name}", f"/{entry.qualified}"):  # typed by the user, so not left to choice
            version.instructions, version.own = (
                loaded,
                replace(skill, text=fill_arguments(skill.text, arguments)),
            )
        elif is_listed(loaded):
            version.listed.append(skill)
    version.notes = [note for folder in case.plugins for note in _left_out(library, folder, version.listed)]
    return version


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
