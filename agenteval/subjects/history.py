"""A saved conversation, made fit to send before a new request."""

from collections.abc import Sequence
from dataclasses import replace

from agenteval.core import caps
from agenteval.core.messages import Message, Part, Request, Text, ToolCall, ToolResult
from agenteval.core.transcript import compact
from agenteval.core.transcript_text import shortened


def after_history(request: Request, history: Sequence[Message], *, tools: bool) -> Request:
    """The request as the next user turn. Without `tools`, earlier calls and results are spelt out as text."""
    if not history:
        return request
    messages = list(history)
    if messages[0].role == "assistant":
        messages.insert(0, Message.of("user", "(The conversation starts.)"))
    if messages[-1].role == "assistant":
        messages.append(Message("user", ()))
    if tools:
        for number in range(0, len(messages), 2):
            messages[number] = _answering(messages[number], messages[number - 1].parts if number else ())
    else:
        messages = [Message.of(each.role, as_text(each)) for each in messages]
    *earlier, last = messages
    results = tuple(part for part in last.parts if isinstance(part, ToolResult))
    prompt = "\n\n".join(filter(None, [last.text, request.prompt]))
    return replace(request, history=tuple(earlier), results=results, prompt=prompt)


def as_text(message: Message, result_chars: int = caps.RESULT_CHARS) -> str:
    return "\n".join(_spelt(part, result_chars) for part in message.parts)


def _spelt(part: Part, result_chars: int = caps.RESULT_CHARS) -> str:
    if isinstance(part, ToolCall):
        return f"[called {part.name} with {compact(part.arguments)}]"
    return f"[result: {shortened(part.text, result_chars)}]" if isinstance(part, ToolResult) else part.text


def _answering(message: Message, before: Sequence[Part]) -> Message:
    """Servers want exactly one result for each call, at the start of the next message."""
    ids = [part.id for part in before if isinstance(part, ToolCall)]
    saved = {part.call_id: part for part in message.parts if isinstance(part, ToolResult)}
    results = [saved.get(id) or ToolResult(id, "No result was recorded.", failed=True) for id in ids]
    rest = [Text(_spelt(part)) for part in message.parts if part not in results]
    return Message("user", (*results, *rest))
