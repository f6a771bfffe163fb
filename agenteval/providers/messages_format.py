"""The Messages API's requests and replies, as plain JSON."""

from typing import Any

from agenteval.core.messages import Part, Reply, Request, Text, Thinking, ToolCall, ToolResult
from agenteval.core.schema import without_bounds
from agenteval.core.usage import Tokens

# About 1,024 tokens. The API does not cache shorter prefixes.
CACHEABLE_CHARS = 4096
_CACHED = {"cache_control": {"type": "ephemeral"}}


def build_body(model: str, request: Request, max_tokens: int) -> dict[str, Any]:
    turns: list[dict[str, Any]] = [
        {"role": turn.role, "content": turn.text if turn.is_plain else list(map(_block, turn.parts))}
        for turn in request.messages
    ]
    if request.history and request.characters >= CACHEABLE_CHARS:
        turns[-1]["content"] = [{"type": "text", "text": request.prompt, **_CACHED}]
    body: dict[str, Any] = {"model": model, "max_tokens": max_tokens, "messages": turns}
    if len(request.system) >= CACHEABLE_CHARS:
        body["system"] = [{"type": "text", "text": request.system, **_CACHED}]
    elif request.system:
        body["system"] = request.system
    if request.schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": without_bounds(request.schema)}}
    return body


def read_reply(answer: Any, model: str) -> Reply:
    usage = answer.get("usage") or {}
    fresh, output, read, written = (
        int(usage.get(f"{kind}_tokens") or 0)
        for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    stop = answer.get("stop_reason") or "no stop reason"
    return Reply(
        text="".join(block["text"] for block in answer["content"] if block["type"] == "text"),
        model=str(answer.get("model") or model),
        stop="end" if stop in ("end_turn", "stop_sequence") else str(stop),
        tokens=Tokens(fresh + read + written, output, read, written),
    )


def _block(part: Part) -> dict[str, Any]:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Thinking():
            return {"type": "thinking", "thinking": part.text, "signature": part.signature}
        case ToolCall():
            return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}
        case ToolResult():
            return {"type": "tool_result", "tool_use_id": part.call_id, "content": part.text}
