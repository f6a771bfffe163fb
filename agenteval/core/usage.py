"""Tokens and money."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import Field

from agenteval.core.records import Authored, Record

# For estimates. Current Claude models cut text finer than most.
CLAUDE_CHARS_PER_TOKEN = 2.5
OTHER_CHARS_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Tokens:
    """The token counts of a call. `input` is the whole prompt; the two cache counts are parts of it."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Price(Authored):
    """US dollars for a million tokens. Cached tokens cost the same as other input unless stated."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)

    def of(self, tokens: Tokens) -> float:
        return (
            (tokens.input - tokens.cache_read - tokens.cache_write) * self.input
            + tokens.cache_read * (self.input if self.cache_read is None else self.cache_read)
            + tokens.cache_write * (self.input if self.cache_write is None else self.cache_write)
            + tokens.output * self.output
        ) / 1e6


class Usage(Record):
    """What calls consumed. The cost is None as soon as one call's price is unknown."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float | None = 0.0
    cached_judgments: int = 0
    reused_trials: int = 0  # from the store
    saved_usd: float = 0.0  # what those cost when they ran
    answered_by: dict[str, list[str]] = Field(default_factory=dict)

    def count(self, tokens: Tokens, cost: float | None) -> None:
        self.calls += 1
        self.input_tokens += tokens.input
        self.output_tokens += tokens.output
        self.cache_read_tokens += tokens.cache_read
        self.cache_write_tokens += tokens.cache_write
        self.cost_usd = total_cost((self.cost_usd, cost))

    def note_answer(self, asked: str, served: str) -> None:
        self.answered_by[asked] = sorted({*self.answered_by.get(asked, ()), served})

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        """In one pass, because a large run reads its parts from disk one at a time."""
        counts = {name: 0 for name, field in cls.model_fields.items() if field.annotation in (int, float)}
        costs, answers = [], set[tuple[str, str]]()
        for part in parts:
            for name in counts:
                counts[name] += getattr(part, name)
            costs.append(part.cost_usd)
            answers.update((asked, served) for asked, names in part.answered_by.items() for served in names)
        whole = cls.model_validate({**counts, "cost_usd": total_cost(costs)})
        for pair in sorted(answers):
            whole.note_answer(*pair)
        return whole

    @property
    def text(self) -> str:
        parts = [plural(self.calls, "call")]
        if self.calls:
            parts.append(f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out")
            parts.append("cost unknown" if self.cost_usd is None else dollars(self.cost_usd))
        if self.reused_trials:
            saved = f" (saving {dollars(self.saved_usd)})" if self.saved_usd else ""
            parts.append(f"{plural(self.reused_trials, 'stored trial')} reused{saved}")
        if self.cached_judgments:
            parts.append(f"{plural(self.cached_judgments, 'judgment')} from the cache")
        return ", ".join(parts)


def total_cost(costs: Iterable[float | None]) -> float | None:
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return round(total, 10)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if 0 < cost < 0.0001:
        return "under $0.0001"
    return f"${cost:.4f}" if 0 < abs(cost) < 0.1 else f"${cost:,.2f}"


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
