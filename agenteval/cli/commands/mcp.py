from typing import Any, cast

import typer

from agenteval import api
from agenteval.cli.flags import SHARED, plain_command, with_shared_flags

ORDER = 80
_FLAGS = {"judge", "provider", "tier", "votes", "max_tokens", "root", "timeout", "max_cost", "no_cache"}


def register(app: typer.Typer) -> None:
    def mcp() -> None:
        """Serve acceptance, outcome and evaluate to an agent, over MCP on stdio.

        The tools read nothing outside the root and run no commands. The flags apply to each call.
        """

    command = with_shared_flags(mcp, _serve, without=SHARED.keys() - _FLAGS)
    plain_command(app, "mcp", example="agenteval mcp --root . --judge sonnet")(command)


def _serve(_: dict[str, Any], flags: dict[str, Any]) -> int:
    from importlib.util import find_spec

    from agenteval.cli.run_workflow import options_from

    if not find_spec("mcp"):
        raise api.InputError(
            "the MCP server is not installed",
            remedy="Install agenteval with its 'mcp' extra, such as pip install \".[mcp]\" in a clone.",
        )
    from agenteval.mcp.server import build_server

    build_server(cast("api.Options", options_from(flags))).run("stdio")
    return 0
