from typing import cast

from agenteval import api
from agenteval.cli.declare import Values, command


def _serve(_: Values, flags: Values) -> int:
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


@command(
    "agenteval mcp --root . --judge sonnet",
    only=["judge", "provider", "tier", "votes", "max_tokens", "root", "timeout", "max_cost", "no_cache"],
    run=_serve,
)
def mcp() -> None:
    """Serve acceptance, outcome, evaluate, ab-test and try to an agent, over MCP on stdio.

    The tools read nothing outside the root and run no commands. The flags apply to each call.
    ab_test and try keep to $5 a call, unless --max-cost is set.
    """
