"""A model as a worker: its role, its tools, and the subject that they make."""

from dataclasses import dataclass, replace

from agenteval.core.messages import Request
from agenteval.core.models import ModelRef
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.library.index import Library
from agenteval.library.skill import Skill
from agenteval.library.version import load_agent
from agenteval.subjects.running import subject_notes
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools.definitions import grant
from agenteval.subjects.workspace import Workspace


@dataclass(frozen=True)
class Role:
    """A model worker's instructions, tools and skills. With no tools it has one turn."""

    text: str = ""
    model: str | None = None
    effort: str | None = None
    tools: tuple[str, ...] = ()
    skills: tuple[Skill, ...] = ()
    warnings: tuple[str, ...] = ()

    def subject(self, model: ModelRef, brief: str, workspace: Workspace) -> Subject:
        request = Request(prompt("worker-system", role=self), brief, effort=self.effort)
        return Subject(model, request, workspace if self.tools else None, self.tools, preloaded=self.skills)


def read_role(config: Config, library: Library, agent: str | None, *, has_files: bool) -> Role:
    """An agent's role, or the plain one. Only an agent gets Bash, so other workers need no sandbox."""
    if agent is None:
        return Role(tools=grant(None, commands=False).tools if has_files else ())
    version = load_agent(library, agent, tools=True)
    assert version.own
    given = grant(version.tools, version.disallowed_tools, commands=config.allow_commands)
    text, skills = ("", (version.own,)) if version.kind == "skill" else (version.own.text, version.preloaded)
    role = Role(text, version.model, version.effort, given.tools, skills)
    lacking = subject_notes(config, role.subject(config.judge, "", Workspace()))
    said = [*(f"It {cause}." for cause in version.missing), *given.notes, *lacking]
    return replace(role, warnings=tuple(f"{agent}: {each}" for each in said))
