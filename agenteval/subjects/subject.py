"""All that one side of a trial is told and given."""

from dataclasses import dataclass, field, replace
from typing import Any

from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.files.templates import prompt
from agenteval.library.skill import Skill
from agenteval.library.version import Version
from agenteval.subjects.workspace import Workspace


@dataclass(frozen=True)
class Subject:
    """A model and all that it is told and given. It is built without the criteria, so it cannot be shown them.

    With no `workspace` it has one turn, and the fields after that one mean nothing. `skills` are listed by
    description and loaded through the Skill tool. The text of the `preloaded` ones is already in the request.
    The trial ends once the tool `stop_at` is called. A limit that is None is the run's own.
    """

    model: ModelRef
    request: Request
    workspace: Workspace | None = None
    tools: tuple[str, ...] = ()
    skills: tuple[Skill, ...] = ()
    preloaded: tuple[Skill, ...] = ()
    max_steps: int | None = None
    timeout: float | None = None
    stop_at: str | None = None
    # A real program brings its own prompt, so it gets these in place of `request`, `skills` and `preloaded`.
    runner: str = "loop"
    version: Version | None = field(default=None, compare=False)
    message: str = ""  # as the user typed it

    def identity(self) -> dict[str, Any]:
        """What our own loop acts on, which is how journals know a subject."""
        return {
            key: value for key, value in vars(self).items() if key not in ("runner", "version", "message")
        }

    def tool_names(self, commands: bool) -> list[str]:
        given = [name for name in self.tools if name != "Skill" and (commands or name != "Bash")]
        return [*given, "Skill"] if self.skills else given

    def first_request(self) -> Request:
        """As it is sent, but for the tools and the output of inline commands."""
        if self.workspace is None:
            return self.request
        return replace(
            self.request, system=prompt("workspace-system", subject=self), schema=None, quotable=None
        )

    @property
    def inline_commands(self) -> list[str]:
        loadable = () if self.stop_at == "Skill" else self.skills
        return [command for skill in (*self.preloaded, *loadable) for command in skill.commands]
