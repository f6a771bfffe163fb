"""Drivers that are other programs: `claude-code`, and the user's own command. Both get the same MCP server."""

import asyncio
import json
import math
import os
import tempfile
import time
from abc import abstractmethod
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.records import Record
from agenteval.core.usage import Tokens
from agenteval.files.garbage_collector import quick_import
from agenteval.files.process import run_process
from agenteval.files.templates import prompt
from agenteval.providers.base import ProviderError
from agenteval.providers.claude_code_program import mcp_arguments, run_claude
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.driver import Driver, estimated, task_prompt
from agenteval.workflows.battery.investigation import Assignment, Investigation, Limits, Step

if TYPE_CHECKING:
    from agenteval.workflows.battery.server import Served

CLAUDE_RETRIES = 3


@dataclass
class _Ended:
    """How the program ended. `fault` counts only if nothing was submitted and steps were left."""

    output: str = ""
    fault: str | None = None
    model: str | None = None
    tokens: Tokens = field(default_factory=Tokens)
    cost_usd: float | None = None
    out_of_money: bool = False


class _Journalled(Record):
    """Calls, not their results: a resumed run makes them again, and so freezes the evidence itself."""

    log: list[Step]
    output: str
    fault: str | None
    out_of_money: bool


class _External(Driver):
    stops_itself = False  # at the limits; then it is left to finish, and to say what it cost

    def __init__(self, source: str) -> None:
        if not find_spec("mcp"):
            remedy = "Install agenteval with its 'mcp' extra, such as pip install \".[mcp]\" in a clone."
            raise InputError("this driver needs the MCP SDK", remedy=remedy)
        self._source = source

    @abstractmethod
    async def _run(
        self, scope: Scope, investigation: Investigation, served: "Served", config: Path
    ) -> _Ended:
        """Run the program to its end. `config` is a file that describes the server."""

    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        inputs = self.inputs(investigation.assignment)
        reply = await scope.step(label, self._source, inputs, lambda: self._live(scope, investigation))
        kept = _Journalled.model_validate_json(reply.text)
        for step in kept.log[len(investigation.log) :]:
            investigation.call(step.tool, step.arguments, cost_usd=None, seconds=step.seconds)
        investigation.seconds, investigation.cost_usd = reply.seconds, reply.cost_usd
        investigation.out_of_money = kept.out_of_money
        investigation.model = reply.model if reply.model != self._source else None
        scope.keep(f"{label}.output.txt", kept.output)
        try:
            if kept.fault and not investigation.submission and not investigation.exhausted:
                raise NotJudged(kept.fault)
            investigation.require_sound()
        except NotJudged:
            scope.discard([label])
            raise

    async def _live(self, scope: Scope, investigation: Investigation) -> Reply:
        with quick_import():
            from agenteval.workflows.battery.server import serving

        scope.run.gateway.check_budget()
        with tempfile.TemporaryDirectory(prefix="agenteval-") as scratch:
            async with serving(investigation) as served:
                config, started = Path(scratch, "mcp.json"), time.monotonic()
                config.write_text(served.config, encoding="utf-8")
                running = asyncio.ensure_future(self._run(scope, investigation, served, config))
                if not self.stops_itself:
                    served.on_overrun = running.cancel
                try:
                    await asyncio.wait([running])
                finally:
                    running.cancel()
                    await asyncio.wait([running])
                ended = (
                    _Ended("It was stopped for going on past its steps.")
                    if running.cancelled()
                    else running.result()
                )
                seconds = round(time.monotonic() - started, 3)
        scope.run.gateway.charge(self._source, ended.cost_usd)
        if not served.reached and not ended.fault:
            ended.fault = f"{self._source} ended without connecting to the MCP server. See its output."
        kept = _Journalled(
            log=investigation.log, output=ended.output, fault=ended.fault, out_of_money=ended.out_of_money
        )
        return Reply(
            kept.model_dump_json(), ended.model or self._source, "end", ended.tokens, ended.cost_usd, seconds
        )


class ClaudeCodeDriver(_External):
    stops_itself = True

    def __init__(self, model: ModelRef) -> None:
        super().__init__(str(model))
        self._model = model

    def plan(self, assignment: Assignment, limits: Limits, trials: int) -> list[Planned]:
        request = Request(prompt("battery-system", tools={}), task_prompt(assignment.target, limits))
        return [estimated(self._model, request, limits, trials)]

    async def _run(
        self, scope: Scope, investigation: Investigation, served: "Served", config: Path
    ) -> _Ended:
        limits, gateway = investigation.limits, scope.run.gateway
        (planned,) = self.plan(investigation.assignment, limits, 1)
        bounds = ("--max-turns", str(limits.steps + 1), "--max-budget-usd", f"{limits.cost_usd:f}")
        ended = _Ended(cost_usd=0.0)
        try:
            session = await run_claude(
                self._model.name,
                planned.request.system,
                planned.request.prompt,
                max_tokens=scope.config.settings.max_tokens,
                arguments=[*mcp_arguments(served.name, config), *bounds],
                retries=CLAUDE_RETRIES,
                timeout=limits.seconds,
                variables=_without_proxy(),
            )
            ended = _Ended(
                output="\n".join(json.dumps(e) for e in session.events if e.get("type") != "stream_event"),
                model=session.model,
                tokens=session.tokens,
                cost_usd=gateway.prices.of_reply(self._model, session.model or "", session.tokens)
                if session.messages
                else 0.0,
                out_of_money=session.result.get("subtype") == "error_max_budget_usd",
            )
            if stop := session.broken_stop:
                ended.fault = f"{self._model}: {Reply('', '', stop).fault}."
            elif not ended.out_of_money and (error := session.error):
                raise error
        except TimeoutError:
            return _Ended(fault=_timed_out("claude", limits))
        except ProviderError as error:
            ended.fault = f"{self._model.provider}: {error}."
            if error.kind in ("access", "model"):
                gateway.stop(ended.fault)
        return ended


class CommandDriver(_External):
    def __init__(self, command: str) -> None:
        super().__init__("command")
        self._command = command

    def inputs(self, assignment: Assignment) -> str:
        return self._command

    async def _run(
        self, scope: Scope, investigation: Investigation, served: "Served", config: Path
    ) -> _Ended:
        target, limits = investigation.assignment.target, investigation.limits
        variables = {
            "BATTERY_MCP_URL": served.url,
            "BATTERY_MCP_CONFIG": str(config),
            "BATTERY_TARGET": target.model_dump_json(),
            "BATTERY_MAX_STEPS": str(limits.steps),
            "BATTERY_MAX_COST": f"{limits.cost_usd:f}",
        }
        finished = await run_process(
            self._command,
            cwd=Path.cwd(),
            timeout=limits.seconds,
            stdin=f"{prompt('battery-system', tools={})}\n\n{task_prompt(target, limits)}\n",
            env={**os.environ, **_without_proxy(), **variables},
        )
        ended = _Ended(finished.stdout + finished.stderr, cost_usd=_reported_cost(finished.stdout))
        if finished.status is None:
            ended.fault = _timed_out("The command", limits)
        elif finished.status:
            said = one_line(finished.stderr.strip().rpartition("\n")[2], 200).rstrip(".")
            ended.fault = f"The command exited with status {finished.status}{f' ({said})' if said else ''}."
        return ended


def _reported_cost(stdout: str) -> float | None:
    """From a last line such as {"costUsd": 0.02}."""
    try:
        cost = float(json.loads(stdout.strip().rpartition("\n")[2])["costUsd"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None
    return cost if 0 <= cost < math.inf else None


def _timed_out(who: str, limits: Limits) -> str:
    return f"{who} submitted nothing within {limits.seconds:g} s. Raise --timeout."


def _without_proxy() -> dict[str, str]:
    """A proxy cannot reach our loopback address."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    return dict.fromkeys(
        ("no_proxy", "NO_PROXY"), exempt if exempt == "*" else ",".join(filter(None, [exempt, "127.0.0.1"]))
    )
