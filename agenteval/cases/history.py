"""Reading a saved conversation: a Claude Code `.jsonl` transcript, or a list of messages."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from agenteval.cases.case import Unsupported
from agenteval.core.errors import InputError
from agenteval.core.messages import Message, Part, Text, ToolCall, ToolResult
from agenteval.files.jsonfile import parse_json_lines
from agenteval.files.source import Source


def read_transcript(source: Source, name: str) -> tuple[Message, ...]:
    """The messages of the main conversation. Raises if there is none."""
    lines = parse_json_lines(source.read_text(name), name, numbers=True)
    entries = (
        each.data for each in lines if isinstance(each.data, dict) and not each.data.get("isSidechain")
    )
    said = (
        (
            each["type"],
            message.get("content") if isinstance(message := each.get("message"), dict) else message,
        )
        for each in entries
        if each.get("type") in ("user", "assistant")
    )
    if messages := conversation(said, name):
        return messages
    remedy = 'Each line is such as {"type": "user", "message": {"role": "user", "content": "..."}}.'
    raise InputError("it holds no message", file=name, line=1, remedy=remedy)


def conversation(said: Iterable[tuple[str, Any]], file: str) -> tuple[Message, ...]:
    """Messages from pairs of a role and its content. Neighbours with one role are joined, so roles alternate."""
    parts = [(role == "user", part) for role, content in said for part in _parts(content, file)]
    return tuple(
        Message("user" if is_user else "assistant", tuple(part for _, part in group))
        for is_user, group in groupby(parts, key=lambda each: each[0])
    )


def _parts(content: Any, file: str) -> list[Part]:
    """Thinking is left out, since only the model that wrote it can take it back."""
    parts: list[Part] = []
    for block in content if isinstance(content, list) else [content]:
        fields = block if isinstance(block, dict) else {"type": "text", "text": block}
        kind = fields.get("type")
        if kind == "text":
            parts += [Text(text)] if (text := str(fields.get("text") or "")).strip() else []
        elif kind == "tool_use":
            parts.append(ToolCall(str(fields.get("id")), str(fields.get("name")), fields.get("input", {})))
        elif kind == "tool_result":
            text = "\n".join(
                each.text for each in _parts(fields.get("content"), file) if isinstance(each, Text)
            )
            parts.append(ToolResult(str(fields.get("tool_use_id")), text, fields.get("is_error") is True))
        elif kind in ("image", "document"):
            cause = f"it holds an attached {kind}, which a model cannot be given here"
            raise Unsupported(cause, file=file, remedy="Put text in its place.")
    return parts
