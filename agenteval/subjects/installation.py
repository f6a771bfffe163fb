"""A version of a subject as a real agent program gets it."""

from dataclasses import dataclass, field, replace

from agenteval.files.contents import Files

PLUGINS = "/plugins"
# The program's settings and sessions. What lies in .cache is never taken for the subject's work.
STATE = "/home/agent/.cache/agent"


@dataclass(frozen=True)
class Installation:
    """What is put in a real program's sandbox for one version of a subject.

    `files` are named by their place in the sandbox, and `sources` by their place in the repository.
    """

    files: Files = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()  # folders in the sandbox
    skill: tuple[str, ...] = ()  # names of the skill or command to invoke; the program knows it by the first
    agent: str = ""  # the agent that takes the program's place
    models: tuple[str, ...] = ()  # those that the installed agents and skills ask for

    def __or__(self, other: "Installation") -> "Installation":
        return replace(
            self,
            files={**self.files, **other.files},
            sources=tuple(dict.fromkeys(self.sources + other.sources)),
            plugins=tuple(dict.fromkeys(self.plugins + other.plugins)),
            models=tuple(dict.fromkeys(self.models + other.models)),
        )
