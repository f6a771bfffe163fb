"""A toolbox as an MCP server on loopback. Importing this needs the `mcp` extra.

The server runs inside agenteval, so a program is given an address and never a path: it cannot write to
the record, and learns nothing of where the case or its answer lies.
"""

import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel.server import Server

from agenteval import __version__
from agenteval.core.messages import ToolCall
from agenteval.subjects.serving import serving
from agenteval.subjects.toolbox import Toolbox


class ToolServer:
    def __init__(self, name: str, toolbox: Toolbox) -> None:
        self.name = name
        self.url = ""
        self.reached = False
        self.calls = 0
        self.after_call: Callable[[], object] = lambda: None
        self.toolbox = toolbox

    @property
    def config(self) -> str:
        """In the form that most MCP clients read."""
        return json.dumps({"mcpServers": {self.name: {"type": "http", "url": self.url}}})

    @asynccontextmanager
    async def serving(self, address: Path | None = None, port: int = 0) -> AsyncIterator[None]:
        """The URL holds a secret, and ends with the trial. A sandbox reaches a socket's `address` at `port`."""
        path = f"/{secrets.token_urlsafe(24)}/mcp"
        server = Server(self.name, version=__version__, on_list_tools=self._list, on_call_tool=self._call)
        app = server.streamable_http_app(streamable_http_path=path, json_response=True, stateless_http=True)
        async with serving(app, address) as listener:
            self.url = f"http://127.0.0.1:{port or listener.getsockname()[1]}{path}"
            yield

    async def _list(self, _context: Any, _params: Any) -> types.ListToolsResult:
        self.reached = True
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema)
                for tool in self.toolbox.tools
            ]
        )

    async def _call(self, _context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        self.reached = True
        self.calls += 1
        result = await self.toolbox.use(ToolCall("", params.name, params.arguments or {}))
        self.after_call()
        text = types.TextContent(type="text", text=result.text)
        return types.CallToolResult(content=[text], is_error=result.failed)
