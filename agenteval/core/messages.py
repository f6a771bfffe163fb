"""What is sent to a model and what comes back, in no provider's dialect."""

from dataclasses import dataclass, field
from typing import Any, Literal

from agenteval.core.usage import Tokens

Schema = dict[str, Any]
Role = Literal["user", "assistant"]


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Thinking:
    """Never scored. A server that signs or hides its thinking wants `signature` and `hidden` back unchanged."""

    text: str
    signature: str = ""
    hidden: str = ""


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is whatever the model sent, which need not be an object."""

    id: str
    name: str
    arguments: Any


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


@dataclass(frozen=True)
class Reply:
    """`stop` is "end", or else the reason why the reply is not whole. `model` is the one that answered.

    `text` is the answer alone. `parts` is the whole message, when that holds thinking or tool calls.
    """

    text: str
    model: str
    stop: str = "end"
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = None
    seconds: float = 0.0
    parts: tuple[Part, ...] = ()

    @property
    def message(self) -> Message:
        return Message("assistant", self.parts or (Text(self.text),))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def fault(self) -> str | None:
        if self.stop == "end":
            return None
        if self.stop == "max_tokens":
            return "the reply was cut off at the token limit (max_tokens)"
        if self.stop == "refusal":
            return "the model declined to answer (refusal)"
        return f"the reply ended early ({self.stop})"

    @property
    def remedy(self) -> str:
        return " Raise --max-tokens." if self.stop == "max_tokens" else ""
