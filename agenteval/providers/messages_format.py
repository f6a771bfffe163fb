"""The Messages API's requests and replies, as plain JSON."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from agenteval.core.messages import Message, Part, Reply, Request, Text, Thinking, ToolCall, ToolResult
from agenteval.core.schema import without_bounds
from agenteval.core.usage import CLAUDE_CHARS_PER_TOKEN, Tokens
from agenteval.providers.answers import make_reply, read_arguments

PATH, REPLY_NAME = "/v1/messages", "a Messages API reply"
# The API caches no prefix shorter than 512 tokens.
CACHEABLE_CHARS = round(512 * CLAUDE_CHARS_PER_TOKEN)
_CACHED = {"cache_control": {"type": "ephemeral"}}
_DELTAS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


def build_body(
    model: str, request: Request, max_tokens: int, without: Collection[str] = ()
) -> dict[str, Any]:
    """`without` names optional parts that the server has refused."""
    turns = list(map(_turn, request.messages))
    body: dict[str, Any] = {"model": model, "max_tokens": max_tokens, "messages": turns}
    if request.system:
        body["system"] = request.system
    if request.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in request.tools
        ]
    if "cache" not in without:
        _mark_for_cache(body, request)
    output: dict[str, Any] = {}
    if request.schema and "schema" not in without:
        output["format"] = {"type": "json_schema", "schema": without_bounds(request.schema)}
    if request.effort and "effort" not in without:
        output["effort"] = request.effort
    return {**body, "output_config": output} if output else body


def read_reply(answer: Any, model: str, request: Request) -> Reply:
    usage = answer.get("usage") or {}
    fresh, output, read, written = (
        int(usage.get(f"{kind}_tokens") or 0)
        for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    return make_reply(
        request,
        [part for block in answer["content"] if (part := _part(block))] or [Text("")],
        str(answer.get("model") or model),
        answer.get("stop_reason"),
        Tokens(fresh + read + written, output, read, written),
        stop_detail(answer),
    )


def stop_detail(message: Any) -> str:
    """Why the model refused, where the server says."""
    details = message.get("stop_details") or {}
    return ": ".join(str(details[name]) for name in ("category", "explanation") if details.get(name))


def join_events(events: Iterable[Any]) -> dict[str, Any] | None:
    """A stream as the one message that it makes, or None if it broke off."""
    message: dict[str, Any] = {}
    usage: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
    for event in events:
        match event.get("type"):
            case "content_block_delta" if name := _DELTAS.get(event["delta"].get("type")):
                pieces[event["index"], name].append(event["delta"][name])
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "message_start":
                message |= event["message"]
                usage |= message.get("usage") or {}
            case "message_delta":
                message |= event["delta"]
                usage |= {name: count for name, count in (event.get("usage") or {}).items() if count}
    for (index, name), written in pieces.items():
        block, text = blocks[index], "".join(written)
        if name == "partial_json":
            block["input"] = text or block.get("input")
        else:
            block[name] = text if name == "signature" else (block.get(name) or "") + text
    return (
        {**message, "content": list(blocks.values()), "usage": usage} if message.get("stop_reason") else None
    )


def _mark_for_cache(body: dict[str, Any], request: Request) -> None:
    if request.system and len(request.system) + len(str(body.get("tools", ""))) >= CACHEABLE_CHARS:
        body["system"] = [{"type": "text", "text": request.system, **_CACHED}]
    if (request.history or request.tools) and request.characters >= CACHEABLE_CHARS:
        # The user's turn before the last too, as the API looks only 20 blocks back for a cached prefix.
        for turn in body["messages"][:-4:-2]:
            if isinstance(turn["content"], str):
                turn["content"] = [{"type": "text", "text": turn["content"]}]
            turn["content"][-1] |= _CACHED


def _turn(message: Message) -> dict[str, Any]:
    if message.is_plain:
        return {"role": message.role, "content": message.text}
    # The API sometimes writes an empty text block, and always refuses one.
    return {"role": message.role, "content": [_block(part) for part in message.parts if part != Text("")]}


def _block(part: Part) -> dict[str, Any]:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Thinking() if part.extra.get("type") == "redacted_thinking":
            return dict(part.extra)
        case Thinking():
            return {"type": "thinking", "thinking": part.text, **part.extra}
        case ToolCall():
            call = {"id": part.id, "name": part.name, "input": part.sendable_arguments}
            return {"type": "tool_use", **call, **part.extra}
        case ToolResult():
            failed = {"is_error": True} if part.failed else {}
            return {
                "type": "tool_result",
                "tool_use_id": part.call_id,
                "content": part.text or "(empty)",
                **failed,
            }


def _part(block: Any) -> Part | None:
    def others(*known: str) -> dict[str, Any]:
        return {name: value for name, value in block.items() if name not in known}

    match block["type"]:
        case "text":
            return Text(block["text"])
        case "thinking":
            return Thinking(str(block.get("thinking") or ""), others("type", "thinking"))
        case "redacted_thinking":
            return Thinking("", block)
        case "tool_use":
            arguments, extra = read_arguments(block.get("input")), others("type", "id", "name", "input")
            return ToolCall(str(block.get("id") or ""), str(block.get("name") or ""), arguments, extra)
    return None
