"""From the parts that a server sent to a Reply: which text is the answer, and whether it can be trusted."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from agenteval.core.escape import one_line
from agenteval.core.messages import Part, Reply, Request, Text, Thinking, ToolCall, ToolResult
from agenteval.core.usage import Tokens

ARGUMENT_DEPTH = 50

_STOPS = {
    **dict.fromkeys(
        ("end_turn", "stop_sequence", "stop", "eos", "eos_token", "end", "complete", "completed"), "end"
    ),
    **dict.fromkeys(("tool_use", "tool_calls", "tool_call", "function_call"), "tool_use"),
    **dict.fromkeys(("max_tokens", "max_output_tokens", "length"), "max_tokens"),
    **dict.fromkeys(("model_context_window_exceeded", "model_length"), "context_full"),
    **dict.fromkeys(("refusal", "content_filter", "safety", "guardrail_intervened"), "refusal"),
}
# How open models mark their thinking, when the server leaves it in the text.
_THINKING = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_SMALLEST_CONTEXT = 1024
_EMPTY_REPLY_TOKENS = 8  # the most that saying nothing can take
# How open models start a tool call, which the server should have taken out of the text.
_CALL_MARK = (
    r"<tool_call>|<seed:tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function[= ]|<invoke name=|to=functions\."
    r"|<.tool.calls?.begin.>"
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def make_reply(
    request: Request,
    parts: Sequence[Part],
    model: str,
    reason: object,
    tokens: Tokens,
    detail: str = "",
) -> Reply:
    """`reason` is why it stopped, in the server's word. No Text among the parts means that it sent none."""
    texts = [part.text for part in parts if isinstance(part, Text) and part.text]
    written = "".join(texts)
    # Of several blocks, the last holds a structured reply.
    last_is_json = request.schema and texts and texts[-1].lstrip().startswith(("{", "```"))
    text = without_thinking(texts[-1] if last_is_json else written)
    thought = text != written or any(isinstance(part, Thinking) for part in parts)
    calls = any(isinstance(part, ToolCall) for part in parts)
    stop = _STOPS.get(str(reason).lower(), str(reason)) if reason else "no stop reason"
    if calls and stop in ("end", "tool_use"):
        stop = "end" if request.tools else "tool_use"
    elif stop == "end" and not text.strip() and (thought or not parts) and not request.results:
        # After a tool's result, a model may rightly have nothing to add.
        stop, detail = "no_answer", "the model only thought" if thought else ""
    elif stop == "end" and not text.strip() and not thought and _lost_its_text(request, model, tokens):
        stop, detail = "text_lost", f"it counted {tokens.output:,} tokens"
    elif stop in ("end", "tool_use") and not calls and (tool := tool_called_in(text, request)):
        stop, detail = "call_in_text", tool
    elif stop == "max_tokens" and _is_a_context_size(used := tokens.input + tokens.output):
        detail = f"with the prompt it took {used:,} tokens, which may be all of the model's context"
    if was_cut(request, tokens.input):
        stop, detail = "prompt_cut", f"it read {tokens.input:,} tokens of {request.characters:,} characters"
    whole = _with_own_ids(parts, request) if calls or thought else ()
    return Reply(text, model, stop, tokens, parts=whole, detail=one_line(detail, 500).rstrip("."))


def tool_called_in(text: str, request: Request) -> str | None:
    """The tool on offer that the text calls in a model's own notation. An example set as code is no call."""
    if not request.tools:
        return None
    names = "|".join(re.escape(tool.name) for tool in request.tools)
    bare = rf'\s*(?:```\w*\s*)?\[?\s*\{{[^{{}}]{{0,40}}"name":\s*"({names})",\s*"(?:arguments|parameters|input)":'
    marked = rf"(?:{_CALL_MARK})(?s:.{{0,60}}?)\b({names})\b"
    found = re.match(bare, text) or re.search(marked, _CODE.sub("", text))
    return found[1] if found else None


def _lost_its_text(request: Request, model: str, tokens: Tokens) -> bool:
    """A server that fails to parse a tool call may drop it. Claude rightly says nothing after some results."""
    return tokens.output > _EMPTY_REPLY_TOKENS and not (request.results and "claude" in model)


def without_thinking(text: str) -> str:
    start = text.lstrip()
    for opening, closing in _THINKING.items():
        if start.startswith(opening):
            return start.partition(closing)[2].lstrip()
    # Some chat templates write the opening tag themselves.
    thinking, closed, answer = text.partition("\n</think>\n")
    quoted = "<think>" in thinking or thinking.count("```") % 2
    return answer.lstrip() if closed and not quoted else text


def was_cut(request: Request, read: int) -> bool:
    """Whether the server counted fewer tokens than the prompt can have had. Ollama cuts without a word.

    A word takes a token or more. A count that is itself a likely context size needs less proof.
    """
    if (read < _SMALLEST_CONTEXT and read != 512) or request.characters < 4 * read:
        return False
    shown = (part for message in request.messages for part in message.parts)
    text = " ".join([request.system, *(p.text for p in shown if isinstance(p, Text | ToolResult))])
    if len(re.findall(r"\w+", text)) > 1.25 * read:
        return True
    # Rules and indentation make long tokens, so only letters and digits count.
    return _is_a_context_size(read) and sum(map(str.isalnum, text)) > 5 * read


def read_arguments(sent: Any) -> Any:
    """A tool call's arguments. What is not JSON stays text, for the tool to complain of."""
    if not isinstance(sent, str):
        return {} if sent is None else sent if _is_shallow(sent) else "(nested too deeply)"
    try:
        value = json.loads(sent or "{}")
    except (ValueError, RecursionError):
        return sent
    return value if _is_shallow(value) else sent


def _is_shallow(value: Any, depth: int = ARGUMENT_DEPTH) -> bool:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_is_shallow(item, depth - 1) for item in inside)


def _is_a_context_size(tokens: int) -> bool:
    """A power of two, or a multiple of 4,096, give or take a template's few tokens."""
    return any(abs(tokens - size) <= 4 for size in (512, 1024, 2048, max(1, round(tokens / 4096)) * 4096))


def _with_own_ids(parts: Sequence[Part], request: Request) -> tuple[Part, ...]:
    """Some servers give a call no id, or the same one each time. Mistral wants nine letters or digits."""
    taken = {part.id for turn in request.history for part in turn.parts if isinstance(part, ToolCall)} | {""}
    spare = (name for number in count(1) if (name := f"call{number:05}") not in taken)
    whole = list(parts)
    for index, part in enumerate(whole):
        if isinstance(part, ToolCall):
            call = whole[index] = replace(part, id=next(spare)) if part.id in taken else part
            taken.add(call.id)
    return tuple(whole)
