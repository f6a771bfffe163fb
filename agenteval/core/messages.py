"""What is sent to a model and what comes back, in no provider's dialect."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from agenteval.core.errors import FailureKind
from agenteval.core.usage import Tokens

Schema = dict[str, Any]
Role = Literal["user", "assistant"]


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Thinking:
    """Never scored. `extra` is what the server wants back with it, unchanged, such as a signature."""

    text: str
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ToolCall:
    """A model's request to use a tool.

    `arguments` is whatever the model sent, which need not be an object. `extra` is as for Thinking.
    """

    id: str
    name: str
    arguments: Any
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def sendable_arguments(self) -> dict[str, Any]:
        """Servers refuse a conversation in which an earlier call's arguments are not an object."""
        return self.arguments if isinstance(self.arguments, dict) else {"invalid": self.arguments}

    @property
    def written_arguments(self) -> str:
        sent = self.arguments
        return sent if isinstance(sent, str) else json.dumps(sent, indent=2, ensure_ascii=False)


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    failed: bool = False


Part = Text | Thinking | ToolCall | ToolResult
# Journals store these names.
_PARTS: dict[str, type[Part]] = {"text": Text, "thinking": Thinking, "call": ToolCall, "result": ToolResult}
_KINDS = {part: kind for kind, part in _PARTS.items()}


def part_to_json(part: Part) -> dict[str, Any]:
    return {"kind": _KINDS[type(part)], **vars(part)}


def part_from_json(data: dict[str, Any]) -> Part:
    return _PARTS[data["kind"]](**{name: value for name, value in data.items() if name != "kind"})


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of parts, messages or JSON with every string changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return type(value)([_mapped(item, change) for item in value])
    if isinstance(value, dict):
        return {change(key): _mapped(item, change) for key, item in value.items()}
    if isinstance(value, Part | Message):
        return type(value)(*[_mapped(item, change) for item in vars(value).values()])
    return value


@dataclass(frozen=True)
class Message:
    role: Role
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, role: Role, text: str) -> "Message":
        return cls(role, (Text(text),))

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def characters(self) -> int:
        return sum(
            len(str(part.arguments) if isinstance(part, ToolCall) else part.text) for part in self.parts
        )

    @property
    def is_plain(self) -> bool:
        return len(self.parts) == 1 and isinstance(self.parts[0], Text)

    def identity(self) -> Any:
        return self.text if self.is_plain else [part_to_json(part) for part in self.parts]


@dataclass(frozen=True)
class Tool:
    """A tool as a model is told of it."""

    name: str
    description: str
    schema: Schema


@dataclass(frozen=True)
class Request:
    """The last user message is `results`, which answer the model's tool calls, and then `prompt`.

    `history` holds the earlier messages, the user's and the model's in turn. `quotable` is the text that a
    `quote` must come from.
    """

    system: str
    prompt: str
    schema: Schema | None = None
    history: tuple[Message, ...] = ()
    quotable: str | None = None
    tools: tuple[Tool, ...] = ()
    results: tuple[ToolResult, ...] = ()
    effort: str | None = None

    @property
    def messages(self) -> tuple[Message, ...]:
        said = (Text(self.prompt),) if self.prompt or not self.results else ()
        return (*self.history, Message("user", (*self.results, *said)))

    @property
    def characters(self) -> int:
        tools = sum(len(tool.description) + len(str(tool.schema)) for tool in self.tools)
        return len(self.system) + tools + sum(message.characters for message in self.messages)

    def mapped(self, change: Callable[[str], str]) -> "Request":
        """The same request, with `change` applied to every text of the conversation."""
        names = ("system", "prompt", "history", "results")
        return replace(self, **{name: _mapped(getattr(self, name), change) for name in names})

    def identity(self) -> dict[str, Any]:
        """What journals and caches know a request by.

        A later field counts only when it is set, so that the keys of stored replies stay valid.
        """
        turns = [message.identity() for message in self.history]
        later = {
            "tools": [[tool.name, tool.description, tool.schema] for tool in self.tools],
            "results": [part_to_json(result) for result in self.results],
            "effort": self.effort,
        }
        return {
            "system": self.system,
            "prompt": self.prompt,
            "schema": self.schema,
            "history": list(zip(turns[::2], turns[1::2], strict=True)),
            "quotable": self.quotable,
            **{name: value for name, value in later.items() if value},
        }


_MORE_CONTEXT = " Give the model a longer context, or send a shorter text."
_PARSER = (
    " Give the server a chat template and tool parser that fit the model, or set AGENTEVAL_TOOL_CALLS=json."
)
# The cause and the remedy, for each stop that we know.
_FAULTS = {
    "max_tokens": ("the reply was cut off at the token limit (max_tokens)", " Raise --max-tokens."),
    "refusal": ("the model declined to answer (refusal)", ""),
    "context_full": ("the reply was cut off, as the model's context is full", _MORE_CONTEXT),
    "prompt_cut": ("the server cut the prompt to fit its context", _MORE_CONTEXT),
    "no_answer": ("the reply holds no answer", ""),
    "text_lost": ("the server sent none of what the model wrote", _PARSER),
    "call_in_text": ("the server left a tool call in the text", _PARSER),
}


@dataclass(frozen=True)
class Reply:
    """A model's answer to one request, with what it cost.

    `stop` is "end", or else the reason why the reply is not whole. `model` is the one that answered.

    `text` is the answer alone. `parts` is the whole message, when that holds thinking or tool calls. `detail` says
    more about the stop. `note` tells the user of something asked for that the server left out.
    """

    text: str
    model: str
    stop: str = "end"
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = None
    seconds: float = 0.0
    parts: tuple[Part, ...] = ()
    detail: str = ""
    note: str = ""

    @property
    def message(self) -> Message:
        return Message("assistant", self.parts or (Text(self.text),))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def thinking(self) -> str:
        """What the server sent as thinking, and whatever was taken from the start of the text as such."""
        marked = [part.text for part in self.parts if isinstance(part, Thinking)]
        return "\n".join([*marked, self.message.text.removesuffix(self.text)]).strip()

    @property
    def fault(self) -> str | None:
        if self.stop == "end":
            return None
        cause = _FAULTS[self.stop][0] if self.stop in _FAULTS else f"the reply ended early ({self.stop})"
        return f"{cause}: {self.detail}" if self.detail else cause

    @property
    def remedy(self) -> str:
        return _FAULTS[self.stop][1] if self.stop in _FAULTS else ""

    @property
    def failure_kind(self) -> FailureKind:
        """Of a subject's reply that has a fault. A long context is as much the subject's doing as a long reply."""
        if self.stop in ("max_tokens", "context_full", "prompt_cut"):
            return "cut_off"
        return "refused" if self.stop == "refusal" else "reply"

    @property
    def is_final(self) -> bool:
        """Whether asking again would only pay for the same fault."""
        return self.stop in ("refusal", "context_full", "prompt_cut")

    def mapped(self, change: Callable[[str], str]) -> "Reply":
        """The same reply, with `change` applied to every text that came from the server."""
        names = ("text", "model", "stop", "parts", "detail")
        return replace(self, **{name: _mapped(getattr(self, name), change) for name in names})
