"""Mocked MCP tools, for any runner: each call is checked, answered and recorded."""

import posixpath
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from agenteval.cases.case import Mock
from agenteval.core.escape import encodable, one_line
from agenteval.core.messages import Tool, ToolCall, ToolResult
from agenteval.core.schema import Lower
from agenteval.core.transcript import MockCall, compact
from agenteval.files import javascript_regex
from agenteval.files.templates import prompt
from agenteval.runs.questions import Question, ask, question
from agenteval.runs.scope import Scope
from agenteval.subjects.toolbox import storable

_PLACEHOLDER = re.compile(r"\{\{\s*+(?:input\.([^{}\s]++)\s*+|file:((?:[^{}]|\{[^{}]*+\})++))\}\}")
_FIELD = re.compile(r"\{input\.([^{}]++)\}")
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": (int, float),
    "integer": (int,),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_ABSENT = object()


class MockReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    result: str
    outcome: Annotated[Literal["ok", "error", "abort"], Lower] = "ok"


class Mocks:
    """The mocked tools of one trial. Once there is a `breach`, the trial has failed and should end."""

    def __init__(self, scope: Scope, label: str, mocks: Sequence[Mock]) -> None:
        self._scope, self._label, self._mocks = scope, label, {mock.name: mock for mock in mocks}
        self.tools = tuple(map(mock_tool, mocks))
        self.calls: list[MockCall] = []
        self._asked = 0

    @property
    def breach(self) -> str | None:
        return next((call.breach for call in self.calls if call.breach), None)

    async def use(self, call: ToolCall) -> ToolResult:
        """Raises NotJudged if the model behind an agent mock cannot answer."""
        mock, given = self._mocks[call.name], storable(call.arguments)
        if unmet := unmet_expectation(mock, given):
            reply = MockReply(result=unmet, outcome="abort")
        else:
            reply = await self._answer(mock, given)
        made = MockCall(tool=mock.name, input=given, output=encodable(reply.result), verdict=reply.outcome)
        if reply.outcome == "abort":
            made.breach = (
                f"The mock of {mock.tool} failed the trial: {one_line(made.output, 300).rstrip('.')}."
            )
        self.calls.append(made)
        return ToolResult(call.id, made.output, reply.outcome != "ok")

    async def _answer(self, mock: Mock, given: Any) -> MockReply:
        try:
            body = filled(mock, given)
        except FileNotFoundError as missing:
            return MockReply(result=f"Not found: {missing}", outcome="error")
        if not mock.is_agent:
            return MockReply(result=body, outcome="error" if mock.error else "ok")
        earlier = [call for call in self.calls if self._mocks[call.tool].server == mock.server]
        self._asked += 1
        label, model = f"{self._label}-mock{self._asked}", self._scope.config.judge
        reply = (await ask(self._scope, label, model, mock_question(mock, body, given, earlier))).value
        if (reply.outcome == "abort" and not mock.abort_when) or (reply.outcome == "ok" and mock.error):
            reply.outcome = "error"
        return reply


def mock_tool(mock: Mock) -> Tool:
    description = mock.description or f"The tool {mock.tool} of the MCP server {mock.server}."
    return Tool(mock.name, description, {"type": "object", "properties": {}, **mock.schema})


def mock_question(mock: Mock, body: str, given: Any, earlier: Sequence[MockCall]) -> Question[MockReply]:
    lines = [compact(call.model_dump(exclude={"breach"})) for call in earlier]
    asked = prompt("mock", earlier=lines, call=compact({"tool": mock.name, "input": given}))
    return question(MockReply, prompt("mock-system", mock=mock, instructions=body), asked)


def filled(mock: Mock, given: Any) -> str:
    """The body with its placeholders filled in one pass, so that no input is taken for a placeholder."""

    def field(found: re.Match[str]) -> str:
        return _spelt(_at(given, found[1]))

    def value(found: re.Match[str]) -> str:
        if found[1]:
            return field(found)
        path = posixpath.normpath(_FIELD.sub(field, found[2].strip()))
        if path not in mock.fixtures:
            raise FileNotFoundError(path)
        return mock.fixtures[path]

    return _PLACEHOLDER.sub(value, mock.body)


def unmet_expectation(mock: Mock, given: Any) -> str | None:
    """How a call's input breaks the mock's `expect`, if it does."""
    for path, wanted in mock.expect.items():
        if not _fits(value := _at(given, path), wanted):
            found = "missing" if value is _ABSENT else one_line(compact(value), 100)
            return (
                f"{path} is {found}, and must be {wanted if isinstance(wanted, str) else ' or '.join(wanted)}"
            )
    return None


def _fits(value: Any, wanted: str | list[str]) -> bool:
    if value is _ABSENT:
        return False
    if isinstance(wanted, list):
        return _spelt(value) in wanted
    if pattern := javascript_regex.REGEX_LITERAL.fullmatch(wanted):
        return bool(javascript_regex.find(pattern[1], pattern[2], _spelt(value)))
    return type(value) in _TYPES[wanted] if wanted in _TYPES else _spelt(value) == wanted


def _at(value: Any, path: str) -> Any:
    """What a dotted path leads to. A number picks from a list."""
    for key in path.split("."):
        items = {str(number): each for number, each in enumerate(value)} if isinstance(value, list) else value
        value = items.get(key, _ABSENT) if isinstance(items, dict) else _ABSENT
    return value


def _spelt(value: Any) -> str:
    return "" if value is _ABSENT else value if isinstance(value, str) else compact(value)
