"""The user's `claude` program and its login, used as a plain model: one turn, no tools, no project."""

import json
from typing import Any

from agenteval.core.messages import Reply, Request, Text
from agenteval.core.schema import without_bounds
from agenteval.providers.answers import make_reply
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.claude_code_program import Session, check_program, run_claude
from agenteval.providers.optional import OptionalParts


class ClaudeCodeProvider(Provider):
    concurrency = 8  # each call is a process of its own

    def __init__(self) -> None:
        self._optional = OptionalParts()

    def check(self) -> None:
        check_program()

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        def options(without: frozenset[str]) -> dict[str, Any]:
            # With one turn, a reply of the wrong shape comes back to our repair, which keeps what was valid.
            arguments = ["--max-turns", "1"]
            if request.schema and "schema" not in without:
                arguments += ["--json-schema", json.dumps(without_bounds(request.schema))]
            return {"arguments": arguments, "effort": None if "effort" in without else request.effort}

        async def run(chosen: dict[str, Any]) -> Reply:
            session = await run_claude(
                model,
                request.system,
                request.prompt,
                history=request.history,
                max_tokens=max_tokens,
                **chosen,
            )
            try:
                return _reply(session, model, request)
            except (TypeError, KeyError, AttributeError, ValueError):
                cause = "the output of this version of claude could not be read"
                raise ProviderError("request", cause) from None

        if request.tools:
            raise ProviderError("request", "it takes tools only through an MCP server")
        return await self._optional.send(model, options, run)


def _reply(session: Session, model: str, request: Request) -> Reply:
    """The cost is left to the gateway: the program makes up a price for a model that it does not know."""
    stop = session.broken_stop
    if not stop and (error := session.error):
        raise error
    if not stop and not session.messages and not session.tokens.input:
        raise ProviderError("request", "claude answered without asking the model")
    if request.schema and (uses := session.blocks("tool_use")):
        text = "\n".join(json.dumps(use["input"], ensure_ascii=False) for use in uses)
    else:
        text = "".join(block["text"] for block in session.blocks("text"))
        stop = stop or ("tool_use" if session.blocks("tool_use") else None)
    return make_reply(
        request, [Text(text)], session.model or model, stop or "end", session.tokens, session.stop_detail
    )
