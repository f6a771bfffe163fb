"""The toolbox of a subject in our own loop. It carries out the calls, and keeps the trial's events."""

import asyncio
import errno
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agenteval.core import caps
from agenteval.core.errors import NotJudged, did_you_mean
from agenteval.core.escape import encodable
from agenteval.core.messages import Reply, Request, ToolCall, ToolResult
from agenteval.core.replies import Defect
from agenteval.core.transcript import WRITING, Call, Ended, Event, Said, Transcript, UserTurn
from agenteval.core.transcript_text import shortened
from agenteval.files.templates import prompt
from agenteval.files.text import why
from agenteval.library.skill import Skill
from agenteval.runs.questions import validated
from agenteval.runs.scope import Scope
from agenteval.subjects.execution.scratch import Scratch
from agenteval.subjects.execution.shell import WorkspaceLost
from agenteval.subjects.execution.trial_workspace import TrialWorkspace
from agenteval.subjects.mocks import Mocks
from agenteval.subjects.subject import Subject
from agenteval.subjects.toolbox import Refused, storable
from agenteval.subjects.tools import file_tools
from agenteval.subjects.tools.definitions import TOOLS, Bash, UseSkill, described, only_in_real_programs
from agenteval.subjects.tools.skill_text import with_attachments, with_inline_commands
from agenteval.subjects.user import User

_FILE_TOOLS: dict[str, Callable[[Scratch, Any], str]] = {
    "Read": file_tools.read,
    "Glob": file_tools.glob,
    "Grep": file_tools.grep,
    "Write": file_tools.write,
    "Edit": file_tools.edit,
}


class WorkspaceTools:
    """One trial's tools, with its limits on steps and time."""

    def __init__(self, scope: Scope, label: str, subject: Subject, workspace: TrialWorkspace) -> None:
        config = scope.config
        self._subject, self._workspace, self._commands = subject, workspace, config.allow_commands
        self._mocks, self._user = Mocks(scope, label, subject.mocks), User(scope, label, subject)
        self.tools = (*map(described, subject.tool_names(config.allow_commands)), *self._mocks.tools)
        self.events: list[Event] = []
        self.replies: list[Reply] = []
        self.seconds = 0.0  # the model's and the commands', without the wait for a turn
        self.most_steps = subject.max_steps or config.settings.max_steps  # for each message of the user's
        self.most_seconds = subject.most_seconds(config)
        # What broke the measurement. It is held and not raised, as a call may come through the tool server.
        self.fault: NotJudged | WorkspaceLost | None = None
        self._ended: Ended = "answered"
        self._last_step, self._calls_this_step, self._chose = self.most_steps, 0, False
        self._one_at_a_time = asyncio.Lock()

    async def first_request(self) -> Request:
        """Lay out the skills' folders, and fill in what the request takes from the workspace."""
        subject, scratch, request = self._subject, self._workspace.scratch, self._subject.first_request()
        for skill in (*subject.skills, *subject.preloaded):
            scratch.lay_out(skill.path, skill.files)
        system = request.system
        if any(skill.commands for skill in subject.preloaded):
            system = await self._with_inline_commands(system)
        return replace(
            request,
            system=with_attachments(system, [skill.text for skill in subject.preloaded], scratch),
            prompt=with_attachments(request.prompt, [subject.message], scratch),
        )

    @property
    def is_open(self) -> bool:
        return not self._is_over and len(self.replies) < self._last_step

    def note_turn(self, reply: Reply) -> None:
        self.replies.append(reply)
        self.events.append(Said(reply.text, len(self.replies)))
        self._calls_this_step = 0
        self._spend(reply.seconds)

    async def next_message(self) -> str | None:
        """What the user says to the subject's answer, if the conversation goes on."""
        if self._is_over or (message := await self._user.next_message(self.events)) is None:
            return None
        self.events.append(UserTurn(message))
        self._last_step = len(self.replies) + self.most_steps
        return with_attachments(message, [message], self._workspace.scratch)

    async def use(self, call: ToolCall) -> ToolResult:
        async with self._one_at_a_time:
            if self._is_over:
                return ToolResult(call.id, "The trial is over. Make no more calls.", failed=True)
            made = Call(step=len(self.replies), tool=encodable(call.name), arguments=storable(call.arguments))
            self._calls_this_step += 1
            try:
                result, made.failed = await self._carry_out(made)
            except Refused as refused:
                result, made.failed, made.refused = str(refused), True, True
            except (NotJudged, WorkspaceLost) as fault:
                result, made.failed, self.fault = "The call could not be completed.", True, fault
            made.result = encodable(shortened(result, caps.RESULT_CHARS))
            self.events.append(made)
            self._chose |= made.tool == self._subject.stop_at and not self._subject.stop_skill
            # A subject may choose two skills in one reply.
            calls_left = self.replies and self._calls_this_step < len(self.replies[-1].calls)
            if self._mocks.breach or (self._chose and not calls_left):
                self._ended = "stopped"
            return ToolResult(call.id, made.result, made.failed)

    def transcript(self) -> Transcript:
        """The events so far, without the files."""
        unfinished = self._ended == "answered" and not self.fault and not self.is_open
        return Transcript.of(
            self.events,
            ended="out_of_steps" if unfinished and self.replies[-1].calls else self._ended,
            steps=len(self.replies),
            tools=[tool.name for tool in self.tools],
            mock_calls=self._mocks.calls,
        )

    @property
    def _is_over(self) -> bool:
        return bool(self.fault) or self._ended != "answered"

    async def _carry_out(self, call: Call) -> tuple[str, bool]:
        """The result, and whether it is a failure."""
        if call.tool not in (names := [tool.name for tool in self.tools]):
            call.lacking = only_in_real_programs(call.tool) and not self._subject.stop_at
            raise Refused(f"You have no tool '{call.tool}'. Your tools: {', '.join(names) or 'none'}.")
        if self.replies and self._calls_this_step > caps.CALLS_IN_A_STEP:
            raise Refused(f"One reply can make {caps.CALLS_IN_A_STEP} calls. Make this one in your next.")
        if not isinstance(call.arguments, dict):
            raise Refused("The arguments are wrong: it is not an object. Correct them and call again.")
        if call.tool not in TOOLS:
            answer = await self._mocks.use(ToolCall("", call.tool, call.arguments))
            return answer.text, answer.failed
        given = {key: value for key, value in call.arguments.items() if value is not None}
        try:
            arguments = validated(TOOLS[call.tool], given)
        except Defect as defect:
            raise Refused(f"The arguments are wrong: {defect}. Correct them and call again.") from None
        if isinstance(arguments, Bash):
            self._workspace.mark_start()
            output, failed = await self._bash(arguments)
            return output or "(no output)", failed
        if isinstance(arguments, UseSkill):
            return await self._skill(arguments), False
        if call.tool in WRITING:
            self._workspace.mark_start()
            self._workspace.shell.note([call.tool, given])
        try:
            return _FILE_TOOLS[call.tool](self._workspace.scratch, arguments), False
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
                raise NotJudged(f"The trial's workspace failed ({why(error)}).") from None
            raise Refused(f"That path cannot be used ({why(error)}). Give another.") from None

    async def _bash(self, call: Bash) -> tuple[str, bool]:
        if call.run_in_background:
            raise Refused(
                "Nothing outlives its call here. Run it in the foreground, or use & and wait in one command."
            )
        if "\0" in call.command:
            raise Refused("A command cannot hold a NUL character.")
        # Unless its own limit comes first, a command that hangs uses up the trial's time.
        seconds = min(call.timeout / 1000 or caps.COMMAND_SECONDS, self.most_seconds - self.seconds)
        ran = await self._workspace.shell.run(call.command, seconds)
        self._spend(ran.seconds)
        if ran.overfull:
            self._ended = "out_of_space"
        return "\n".join(filter(None, [ran.output.rstrip("\n"), ran.ending * ran.failed])), ran.failed

    async def _skill(self, call: UseSkill) -> str:
        subject = self._subject
        listed: dict[str, Skill] = {skill.name: skill for skill in subject.skills}
        name = call.skill.strip().removeprefix("/")
        skill = listed.get(name) or next((s for s in listed.values() if _bare(s.name) == _bare(name)), None)
        if skill is None:
            raise Refused(f"There is no skill '{call.skill}'. {did_you_mean(name, listed)}")
        if subject.stop_at == "Skill":
            is_awaited = subject.stop_skill in ("", skill.name)
            self._chose |= is_awaited
            return f"Chose {skill.name}." if is_awaited else prompt("workspace-other-skill", skill=skill)
        # The arguments go in last, so that the subject cannot write a command through them.
        expanded = replace(skill, text=await self._with_inline_commands(skill.text, call.args))
        text, bare = (expanded.called_with(each, subject.request.effort).text for each in (call.args, ""))
        loaded = prompt("workspace-skill", skill=skill, text=text, arguments=call.args * (text == bare))
        return with_attachments(loaded, [skill.called_with(call.args).text], self._workspace.scratch)

    async def _with_inline_commands(self, text: str, arguments: str = "") -> str:
        async def run(command: str) -> str:
            return (await self._bash(Bash(command=command)))[0]

        known = self._subject.inline_commands
        return await with_inline_commands(text, known, run if self._commands else None, arguments)

    def _spend(self, seconds: float) -> None:
        self.seconds += seconds
        if self.seconds >= self.most_seconds and not self.fault:
            remedy = "Raise the case's own limit." if self._subject.timeout else "Raise --timeout."
            self.fault = NotJudged(
                f"The trial did not finish within {self.most_seconds:g} s. {remedy}", "cut_off"
            )


def _bare(name: str) -> str:
    return name.rpartition(":")[2]
