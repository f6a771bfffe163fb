"""One trial of a subject with tools: a new workspace, the loop that suits its provider, and the transcript."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

from agenteval.core.errors import NotJudged
from agenteval.core.messages import Request
from agenteval.core.result import Output
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.templates import prompt
from agenteval.runs.scope import Scope
from agenteval.subjects.loop import has_native_tools, record_use, run_json_loop, run_native_loop
from agenteval.subjects.programs import ClaudeCode, Ending, run_program
from agenteval.subjects.scratch import new_scratch
from agenteval.subjects.shell import Shell, WorkspaceLost
from agenteval.subjects.subject import Subject
from agenteval.subjects.tools import action_shape
from agenteval.subjects.workbench import Workbench

SERVER = "agenteval"  # Claude Code drops a server named "workspace", without a word
_RECORDED = {"transcript", "model", "cost_usd", "seconds", "input_tokens", "output_tokens"}


async def run_with_tools(scope: Scope, label: str, subject: Subject, output: Output) -> Transcript:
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
        bench = Workbench(scope.config, subject, scratch, shell)
        await bench.set_up()
        request = subject.first_request()
        if any(skill.commands for skill in subject.preloaded):
            request = replace(request, system=await bench.with_inline_commands(request.system))
        try:
            await _converse(scope, label, subject, request, bench)
            if bench.fault:
                raise bench.fault
        except NotJudged:
            output.text = transcript_text(bench.transcript) if bench.transcript.calls else ""
            raise
        finally:
            output.transcript = bench.transcript
            record_use(output, bench.replies)
            output.seconds = round(bench.seconds, 3)
        return shell.replayable


async def _converse(scope: Scope, label: str, subject: Subject, request: Request, bench: Workbench) -> None:
    if subject.model.provider == "claude-code":
        await _through_claude_code(scope, label, subject, request, bench)
        return
    if has_native_tools(scope.config, subject.model):
        await run_native_loop(scope, label, subject.model, request, bench)
    else:
        told = replace(request, system=prompt("workspace-json", system=request.system, tools=bench.tools))
        await run_json_loop(
            scope, label, subject.model, told, bench, action_shape(tuple(bench.transcript.tools))
        )
    if bench.transcript.ended == "answered" and bench.replies and bench.replies[-1].calls:
        bench.transcript.ended = "out_of_steps"
    bench.finish()


async def _through_claude_code(
    scope: Scope, label: str, subject: Subject, request: Request, bench: Workbench
) -> None:
    """The program runs the loop, and is journalled as one call. A trial that was killed starts again."""
    program = ClaudeCode(
        subject.model, request, bench.most_steps, bench.most_seconds, scope.config.settings.max_cost
    )
    ending, used = await run_program(
        scope, label, program, bench, name=SERVER, inputs=subject, log=bench.finish
    )
    bench.replies, bench.seconds = [used], used.seconds
    bench.transcript = _with_steps(Transcript.model_validate(ending.log), ending)
    if ending.out_of_money:
        ending.fault = "The trial alone reached the --max-cost limit. Raise it and add --resume."
    if bench.fault or ending.fault:
        scope.discard([label])
        raise bench.fault or NotJudged(ending.fault or "")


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
