"""The runner for a subject with tools: a new workspace, the loop that suits its provider, and the transcript."""

from dataclasses import dataclass, replace

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.messages import Request, Tool
from agenteval.core.result import Output
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import has_native_tools, record_use, run_json_loop, run_native_loop
from agenteval.subjects.execution import sandbox
from agenteval.subjects.execution.shell import SharedCommands, WorkspaceLost
from agenteval.subjects.execution.trial_workspace import TrialWorkspace, trial_workspace
from agenteval.subjects.history import after_history
from agenteval.subjects.mocks import mock_tool
from agenteval.subjects.programs import ClaudeCode, Ending, require_mcp, run_program
from agenteval.subjects.resuming import run_or_resume
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools.definitions import TOOLS, action_shape, described
from agenteval.subjects.tools.workspace_tools import WorkspaceTools
from agenteval.subjects.user import stand_in_model

SERVER = "agenteval"  # Claude Code drops a server named "workspace", without a word
# For estimates only: the steps that a trial is expected to take, and the tokens of each.
USUAL_STEPS, TOKENS_SEEN, TOKENS_WRITTEN = 6, 3000, 300
FEW_STEPS, FEW_TOKENS_SEEN = 4, 1500  # with too few files to explore
FEW_FILES = 3


@dataclass(frozen=True)
class ToolLoop:
    shared_commands: SharedCommands | None = None  # with the other side of a side-file trial

    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        await run_or_resume(
            scope, label, subject, output, lambda name: self._attempt(scope, name, subject, output)
        )
        assert output.transcript
        output.text = transcript_text(output.transcript)

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        start = subject.workspace
        explores = start and (start.setup or start.folders or len(start.files) > FEW_FILES)
        steps, seen = (USUAL_STEPS, TOKENS_SEEN) if explores else (FEW_STEPS, FEW_TOKENS_SEEN)
        steps = min(1 if subject.stop_at else steps, subject.max_steps or steps)
        request = after_history(subject.first_request(), subject.history, tools=True)
        request, calls = replace(request, tools=_tools(subject, True)), times * steps * subject.usual_turns
        return Planned(label, subject.model, request, calls, TOKENS_WRITTEN, seen * (steps > 1))

    def inputs(self, config: Config, subject: Subject) -> object:
        received = replace(
            subject,
            request=replace(subject.first_request(), tools=_tools(subject, config.allow_commands)),
            tools=(),
            max_steps=subject.max_steps or config.settings.max_steps,
        )
        runs_inline = config.allow_commands and bool(subject.inline_commands)
        return received, runs_inline, has_native_tools(config, subject.model), stand_in_model(config, subject)

    def check(self, config: Config, subject: Subject) -> None:
        assert subject.workspace
        if subject.model.provider == "claude-code":
            require_mcp("a subject with tools on claude-code")
        own_commands = subject.workspace.setup or subject.checks
        if own_commands and not config.allow_commands:
            cause = "a case has a `run:` criterion" if subject.checks else "a workspace has a set-up script"
            raise InputError(cause, remedy="If you trust it, pass --allow-commands.")
        if config.allow_commands and (own_commands or "Bash" in subject.tools or subject.inline_commands):
            sandbox.find_sandbox(config)

    async def _attempt(self, scope: Scope, label: str, subject: Subject, output: Output) -> bool:
        """If the trial breaks, `output` holds as far as it got. Returns whether the journal could replay it."""
        with trial_workspace(scope, label, subject) as workspace:
            workspace.shell.shared = self.shared_commands
            await workspace.set_up()
            toolbox = WorkspaceTools(scope, label, subject, workspace)
            request, output.transcript = await toolbox.first_request(), None
            try:
                if subject.model.provider == "claude-code":
                    await _through_claude_code(scope, label, subject, request, toolbox, workspace, output)
                else:
                    await _converse(scope, label, subject, request, toolbox)
                    output.transcript = toolbox.transcript()
                    await workspace.record(output.transcript)
            except NotJudged:
                output.transcript = output.transcript or toolbox.transcript()
                output.text = transcript_text(output.transcript) if output.transcript.calls else ""
                raise
            finally:
                record_use(output, toolbox.replies)
                output.seconds = round(toolbox.seconds, 3)
            return workspace.replayable


def _tools(subject: Subject, commands: bool) -> tuple[Tool, ...]:
    return (*map(described, subject.tool_names(commands)), *map(mock_tool, subject.mocks))


async def _converse(
    scope: Scope, label: str, subject: Subject, request: Request, toolbox: WorkspaceTools
) -> None:
    is_native = has_native_tools(scope.config, subject.model)
    request = after_history(request, subject.history, tools=is_native)
    if is_native:
        await run_native_loop(scope, label, subject.model, request, toolbox, toolbox.next_message)
    else:
        system = prompt("workspace-json", system=request.system, tools=toolbox.tools, own=TOOLS)
        shape = action_shape(tuple(tool.name for tool in toolbox.tools))
        told = replace(request, system=system)
        await run_json_loop(scope, label, subject.model, told, toolbox, shape, toolbox.next_message)
    if toolbox.fault:
        raise toolbox.fault


async def _through_claude_code(
    scope: Scope,
    label: str,
    subject: Subject,
    request: Request,
    toolbox: WorkspaceTools,
    workspace: TrialWorkspace,
    output: Output,
) -> None:
    """The program runs the loop, and is journalled as one call. A trial that was killed starts again."""
    if subject.converses or subject.history:
        raise NotJudged(
            "The claude-code provider cannot hold a conversation while it uses our tools. "
            "Use --runner claude-code, or another provider.",
            "request",
        )
    ran_now = False

    def log() -> Transcript:
        nonlocal ran_now
        ran_now, transcript = True, toolbox.transcript()
        try:
            workspace.record_files(transcript)
        except NotJudged as fault:
            toolbox.fault = toolbox.fault or fault
        return transcript

    program = ClaudeCode(
        subject.model, request, toolbox.most_steps, toolbox.most_seconds, scope.config.settings.max_cost
    )
    ending, used = await run_program(scope, label, program, toolbox, name=SERVER, inputs=subject, log=log)
    toolbox.replies, toolbox.seconds = [used], used.seconds
    output.transcript = _with_steps(Transcript.model_validate(ending.log), ending)
    if ending.out_of_money:
        toolbox.fault = NotJudged(
            "The trial alone reached the --max-cost limit. Raise it and add --resume.", "budget"
        )
    if toolbox.fault or ending.fault:
        scope.discard([label])
        raise toolbox.fault or NotJudged(ending.fault or "", ending.kind)
    if subject.checks and not ran_now:
        raise WorkspaceLost
    await workspace.record_checks(output.transcript)


def _with_steps(transcript: Transcript, ending: Ending) -> Transcript:
    """The calls are our own record. Only the program knows which reply made each, and what the model said."""
    places = [
        (step, turn.said if number == 0 else "")
        for step, turn in enumerate(ending.turns, 1)
        for number in range(turn.calls)
    ]
    for call, (step, said) in zip(transcript.calls, places, strict=False):
        call.step, call.said = step, said
    transcript.steps = len(ending.turns)
    if transcript.ended == "answered" and ending.out_of_turns:
        transcript.ended = "out_of_steps"
    if transcript.ended == "answered" and ending.turns:
        transcript.last_message = ending.turns[-1].said
    return transcript
