"""The settings that only a real agent program acts on: hooks, MCP servers and some frontmatter keys."""

import posixpath
import re
from contextlib import suppress

from agenteval.core.errors import InputError
from agenteval.files.source import Source
from agenteval.library.plugins import MANIFEST

PROGRAM_KEYS = (
    *("context", "agent", "allowed-tools", "hooks", "shell", "user-invocable"),
    *("mcpServers", "permissionMode", "maxTurns", "memory", "background", "isolation", "initialPrompt"),
)
MANIFEST_KEYS = ("hooks", "mcpServers", "lspServers", "outputStyles", "userConfig")

REAL_PROGRAM = "Only the real program acts on that: pass --runner claude-code."
EVERY_PERMISSION = (
    "Even under --runner claude-code a trial has every permission, so review that edit yourself."
)
_OF_PROJECT = (".mcp.json", ".claude/settings.json", ".claude/hooks", ".codex/config.toml")
_OF_PLUGIN = (".mcp.json", ".lsp.json", "settings.json", "hooks", "bin")
_SCRIPT = re.compile(
    r"""(?:CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)\}?+(?:\\?["'])?/([\w./-]++)|"\./([\w./-]++)""" '"'
)


def ignored_keys(runner: str) -> tuple[str, ...]:
    """The PROGRAM_KEYS that make no difference to a trial. Claude Code runs with every permission."""
    return ("allowed-tools", "permissionMode") if runner == "claude-code" else PROGRAM_KEYS


def program_files(source: Source, plugin_folder: str | None) -> list[str]:
    """The hooks and MCP settings of a plugin, or else of the project, with the scripts that they name."""
    folder = plugin_folder or ""
    places = [posixpath.join(folder, each) for each in (_OF_PROJECT if plugin_folder is None else _OF_PLUGIN)]
    if plugin_folder is not None and not source.is_file(posixpath.join(folder, "hooks/hooks.json")):
        places.remove(posixpath.join(folder, "hooks"))  # a name that other code uses too
    files = [name for place in places for name in ([place] if source.is_file(place) else source.files(place))]
    settings = [name for name in files if name.endswith(".json")]
    settings += [] if plugin_folder is None else [posixpath.join(folder, MANIFEST)]
    for name in settings:
        with suppress(InputError):
            for found in _SCRIPT.finditer(source.read_text(name)):
                path = posixpath.normpath(posixpath.join(folder, found[1] or found[2]))
                if source.is_file(path) and not path.endswith(".md") and path not in files:
                    files.append(path)
                    settings += [path] if path.endswith(".json") else []
    return files
