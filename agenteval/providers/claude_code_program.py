"""Running the `claude` program cut off from the user's project, and reading what it printed."""

import errno
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agenteval.core.errors import FailureKind
from agenteval.core.escape import one_line
from agenteval.core.messages import Message
from agenteval.core.usage import Tokens
from agenteval.files.process import Finished, run_process
from agenteval.files.templates import prompt as render_prompt
from agenteval.providers.base import ProviderError
from agenteval.providers.failures import CHECK_MODEL, http_error
from agenteval.providers.messages_format import stop_detail
from agenteval.providers.patience import arriving

_ISOLATED = (
    *("--tools", ""),
    *("--setting-sources", ""),  # or it loads CLAUDE.md, rules and hooks
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
)
# Only the partial messages carry each reply's stop reason, and only the stream says how a server started.
_STREAMED = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a prompt inlines that file
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "DISABLE_AUTO_COMPACT": "1",  # a text is never summarised to fit
}
# Set by a session for the programs that it starts. They would tie ours to that session, its project or its editor.
_OF_THE_CALLER = (
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PROJECT_DIR",
)
# Settings in the form of variables: they change what the model is sent, where others say how to reach it.
_SETTING = re.compile(
    r"(CLAUDE|MAX|ENABLE|DISABLE|FALLBACK)\w*?_(EFFORT|THINKING|MODEL|EXTRA_BODY|SYSTEM_PROMPT|APPEND|CLAUDE_MD|SIMPLE"
    r"|PLUGIN_DIRS|ADVISOR|STRUCTURED_OUTPUT|MAX_TURNS|TOOL_SEARCH|MCP_OUTPUT|COORDINATOR|FAST_MODE|OVERRIDE_DATE)"
)
_LOG_IN = "Run `claude` and log in, or set ANTHROPIC_API_KEY"
_FAILURES: dict[str, tuple[FailureKind, str]] = {
    "authentication_failed": ("access", _LOG_IN),
    "billing_error": ("access", "Check the account behind the login"),
    "model_not_found": ("model", CHECK_MODEL),
}


@dataclass(frozen=True)
class Session:
    """The events of one run of the program. `result` is the closing one."""

    events: list[dict[str, Any]]
    result: dict[str, Any]

    @property
    def servers(self) -> dict[str, str]:
        """Each MCP server's status by name: "connected" when it started."""
        listed = (server for event in self._of("system") for server in event.get("mcp_servers", ()))
        return {server["name"]: server["status"] for server in listed}

    @property
    def messages(self) -> list[dict[str, Any]]:
        """What the model said, without the error messages that the program writes in its name."""
        return [event["message"] for event in self._of("assistant") if not event.get("is_api_error_message")]

    @property
    def model(self) -> str | None:
        """The model that answered last."""
        return self.messages[-1].get("model") if self.messages else None

    def blocks(self, kind: str) -> list[dict[str, Any]]:
        """The model's content blocks of one type, such as "text" or "tool_use", in order."""
        return [block for message in self.messages for block in message["content"] if block["type"] == kind]

    @property
    def broken_stop(self) -> str | None:
        """Why a reply was not whole, if one was not. The program carries on past these and reports success."""
        deltas = (event["event"].get("delta", {}) for event in self._of("stream_event"))
        stops = [delta.get("stop_reason") for delta in deltas] + [self.result.get("stop_reason")]
        whole = (None, "end_turn", "stop_sequence", "tool_use")
        return next((str(stop) for stop in stops if stop not in whole), None)

    @property
    def stop_detail(self) -> str:
        deltas = (event["event"].get("delta", {}) for event in self._of("stream_event"))
        return next(filter(None, map(stop_detail, deltas)), "")

    @property
    def out_of_turns(self) -> bool:
        return self.result.get("subtype") == "error_max_turns"

    @property
    def tokens(self) -> Tokens:
        used = (self.result.get("modelUsage") or {}).values()
        fresh, output, read, written = (
            sum(int(each.get(f"{kind}Tokens") or 0) for each in used)
            for kind in ("input", "output", "cacheReadInput", "cacheCreationInput")
        )
        return Tokens(fresh + read + written, output, read, written)

    @property
    def error(self) -> ProviderError | None:
        """What went wrong, other than running out of turns. A failure's subtype can be "success"."""
        if not self.result.get("is_error") or self.out_of_turns:
            return None
        words = self.result.get("result") or "; ".join(map(str, self.result.get("errors", ())))
        said = one_line(str(words or "it gave no reason"), 2000).rstrip(".")
        for event in self._of("assistant"):
            if known := _FAILURES.get(str(event.get("error"))):
                kind = "no_key" if "not logged in" in said.lower() else known[0]
                return ProviderError(kind, f"claude failed ({said}). {known[1]}")
        if isinstance(status := self.result.get("api_error_status"), int):
            return http_error(status, said, {}, "the Claude Code login")
        unanswered = self.result.get("terminal_reason") == "api_error"
        return ProviderError("outage" if unanswered else "request", f"claude failed ({said})")

    def _of(self, kind: str) -> Iterator[dict[str, Any]]:
        return (event for event in self.events if event.get("type") == kind)


async def run_claude(
    model: str,
    system: str,
    prompt: str,
    *,
    max_tokens: int,
    history: Sequence[Message] = (),
    effort: str | None = None,
    arguments: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    retries: int = 0,
    timeout: float = math.inf,
) -> Session:
    """Run the program once in an empty folder. The caller checks `broken_stop` and `error`.

    Raises TimeoutError, or ProviderError if it left no result. `retries` are the program's own, for each request.
    """
    with tempfile.TemporaryDirectory(prefix="claude-", ignore_cleanup_errors=True) as scratch:
        folder, system_file = Path(scratch, "work"), Path(scratch, "system.txt")
        folder.mkdir()
        system_file.write_bytes(system.encode("utf-8", "replace"))
        try:
            finished = await run_process(
                [*command_line(model, system_file), *([f"--effort={effort}"] if effort else []), *arguments],
                cwd=folder,
                timeout=timeout,
                # Our words come first: the program would itself answer a prompt that starts with a slash.
                stdin=render_prompt("claude-code", prompt=prompt, history=history),
                env=environment({**os.environ, **(variables or {})}, max_tokens, retries),
                on_output=arriving,
            )
        except OSError as error:
            kind: FailureKind = "request" if error.errno in (errno.E2BIG, errno.EMFILE) else "access"
            raise ProviderError(kind, f"claude could not start ({error.strerror})") from None
    if finished.status is None:
        raise TimeoutError
    return read_session(finished)


def find_program() -> str:
    if program := shutil.which("claude"):
        return str(Path(program).absolute())
    raise ProviderError("no_key", "no `claude` program is on PATH. Install Claude Code and log in")


def check_program() -> None:
    """Whether it starts. Only a call can tell whether it is logged in."""
    try:
        command = [find_program(), "--version"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        raise ProviderError("access", "`claude --version` failed. Install Claude Code again") from None


def command_line(model: str, system_file: Path) -> list[str]:
    return [
        find_program(),
        "-p",
        *_STREAMED,
        f"--model={model}",
        f"--system-prompt-file={system_file}",
        *_ISOLATED,
    ]


def environment(inherited: Mapping[str, str], max_tokens: int, retries: int) -> dict[str, str]:
    return {
        **{
            name: value
            for name, value in inherited.items()
            if name not in _OF_THE_CALLER and not _SETTING.match(name)
        },
        **_VARIABLES,
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(max_tokens),
        "CLAUDE_CODE_MAX_RETRIES": str(retries),  # left alone, it retries even a 401 for minutes
    }


def mcp_arguments(name: str, config: Path) -> list[str]:
    """Arguments that give the model the tools of the one server in this file. See `Session.servers`."""
    return ["--mcp-config", str(config), "--allowedTools", f"mcp__{name}", "--permission-mode", "dontAsk"]


def read_session(finished: Finished) -> Session:
    events = [event for line in finished.stdout.split("\n") if (event := _event(line))]
    if results := [event for event in events if event.get("type") == "result"]:
        return Session(events, results[-1])
    said = one_line(finished.stderr or ("" if events else finished.stdout), 500).rstrip(".")
    what = f"claude exited with status {finished.status} and no result" + (f" ({said})" if said else "")
    if events or (finished.status or 0) < 0:
        raise ProviderError("outage", what)
    raise ProviderError("access", f"{what}. Check that `claude -p hello` works, and try `claude update`")


def _event(line: str) -> dict[str, Any] | None:
    """Wrappers and updaters print lines of their own."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None
