"""One budget for all the gates of a run, which is never passed unasked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from agenteval.core.errors import AgentevalError, NotJudged
from agenteval.core.gate import status_of
from agenteval.core.result import RunResult
from agenteval.core.usage import dollars
from agenteval.engine.accepting import accepted_jobs
from agenteval.engine.queued_cases import of_shard
from agenteval.engine.runner import run_suite
from agenteval.engine.scheduler import block_on
from agenteval.files.config import Config
from agenteval.providers.registry import has_key
from agenteval.runs.budget import budget_prices
from agenteval.runs.planning import Planned
from agenteval.workflows.check.gates import DEFAULT_BUDGET, Gate

SHARD_COST = 2.0  # US dollars of planned work that are worth another CI job
_LEAST_PART = 1e-6  # of the budget, for a shard whose models are free: with nothing left, no call is made


class OverBudget(NotJudged):
    """The likely cost is over the budget, and nobody allowed it. `enough` is a budget that would do."""

    def __init__(self, message: str, enough: int) -> None:
        super().__init__(message, "budget")
        self.enough = enough


@dataclass
class Allowance:
    """What the gates may spend. `ask` puts a question to a person, and gives False if there is none."""

    ask: Callable[[str], bool]
    limit: float | None = None
    spent: float = 0.0
    pays_for_accepted: bool = True

    def agree(self, gates: Sequence[Gate]) -> None:
        """Make room for these gates, or raise OverBudget."""
        config = gates[0].config
        if self.limit is None:
            self.limit = DEFAULT_BUDGET if config.settings.max_cost is None else config.settings.max_cost
        left = max(self.limit - self.spent, 0)
        self.pays_for_accepted = likely_cost(gates) <= left or config.dry_run or not _has_a_key(gates)
        if not self.pays_for_accepted:  # which needs no verdict, so it gets only what is stored
            gates = [replace(gate, config=self._config_of(gate)) for gate in gates]
            self._ask_if_over(list(filter(_can_start, gates)), left)
        if config.shard and (whole := _planned_cost(gates)):
            self.limit *= max(_planned_cost(gates, config.shard) / whole, _LEAST_PART)

    def run(self, gate: Gate) -> RunResult[Any]:
        assert gate.suite and self.limit is not None
        settings = gate.config.settings.model_copy(update={"max_cost": max(self.limit - self.spent, 0)})
        result = run_suite(gate.suite, replace(self._config_of(gate), settings=settings))
        self.spent += result.charged_usd
        return result

    def _config_of(self, gate: Gate) -> Config:
        if self.pays_for_accepted or not gate.suite:
            return gate.config
        accepted = accepted_jobs(gate.suite, gate.config)
        return replace(
            gate.config, unpaid=frozenset(each.id for each in gate.queued_cases if each.position in accepted)
        )

    def _ask_if_over(self, gates: Sequence[Gate], left: float) -> None:
        """Whatever would stop the gates in any case is said first, so that nobody pays to find that out."""
        if not gates or (likely := likely_cost(gates)) <= left:
            return
        enough = ceil(self.spent + 2 * likely)  # a prompt in doubt takes more trials than the likely number
        stops = "".join(
            f"{notice.message} "
            for gate in gates
            for notice in (gate.suite.notices if gate.suite else ())
            if status_of(notice.row) and notice.name not in gate.config.accept
        )
        cost = f"likely cost {dollars(likely)}, over the budget of {dollars(left)}"
        if not self.ask(f"{stops}The gates will {cost}. Allow up to {dollars(enough)}?"):
            raise OverBudget(f"{stops}The gates would {cost}, so they did not run.", enough)
        self.limit = enough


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
    return (
        call
        for gate in gates
        for queued in of_shard(gate.queued_cases, shard)
        if queued.id not in gate.config.unpaid
        for call in queued.calls
    )


def _can_start(gate: Gate) -> bool:
    """A gate that lacks a flag or a program spends nothing, and says so itself."""
    try:
        if gate.suite and gate.suite.preflight:
            block_on(gate.suite.preflight())
    except AgentevalError:
        return False
    return True


def _has_a_key(gates: Sequence[Gate]) -> bool:
    """With no key at all nothing can be spent, and the gates say so themselves."""
    return any(map(has_key, {call.model.provider for call in _calls(gates)}))
