"""The Responses API's requests and replies, as plain JSON. Nothing is stored on the server."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from agenteval.core.messages import Message, Part, Reply, Request, Text, Thinking, ToolCall, ToolResult
from agenteval.core.records import digest
from agenteval.core.schema import without_bounds
from agenteval.core.usage import Tokens
from agenteval.providers.answers import make_reply, read_arguments
from agenteval.providers.chat_format import EFFORTS, result_text

PATH, REPLY_NAME = "/responses", "a Responses API reply"


def build_body(
    model: str, request: Request, max_tokens: int, without: Collection[str] = ()
) -> dict[str, Any]:
    """`without` names optional parts that the server has refused."""
    items = [item for message in request.messages for item in _items(message)]
    body: dict[str, Any] = {"model": model, "input": items, "max_output_tokens": max_tokens, "store": False}
    if request.system:
        body["instructions"] = request.system
    if request.system and "cache" not in without:
        # Requests with the same key go to the machine that has their prefix cached.
        body["prompt_cache_key"] = digest(request.system)[:32]
    if request.tools:
        body["tools"] = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema,
                "strict": False,  # or every optional argument becomes required
            }
            for tool in request.tools
        ]
    if request.tools and "thinking" not in without:
        body["include"] = ["reasoning.encrypted_content"]
    if request.schema and "schema" not in without:
        schema = without_bounds(request.schema) if "bounds" in without else request.schema
        body["text"] = {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}}
    if request.effort and "effort" not in without:
        body["reasoning"] = {"effort": EFFORTS.get(request.effort, request.effort)}
    return body


def read_reply(answer: Any, model: str, request: Request) -> Reply:
    output, usage = answer["output"], answer.get("usage") or {}
    contents = [each for item in output if item["type"] == "message" for each in item["content"]]
    refusal = " ".join(each["refusal"] for each in contents if each["type"] == "refusal")
    stop = (answer.get("incomplete_details") or {}).get("reason") or answer.get("status")
    cache = usage.get("input_tokens_details") or {}
    counts = (
        usage.get("input_tokens"),
        usage.get("output_tokens"),
        cache.get("cached_tokens"),
        cache.get("cache_write_tokens"),
    )
    return make_reply(
        request,
        [part for item in output for part in _parts(item)],
        str(answer.get("model") or model),
        "refusal" if refusal else stop,
        Tokens(*(int(count or 0) for count in counts)),
        refusal,
    )


def join_events(events: Iterable[Any]) -> dict[str, Any] | None:
    """A stream as the one response that it makes, or None if it broke off."""
    items = []
    for event in events:
        match event.get("type"):
            case "response.output_item.done":
                items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                # Some servers do not repeat the items at the end.
                response = event["response"]
                return {
                    "status": kind.partition(".")[2],
                    **response,
                    "output": response.get("output") or items,
                }
    return None


def _items(message: Message) -> Iterator[dict[str, Any]]:
    for part in message.parts:
        match part:
            case Text() if part.text or message.is_plain:
                yield {"role": message.role, "content": part.text}
            case Thinking() if part.extra.get("encrypted_content"):
                yield part.extra
            case ToolCall():
                arguments = json.dumps(part.sendable_arguments, ensure_ascii=False)
                yield {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": arguments}
            case ToolResult():
                yield {"type": "function_call_output", "call_id": part.call_id, "output": result_text(part)}


def _parts(item: Any) -> Iterator[Part]:
    match item["type"]:
        case "message":
            yield Text("".join(each["text"] for each in item["content"] if each["type"] == "output_text"))
        case "reasoning":
            summary = "\n".join(each["text"] for each in item.get("summary") or ())
            kept = ("type", "id", "summary", "encrypted_content")
            yield Thinking(summary, {name: item[name] for name in kept if name in item})
        case "function_call" | "custom_tool_call":
            arguments = read_arguments(item.get("arguments", item.get("input")))
            yield ToolCall(str(item.get("call_id") or ""), str(item.get("name") or ""), arguments)
