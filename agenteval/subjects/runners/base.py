"""What every runner does."""

from typing import Protocol

from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.subject import Subject


class Runner(Protocol):
    """A way to run a subject: one model call, our tool loop, or a real agent program."""

    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        """Run one fresh trial, and record its text, transcript and usage in `output`.

        Raises NotJudged unless the record is whole. `output` then holds as much as there is.
        """

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        """The model calls that this many trials are expected to make."""

    def inputs(self, config: Config, subject: Subject) -> object:
        """All that the subject would receive, for `digest`. Two subjects with equal inputs run alike."""

    def check(self, config: Config, subject: Subject) -> None:
        """Raise InputError, before anything is spent, if the subject could not be run."""
