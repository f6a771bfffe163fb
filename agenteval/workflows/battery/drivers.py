"""Drivers play the investigator. These hand the investigation's tools to a model or to another program."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.files.templates import prompt
from agenteval.library.version import Version
from agenteval.runs.planning import Planned
from agenteval.runs.questions import question
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import run_json_loop, run_native_loop
from agenteval.subjects.programs import ClaudeCode, Command, require_mcp, run_program
from agenteval.workflows.battery import tools
from agenteval.workflows.battery.investigation import Investigation, Limits, Step, UnlabelledCase

# For estimates only: the turns that a model is expected to take, and the size of each.
USUAL_TURNS = 10
TOKENS_SEEN, TOKENS_WRITTEN = 4000, 250
# Calls past the last step are refused. A command that makes this many of them is stopped.
OVERRUN = 5


class Driver(ABC):
    @abstractmethod
    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        """Call the tools until there is no more to do. Raises NotJudged if the investigator cannot be reached."""

    def plan(self, assignment: UnlabelledCase, limits: Limits, trials: int) -> list[Planned]:
        return []

    def inputs(self, assignment: UnlabelledCase) -> Any:
        """The driver's settings that can change this case's result."""
        return None


class ModelDriver(Driver):
    """A model in our own loop. It makes native tool calls or, with `as_json`, one call in JSON a reply."""

    def __init__(self, model: ModelRef, agent: Version | None = None, *, as_json: bool) -> None:
        self._model, self._agent, self._as_json = model, agent, as_json

    def plan(self, assignment: UnlabelledCase, limits: Limits, trials: int) -> list[Planned]:
        first = _briefing(assignment, limits, self._agent, as_json=self._as_json)
        if self._as_json:
            first = replace(question(tools.Action, first.system, first.prompt).request, effort=first.effort)
        else:
            first = replace(first, tools=tools.described())
        return _estimate(self._model, first, limits, trials)

    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        assignment, limits, model = investigation.assignment, investigation.limits, self._model
        first = _briefing(assignment, limits, self._agent, as_json=self._as_json)
        if self._as_json:
            await run_json_loop(scope, label, model, first, investigation, tools.Action)
        else:
            await run_native_loop(scope, label, model, first, investigation)


class _ProgramDriver(Driver):
    def __init__(self) -> None:
        require_mcp("this driver")

    @abstractmethod
    def program(self, assignment: UnlabelledCase, limits: Limits) -> ClaudeCode | Command: ...

    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        assignment = investigation.assignment
        program = self.program(assignment, investigation.limits)
        ending, used = await run_program(
            scope,
            label,
            program,
            investigation,
            name="battery",
            inputs=self.inputs(assignment),
            log=lambda: investigation.log,
        )
        # The journal holds calls and not results, so a resumed run freezes the evidence itself.
        for step in map(Step.model_validate, ending.log[len(investigation.log) :]):
            investigation.call(step.tool, step.arguments, cost_usd=None, seconds=step.seconds)
        investigation.seconds, investigation.cost_usd = used.seconds, used.cost_usd
        investigation.out_of_money = ending.out_of_money
        investigation.model = used.model if used.model != str(program.source) else None
        try:
            if ending.fault and not investigation.submission and not investigation.exhausted:
                raise NotJudged(ending.fault)
            investigation.require_sound()
        except NotJudged:
            scope.discard([label])
            raise


class ClaudeCodeDriver(_ProgramDriver):
    def __init__(self, model: ModelRef, agent: Version | None = None) -> None:
        super().__init__()
        self._model, self._agent = model, agent

    def plan(self, assignment: UnlabelledCase, limits: Limits, trials: int) -> list[Planned]:
        return _estimate(self._model, _briefing(assignment, limits, self._agent), limits, trials)

    def program(self, assignment: UnlabelledCase, limits: Limits) -> ClaudeCode:
        request = _briefing(assignment, limits, self._agent)
        return ClaudeCode(self._model, request, limits.steps + 1, limits.seconds, limits.cost_usd)


class CommandDriver(_ProgramDriver):
    def __init__(self, line: str) -> None:
        super().__init__()
        self._line = line

    def inputs(self, assignment: UnlabelledCase) -> str:
        return self._line

    def program(self, assignment: UnlabelledCase, limits: Limits) -> Command:
        request = _briefing(assignment, limits)
        variables = {
            "BATTERY_TARGET": assignment.target.model_dump_json(),
            "BATTERY_MAX_STEPS": str(limits.steps),
            "BATTERY_MAX_COST": f"{limits.cost_usd:f}",
        }
        stdin = f"{request.system}\n\n{request.prompt}\n"
        return Command(self._line, stdin, variables, limits.seconds, limits.steps + OVERRUN)


def _briefing(
    assignment: UnlabelledCase, limits: Limits, agent: Version | None = None, *, as_json: bool = False
) -> Request:
    """The first request. An agent's text replaces our system prompt, and the rules then come with the task."""
    return Request(
        prompt("battery-system", agent=agent, tools=tools.described() if as_json else ()),
        prompt("battery-task", agent=agent, target=assignment.target, steps=limits.steps),
        effort=agent.effort if agent else None,
    )


def _estimate(model: ModelRef, first: Request, limits: Limits, trials: int) -> list[Planned]:
    turns = min(USUAL_TURNS, limits.steps) * trials
    return [Planned("investigation", model, first, turns, TOKENS_WRITTEN, TOKENS_SEEN)]
