"""One investigation's tools as an MCP server on loopback. Importing this needs the `mcp` extra.

The server runs inside the harness, so a driver is given an address and never a path: it cannot write to
the record, and learns nothing of where the case or its label lies.
"""

import asyncio
import json
import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

import uvicorn
from mcp import types
from mcp.server.lowlevel.server import Server

from agenteval import __version__
from agenteval.workflows.battery import tools
from agenteval.workflows.battery.investigation import Investigation

# Calls after the end are refused. A program that makes this many is not going to stop.
OVERRUN = 5


@dataclass
class Served:
    url: str = ""
    name: str = "battery"
    reached: bool = False
    on_overrun: Callable[[], object] = lambda: None

    @property
    def config(self) -> str:
        """In the form that most MCP clients read."""
        return json.dumps({"mcpServers": {self.name: {"type": "http", "url": self.url}}})


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the run's to handle


@asynccontextmanager
async def serving(investigation: Investigation) -> AsyncIterator[Served]:
    """The address holds a secret, and ends with the investigation."""
    served, path = Served(), f"/{secrets.token_urlsafe(24)}/mcp"
    server = _server(investigation, served)
    app = server.streamable_http_app(streamable_http_path=path, json_response=True, stateless_http=True)
    http = _Http(
        uvicorn.Config(app, ws="none", log_config=None, log_level="critical", timeout_graceful_shutdown=1)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        served.url = f"http://127.0.0.1:{listener.getsockname()[1]}{path}"
        running = asyncio.ensure_future(http.serve([listener]))
        try:
            yield served
        finally:
            http.should_exit = True
            await running


def _server(investigation: Investigation, served: Served) -> Server[Any]:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        served.reached = True
        return types.ListToolsResult(
            tools=[
                types.Tool(name=name, description=text, input_schema=tools.TOOLS[name].model_json_schema())
                for name, text in tools.descriptions().items()
            ]
        )

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        served.reached = True
        response = investigation.call(params.name, params.arguments or {}, cost_usd=None)
        if len(investigation.log) >= investigation.limits.steps + OVERRUN:
            served.on_overrun()
        text = types.TextContent(type="text", text=json.dumps(response, ensure_ascii=False))
        return types.CallToolResult(content=[text], is_error="refused" in response)

    return Server(served.name, version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
