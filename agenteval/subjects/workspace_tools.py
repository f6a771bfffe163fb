"""The toolbox of a subject with a workspace. It carries out the calls, and keeps the transcript."""

import asyncio
import errno
import shlex
import shutil
from collections.abc import Callable
from typing import Any

from agenteval.core import caps
from agenteval.core.arguments import fill_arguments
from agenteval.core.errors import NotJudged, did_you_mean
from agenteval.core.escape import encodable, one_line
from agenteval.core.messages import Reply, ToolCall, ToolResult
from agenteval.core.replies import Defect
from agenteval.core.transcript import WRITING, Call, Transcript
from agenteval.core.transcript_text import shortened
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.files.text import why
from agenteval.library.skill import INLINE_COMMAND, Skill
from agenteval.runs.questions import validated
from agenteval.subjects import file_tools
from agenteval.subjects.changes import contents, file_changes
from agenteval.subjects.scratch import SETUP, WORKSPACE, Scratch
from agenteval.subjects.shell import Ran, Shell, WorkspaceLost
from agenteval.subjects.subject import Subject
from agenteval.subjects.toolbox import Refused, storable
from agenteval.subjects.tools import TOOLS, Bash, UseSkill, described
from agenteval.subjects.workspace import Workspace

_FILE_TOOLS: dict[str, Callable[[Scratch, Any], str]] = {
    "Read": file_tools.read,
    "Glob": file_tools.glob,
    "Grep": file_tools.grep,
    "Write": file_tools.write,
    "Edit": file_tools.edit,
}


class WorkspaceTools:
    """`fault` is what broke the measurement. It is held and not raised, as a call may come through the tool server."""

    def __init__(self, config: Config, subject: Subject, scratch: Scratch, shell: Shell) -> None:
        self.transcript = Transcript(tools=subject.tool_names(config.allow_commands))
        self.tools = tuple(map(described, self.transcript.tools))
        self.replies: list[Reply] = []
        self.seconds = 0.0  # the model's and the commands', without the wait for a turn
        self.most_steps = subject.max_steps or config.settings.max_steps
        self.most_seconds = subject.timeout or config.settings.trial_timeout
        self.fault: NotJudged | WorkspaceLost | None = None
        self._config, self._subject, self._scratch, self._shell = config, subject, scratch, shell
        self._workspace = subject.workspace or Workspace()
        self._before: dict[str, bytes] | None = None
        self._said, self._calls_this_step, self._chose = "", 0, False
        self._one_at_a_time = asyncio.Lock()

    async def set_up(self) -> None:
        workspace, scratch = self._workspace, self._scratch
        scratch.lay_out(WORKSPACE, workspace.files)
        if workspace.setup:
            scratch.lay_out(SETUP, workspace.setup_files)
            ran = await self._shell.run(workspace.setup, self.most_seconds)
            if ran.status != 0 or ran.overfull:
                said = one_line(ran.output[-300:]).rstrip(".")
                raise NotJudged(f"The workspace's set-up script failed. {_ending(ran)} {said}".strip())
            shutil.rmtree(scratch.real(SETUP))
        for name, files in workspace.folders.items():
            scratch.lay_out(f"/folders/{name}", files)
        for skill in (*self._subject.skills, *self._subject.preloaded):
            scratch.lay_out(skill.path, skill.files)

    async def with_inline_commands(self, text: str, arguments: str = "") -> str:
        """A text that holds skills, with the output of each of their inline commands in its place."""
        pieces, following, known = [], 0, self._subject.inline_commands
        for found in INLINE_COMMAND.finditer(text):
            command = (found[1] or found[2]).strip()
            if command not in known:
                continue
            if self._config.allow_commands:
                line = f"ARGUMENTS={shlex.quote(arguments)}\n{command}"
                output, _ = await self._bash(Bash(command=line), if_silent="")
            else:
                output = f"(the output of `{command}`, which was not run)"
            pieces += [text[following : found.start()], output]
            following = found.end()
        return "".join([*pieces, text[following:]])

    @property
    def is_open(self) -> bool:
        return not self._is_over and self.transcript.steps < self.most_steps

    def note_turn(self, reply: Reply) -> None:
        self.replies.append(reply)
        self.transcript.steps += 1
        self._said, self._calls_this_step = reply.text, 0
        if not reply.calls:
            self.transcript.last_message = reply.text
        self._spend(reply.seconds)

    async def use(self, call: ToolCall) -> ToolResult:
        async with self._one_at_a_time:
            if self._is_over:
                return ToolResult(call.id, "The trial is over. Make no more calls.", failed=True)
            arguments = storable(call.arguments)
            made = Call(
                step=self.transcript.steps, tool=encodable(call.name), arguments=arguments, said=self._said
            )
            self._said, self._calls_this_step = "", self._calls_this_step + 1
            try:
                result, made.failed = await self._carry_out(made)
            except Refused as refused:
                result, made.failed, made.refused = str(refused), True, True
            except (NotJudged, WorkspaceLost) as fault:
                result, made.failed, self.fault = "The call could not be completed.", True, fault
            made.result = encodable(shortened(result, caps.RESULT_CHARS))
            self.transcript.calls.append(made)
            self._chose |= made.tool == self._subject.stop_at
            if self._chose and not self._calls_left:
                self.transcript.ended = "stopped"
            return ToolResult(call.id, made.result, made.failed)

    def finish(self) -> Transcript:
        """The transcript, with the files as they now are."""
        if self.transcript.ended != "out_of_space" and (self._before is not None or self._workspace.watched):
            after = contents(self._scratch, self._workspace.watched)
            before = after if self._before is None else self._before
            self.transcript.files = file_changes(before, after, self._workspace.watched)
        return self.transcript

    @property
    def _is_over(self) -> bool:
        return bool(self.fault) or self.transcript.ended != "answered"

    @property
    def _calls_left(self) -> bool:
        """Whether the reply in hand makes more calls. A subject may choose two skills at once."""
        return bool(self.replies) and self._calls_this_step < len(self.replies[-1].calls)

    async def _carry_out(self, call: Call) -> tuple[str, bool]:
        """The result, and whether it is a failure."""
        if call.tool not in self.transcript.tools:
            raise Refused(
                f"You have no tool '{call.tool}'. Your tools: {', '.join(self.transcript.tools) or 'none'}."
            )
        if self.replies and self._calls_this_step > caps.CALLS_IN_A_STEP:
            raise Refused(f"One reply can make {caps.CALLS_IN_A_STEP} calls. Make this one in your next.")
        given = call.arguments
        try:
            given = (
                {key: value for key, value in given.items() if value is not None}
                if isinstance(given, dict)
                else given
            )
            arguments = validated(TOOLS[call.tool], given)
        except Defect as defect:
            raise Refused(f"The arguments are wrong: {defect}. Correct them and call again.") from None
        if isinstance(arguments, Bash):
            self._note_files()
            return await self._bash(arguments)
        if isinstance(arguments, UseSkill):
            return await self._skill(arguments), False
        if call.tool in WRITING:
            self._note_files()
            self._shell.note([call.tool, given])
        try:
            return _FILE_TOOLS[call.tool](self._scratch, arguments), False
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
                raise NotJudged(f"The trial's workspace failed ({why(error)}).") from None
            raise Refused(f"That path cannot be used ({why(error)}). Give another.") from None

    def _note_files(self) -> None:
        """Just before the subject first changes anything, so that a trial which only reads pays nothing."""
        if self._before is None:
            self._before = contents(self._scratch, self._workspace.watched)

    async def _bash(self, call: Bash, if_silent: str = "(no output)") -> tuple[str, bool]:
        if call.run_in_background:
            raise Refused(
                "Nothing outlives its call here. Run it in the foreground, or use & and wait in one command."
            )
        if "\0" in call.command:
            raise Refused("A command cannot hold a NUL character.")
        # Unless its own limit comes first, a command that hangs uses up the trial's time.
        seconds = min(call.timeout / 1000 or caps.COMMAND_SECONDS, self.most_seconds - self.seconds)
        ran = await self._shell.run(call.command, seconds)
        self._spend(ran.seconds)
        if ran.overfull:
            self.transcript.ended = "out_of_space"
        failed = ran.status != 0 or ran.overfull
        return "\n".join(filter(None, [ran.output.rstrip("\n"), _ending(ran) * failed])) or if_silent, failed

    async def _skill(self, call: UseSkill) -> str:
        listed: dict[str, Skill] = {skill.name: skill for skill in self._subject.skills}
        name = call.skill.strip().removeprefix("/")
        skill = listed.get(name) or next((s for s in listed.values() if _bare(s.name) == _bare(name)), None)
        if skill is None:
            raise Refused(f"There is no skill '{call.skill}'. {did_you_mean(name, listed)}")
        if self._subject.stop_at == "Skill":
            return f"Chose {skill.name}."
        # The arguments go in last, so that the subject cannot write a command through them.
        text = fill_arguments(await self.with_inline_commands(skill.text, call.args), call.args)
        return prompt(
            "workspace-skill",
            skill=skill,
            text=text,
            arguments="" if "$ARGUMENTS" in skill.text else call.args,
        )

    def _spend(self, seconds: float) -> None:
        self.seconds += seconds
        if self.seconds >= self.most_seconds and not self.fault:
            remedy = "Raise the case's own limit." if self._subject.timeout else "Raise --timeout."
            self.fault = NotJudged(
                f"The trial did not finish within {self.most_seconds:g} s. {remedy}", "timeout"
            )


def _bare(name: str) -> str:
    return name.rpartition(":")[2]


def _ending(ran: Ran) -> str:
    if ran.overfull:
        return f"The workspace grew past its limit, {caps.WORKSPACE_SIZE}."
    if ran.status is None:
        return "The command ran out of time, and was stopped."
    return f"Exit code {ran.status}."
