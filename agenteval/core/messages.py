"""What is sent to a model and what comes back, in no provider's dialect."""

from dataclasses import dataclass, field
from typing import Any, Literal

from agenteval.core.usage import Tokens

Schema = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """`history` holds earlier (prompt, reply) turns. `quotable` is the text that a `quote` must come from."""

    system: str
    prompt: str
    schema: Schema | None = None
    history: tuple[tuple[str, str], ...] = ()
    quotable: str | None = None

    def turns(self) -> list[dict[str, Any]]:
        roles: tuple[Literal["user"], Literal["assistant"]] = ("user", "assistant")
        earlier = [
            {"role": role, "content": text}
            for pair in self.history
            for role, text in zip(roles, pair, strict=True)
        ]
        return [*earlier, {"role": "user", "content": self.prompt}]

    @property
    def characters(self) -> int:
        return len(self.system) + len(self.prompt) + sum(len(a) + len(b) for a, b in self.history)


@dataclass(frozen=True)
class Reply:
    """`stop` is "end", or else the reason why the reply is not whole. `model` is the one that answered."""

    text: str
    model: str
    stop: str = "end"
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = None
    seconds: float = 0.0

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
