"""The five tools that an investigator has, and the arguments of each."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agenteval.core.battery.investigation import Lines, Outcome, Stance, Submission, Value, Words
from agenteval.core.messages import Tool
from agenteval.core.records import Authored
from agenteval.core.replies import Defect
from agenteval.core.schema import Lower, brief, few
from agenteval.files.templates import prompt
from agenteval.runs.questions import validated
from agenteval.subjects import conversation as loop
from agenteval.subjects.toolbox import Refused

# The most that one call gives or takes.
LISTED_FILES = 300
MATCHES = 50
READ_LINES = 200
LINE_CHARS = 400
EVIDENCE_LINES = 80
EVIDENCE_CHARS = 12_000


class ListFiles(Authored):
    path: str = "."


class Search(Authored):
    query: Words
    path: str = "."


class ReadFile(Authored):
    path: Words
    start: int = Field(1, ge=1)
    end: int | None = Field(None, ge=1)


ToolName = Annotated[Literal["list_files", "search", "read_file", "add_evidence", "submit"], Lower]
TOOLS: dict[str, type[BaseModel]] = {
    "list_files": ListFiles,
    "search": Search,
    "read_file": ReadFile,
    "add_evidence": Lines,
    "submit": Submission,
}


class _Claim(BaseModel):
    model_config = ConfigDict(defer_build=True)

    statement: Annotated[str, brief(300)]
    evidence: Annotated[list[Annotated[str, brief(8)]], few(6)] = Field(default=[])
    stance: Annotated[Stance, Lower] = "supports"


class Action(loop.Action):
    tool: ToolName
    query: Annotated[str, brief(100)] = ""
    path: Annotated[str, brief(200)] = ""
    start: int = 0
    end: int = 0
    claims: Annotated[list[_Claim], few(8)] = Field(default=[])
    value: Annotated[Value, brief(500)] = ""
    reason: Annotated[str, brief(240)] = ""
    outcome: Annotated[Literal["none", Outcome], Lower] = "none"


def parse(tool: str, arguments: Any) -> BaseModel:
    if tool not in TOOLS:
        raise Refused(f"there is no tool '{tool}'; the tools are {', '.join(TOOLS)}")
    try:
        return validated(TOOLS[tool], arguments)
    except Defect as defect:
        raise Refused(f"the arguments are malformed: {defect}") from None


@cache
def described() -> tuple[Tool, ...]:
    sizes = {"read_lines": READ_LINES, "evidence_lines": EVIDENCE_LINES}
    return tuple(
        Tool(name, prompt("battery-tool", tool=name, **sizes), arguments.model_json_schema())
        for name, arguments in TOOLS.items()
    )
