"""Codex as the subject: its settings, its conversation, and its events as a transcript."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from agenteval.core.messages import Message, Request
from agenteval.core.transcript import Call, Event, Said, UserTurn
from agenteval.providers import responses_format
from agenteval.subjects.execution.scratch import WORKSPACE
from agenteval.subjects.installation import STATE
from agenteval.subjects.runners.program import RELAY_URL, Program, Session

ARGUMENTS = ("exec", "--dangerously-bypass-approvals-and-sandbox", "--json", "--skip-git-repo-check")
VARIABLES = {"CODEX_HOME": STATE, "RELAY_KEY": "held-by-the-relay"}
SETTINGS = {
    "model_provider": "relay",
    "model_providers.relay.name": "relay",
    "model_providers.relay.base_url": f"{RELAY_URL}/v1",
    "model_providers.relay.env_key": "RELAY_KEY",
    "model_providers.relay.wire_api": "responses",
    "model_providers.relay.request_max_retries": 0,
    "model_providers.relay.stream_max_retries": 2,  # for a reply that breaks off; the relay retries all else
    "model_providers.relay.stream_idle_timeout_ms": 86_400_000,
    "check_for_update_on_startup": False,
    "web_search": "disabled",
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.exporter": "none",
    "otel.metrics_exporter": "none",
    "features.unbounded_connection_retries": False,
    "features.remote_plugin": False,
    "features.apps": False,
    "allow_login_shell": False,  # which would reset the sandbox's PATH
}
_SKILL_FILE = re.compile(r"/skills/([^/\s'\"]+)/SKILL\.md")
_LONG_AGO = "2026-01-01T00:00:00Z"


class Codex(Program):
    title, executable, package = "Codex", "codex", "@openai/codex"
    tested = "0.177.3"
    provider_remedy = (
        "It needs the openai provider and the Responses API: set OPENAI_API_KEY or OPENAI_BASE_URL, and name "
        "a model such as with --tier sonnet=openai:MODEL. A ChatGPT login does not work."
    )
    provider, wire, needs_socat = "openai", responses_format, True

    def binary(self, path: Path) -> tuple[Path, Path]:
        """npm puts a script on PATH. The program lies in a package beside it, with helpers that it needs."""
        if path.suffix == ".js":
            places = (f"{top}/codex-linux-*/vendor/*/bin/codex" for top in ("..", "node_modules/@openai"))
            path = [each for place in places for each in path.parents[1].glob(place)][0].resolve()  # noqa: RUF015
        return path.parents[1] if (path.parents[1] / "codex-package.json").exists() else path, path

    async def converse(self, session: Session) -> None:
        subject, thread = session.subject, None
        session.write("config.toml", _settings(session))
        session.tools = ["Bash", "Write", "Edit", "Skill", *(mock.name for mock in subject.mocks)]
        if subject.history:
            thread = str(uuid4())
            name = f"sessions/2026/01/01/rollout-2026-01-01T00-00-00-{thread}.jsonl"
            session.write(name, saved_session(thread, session.found.version, session.history))
        skill = subject.installed.skill
        message: str | None = f"${skill[0]} {session.request}" if skill else session.request
        while message is not None:
            thread = await self._turn(session, message, thread)
            if session.is_over:
                return
            if (message := await session.user.next_message(session.events)) is not None:
                session.events.append(UserTurn(message))

    async def _turn(self, session: Session, message: str, thread: str | None) -> str | None:
        """Each turn is a run of the program. Codex has no limit on steps, so the relay keeps it."""
        relay = session.relay
        relay.most_calls = relay.started + session.most_steps
        async with session.start(
            [*ARGUMENTS, *(["resume", thread] if thread else []), "-"], VARIABLES
        ) as process:
            process.input.write(message.encode("utf-8", "replace"))
            process.input.close()
            async for event in process.events():
                session.steps = relay.started
                match event.get("type"):
                    case "thread.started":
                        thread = event["thread_id"]
                    case "item.completed":
                        for each in read_item(event["item"], session.steps):
                            session.events.append(each)
                            if session.is_over:
                                break
                    case "turn.failed" if relay.turned_away:
                        session.ended = "out_of_steps"
                    case "turn.failed":
                        raise session.failure(self, event["error"]["message"])
                    case "turn.completed":
                        await process.finish()
                        return thread
                if session.is_over:
                    return thread
            raise await process.crash(self)


def read_item(item: dict[str, Any], step: int) -> Iterator[Event]:
    """Codex's actions get the names of Claude Code's tools, so that one suite serves both programs."""
    failed = item.get("status") in ("failed", "declined")
    match item["type"]:
        case "agent_message":
            yield Said(item["text"], step)
        case "command_execution":
            command = _as_typed(item["command"])
            result = item["aggregated_output"]
            yield Call(step=step, tool="Bash", arguments={"command": command}, result=result, failed=failed)
            # It has no tool for loading a skill: the model reads the file.
            for name in _SKILL_FILE.findall(command):
                yield Call(step=step, tool="Skill", arguments={"skill": name})
        case "file_change":
            for change in item["changes"]:
                tool = "Write" if change["kind"] == "add" else "Edit"
                yield Call(step=step, tool=tool, arguments={"file_path": change["path"]}, failed=failed)
        case "mcp_tool_call":
            parts = (item.get("result") or {}).get("content", ())
            result = "\n".join(part.get("text", f"[{part['type']}]") for part in parts)
            yield Call(
                step=step,
                tool=f"mcp__{item['server']}__{item['tool']}",
                arguments=item["arguments"],
                result=result or (item.get("error") or {}).get("message", ""),
                failed=failed,
            )
        case "reasoning" | "error":  # never scored; an error that ends the turn comes as `turn.failed`
            pass
        case other:
            tool = "Agent" if item.get("tool") == "spawn_agent" else item.get("tool", other)
            arguments = {key: value for key, value in item.items() if key not in ("id", "type", "status")}
            yield Call(step=step, tool=tool, arguments=arguments, failed=failed)


def _as_typed(command: str) -> str:
    """Codex reports a command with the shell that ran it."""
    with suppress(ValueError):
        shell, flag, typed = shlex.split(command)
        if shell.endswith("sh") and flag in ("-c", "-lc"):
            return typed
    return command


def _settings(session: Session) -> str:
    settings: dict[str, object] = {**SETTINGS, "model": session.subject.model.name}
    if appended := session.appended:
        settings["developer_instructions"] = appended
    for name, url in session.servers.items():
        settings |= {f'mcp_servers."{name}".url': url, f'mcp_servers."{name}".required': True}
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())


def saved_session(thread: str, version: str, history: Sequence[Message]) -> str:
    """A file from which `codex exec resume` goes on."""
    about = {
        "id": thread,
        "timestamp": _LONG_AGO,
        "cwd": WORKSPACE,
        "originator": "codex_exec",
        "cli_version": version,
    }
    items = responses_format.build_body("", Request("", "", history=tuple(history)), 0)["input"][:-1]
    for item in items:
        if role := item.get("role"):
            text = {"type": "input_text" if role == "user" else "output_text", "text": item["content"]}
            item.update(type="message", content=[text])
    lines = [("session_meta", about), *(("response_item", item) for item in items)]
    return "".join(
        json.dumps({"timestamp": _LONG_AGO, "type": kind, "payload": each}) + "\n" for kind, each in lines
    )
