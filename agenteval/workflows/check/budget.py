"""One budget for all the gates of a run, which is never passed unasked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from agenteval.core.errors import NotJudged
from agenteval.core.result import RunResult
from agenteval.core.usage import dollars
from agenteval.engine.accepting import names_with_work
from agenteval.engine.queued_cases import of_shard
from agenteval.engine.runner import run_suite
from agenteval.runs.budget import budget_prices
from agenteval.runs.planning import Planned
from agenteval.workflows.check.gates import DEFAULT_BUDGET, Gate

SHARD_COST = 2.0  # US dollars of planned work that are worth another CI job
_LEAST_PART = 1e-6  # of the budget, for a shard whose models are free: with nothing left, no call is made


class OverBudget(NotJudged):
    """The likely cost is over the budget, and nobody allowed it. `enough` is a budget that would do."""

    def __init__(self, likely: float, left: float, enough: int) -> None:
        super().__init__(
            f"The gates would likely cost {dollars(likely)}, over the budget of {dollars(left)}, so they did not run.",
            "budget",
        )
        self.enough = enough


@dataclass
class Allowance:
    """What the gates may spend. `ask` puts a question to a person, and gives False if there is none."""

    ask: Callable[[str], bool]
    limit: float | None = None
    spent: float = 0.0

    def agree(self, gates: Sequence[Gate]) -> None:
        """Make room for these gates, or raise OverBudget."""
        config = gates[0].config
        if self.limit is None:
            self.limit = DEFAULT_BUDGET if config.settings.max_cost is None else config.settings.max_cost
        likely, left = likely_cost(gates), max(self.limit - self.spent, 0)
        if likely > left and not config.dry_run and _has_a_key(gates):
            enough = ceil(
                self.spent + 2 * likely
            )  # a prompt in doubt takes more trials than the likely number
            if all(_is_accepted(gate) for gate in gates):
                self.limit = self.spent  # no verdict is needed, so only what is stored is used
            elif self.ask(
                f"The gates will likely cost {dollars(likely)}, over the budget of {dollars(left)}. "
                f"Allow up to {dollars(enough)}?"
            ):
                self.limit = enough
            else:
                raise OverBudget(likely, left, enough)
        if config.shard and (whole := _planned_cost(gates)):
            self.limit *= max(_planned_cost(gates, config.shard) / whole, _LEAST_PART)

    def run(self, gate: Gate) -> RunResult[Any]:
        assert gate.suite and self.limit is not None
        settings = gate.config.settings.model_copy(update={"max_cost": max(self.limit - self.spent, 0)})
        result = run_suite(gate.suite, replace(gate.config, settings=settings))
        self.spent += result.charged_usd
        return result


def likely_cost(gates: Sequence[Gate]) -> float:
    """What is left to pay, given the store."""
    prices = budget_prices(gates[0].config)
    return sum(call.likely * (prices.cost(call.model, call.likely_tokens) or 0) for call in _calls(gates))


def shard_count(gates: Sequence[Gate], most: int) -> int:
    """How many CI jobs the work is worth."""
    jobs = max(len({each.position for each in gate.queued_cases if each.works}) for gate in gates)
    return max(1, min(most, jobs, ceil(_planned_cost(gates) / SHARD_COST)))


def _planned_cost(gates: Sequence[Gate], shard: tuple[int, int] | None = None) -> float:
    """The cost with nothing stored. It is the same on every machine, so a rerun deals out the same shards."""
    prices = budget_prices(gates[0].config)
    return sum(call.times * (prices.cost(call.model, call.tokens) or 0) for call in _calls(gates, shard))


def _calls(gates: Sequence[Gate], shard: tuple[int, int] | None = None) -> Iterable[Planned]:
    return (call for gate in gates for queued in of_shard(gate.queued_cases, shard) for call in queued.calls)


def _is_accepted(gate: Gate) -> bool:
    work = names_with_work(gate.suite) if gate.suite else []
    return all(set(names) & set(gate.config.accept) for names in work)


def _has_a_key(gates: Sequence[Gate]) -> bool:
    """With no key at all nothing can be spent, and the gates say so themselves."""
    from agenteval.providers.base import ProviderError
    from agenteval.providers.registry import open_provider

    for name in {call.model.provider for call in _calls(gates)}:
        try:
            open_provider(name).check()
        except ProviderError as error:
            if error.kind == "no_key":
                continue
        return True
    return False
