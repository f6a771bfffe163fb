"""The runner for a subject with no tools: one call for each of the user's messages."""

from dataclasses import replace

from agenteval.core.messages import Reply, Request
from agenteval.core.result import Output
from agenteval.core.transcript import Event, Said, Transcript, UserTurn
from agenteval.core.transcript_text import transcript_text
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import record_use, step_label, whole_reply
from agenteval.subjects.history import after_history
from agenteval.subjects.subject import Subject
from agenteval.subjects.user import User, stand_in_model


class OneTurn:
    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        if subject.converses:
            await _converse(scope, label, subject, output)
            return
        reply = await whole_reply(scope, label, subject.model, _request(subject))
        record_use(output, [reply])
        output.text = reply.text

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        return Planned(label, subject.model, _request(subject), times * subject.usual_turns)

    def inputs(self, config: Config, subject: Subject) -> object:
        later = [subject.turns, subject.user, stand_in_model(config, subject)] if subject.converses else []
        return subject.model, _request(subject), *later

    def check(self, config: Config, subject: Subject) -> None:
        """It needs nothing but its provider, which is checked when it is opened."""


def _request(subject: Subject) -> Request:
    return after_history(subject.request, subject.history, tools=False)


async def _converse(scope: Scope, label: str, subject: Subject, output: Output) -> None:
    request, user = _request(subject), User(scope, label, subject)
    events: list[Event] = []
    replies: list[Reply] = []
    try:
        while True:
            reply = await whole_reply(scope, step_label(label, len(replies) + 1), subject.model, request)
            replies.append(reply)
            events.append(Said(reply.text, len(replies)))
            if (message := await user.next_message(events)) is None:
                return
            events.append(UserTurn(message))
            request = replace(request, history=(*request.messages, reply.message), prompt=message)
    finally:
        record_use(output, replies)
        output.transcript = Transcript.of(events, steps=len(replies), words_only=True)
        output.text = transcript_text(output.transcript) if events else ""
