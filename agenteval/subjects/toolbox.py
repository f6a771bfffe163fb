"""What the tool loop and the tool server need of a set of tools."""

import json
from typing import Any, Protocol

from agenteval.core.messages import Reply, Tool, ToolCall, ToolResult


class Refused(Exception):
    """Why a call was not carried out, in words that the model can act on."""


class Toolbox(Protocol):
    """The tools of one trial. It keeps the record of what was done, and only that record counts."""

    @property
    def tools(self) -> tuple[Tool, ...]: ...

    @property
    def is_open(self) -> bool:
        """Whether the model gets another turn."""

    def note_turn(self, reply: Reply) -> None:
        """Told of each reply before its calls are made, unless another program runs the loop."""

    async def use(self, call: ToolCall) -> ToolResult:
        """A call that is wrong gets a failed result, which says what to do about it."""


def storable(arguments: Any) -> Any:
    """A call's arguments with no half of a surrogate pair, which could not be written to a file."""
    return json.loads(json.dumps(arguments, ensure_ascii=False).encode("utf-8", "replace"))
