"""A subject's tools, with Claude Code's names and arguments, and which of them a subject is given."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from agenteval.core import caps
from agenteval.core.messages import Tool, ToolCall
from agenteval.core.schema import brief
from agenteval.core.transcript import READING, WRITING
from agenteval.files.templates import prompt
from agenteval.subjects.conversation import Action
from agenteval.subjects.toolbox import Toolbox

Given = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0)]


class Arguments(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Read(Arguments):
    file_path: Given
    offset: Count = 0
    limit: Count = 0


class Glob(Arguments):
    pattern: Given
    path: str = ""


class Grep(Arguments):
    pattern: Given
    path: str = ""
    glob: str = ""
    type: str = ""
    output_mode: Literal["content", "files_with_matches", "count"] = "content"
    ignore_case: bool = Field(False, alias="-i")
    numbered: bool = Field(True, alias="-n")
    after: Count = Field(0, alias="-A")
    before: Count = Field(0, alias="-B")
    around: Count = Field(0, alias="-C")
    context: Count = 0
    multiline: bool = False
    head_limit: Count = 250
    offset: Count = 0


class Write(Arguments):
    file_path: Given
    content: str


class Edit(Arguments):
    file_path: Given
    old_string: str
    new_string: str
    replace_all: bool = False


class Bash(Arguments):
    command: Given
    description: str = ""
    timeout: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    run_in_background: bool = False


class UseSkill(Arguments):
    skill: Given
    args: str = ""


TOOLS: dict[str, type[Arguments]] = {
    "Read": Read,
    "Glob": Glob,
    "Grep": Grep,
    "Write": Write,
    "Edit": Edit,
    "Bash": Bash,
    "Skill": UseSkill,
}
# Older agents name these, and Claude Code has since folded them into others.
_FORMER = {"MultiEdit": "Edit", "LS": "Glob"}


def only_in_real_programs(tool: str) -> bool:
    """Whether a tool does work that none of ours can stand in for."""
    return tool in ("Agent", "Task", "WebFetch", "WebSearch") or tool.startswith("mcp__")


@dataclass(frozen=True)
class Grant:
    """The tools that a subject gets. `notes` name those that it asked for and does not get."""

    tools: tuple[str, ...]
    notes: tuple[str, ...] = ()


def grant(declared: Sequence[str] | None, barred: Sequence[str] = (), *, commands: bool) -> Grant:
    """The tools that a subject gets: ours, narrowed to those `declared`, less those `barred`. Skill is apart."""
    offered = (*READING, *WRITING, "Bash") if commands else (*READING, *WRITING)
    allowed = tuple(tool for tool in offered if tool not in barred)
    if declared is None or "*" in declared:
        return Grant(allowed)
    written = (each.partition("(")[0].strip() for each in declared)
    names = list(dict.fromkeys(_FORMER.get(name, name) for name in written if name))
    tools, notes = tuple(tool for tool in allowed if tool in names), []
    if lacking := [name for name in names if name not in TOOLS]:
        notes.append(f"It names tools that agenteval lacks, and runs without them: {', '.join(lacking)}.")
    if withheld := [name for name in (*WRITING, "Bash") if name in names and name not in offered]:
        notes.append(f"It runs without {' and '.join(withheld)}: that needs --allow-commands.")
    if narrowed := [each for each in declared if "(" in each and each.partition("(")[0].strip() in tools]:
        notes.append(f"The whole tool is given, whatever its pattern: {', '.join(narrowed)}.")
    return Grant(tools, tuple(notes))


@cache
def described(name: str) -> Tool:
    whole = TOOLS[name].model_json_schema()
    properties = {
        key: {word: part[word] for word in ("type", "enum") if word in part}
        for key, part in whole["properties"].items()
    }
    schema = {"type": "object", "properties": properties, "required": whole["required"]}
    return Tool(name, prompt("workspace-tool", tool=name, caps=caps), schema)


# llama.cpp cannot bound a string at 2,000 characters or more, and then ignores the whole schema.
_LONGEST = 1900


class _Action(Action):
    def as_call(self, toolbox: Toolbox) -> ToolCall | str:
        if self.tool == "finish":
            return str(self.model_dump()["message"])
        if self.tool not in TOOLS:
            written = self.model_dump()["input"] or "{}"
            with suppress(ValueError):
                return ToolCall("", self.tool, json.loads(written))
            return ToolCall("", self.tool, written)
        required = described(self.tool).schema["required"]
        return ToolCall("", self.tool, {name: getattr(self, name) for name in required})


@cache
def action_shape(names: tuple[str, ...]) -> type[Action]:
    """A JSON reply that makes one call with its required arguments, or finishes with a message.

    A mocked tool takes all its arguments as JSON in `input`.
    """
    keys = [
        key for name in names for key in (described(name).schema["required"] if name in TOOLS else ["input"])
    ]
    sizes = {
        key: _LONGEST if key in ("content", "old_string", "new_string", "input") else 300 for key in keys
    }
    fields: dict[str, Any] = {"tool": (Literal[(*names, "finish")], ...)}
    fields |= {key: (Annotated[str, brief(size)], "") for key, size in {**sizes, "message": _LONGEST}.items()}
    return create_model("Action", __base__=_Action, **fields)
