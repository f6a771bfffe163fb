"""The user's side of a conversation: a case's later turns, and a model that answers the subject's questions."""

from collections import deque
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, ConfigDict

from agenteval.core.models import ModelRef
from agenteval.core.replies import Defect
from agenteval.core.schema import brief
from agenteval.core.transcript import Event, Said, UserTurn
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.runs.questions import Question, ask, question
from agenteval.runs.scope import Scope
from agenteval.subjects.subject import Subject

MOST_ANSWERS = 8  # from the simulated user, in one trial


class UserReply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    waiting: bool
    reply: Annotated[str, brief(1500)] = ""


def stand_in_model(config: Config, subject: Subject) -> ModelRef | None:
    """The model that plays the user and the agent mocks, if any is needed. Both sides must meet the same one."""
    return config.judge if subject.user or any(mock.is_agent for mock in subject.mocks) else None


class User:
    """The user of one trial. It is given the subject, which holds no criteria, and sees only what is said."""

    def __init__(self, scope: Scope, label: str, subject: Subject) -> None:
        self._scope, self._label, self._subject = scope, label, subject
        self._turns = deque(subject.turns)
        self._asked = self._answered = 0

    async def next_message(self, events: Sequence[Event]) -> str | None:
        """What follows the subject's answer: a reply to its question, else the next turn, else nothing."""
        return await self._simulate(events, "") or (self._turns.popleft() if self._turns else None)

    async def answer(self, events: Sequence[Event], asked: str) -> str | None:
        """The reply to a question that came through a tool. None if there is no user to give one."""
        return await self._simulate(events, asked)

    async def _simulate(self, events: Sequence[Event], asked: str) -> str | None:
        subject = self._subject
        if not subject.user or self._answered >= MOST_ANSWERS:
            return None
        messages = [(each.role, each.text) for each in subject.history if each.text]
        messages.append(("user", subject.message or subject.request.prompt))
        for event in [*events, Said(asked)]:
            if isinstance(event, UserTurn):
                messages.append(("user", event.text))
            elif isinstance(event, Said) and event.text and not event.subagent:
                messages.append(("assistant", event.text))
        self._asked += 1
        label, model = f"{self._label}-user{self._asked}", self._scope.config.judge
        reply = (await ask(self._scope, label, model, user_question(subject.user, messages))).value
        self._answered += reply.waiting
        return reply.reply.strip() if reply.waiting else None


def user_question(knows: str, messages: Sequence[tuple[str, str]]) -> Question[UserReply]:
    def check(reply: UserReply) -> None:
        if reply.waiting and not reply.reply.strip():
            raise Defect('"reply" is empty, though the assistant is waiting')

    body = prompt("user", knows=knows, messages=messages)
    return question(UserReply, prompt("user-system"), body, check=check)
