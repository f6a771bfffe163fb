"""What a driver is: something that plays the investigator."""

from abc import ABC, abstractmethod
from typing import Any

from agenteval.core.battery.investigation import Target
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.investigation import Assignment, Investigation, Limits

# For estimates only: the turns that a model is expected to take, and the size of each.
USUAL_TURNS = 10
TOKENS_SEEN, TOKENS_WRITTEN = 4000, 250


class Driver(ABC):
    @abstractmethod
    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        """Call the tools until there is no more to do. Raises NotJudged if the investigator cannot be reached."""

    def plan(self, assignment: Assignment, limits: Limits, trials: int) -> list[Planned]:
        return []

    def inputs(self, assignment: Assignment) -> Any:
        """Whatever of the driver's own shapes this case's result."""
        return None


def estimated(model: ModelRef, first: Request, limits: Limits, trials: int) -> Planned:
    turns = min(USUAL_TURNS, limits.steps) * trials
    return Planned("investigation", model, first, turns, TOKENS_WRITTEN, TOKENS_SEEN)


def task_prompt(target: Target, limits: Limits) -> str:
    return prompt("battery-task", target=target, steps=limits.steps)
