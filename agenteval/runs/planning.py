"""What a run would send and roughly what it would cost, worked out before anything is spent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.core.result import Plan, PlannedRequest
from agenteval.core.usage import CLAUDE_CHARS_PER_TOKEN, OTHER_CHARS_PER_TOKEN, Tokens, total_cost
from agenteval.runs.prices import Prices


@dataclass(frozen=True)
class Expected:
    """How many of a planned call will be paid for, and the size of each, given what earlier runs stored."""

    likely: float
    most: int
    tokens: Tokens | None = None  # None if no earlier run has shown it
    stored_trials: int = 0


@dataclass(frozen=True)
class Planned:
    """A call that a case expects to make. `unseen_tokens` is input that does not exist yet.

    All but `expected` is the same on every machine, so it can identify a run and deal out its shards.
    """

    label: str
    model: ModelRef
    request: Request
    times: int = 1
    output_tokens: int = 600
    unseen_tokens: int = 0
    expected: Expected | None = None

    def identity(self) -> object:
        return {key: value for key, value in vars(self).items() if key != "expected"}

    @property
    def likely(self) -> float:
        return self.expected.likely if self.expected else self.times

    @property
    def most(self) -> int:
        return self.expected.most if self.expected else self.times

    @property
    def likely_tokens(self) -> Tokens:
        return (self.expected and self.expected.tokens) or self.tokens

    @property
    def tokens(self) -> Tokens:
        rate = CLAUDE_CHARS_PER_TOKEN if self.model.is_claude else OTHER_CHARS_PER_TOKEN
        return Tokens(round(self.request.characters / rate) + self.unseen_tokens, self.output_tokens)


def make_plan(calls: Mapping[str, Sequence[Planned]], prices: Prices, *, with_requests: bool) -> Plan:
    pairs = [(case, call) for case, planned in calls.items() for call in planned]
    priced = [(call, call.likely_tokens, prices.cost(call.model, call.likely_tokens)) for _, call in pairs]
    expected = [call.expected for _, call in pairs if call.expected]
    ranges = any(each.most != each.likely for each in expected)
    return Plan(
        calls=round(sum(call.likely for call, _, _ in priced)),
        input_tokens=round(sum(call.likely * tokens.input for call, tokens, _ in priced)),
        output_tokens=round(sum(call.likely * tokens.output for call, tokens, _ in priced)),
        cost_usd=total_cost(None if cost is None else cost * call.likely for call, _, cost in priced),
        most_calls=sum(call.most for call, _, _ in priced) if ranges else None,
        most_cost_usd=total_cost(None if cost is None else cost * call.most for call, _, cost in priced)
        if ranges
        else None,
        stored_trials=sum(each.stored_trials for each in expected),
        unpriced=sorted({str(call.model) for call, _, cost in priced if cost is None}),
        requests=[
            PlannedRequest(
                case=case,
                label=call.label,
                model=str(call.model),
                times=round(call.likely),
                system=call.request.system,
                prompt=call.request.prompt,
            )
            for case, call in (pairs if with_requests else ())
        ],
    )
