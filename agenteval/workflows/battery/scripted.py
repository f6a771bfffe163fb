"""The `scripted` driver: fixed calls, played in order."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from agenteval.core.errors import InputError, did_you_mean
from agenteval.core.records import Authored
from agenteval.files.yamlfile import read_yaml
from agenteval.runs.scope import Scope
from agenteval.workflows.battery.drivers import Driver
from agenteval.workflows.battery.investigation import Investigation, Response, UnlabelledCase
from agenteval.workflows.battery.tools import ToolName


class _Call(BaseModel):
    """A scripted tool call. Its other keys are the arguments, which are checked as an agent's would be."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    tool: ToolName


class _Script(Authored):
    format: int = 1
    default: list[_Call] | None = None
    cases: dict[str, list[_Call]] = Field(default={})


def play(investigation: Investigation, calls: Iterable[Mapping[str, Any]]) -> list[Response]:
    return [
        investigation.call(call["tool"], {key: value for key, value in call.items() if key != "tool"})
        for call in calls
    ]


class ScriptedDriver(Driver):
    def __init__(self, path: Path, known_cases: Sequence[str]) -> None:
        document = read_yaml(path)
        self._path, self._script = path, document.validate(_Script)
        for name in self._script.cases:
            if name not in known_cases:
                line, remedy = document.line("cases", name), did_you_mean(name, known_cases)
                raise InputError(f"there is no case '{name}'", file=path, line=line, remedy=remedy)

    def inputs(self, assignment: UnlabelledCase) -> list[dict[str, Any]]:
        calls = self._script.cases.get(assignment.id, self._script.default)
        if calls is None:
            remedy = "Add it under `cases`, add a `default`, or name only the cases that it covers."
            raise InputError(f"it has no calls for case {assignment.id}", file=self._path, remedy=remedy)
        return [call.model_dump() for call in calls]

    async def investigate(self, scope: Scope, label: str, investigation: Investigation) -> None:
        play(investigation, self.inputs(investigation.assignment))
