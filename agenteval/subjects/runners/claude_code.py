"""Claude Code as the subject: its command line, its conversation, and its events as a transcript."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.messages import Message, Request
from agenteval.core.models import TIERS
from agenteval.core.transcript import WEB, Call, Event, Said, UserTurn
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.providers import messages_format
from agenteval.subjects.installation import STATE
from agenteval.subjects.runners.program import RELAY_SOCKET, RELAY_URL, Process, Program, Session
from agenteval.subjects.subject import Subject

# These overrule a project's own. Its sandbox cannot start inside ours, and its cloud cannot be reached.
_SETTINGS = {
    "sandbox": {"enabled": False},
    "env": {f"CLAUDE_CODE_USE_{cloud}": "0" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")},
}
ARGUMENTS = (
    "--print",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--forward-subagent-text",
    "--permission-mode=bypassPermissions",
    "--permission-prompt-tool=stdio",  # or it has no AskUserQuestion
    f"--settings={json.dumps(_SETTINGS)}",
)
VARIABLES = {
    "ANTHROPIC_API_KEY": "held-by-the-relay",
    "ANTHROPIC_BASE_URL": RELAY_URL,
    "ANTHROPIC_UNIX_SOCKET": RELAY_SOCKET,
    "API_TIMEOUT_MS": "86400000",  # a call may wait for room in the budget; the relay keeps the time
    "CLAUDE_CONFIG_DIR": STATE,
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # so that a turn has one result
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",  # for a reply that breaks off; the relay retries all else
    "DISABLE_AUTOUPDATER": "1",
}


class ClaudeCode(Program):
    title, executable, package = "Claude Code", "claude", "@anthropic-ai/claude-code"
    tested = "2.1.358"
    provider_remedy = (
        "It needs the anthropic provider: set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a gateway. "
        "A Claude Code login, Bedrock, Vertex and Foundry work only with --runner loop."
    )
    provider, wire, needs_socat = "anthropic", messages_format, False

    def other_models(self, config: Config, subject: Subject) -> dict[str, str]:
        """A model may give a subagent any tier, and the program uses Haiku for chores of its own."""
        models = {}
        for name in (*TIERS, *subject.installed.models):
            with suppress(InputError):  # then the relay refuses it, if it is ever asked for
                if (model := config.model(name)).provider == self.provider:
                    models[name] = model.name
        return models

    async def converse(self, session: Session) -> None:
        models = self.other_models(session.config, session.subject)
        tiers = {f"ANTHROPIC_DEFAULT_{tier.upper()}_MODEL": models[tier] for tier in TIERS if tier in models}
        reader, skill = EventReader(session.events), session.subject.installed.skill
        message: str | None = f"/{skill[0]} {session.request}" if skill else session.request
        async with session.start(_arguments(session), VARIABLES | tiers) as process:
            while message is not None:
                process.send({"type": "user", "message": {"role": "user", "content": message}})
                await self._turn(session, process, reader)
                if session.is_over:
                    return
                if (message := await session.user.next_message(session.events)) is not None:
                    session.events.append(UserTurn(message))
            await process.finish()

    async def _turn(self, session: Session, process: Process, reader: "EventReader") -> None:
        async for event in process.events():
            reader.add(event)
            session.steps = reader.steps
            if event.get("subtype") == "init":
                _require_loaded(session, event)
                session.tools = ["Agent" if tool == "Task" else tool for tool in event["tools"]]
            elif event.get("type") == "control_request":
                process.send(await _decide(session, event))
            elif event.get("subtype") == "error_max_turns":
                session.ended = "out_of_steps"
            elif event.get("type") == "result":
                if event.get("is_error"):
                    raise session.failure(self, event.get("result") or "; ".join(event.get("errors", ())))
                return
            if session.is_over and not (session.mocks.breach and reader.waiting):
                return
        raise await process.crash(self)


class EventReader:
    """Turns what Claude Code prints into events. It prints each block of a reply as a message of its own."""

    def __init__(self, events: list[Event]) -> None:
        self.waiting: dict[tuple[str | None, str], Call] = {}  # calls with no result yet
        self._events = events
        self._replies: set[str] = set()
        self._speaking: object = None

    @property
    def steps(self) -> int:
        """A subagent's replies are no steps."""
        return len(self._replies)

    def add(self, event: dict[str, Any]) -> None:
        if event.get("type") not in ("assistant", "user") or event.get("is_api_error_message"):
            return
        message, parent = event["message"], event.get("parent_tool_use_id")
        if event["type"] == "assistant" and not parent:
            self._replies.add(message["id"])
        for block in message["content"] if isinstance(message["content"], list) else ():
            if block["type"] == "tool_result":
                self._add_result(event, block)
            elif block["type"] == "tool_use":
                call = Call(
                    step=max(1, self.steps),
                    tool=block["name"],
                    arguments=block["input"],
                    subagent=bool(parent),
                )
                self._events.append(self.waiting.setdefault((parent, block["id"]), call))
            elif block["type"] == "text" and event["type"] == "assistant":
                text = block["text"]
                if self._speaking == (parent, message["id"]) and isinstance(last := self._events[-1], Said):
                    text = last.text + text
                    self._events.pop()
                self._events.append(Said(text, max(1, self.steps), bool(parent)))
                self._speaking = parent, message["id"]

    def _add_result(self, event: dict[str, Any], block: dict[str, Any]) -> None:
        if (call := self.waiting.pop((event.get("parent_tool_use_id"), block["tool_use_id"]), None)) is None:
            return
        content = block.get("content") or ""
        if isinstance(content, list):
            content = "\n".join(part.get("text", f"[{part['type']}]") for part in content)
        call.result, call.failed = content, bool(block.get("is_error"))
        stopped = any(each.get("non_execution_kind") for each in event.get("tool_result_meta") or ())
        call.lacking = call.tool in WEB and not stopped
        call.refused = call.lacking or (call.failed and (stopped or content.startswith("<tool_use_error>")))


def _arguments(session: Session) -> list[str]:
    subject, installed = session.subject, session.subject.installed
    assert subject.workspace
    arguments = [
        *ARGUMENTS,
        f"--model={subject.model.name}",
        f"--max-turns={session.most_steps}",
        *(f"--plugin-dir={folder}" for folder in installed.plugins),
        *(f"--add-dir=/folders/{name}" for name in subject.workspace.folders),
    ]
    if installed.agent:
        arguments.append(f"--agent={installed.agent}")
    if subject.tools:
        arguments.append(f"--tools={','.join(subject.tools)}")
    if appended := session.appended:
        arguments.append(f"--append-system-prompt-file={session.write('appended.md', appended)}")
    if subject.history:
        arguments.append(f"--resume={session.write('history.jsonl', saved_session(session.history))}")
    if session.servers:  # they stand in for the plugin's own, which must not start beside them
        servers = {name: {"type": "http", "url": url} for name, url in session.servers.items()}
        arguments += ["--strict-mcp-config", f"--mcp-config={json.dumps({'mcpServers': servers})}"]
    return arguments


def saved_session(history: Sequence[Message]) -> str:
    """A file for --resume. A message that does not name the one before it loses all that came earlier."""
    lines, parent = [], None
    body = messages_format.build_body("", Request("", "", history=tuple(history)), 0, {"cache"})
    for message in body["messages"][:-1]:
        entry = {"type": message["role"], "uuid": str(uuid4()), "parentUuid": parent}
        if isinstance(message["content"], str):
            message["content"] = [{"type": "text", "text": message["content"]}]
        lines.append(json.dumps({**entry, "message": message}) + "\n")
        parent = entry["uuid"]
    return "".join(lines)


def _require_loaded(session: Session, started: dict[str, Any]) -> None:
    """The program goes on in silence without a skill or server that it could not load."""
    skill = session.subject.installed.skill
    if skill and set(skill).isdisjoint(started["slash_commands"]):
        raise NotJudged(
            f"Claude Code did not load /{skill[0]}. Check its frontmatter, and run `claude plugin validate`."
        )
    failed = [each["name"] for each in started["mcp_servers"] if each["status"] == "failed"]
    if mocked := [name for name in failed if name in session.servers]:
        raise NotJudged(f"Claude Code could not reach the mocks of {mocked[0]}. Run `agenteval doctor`.")
    session.failed_servers = failed


async def _decide(session: Session, event: dict[str, Any]) -> dict[str, Any]:
    """Whatever the program asks leave for is allowed, as it is in a sandbox. A question goes to the user."""
    given = event["request"].get("input") or {}
    decision = {"behavior": "allow", "updatedInput": given}
    if event["request"].get("tool_name") == "AskUserQuestion":
        answers = {}
        for each in given["questions"]:
            asked = prompt("program-question", question=each["question"], options=each.get("options", ()))
            answers[each["question"]] = await session.user.answer(session.events, asked)
        decision["updatedInput"] = {**given, "answers": answers}
        if None in answers.values():
            decision = {"behavior": "deny", "message": prompt("program-no-user")}
    response = {"subtype": "success", "request_id": event["request_id"], "response": decision}
    return {"type": "control_response", "response": response}
