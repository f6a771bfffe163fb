"""How the scripted server writes a reply in each protocol, whole or as a stream."""

import base64
import json
import struct
import zlib
from dataclasses import dataclass, field
from itertools import count

# Claude Code asks for a shaped reply by offering this tool.
SHAPE_TOOL = "StructuredOutput"
_FINISHES = {
    "end_turn": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "refusal": "content_filter",
}
_INCOMPLETE = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}
_serial = count(1)  # Claude Code joins replies that share an id


@dataclass
class Use:
    """A call to a tool. Arguments given as a string are sent as they are, and so can be malformed."""

    tool: str
    arguments: dict | str = field(default_factory=dict)


@dataclass
class Say:
    """A reply with more to it than text. A list holds texts and calls. `stop` uses the Messages API's words."""

    content: str | dict | Use | list = ""
    stop: str = "end_turn"
    model: str | None = None
    thinking: str | None = None
    tokens: tuple[int, int] | None = None
    stop_details: dict | None = None

    def __post_init__(self):
        self.tokens = self.tokens or (100, 2 if self.content in ("", []) and not self.thinking else 20)


def message(say, call):
    thinking = [{"type": "thinking", "thinking": say.thinking, "signature": "s"}] if say.thinking else []
    turn, blocks = len(call.turns), []
    for index, item in enumerate(say.content if isinstance(say.content, list) else [say.content]):
        if isinstance(item, dict):
            data = call.as_sent(item)
            item = Use(SHAPE_TOOL, data) if SHAPE_TOOL in call.tools else json.dumps(data)
        if isinstance(item, Use):
            id = f"toolu_{turn}" + (f"_{index}" if index else "")
            blocks.append({"type": "tool_use", "id": id, "name": item.tool, "input": item.arguments})
        else:
            blocks.append({"type": "text", "text": item})
    uses = any(block["type"] == "tool_use" for block in blocks)
    return {
        "id": f"msg_scripted_{next(_serial)}",
        "type": "message",
        "role": "assistant",
        "model": say.model or call.model,
        "content": thinking + blocks,
        "stop_reason": "tool_use" if uses and say.stop == "end_turn" else say.stop,
        "stop_details": say.stop_details,
        "usage": {
            "input_tokens": say.tokens[0],
            "output_tokens": say.tokens[1],
            "cache_read_input_tokens": None,
        },
    }


def message_events(whole):
    ending = {name: whole[name] for name in ("stop_reason", "stop_details")}
    opening = {
        **whole,
        **dict.fromkeys(ending),
        "content": [],
        "usage": {**whole["usage"], "output_tokens": 0},
    }
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(whole["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": _json(block["input"])}],
            )
        else:
            names = [name for name in (kind, "signature") if name in block]
            empty, deltas = (
                dict.fromkeys(names, ""),
                [{"type": f"{name}_delta", name: block[name]} for name in names],
            )
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": ending, "usage": whole["usage"]}
    yield {"type": "message_stop"}


def completion(say, call):
    whole = message(say, call)
    texts = [block["text"] for block in whole["content"] if block["type"] == "text"]
    said = {"role": "assistant", "content": "".join(texts) if texts else None}
    if say.thinking:
        said["reasoning_content"] = say.thinking
    for use in (block for block in whole["content"] if block["type"] == "tool_use"):
        function = {"name": use["name"], "arguments": _json(use["input"])}
        said.setdefault("tool_calls", []).append({"id": use["id"], "type": "function", "function": function})
    stop = _FINISHES.get(whole["stop_reason"], whole["stop_reason"])
    return {
        "id": "scripted",
        "object": "chat.completion",
        "model": whole["model"],
        "choices": [{"index": 0, "finish_reason": stop, "message": said}],
        "usage": {"prompt_tokens": say.tokens[0], "completion_tokens": say.tokens[1]},
    }


def completion_events(whole):
    (choice,) = whole["choices"]
    said = dict(choice["message"])
    deltas = [said]
    for index, use in enumerate(said.pop("tool_calls", ())):
        function = use["function"]
        deltas += [
            {"tool_calls": [{**use, "index": index, "function": {**function, "arguments": ""}}]},
            {"tool_calls": [{"index": index, "function": {"arguments": function["arguments"]}}]},
        ]
    chunk = {"id": "scripted", "object": "chat.completion.chunk", "model": whole["model"]}
    yield from (
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas
    )
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield {**chunk, "choices": [], "usage": whole["usage"]}


def response(say, call):
    whole = message(say, call)
    id, cut = whole["id"].replace("msg", "resp"), _INCOMPLETE.get(whole["stop_reason"])
    output = [_item(block, f"{id}_{index}", call) for index, block in enumerate(whole["content"])]
    return {
        "id": id,
        "object": "response",
        "model": whole["model"],
        "status": "incomplete" if cut else "completed",
        "incomplete_details": cut and {"reason": cut},
        "error": None,
        "output": output,
        "usage": {
            "input_tokens": say.tokens[0],
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": say.tokens[1],
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(say.tokens),
        },
    }


def _item(block, id, call):
    if block["type"] == "thinking":
        summary = [{"type": "summary_text", "text": block["thinking"]}]
        return {"type": "reasoning", "id": f"rs_{id}", "summary": summary, "encrypted_content": "sealed"}
    if block["type"] == "text":
        content = [{"type": "output_text", "text": block["text"], "annotations": []}]
        return {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
    use = {"id": f"fc_{id}", "call_id": block["id"], "name": block["name"], "status": "completed"}
    # Codex lists a newer model's tools among the input, and an MCP server's in a namespace.
    holders = [call.body, *(item for item in call.body["input"] if item.get("type") == "additional_tools")]
    listed = [tool for holder in holders for tool in holder.get("tools", ())]
    tools = [tool for group in listed for tool in group.get("tools", [group])]
    namespace, _, name = use["name"].rpartition("__")
    if any(group["type"] == "namespace" and group["name"] == namespace for group in listed):
        use |= {"namespace": namespace, "name": name}
    if any(tool["type"] == "custom" and tool["name"] == use["name"] for tool in tools):
        return {"type": "custom_tool_call", **use, "input": block["input"]}
    return {"type": "function_call", **use, "arguments": _json(block["input"])}


def response_events(whole):
    yield {
        "type": "response.created",
        "response": {**whole, "status": "in_progress", "output": [], "usage": None},
    }
    for index, item in enumerate(whole["output"]):
        empty = {name: type(item[name])() for name in ("content", "arguments", "input") if name in item}
        yield {"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}}
        for part in item.get("content", ()):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.output_text.delta", **place, "delta": part["text"]}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{whole['status']}", "response": whole}


def server_sent(events):
    named = [(event.get("type"), json.dumps(event)) for event in events]
    lines = [f"event: {name}\ndata: {data}\n\n" if name else f"data: {data}\n\n" for name, data in named]
    return "".join(lines if any(name for name, _ in named) else [*lines, "data: [DONE]\n\n"]).encode()


def aws_frames(events):
    chunks = ({"bytes": base64.b64encode(json.dumps(event).encode()).decode()} for event in events)
    return b"".join(aws_frame(chunk, {":message-type": "event", ":event-type": "chunk"}) for chunk in chunks)


def aws_frame(payload, headers):
    head = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", 16 + len(head) + len(body), len(head))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def _json(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
