"""The user's `claude` program and its login, used as a plain model: one turn, no tools, no project."""

import json

from agenteval.core.messages import Reply, Request
from agenteval.core.schema import without_bounds
from agenteval.providers.base import Provider, ProviderError
from agenteval.providers.claude_code_program import Session, check_program, run_claude


class ClaudeCodeProvider(Provider):
    concurrency = 8  # each call is a process of its own

    def check(self) -> None:
        check_program()

    async def complete(self, model: str, request: Request, max_tokens: int) -> Reply:
        # With one turn, a reply of the wrong shape comes back to our repair, which keeps what was valid.
        arguments = ["--max-turns", "1"]
        if request.schema:
            arguments += ["--json-schema", json.dumps(without_bounds(request.schema))]
        session = await run_claude(
            model,
            request.system,
            request.prompt,
            history=request.history,
            max_tokens=max_tokens,
            arguments=arguments,
        )
        try:
            return _reply(session, model, shaped=bool(request.schema))
        except (TypeError, KeyError, AttributeError, ValueError):
            raise ProviderError("request", "the output of this version of claude could not be read") from None


def _reply(session: Session, model: str, *, shaped: bool) -> Reply:
    """The cost is left to the gateway: the program makes up a price for a model that it does not know."""
    stop = session.broken_stop
    if not stop and (error := session.error):
        raise error
    if not stop and not session.messages and not session.tokens.input:
        raise ProviderError("request", "claude answered without asking the model")
    if shaped and (uses := session.blocks("tool_use")):
        text = "\n".join(json.dumps(use["input"], ensure_ascii=False) for use in uses)
    else:
        text = "".join(block["text"] for block in session.blocks("text"))
        stop = stop or ("tool_use" if session.blocks("tool_use") else None)
    return Reply(text, session.model or model, stop or "end", session.tokens)
