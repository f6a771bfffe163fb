"""The five tools that an investigator has, and the arguments of each."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from agenteval.core.battery.investigation import Lines, Submission, Words
from agenteval.core.records import Authored
from agenteval.core.replies import Defect
from agenteval.core.schema import Lower
from agenteval.files.templates import prompt
from agenteval.runs.questions import validated
from agenteval.workflows.battery.repository import Refused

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


def parse(tool: str, arguments: Any) -> BaseModel:
    if tool not in TOOLS:
        raise Refused(f"there is no tool '{tool}'; the tools are {', '.join(TOOLS)}")
    try:
        return validated(TOOLS[tool], arguments)
    except Defect as defect:
        raise Refused(f"the arguments are malformed: {defect}") from None


def descriptions() -> dict[str, str]:
    return {
        tool: prompt("battery-tool", tool=tool, read_lines=READ_LINES, evidence_lines=EVIDENCE_LINES)
        for tool in TOOLS
    }
