"""A toolbox as an MCP server on loopback. Importing this needs the `mcp` extra.

The server runs inside agenteval, so a program is given an address and never a path: it cannot write to
the record, and learns nothing of where the case or its answer lies.
"""

import asyncio
import json
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn
from mcp import types
from mcp.server.lowlevel.server import Server

from agenteval import __version__
from agenteval.core.messages import ToolCall
from agenteval.subjects.toolbox import Toolbox


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the run's to handle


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
    async def serving(self) -> AsyncIterator[None]:
        """The address holds a secret, and ends with the trial."""
        path = f"/{secrets.token_urlsafe(24)}/mcp"
        server = Server(self.name, version=__version__, on_list_tools=self._list, on_call_tool=self._call)
        app = server.streamable_http_app(streamable_http_path=path, json_response=True, stateless_http=True)
        http = _Http(
            uvicorn.Config(app, ws="none", log_config=None, log_level="critical", timeout_graceful_shutdown=1)
        )
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
            running = asyncio.ensure_future(http.serve([listener]))
            try:
                yield
            finally:
                http.should_exit = True
                await running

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
