"""The runner for a subject with tools: a new workspace, the loop that suits its provider, and the transcript."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

from agenteval.core.errors import InputError, NotJudged
from agenteval.core.messages import Request
from agenteval.core.result import Output
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.config import Config
from agenteval.files.templates import prompt
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.conversation import (
    has_native_tools,
    record_use,
    run_json_loop,
    run_native_loop,
)
from agenteval.subjects.programs import ClaudeCode, Ending, require_mcp, run_program
from agenteval.subjects.sandbox import find_sandbox
from agenteval.subjects.scratch import new_scratch
from agenteval.subjects.shell import Shell, WorkspaceLost
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools import action_shape, described
from agenteval.subjects.workspace_tools import WorkspaceTools

SERVER = "agenteval"  # Claude Code drops a server named "workspace", without a word
# For estimates only: the steps that a trial is expected to take, and the tokens of each.
USUAL_STEPS, TOKENS_SEEN, TOKENS_WRITTEN = 6, 3000, 300
_RECORDED = {"transcript", "model", "cost_usd", "seconds", "input_tokens", "output_tokens"}


class ToolLoop:
    async def run(self, scope: Scope, label: str, subject: Subject, output: Output) -> None:
        output.text = transcript_text(await _run_trial(scope, label, subject, output))

    def plan(self, label: str, subject: Subject, times: int) -> Planned:
        steps = min(1 if subject.stop_at else USUAL_STEPS, subject.max_steps or USUAL_STEPS)
        request = replace(subject.first_request(), tools=tuple(map(described, subject.tool_names(True))))
        return Planned(
            label, subject.model, request, times * steps, TOKENS_WRITTEN, TOKENS_SEEN * (steps > 1)
        )

    def inputs(self, config: Config, subject: Subject) -> object:
        tools = tuple(map(described, subject.tool_names(config.allow_commands)))
        limits = subject.max_steps or config.settings.max_steps, config.allow_commands
        return subject, subject.first_request(), tools, limits, config.settings.tool_calls

    def check(self, config: Config, subject: Subject) -> None:
        assert subject.workspace
        if subject.model.provider == "claude-code":
            require_mcp("a subject with tools on claude-code")
        if subject.workspace.setup and not config.allow_commands:
            raise InputError(
                "a workspace has a set-up script", remedy="If you trust it, pass --allow-commands."
            )
        if config.allow_commands and (
            subject.workspace.setup or "Bash" in subject.tools or subject.inline_commands
        ):
            find_sandbox(config)


async def _run_trial(scope: Scope, label: str, subject: Subject, output: Output) -> Transcript:
    """Record the transcript and what the trial used in `output`. If it breaks, that holds as far as it got."""
    if finished := _finished_earlier(scope, label, subject):
        for name in _RECORDED:
            setattr(output, name, getattr(finished, name))
        scope.usage.note_answer(str(subject.model), finished.model or subject.model.name)
    else:
        for attempt in count():
            with suppress(WorkspaceLost):
                if not await _attempt(
                    scope, f"{label}-again{attempt}" if attempt else label, subject, output
                ):
                    scope.remember(f"{label}-finished", subject, output.model_dump_json())
                break
    assert output.transcript
    return output.transcript


def _finished_earlier(scope: Scope, label: str, subject: Subject) -> Output | None:
    with suppress(ValueError):  # no note, or a damaged one
        finished = Output.model_validate_json(scope.recall(f"{label}-finished", subject) or "")
        return finished if finished.transcript else None
    return None


async def _attempt(scope: Scope, label: str, subject: Subject, output: Output) -> bool:
    """Whether a resumed run could replay it step by step."""
    assert subject.workspace
    with new_scratch() as scratch:
        shell = Shell(scope, label, scratch, subject.workspace.env, subject)
        toolbox = WorkspaceTools(scope.config, subject, scratch, shell)
        await toolbox.set_up()
        request = subject.first_request()
        if any(skill.commands for skill in subject.preloaded):
            request = replace(request, system=await toolbox.with_inline_commands(request.system))
        try:
            await _converse(scope, label, subject, request, toolbox)
            if toolbox.fault:
                raise toolbox.fault
        except NotJudged:
            output.text = transcript_text(toolbox.transcript) if toolbox.transcript.calls else ""
            raise
        finally:
            output.transcript = toolbox.transcript
            record_use(output, toolbox.replies)
            output.seconds = round(toolbox.seconds, 3)
        return shell.replayable


async def _converse(
    scope: Scope, label: str, subject: Subject, request: Request, toolbox: WorkspaceTools
) -> None:
    if subject.model.provider == "claude-code":
        await _through_claude_code(scope, label, subject, request, toolbox)
        return
    if has_native_tools(scope.config, subject.model):
        await run_native_loop(scope, label, subject.model, request, toolbox)
    else:
        told = replace(request, system=prompt("workspace-json", system=request.system, tools=toolbox.tools))
        await run_json_loop(
            scope, label, subject.model, told, toolbox, action_shape(tuple(toolbox.transcript.tools))
        )
    if toolbox.transcript.ended == "answered" and toolbox.replies and toolbox.replies[-1].calls:
        toolbox.transcript.ended = "out_of_steps"
    toolbox.finish()


async def _through_claude_code(
    scope: Scope, label: str, subject: Subject, request: Request, toolbox: WorkspaceTools
) -> None:
    """The program runs the loop, and is journalled as one call. A trial that was killed starts again."""
    program = ClaudeCode(
        subject.model, request, toolbox.most_steps, toolbox.most_seconds, scope.config.settings.max_cost
    )
    ending, used = await run_program(
        scope, label, program, toolbox, name=SERVER, inputs=subject, log=toolbox.finish
    )
    toolbox.replies, toolbox.seconds = [used], used.seconds
    toolbox.transcript = _with_steps(Transcript.model_validate(ending.log), ending)
    if ending.out_of_money:
        ending.fault = "The trial alone reached the --max-cost limit. Raise it and add --resume."
    if toolbox.fault or ending.fault:
        scope.discard([label])
        raise toolbox.fault or NotJudged(ending.fault or "")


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
