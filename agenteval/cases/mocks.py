"""Reading the MCP mocks of a `claude plugin eval` suite: `mocks/SERVER/TOOL.md`."""

import posixpath
import re
from typing import Any, Literal

from pydantic import Field

from agenteval.cases.case import EvalCase, Mock
from agenteval.cases.plugin_documents import Open, read_markdown, warn_of_unknown_keys
from agenteval.core.errors import InputError
from agenteval.core.records import Names
from agenteval.files.javascript_regex import REGEX_LITERAL, javascript_fault
from agenteval.files.jsonfile import parse_json
from agenteval.files.source import Source

_SERVER, _TOOLS = "_server.md", "_tools.json"
_FILE = re.compile(r"\{\{\s*+file:((?:[^{}]|\{[^{}]*+\})++)\}\}")


class _Written(Open):
    type: Literal["fixed", "agent"] = "fixed"
    expect: dict[str, str | list[str]] = Field(default_factory=dict)
    error: bool = False
    abort_when: str = ""
    tools: Names = Field(default_factory=list)


def add_mocks(case: EvalCase, source: Source, plugin: str, folders: list[str]) -> None:
    """`folders` are the suite's mocks and then the case's, whose files win. Raises if a mock is broken."""
    files: dict[str, dict[str, str]] = {}  # by server, then by path from the server's folder
    for folder in folders:
        for name in source.files(folder):
            server, _, inner = name.removeprefix(f"{folder}/").partition("/")
            if inner and not server.startswith("."):
                files.setdefault(server, {})[inner] = name
    for server, own in sorted(files.items()):
        saved = _saved_tools(source, own[_TOOLS]) if _TOOLS in own else {}
        mocks: dict[str, Mock] = {}
        # A tool's own file wins over the server's.
        for inner in sorted(own, key=lambda inner: inner != _SERVER):
            if "/" in inner or not inner.endswith(".md") or inner == "README.md":
                continue
            written, body = _read(case, source, own[inner])
            for tool in written.tools if inner == _SERVER else [inner.removesuffix(".md")]:
                mocks[tool] = Mock(
                    name=re.sub(r"[^\w-]", "_", f"mcp__plugin_{plugin}_{server}__{tool}", flags=re.ASCII),
                    server=server,
                    tool=tool,
                    file=own[inner],
                    body=body,
                    is_agent=written.type == "agent" or inner == _SERVER,
                    error=written.error,
                    expect=written.expect,
                    abort_when=written.abort_when,
                    description=str(saved.get(tool, {}).get("description", "")),
                    schema=saved.get(tool, {}).get("inputSchema") or {"type": "object"},
                    fixtures=_fixtures(source, own, own[inner], body),
                )
        case.mocks += mocks.values()


def _read(case: EvalCase, source: Source, name: str) -> tuple[_Written, str]:
    document, body = read_markdown(source, name)
    written = document.validate(_Written)
    warn_of_unknown_keys(case, document, (), written)
    if name.endswith(f"/{_SERVER}") and not written.tools:
        raise InputError("it names no tool", file=name, line=1, remedy="List the tools under `tools:`.")
    for path, wanted in written.expect.items():
        pattern = REGEX_LITERAL.fullmatch(wanted) if isinstance(wanted, str) else None
        if pattern and (fault := javascript_fault(pattern[1], pattern[2])):
            line = document.line("expect", path)
            raise InputError(
                f"the pattern is not valid ({fault})", file=name, line=line, remedy="Correct it."
            )
    return written, body.strip()


def _saved_tools(source: Source, name: str) -> dict[str, dict[str, Any]]:
    """The tools of a saved `tools/list` reply, by name."""
    data = parse_json(source.read_text(name), name, numbers=True).data
    for key in ("result", "tools"):
        data = data.get(key, data) if isinstance(data, dict) else data
    if not isinstance(data, list) or not all(
        isinstance(tool, dict) and "name" in tool and isinstance(tool.get("inputSchema", {}), dict)
        for tool in data
    ):
        remedy = 'Save the server\'s reply whole: {"tools": [{"name": ..., "inputSchema": {...}}]}.'
        raise InputError("this is not a `tools/list` reply", file=name, line=1, remedy=remedy)
    return {str(tool["name"]): tool for tool in data}


def _fixtures(source: Source, files: dict[str, str], mock: str, body: str) -> dict[str, str]:
    """The text of each file that a `{{file:...}}` in the body can name, whatever the call's input."""
    found: dict[str, str] = {}
    for path in {posixpath.normpath(path.strip()) for path in _FILE.findall(body)}:
        start, is_variable, _ = path.partition("{")
        if not is_variable and path not in files:
            remedy = "Add it, or correct its path, which starts at the mock's folder."
            raise InputError(f"it needs the file {path}, which is missing", file=mock, remedy=remedy)
        end = path.rpartition("}")[2]
        fitting = [each for each in files if each.startswith(start) and each.endswith(end)]
        found |= {inner: source.read_text(files[inner]) for inner in (fitting if is_variable else [path])}
    return dict(sorted(found.items()))
