"""The runner for a subject with no tools: one call."""

from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import record_use, whole_reply
from agenteval.subjects.subject import Subject


class OneTurn:
    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        reply = await whole_reply(scope, label, subject.model, subject.request)
        record_use(output, [reply])
        output.text = reply.text

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        return Planned(label, subject.model, subject.request, times)

    def inputs(self, config: Config, subject: Subject) -> object:
        return subject.model, subject.request

    def check(self, config: Config, subject: Subject) -> None:
        """A single call needs nothing but its provider, which is checked when it is opened."""
