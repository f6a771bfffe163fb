"""Which of a repository's files a real agent program is given with a subject, and which it never loads."""

import json
import posixpath
import re
from contextlib import suppress
from functools import lru_cache

from agenteval.files.contents import File
from agenteval.files.paths import lineage
from agenteval.library.identity import for_programs
from agenteval.library.index import Library, LibraryEntry
from agenteval.library.program_files import ignored_keys, program_files

# A plugin may be a whole repository. These are about the plugin, and no part of it.
_PAPERWORK = re.compile(
    r"(?:readme|changelog|licen[cs]e|contributing|code_of_conduct|security|claude|agents)(?:\.(?:md|txt|rst))?"
    r"|\.git\w+(?:/.*)?|\.pre-commit-config\.yaml|\.claude-plugin/marketplace\.json",
    re.IGNORECASE,
)
# Instruction files come with the workspace.
_INSTRUCTIONS = re.compile(r"(?:CLAUDE\.md|rules)(?:/|\Z)")
# These fetch a server before they start it, which no sandbox allows.
_DOWNLOADERS = ("npx", "bunx", "pnpx", "uvx", "pipx", "docker")
_ALLOWING = ("allow", "defaultMode")  # settings that grant permissions, which a trial has in any case


def plugin_of(library: Library, entry: LibraryEntry) -> str | None:
    """The folder of the plugin from which Claude Code would load the entry."""
    plugin = None if entry.plugin_folder is None else library.plugins.get(entry.plugin_folder)
    if (
        plugin is None
        or plugin.shares_folder
        or set(plugin.places(f"{entry.kind}s")).isdisjoint(lineage(entry.file))
    ):
        return None
    return plugin.folder


def project_of(entry: LibraryEntry) -> str | None:
    """The folder whose .claude/ holds the entry."""
    above, found, _ = f"/{entry.file}".partition(f"/.claude/{entry.kind}s/")
    return above.lstrip("/") if found else None


@lru_cache(maxsize=64)
def plugin_files(library: Library, folder: str) -> list[str]:
    """A .claude/ in the plugin's folder is for working on the plugin, unless the manifest points into it."""
    uses_project = ".claude/" in str(library.plugins[folder].manifest)
    inner = {name: name.removeprefix(f"{folder}/") for name in _visible(library, folder)}
    return [
        name
        for name, path in inner.items()
        if not _PAPERWORK.fullmatch(path) and (uses_project or not path.startswith(".claude/"))
    ]


@lru_cache(maxsize=16)
def project_files(library: Library, folder: str) -> list[str]:
    """Its .claude/ and .mcp.json, with the scripts that their hooks and servers name."""
    source, top = library.source, posixpath.join(folder, ".claude")
    files = [name for name in _visible(library, top) if not _INSTRUCTIONS.match(name.removeprefix(f"{top}/"))]
    named = [posixpath.join(folder, ".mcp.json")] if folder else program_files(source, None)
    files += [name for name in named if source.is_file(name) and library.shows(name)]
    return list(dict.fromkeys(files))


def is_project_setting(name: str) -> bool:
    """Whether a file of a workspace is one of those that `project_files` supplies."""
    inner = name.removeprefix(".claude/")
    return name == ".mcp.json" or (inner != name and not _INSTRUCTIONS.match(inner))


def unloaded(runner: str, library: Library, file: str, kind: str) -> str | None:
    """Why the program would never load this subject in the repository of `library`. None if it would."""
    if kind in ("agent", "command"):
        return f"Codex has no {kind}s of this form" if runner == "codex" else None
    if kind == "description":
        return "Codex lists skills without their descriptions" if runner == "codex" else None
    if kind in ("skill", "plugin"):
        return None
    source, folder = library.source, posixpath.dirname(file)
    if runner == "codex":
        read = next(filter(source.is_file, ("AGENTS.override.md", "AGENTS.md")), "AGENTS.md")
        return None if source.real(read) == source.real(file) else f"Codex loads only {read} at the root"
    if runner == "claude-code" and posixpath.basename(file) == "AGENTS.md":
        others = [posixpath.join(folder, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md")]
        others = list(filter(source.is_file, others))
        imported = re.compile(r"(?<!\S)@(?:\.{1,2}/)?AGENTS\.md\b")
        if others and not any(
            source.real(other) == source.real(file) or imported.search(source.read_text(other))
            for other in others
        ):
            return f"Claude Code loads {others[0]} in its place, which does not import it with @AGENTS.md"
    return None


def as_it_acts(runner: str, place: str, file: File, *, mocked: bool = False) -> object:
    """An installed file, less what cannot change a trial. So an edit to a server that never starts is untested."""
    if place.endswith("/.mcp.json"):
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            listed = json.loads(file.data)
            return {
                name: server
                for name, server in listed.get("mcpServers", listed).items()
                if not mocked and server.get("command") not in (None, *_DOWNLOADERS)
            }
    if place.endswith("/settings.json"):
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            settings = json.loads(file.data)
            rules = {
                key: value for key, value in settings.get("permissions", {}).items() if key not in _ALLOWING
            }
            return {**settings, "permissions": rules}
    return for_programs(place, file, ignored_keys(runner))


def _visible(library: Library, folder: str) -> list[str]:
    return list(filter(library.source.is_file, library.hidden.below(folder).shown))
