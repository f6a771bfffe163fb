"""What a subject with tools did: its calls, the files that it changed, and its last message."""

import json
from typing import Any, Literal

from pydantic import Field

from agenteval.core.escape import one_line
from agenteval.core.records import Record

READING, WRITING = ("Read", "Glob", "Grep"), ("Write", "Edit")  # tools, by Claude Code's names
Ended = Literal["answered", "out_of_steps", "out_of_space", "stopped"]
_ENDINGS = {
    "answered": "",
    "out_of_steps": "It ran out of steps before it finished.",
    "out_of_space": "It was stopped for filling its workspace past the limit.",
    "stopped": "The trial ended at this choice.",
}


class Call(Record):
    """`step` numbers the reply that made the call, and `said` is what that reply said beside it.

    A refused call was not carried out. A command that ran and exited with an error failed, and was not refused.
    """

    step: int = 1
    tool: str
    arguments: Any = None
    result: str = ""
    failed: bool = False
    refused: bool = False
    said: str = ""

    @property
    def compact(self) -> str:
        return _compact(self.arguments)

    @property
    def gist(self) -> str:
        """The tool and its main argument, in one short line."""
        given = self.arguments if isinstance(self.arguments, dict) else {}
        main = next(
            (given[key] for key in ("file_path", "command", "pattern", "skill") if given.get(key)), ""
        )
        return one_line(f"{self.tool} {str(main).removeprefix('/workspace/')}", 100)

    @property
    def outcome(self) -> str:
        return "refused" if self.refused else "failed" if self.failed else ""


class FileChange(Record):
    """`text` is None for a file that is gone, is not text or is too long. A case asks for the unchanged ones."""

    path: str
    change: Literal["created", "changed", "deleted", "unchanged"]
    text: str | None = None
    diff: str = ""


class Transcript(Record):
    """A step is one reply of the model, with the calls that it makes. `tools` are those that it was given."""

    calls: list[Call] = Field(default_factory=list)
    files: list[FileChange] = Field(default_factory=list)
    last_message: str = ""
    ended: Ended = "answered"
    steps: int = 0
    tools: list[str] = Field(default_factory=list)

    @property
    def changed(self) -> list[FileChange]:
        return [file for file in self.files if file.change != "unchanged"]

    @property
    def ending(self) -> str:
        """A sentence, unless it simply answered."""
        return _ENDINGS[self.ended]

    def text_of(self, path: str) -> str | None:
        path = workspace_path(path)
        return next((file.text for file in self.files if file.path == path), None)

    def trace(self) -> str:
        """A message a line, in the shape that Claude Code prints."""
        blocks: list[tuple[str, dict[str, Any]]] = []
        for number, call in enumerate(self.calls, 1):
            name = f"call_{number}"
            if call.said:
                blocks.append(("assistant", {"type": "text", "text": call.said}))
            use = {"type": "tool_use", "id": name, "name": call.tool, "input": call.arguments}
            result = {"tool_use_id": name, "type": "tool_result", "content": call.result}
            blocks += [("assistant", use), ("user", result | ({"is_error": True} if call.failed else {}))]
        if self.last_message:
            blocks.append(("assistant", {"type": "text", "text": self.last_message}))
        lines = [
            {"type": role, "message": {"role": role, "content": [block]}, "parent_tool_use_id": None}
            for role, block in blocks
        ]
        return "\n".join(map(_compact, [*lines, {"type": "result", "result": self.last_message}]))


def workspace_path(path: str) -> str:
    """A path as a transcript spells it: from the workspace, or from `~`."""
    if path.startswith("/home/agent/"):
        return f"~/{path.removeprefix('/home/agent/')}"
    return path.removeprefix("/workspace/").removeprefix("./")


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
