"""What happened in a trial: what was said, the calls with their results, and the files that changed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from agenteval.core.errors import first_few
from agenteval.core.escape import one_line
from agenteval.core.records import Record

READING, WRITING = ("Read", "Glob", "Grep"), ("Write", "Edit")  # tools, by Claude Code's names
WEB = ("WebFetch", "WebSearch")  # no runner has a network
Ended = Literal["answered", "out_of_steps", "out_of_space", "stopped"]
_ENDINGS = {
    "answered": "",
    "out_of_steps": "It ran out of steps before it finished.",
    "out_of_space": "It was stopped for filling its workspace past the limit.",
    "stopped": "The trial ended at this choice.",
}


@dataclass(frozen=True)
class Said:
    """Words of the subject, or of a subagent that it started. `step` numbers the reply."""

    text: str
    step: int = 1
    subagent: bool = False


@dataclass(frozen=True)
class UserTurn:
    """A user's message after the first."""

    text: str


class Call(Record):
    """A tool call and its result.

    A refused call was not carried out. A command that ran and exited with an error failed, and was not refused.
    """

    step: int = 1  # the reply that made it
    tool: str
    arguments: Any = None
    result: str = ""
    failed: bool = False
    refused: bool = False
    said: str = ""  # what that reply said just before it
    subagent: bool = False
    lacking: bool = False  # refused because only the real program has this tool

    @property
    def compact(self) -> str:
        return compact(self.arguments)

    @property
    def gist(self) -> str:
        """The tool and its main argument, in one short line."""
        given = self.arguments if isinstance(self.arguments, dict) else {}
        main = next(
            (given[key] for key in ("file_path", "command", "pattern", "skill") if given.get(key)), ""
        )
        return one_line(
            f"{'subagent: ' * self.subagent}{self.tool} {str(main).removeprefix('/workspace/')}", 100
        )

    @property
    def outcome(self) -> str:
        return "refused" if self.refused else "failed" if self.failed else ""


class FileChange(Record):
    """A file as the trial left it. An unchanged file is recorded only if a criterion names it."""

    path: str
    change: Literal["created", "changed", "deleted", "unchanged"]
    text: str | None = None  # None if it is gone, binary, generated or too long
    diff: str = ""
    too_long: bool = False  # it is text, and neither `text` nor `diff` holds what the subject wrote
    generated_in: str = ""  # the name of the cache or package folder, if a program left it in one


Event = Said | UserTurn | Call | FileChange


class Remark(Record):
    """The stored form of a message that is neither a call's `said` nor the last message."""

    speaker: Literal["agent", "subagent", "user"]
    text: str
    after: int  # how many calls came before it
    step: int = 1


class MockCall(Record):
    """A call to a mocked MCP tool. A `breach` says why it fails the trial."""

    tool: str
    input: Any = None
    output: str = ""
    verdict: Literal["ok", "error", "abort"] = "ok"
    breach: str = ""


class CommandCheck(Record):
    """How the command of a `run:` criterion ended in the final workspace."""

    command: str
    status: int | None  # None: it was stopped
    output: str = ""


class Transcript(Record):
    """A trial's events. A runner builds it with `of`, and `events` gives them back in order.

    They are stored by kind. A step is one reply of the model, and `tools` are those that it was given.
    """

    calls: list[Call] = Field(default_factory=list)
    files: list[FileChange] = Field(default_factory=list)
    remarks: list[Remark] = Field(default_factory=list)
    last_message: str = ""
    ended: Ended = "answered"
    steps: int = 0
    tools: list[str] = Field(default_factory=list)
    words_only: bool = False  # a conversation with no workspace: the subject could only write out its work
    mock_calls: list[MockCall] = Field(default_factory=list)
    checks: list[CommandCheck] = Field(default_factory=list)

    @classmethod
    def of(cls, events: Iterable[Event], **fields: Any) -> "Transcript":
        calls: list[Call] = []
        files: list[FileChange] = []
        remarks: list[Remark] = []

        def just_said() -> str:
            """Take back the subject's words, if nothing has happened since."""
            is_last = remarks and remarks[-1].speaker == "agent" and remarks[-1].after == len(calls)
            return remarks.pop().text if is_last else ""

        for event in events:
            if isinstance(event, FileChange):
                files.append(event)
            elif isinstance(event, Call):
                said = "" if event.subagent else just_said()
                calls.append(event.model_copy(update={"said": said}))
            elif isinstance(event, UserTurn):
                remarks.append(Remark(speaker="user", text=event.text, after=len(calls)))
            elif event.text:
                speaker: Literal["agent", "subagent"] = "subagent" if event.subagent else "agent"
                remarks.append(Remark(speaker=speaker, text=event.text, after=len(calls), step=event.step))
        last = just_said()
        return cls(calls=calls, files=files, remarks=remarks, last_message=last, **fields)

    @property
    def events(self) -> list[Event]:
        return [*self._conversation(), *self.files]

    def _conversation(self) -> Iterator[Said | UserTurn | Call]:
        remarks: dict[int, list[Said | UserTurn]] = defaultdict(list)
        for each in self.remarks:
            said = Said(each.text, each.step, each.speaker == "subagent")
            remarks[min(each.after, len(self.calls))].append(
                UserTurn(each.text) if each.speaker == "user" else said
            )
        for position, call in enumerate(self.calls):
            yield from remarks[position]
            if call.said:
                yield Said(call.said, call.step)
            yield call
        yield from remarks[len(self.calls)]
        if self.last_message:
            yield Said(self.last_message, self.steps)

    @property
    def changed(self) -> list[FileChange]:
        """The subject's own work on files."""
        return [file for file in self.files if file.change != "unchanged" and not file.generated_in]

    @property
    def lacking(self) -> list[str]:
        """The tools that it called in vain, because only the real program has them."""
        return list(dict.fromkeys(call.tool for call in self.calls if call.lacking))

    @property
    def breach(self) -> MockCall | None:
        return next((call for call in self.mock_calls if call.breach), None)

    @property
    def ending(self) -> str:
        """A sentence, unless it simply answered."""
        return self.breach.breach if self.breach else _ENDINGS[self.ended]

    def text_of(self, path: str) -> str | None:
        path = workspace_path(path)
        return next((file.text for file in self.files if file.path == path), None)

    def trace(self) -> str:
        """A message a line, in the shape that Claude Code prints."""
        lines, number = [], 0
        for event in self._conversation():
            blocks: list[tuple[str, dict[str, Any]]]
            if isinstance(event, Call):
                name = f"call_{(number := number + 1)}"
                use = {"type": "tool_use", "id": name, "name": event.tool, "input": event.arguments}
                result = {"tool_use_id": name, "type": "tool_result", "content": event.result}
                blocks = [("assistant", use), ("user", result | ({"is_error": True} if event.failed else {}))]
            else:
                role = "user" if isinstance(event, UserTurn) else "assistant"
                blocks = [(role, {"type": "text", "text": event.text})]
            parent = "subagent" if getattr(event, "subagent", False) else None
            lines += [
                {"type": role, "message": {"role": role, "content": [block]}, "parent_tool_use_id": parent}
                for role, block in blocks
            ]
        return "\n".join(map(compact, [*lines, {"type": "result", "result": self.last_message}]))


def why_lacking(tools: Sequence[str]) -> str:
    """Completes a sentence about a subject whose calls to these tools could not be carried out."""
    named = f"calls {first_few(tools, 3)}"
    if set(tools) <= set(WEB):
        return f"{named}, and a trial has no network. Give the case the pages as files."
    return f"{named}, which the loop lacks. Test it on the real program, with --runner claude-code --allow-commands."


def workspace_path(path: str) -> str:
    """A path as a transcript spells it: from the workspace, or from `~`."""
    if path.startswith("/home/agent/"):
        return f"~/{path.removeprefix('/home/agent/')}"
    return path.removeprefix("/workspace/").removeprefix("./")


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
