"""Chat-completions requests and replies, as plain JSON, in the dialects that servers speak."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from agenteval.core.messages import Message, Part, Reply, Request, Text, Thinking, ToolCall, ToolResult
from agenteval.core.schema import without_bounds
from agenteval.core.usage import Tokens
from agenteval.providers.answers import make_reply, read_arguments

PATH, REPLY_NAME = "/chat/completions", "a chat completion"
# Where servers put a model's thinking. In a tool loop some want it back under the same name.
_REASONING = ("reasoning_content", "reasoning", "reasoning_details")
EFFORTS = {"max": "xhigh"}


def build_body(
    model: str, request: Request, max_tokens: int, without: Collection[str] = ()
) -> dict[str, Any]:
    """`without` names optional parts that the server has refused."""
    # OpenAI's newer models refuse the old name; other servers often ignore the new one.
    limit = "max_completion_tokens" if "max_tokens" in without else "max_tokens"
    body: dict[str, Any] = {"model": model, "messages": messages(request, without), limit: max_tokens}
    if request.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.schema},
            }
            for t in request.tools
        ]
    if request.schema and "schema" not in without:
        schema = without_bounds(request.schema) if "bounds" in without else request.schema
        shape = {"name": "reply", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    if request.effort and "effort" not in without:
        body["reasoning_effort"] = EFFORTS.get(request.effort, request.effort)
    return body


def messages(request: Request, without: Collection[str] = ()) -> list[dict[str, Any]]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [turn for message in request.messages for turn in _turns(message, without)]


def result_text(result: ToolResult) -> str:
    return f"Error: {result.text}" if result.failed else result.text or "(empty)"


def read_reply(answer: Any, model: str, request: Request) -> Reply:
    choice = answer["choices"][0]
    message, refusal = choice["message"], choice["message"].get("refusal")
    parts: list[Part] = list(_content(message.get("content")))
    if reasoning := {name: message[name] for name in _REASONING if message.get(name)}:
        text = reasoning.get("reasoning_content") or reasoning.get("reasoning") or ""
        parts.insert(0, Thinking(str(text), reasoning))
    parts += map(_call, message.get("tool_calls") or ())
    filters = (choice.get("content_filter_results") or {}).items()  # Azure
    return make_reply(
        request,
        parts,
        str(answer.get("model") or model),
        "refusal" if refusal else choice.get("finish_reason"),
        _tokens(answer.get("usage") or {}),
        str(refusal or ", ".join(name for name, found in filters if found.get("filtered"))),
    )


def join_events(events: Iterable[Any]) -> dict[str, Any] | None:
    """A stream as the one completion that it makes, or None if it broke off."""
    answer: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    deltas: dict[str, list[Any]] = defaultdict(list)
    for event in events:
        answer |= {name: event[name] for name in ("model", "usage") if event.get(name)}
        for each in event.get("choices") or ():
            choice |= {name: value for name, value in each.items() if value}
            for name, piece in (each.get("delta") or {}).items():
                if piece is not None:
                    deltas[name].append(piece)
    message: dict[str, Any] = {
        name: "".join(deltas[name]) for name in ("refusal", "reasoning_content", "reasoning")
    }
    message["reasoning_details"] = [detail for piece in deltas["reasoning_details"] for detail in piece]
    message["content"] = [item for piece in deltas["content"] for item in _as_list(piece)]
    message["tool_calls"] = _join_calls(call for piece in deltas["tool_calls"] for call in piece)
    return {**answer, "choices": [{**choice, "message": message}]} if choice.get("finish_reason") else None


def _join_calls(deltas: Iterable[Any]) -> list[dict[str, Any]]:
    calls: list[dict[str, Any]] = []
    latest: dict[object, dict[str, Any]] = {}
    for delta in deltas:
        function, call = delta.get("function") or {}, latest.get(delta.get("index"))
        if call is None or (function.get("name") and call.get("name") and _is_another(delta, call)):
            call = latest[delta.get("index")] = {"pieces": []}
            calls.append(call)
        for name, value in {**delta, **function}.items():
            if value and name not in call:
                call[name] = value
        piece = function.get("arguments") or ""
        call["pieces"].append(piece if isinstance(piece, str) else json.dumps(piece))
    return [{**call, "function": {**call, "arguments": "".join(call["pieces"])}} for call in calls]


def _is_another(delta: Any, call: dict[str, Any]) -> bool:
    """Some servers leave `index` out, or make it 0 for every call. Others repeat the name in every piece."""
    if delta.get("id"):
        return bool(delta["id"] != call.get("id"))
    return bool(call["pieces"][-1].endswith("}") and str(delta["function"].get("arguments")).startswith("{"))


def _turns(message: Message, without: Collection[str]) -> Iterator[dict[str, Any]]:
    turn: dict[str, Any] = {"role": message.role, "content": message.text}
    for part in message.parts:
        if isinstance(part, ToolResult):
            yield {"role": "tool", "tool_call_id": part.call_id, "content": result_text(part)}
        elif isinstance(part, ToolCall):
            function = {
                "name": part.name,
                "arguments": json.dumps(part.sendable_arguments, ensure_ascii=False),
            }
            call = {"id": part.id, "type": "function", "function": function, **part.extra}
            turn.setdefault("tool_calls", []).append(call)
        elif isinstance(part, Thinking) and "thinking" not in without:
            turn |= {name: part.extra[name] for name in _REASONING if name in part.extra}
    if not all(isinstance(part, ToolResult) for part in message.parts):
        yield turn


def _content(content: Any) -> Iterator[Part]:
    """Mistral sends a list, with its thinking among the text."""
    items = [] if content is None else _as_list(content)
    if thinking := [item["thinking"] for item in items if item.get("type") == "thinking"]:
        yield Thinking("".join(item.get("text", "") for each in thinking for item in _as_list(each)))
    if texts := [item["text"] for item in items if item.get("type") in ("text", "output_text")]:
        yield Text("".join(texts))


def _as_list(content: Any) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _call(call: Any) -> ToolCall:
    function = call.get("function") or {}
    extra = (
        {"extra_content": call["extra_content"]} if call.get("extra_content") else {}
    )  # Gemini signs calls
    arguments = read_arguments(function.get("arguments"))
    return ToolCall(str(call.get("id") or ""), str(function.get("name") or ""), arguments, extra)


def _tokens(usage: Any) -> Tokens:
    counts = {
        **usage,
        **(usage.get("prompt_tokens_details") or {}),
        **(usage.get("completion_tokens_details") or {}),
    }
    prompt, output, total, reasoning, cached, hits, written = (
        int(counts.get(f"{name}_tokens") or 0)
        for name in (
            "prompt",
            "completion",
            "total",
            "reasoning",
            "cached",
            "prompt_cache_hit",
            "cache_write",
        )
    )
    # OpenAI counts reasoning within the completion. xAI and Gemini count it beside, and only the total shows that.
    if total and prompt:
        output = max(output, total - prompt)
    if reasoning > output:
        output += reasoning
    cached = cached or hits
    return Tokens(prompt + cached if cached > prompt else prompt, output, cached, written)
