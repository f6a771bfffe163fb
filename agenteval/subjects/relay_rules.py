"""Which requests the relay forwards. A subject's commands can reach it too, so none may reach past the model."""

from collections.abc import Collection, Iterator
from typing import Any

# Tools that the program runs itself. The provider would run any other, on its own network.
_CLIENT_TOOLS = (None, "custom", "function", "namespace", "local_shell", "apply_patch")
# Fields that name a remote server or something stored in the account, or that leave a call running unpriced.
_REMOTE_FIELDS = (
    "mcp_servers",
    "container",
    "prompt",
    "conversation",
    "previous_response_id",
    "background",
)
_INLINE_SOURCES = ("base64", "text", "content")
_REFERENCES = ("file_id", "file_url", "image_url")
_DATA = ("input", "arguments", "input_schema", "parameters", "output_schema", "format")


def refusal(body: Any, models: Collection[str]) -> str | None:
    """Why the body of a Messages or Responses request is not forwarded. None if it may be."""
    if not isinstance(body, dict):
        return "the body is not a JSON object"
    if not isinstance(model := body.get("model"), str) or model not in models:
        return f"the model {model} is not one of this trial's"
    if field := next((name for name in _REMOTE_FIELDS if body.get(name)), None):
        return f"`{field}` would reach outside the sandbox"
    for part in _parts([body.get(name) for name in ("system", "instructions", "messages", "input")]):
        source = part.get("source")
        is_remote = isinstance(source, dict) and source.get("type") not in _INLINE_SOURCES
        is_linked = any(not str(part.get(name) or "data:").startswith("data:") for name in _REFERENCES)
        if is_remote or is_linked or part.get("type") == "item_reference":
            return "content given by URL or by id would be fetched from outside the sandbox"
    for tool in _tools(body):
        if tool.get("type") not in _CLIENT_TOOLS and not _is_client_search(tool):
            return f"the tool {tool.get('type')} would run on the provider's servers"
    return None


def _parts(conversation: Any) -> Iterator[dict[str, Any]]:
    """Every message and block. What a model passed to a tool, and a tool's schema, are mere data."""
    pending = [conversation]
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += part
        elif isinstance(part, dict):
            yield part
            pending += [value for key, value in part.items() if key not in _DATA]


def _tools(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Tools may be listed at the top, in a namespace, or in the middle of the conversation."""
    for holder in _parts([{"tools": body.get("tools")}, body.get("messages"), body.get("input")]):
        for key in ("tools", "definition"):
            listed = holder.get(key)
            yield from (
                tool for tool in (listed if isinstance(listed, list) else [listed]) if isinstance(tool, dict)
            )


def _is_client_search(tool: dict[str, Any]) -> bool:
    return (tool.get("type"), tool.get("execution")) == ("tool_search", "client")
