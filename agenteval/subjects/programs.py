"""Programs that use our tools over MCP: the user's own Claude Code login, or a command of the user's."""

import asyncio
import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from agenteval.core.errors import FailureKind, InputError
from agenteval.core.escape import one_line
from agenteval.core.messages import Reply, Request
from agenteval.core.models import ModelRef
from agenteval.core.records import Record
from agenteval.core.usage import Tokens
from agenteval.files.garbage_collector import quick_import
from agenteval.files.process import run_process
from agenteval.providers.base import ProviderError
from agenteval.providers.claude_code_program import Session, mcp_arguments, run_claude
from agenteval.runs.prices import Prices
from agenteval.runs.scope import Scope
from agenteval.subjects.toolbox import Toolbox

if TYPE_CHECKING:
    from agenteval.subjects.tool_server import ToolServer

CLAUDE_RETRIES = 3


class Turn(Record):
    """A reply of the model: what it said, and how many calls it made to our tools."""

    said: str = ""
    calls: int = 0


class Ending(Record):
    """How a program ended, as the journal keeps it. `log` is the toolbox's record of what it did."""

    log: Any = None
    output: str = ""
    fault: str | None = None
    kind: FailureKind = "other"  # of the fault
    out_of_money: bool = False
    out_of_turns: bool = False
    turns: list[Turn] = Field(default_factory=list)


@dataclass(frozen=True)
class ClaudeCode:
    """It stops by itself at the limits, so it is left to finish and to say what it used."""

    source: ModelRef
    request: Request
    turns: int
    seconds: float
    cost_usd: float | None

    async def run(self, scope: Scope, server: "ToolServer", config: Path) -> tuple[Ending, Reply]:
        bounds = ["--max-turns", str(self.turns)]
        own, left = self.cost_usd or math.inf, _left_at_list_prices(scope, self.source)
        if (most := min(own, left)) < math.inf:
            bounds += ["--max-budget-usd", f"{max(most, 1e-6):f}"]
        try:
            session = await run_claude(
                self.source.name,
                self.request.system,
                self.request.prompt,
                max_tokens=scope.run.gateway.max_tokens(self.source, self.request),
                arguments=[*mcp_arguments(server.name, config), *bounds],
                effort=self.request.effort,
                retries=CLAUDE_RETRIES,
                timeout=self.seconds,
                variables=_without_proxy(),
            )
        except TimeoutError:
            return Ending(fault=_timed_out("claude", self.seconds), kind="cut_off"), Reply("", "")
        except ProviderError as error:
            if not server.calls:
                raise
            return Ending(fault=f"{self.source.provider}: {error}.", kind=error.kind), Reply("", "")
        ending = Ending(
            output="\n".join(json.dumps(e) for e in session.events if e.get("type") != "stream_event"),
            out_of_money=session.result.get("subtype") == "error_max_budget_usd",
            out_of_turns=session.out_of_turns,
            turns=_turns(session, {f"mcp__{server.name}__{tool.name}" for tool in server.toolbox.tools}),
        )
        if ending.out_of_money and left < own:  # the run's limit says nothing about the subject
            ending.out_of_money, ending.kind = False, "budget"
            ending.fault = "The --max-cost limit was reached during this trial. Raise it and add --resume."
        elif stop := session.broken_stop:
            broken = Reply("", "", stop)
            ending.fault, ending.kind = f"{self.source}: {broken.fault}.", broken.failure_kind
        elif not ending.out_of_money and (failure := session.error):
            if not session.messages:
                raise failure  # nothing was spent, and the gateway decides whether other calls could work
            ending.fault, ending.kind = f"{self.source.provider}: {failure}.", failure.kind
        return ending, Reply("", session.model or "", tokens=session.tokens)


@dataclass(frozen=True)
class Command:
    """A shell line of the user's own. It finds the server through NAME_MCP_URL or NAME_MCP_CONFIG."""

    line: str
    stdin: str
    variables: Mapping[str, str]
    seconds: float
    most_calls: int  # after which it is taken to be never going to stop
    source = "command"

    async def run(self, scope: Scope, server: "ToolServer", config: Path) -> tuple[Ending, Reply]:
        prefix = server.name.upper()
        address = {f"{prefix}_MCP_URL": server.url, f"{prefix}_MCP_CONFIG": str(config)}
        env = {**os.environ, **_without_proxy(), **address, **self.variables}
        running = asyncio.ensure_future(
            run_process(self.line, cwd=Path.cwd(), timeout=self.seconds, stdin=self.stdin, env=env)
        )
        server.after_call = lambda: server.calls >= self.most_calls and running.cancel()
        try:
            await asyncio.wait([running])
        finally:
            running.cancel()
            await asyncio.wait([running])
        if running.cancelled():
            return Ending(output="It was stopped for going on past its steps."), Reply("", "")
        finished = running.result()
        ending = Ending(output=finished.stdout + finished.stderr)
        if finished.status is None:
            ending.fault = _timed_out("The command", self.seconds)
        elif finished.status:
            said = one_line(finished.stderr.strip().rpartition("\n")[2], 200).rstrip(".")
            ending.fault = f"The command exited with status {finished.status}{f' ({said})' if said else ''}."
        return ending, Reply("", "", cost_usd=_reported_cost(finished.stdout))


def require_mcp(who: str) -> None:
    if not find_spec("mcp"):
        remedy = "Install agenteval with its 'mcp' extra, such as pip install \".[mcp]\" in a clone."
        raise InputError(f"{who} needs the MCP SDK", remedy=remedy)


async def run_program(
    scope: Scope,
    label: str,
    program: ClaudeCode | Command,
    toolbox: Toolbox,
    *,
    name: str,
    inputs: object,
    log: Callable[[], Any],
) -> tuple[Ending, Reply]:
    """Run it to its end, with the toolbox served under `name`. The reply says what it used in all.

    It is journalled whole, so a resumed run gets the `log` of a finished program and leaves the toolbox untouched.
    """
    source = str(program.source)

    async def live() -> Reply:
        with quick_import():
            from agenteval.subjects.tool_server import ToolServer

        server = ToolServer(name, toolbox)
        with tempfile.TemporaryDirectory(prefix="agenteval-") as scratch:
            async with server.serving():
                config, started = Path(scratch, "mcp.json"), time.monotonic()
                config.write_text(server.config, encoding="utf-8")
                ending, used = await program.run(scope, server, config)
                seconds = round(time.monotonic() - started, 3)
        if not server.reached and not ending.fault:
            ending.fault = f"{source} ended without connecting to the MCP server. See its output."
        ending.log = log()
        return replace(used, text=ending.model_dump_json(), model=used.model or source, seconds=seconds)

    reply = await scope.step(
        label, source, inputs, lambda: scope.run.gateway.run_program(program.source, live)
    )
    ending = Ending.model_validate_json(reply.text)
    scope.keep(f"{label}.output.txt", ending.output)
    return ending, reply


def _left_at_list_prices(scope: Scope, model: ModelRef) -> float:
    """What remains of --max-cost, as Claude Code counts it. It knows nothing of the `prices` setting."""
    budget, usual = scope.run.gateway.budget, Tokens(10_000, 500)
    listed, ours = Prices({}).cost(model, usual), budget.prices.cost(model, usual)
    return budget.left * (listed / ours if listed and ours else 1)


def _turns(session: Session, ours: Collection[str]) -> list[Turn]:
    """The program prints each block of a reply as a message of its own."""
    turns: dict[object, Turn] = {}
    for message in session.messages:
        turn = turns.setdefault(message.get("id"), Turn())
        for block in message["content"]:
            turn.said += block.get("text", "")
            turn.calls += block.get("name") in ours
    return list(turns.values())


def _reported_cost(stdout: str) -> float | None:
    """From a last line such as {"costUsd": 0.02}."""
    try:
        cost = float(json.loads(stdout.strip().rpartition("\n")[2])["costUsd"])
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None
    return cost if 0 <= cost < math.inf else None


def _timed_out(who: str, seconds: float) -> str:
    return f"{who} did not finish within {seconds:g} s. Raise --timeout."


def _without_proxy() -> dict[str, str]:
    """A proxy cannot reach our loopback address."""
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    return dict.fromkeys(
        ("no_proxy", "NO_PROXY"), exempt if exempt == "*" else ",".join(filter(None, [exempt, "127.0.0.1"]))
    )
