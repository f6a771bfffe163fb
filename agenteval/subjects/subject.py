"""All that one side of a trial is told and given."""

from dataclasses import dataclass, field, replace
from typing import Any

from agenteval.cases.case import Mock
from agenteval.core.messages import Message, Request
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.contents import Files
from agenteval.files.templates import prompt
from agenteval.library.skill import Skill
from agenteval.library.version import Version
from agenteval.subjects.installation import Installation
from agenteval.subjects.workspace import Workspace


@dataclass(frozen=True)
class Subject:
    """A model and all that it is told and given. It holds no criterion, so it cannot be shown one.

    With no `workspace` it has no tools. `skills` are listed by description and loaded through the Skill tool.
    The text of the `preloaded` ones is already in the request. The trial ends once the tool `stop_at` is called.
    A limit that is None is the run's own.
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
    stop_skill: str = ""  # with `stop_at` Skill: only the choice of this skill ends the trial
    turns: tuple[str, ...] = ()  # later user messages
    user: str = ""  # what the simulated user knows
    history: tuple[Message, ...] = ()  # the conversation before the request
    mocks: tuple[Mock, ...] = ()
    # Commands to run once it has finished, and the files of their checks/ folder. It is never shown these.
    checks: tuple[str, ...] = ()
    check_files: Files = field(default_factory=dict)
    runner: str = "loop"
    installed: Installation = field(default_factory=Installation)  # for a real program; see `on_program`
    version: Version | None = field(default=None, compare=False)
    message: str = ""  # as the user typed it

    def identity(self) -> dict[str, Any]:
        """What its runner acts on, which is how journals know a subject.

        A later field counts only when it is set, so that the keys of stored work stay valid.
        """
        later = {
            "stop_skill": self.stop_skill,
            "turns": self.turns,
            "user": self.user,
            "history": [(message.role, message) for message in self.history],
            "mocks": [replace(mock, file="") for mock in self.mocks],
            "checks": self.checks,
            "check_files": self.check_files,
            "program": self.runner != "loop" and (self.runner, replace(self.installed, sources=())),
        }
        left_out = {"runner", "installed", "version", "message", *later}
        first = {key: value for key, value in vars(self).items() if key not in left_out}
        return first | {key: value for key, value in later.items() if value}

    @property
    def converses(self) -> bool:
        """Whether a user may speak again after the first answer."""
        return bool(self.turns or self.user)

    @property
    def usual_turns(self) -> int:
        """How many messages the user is expected to send, for an estimate."""
        return 1 + len(self.turns) + bool(self.user)

    def most_seconds(self, config: Config) -> float:
        return self.timeout or config.settings.trial_timeout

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
