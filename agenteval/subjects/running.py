"""Choosing a subject's runner, and running it."""

from collections.abc import Iterable

from agenteval.core.escape import one_line
from agenteval.core.result import Output
from agenteval.files.config import Config
from agenteval.runs.planning import Planned
from agenteval.runs.scope import Scope
from agenteval.subjects.runners.base import Runner
from agenteval.subjects.runners.one_turn import OneTurn
from agenteval.subjects.subject import Subject


def runner_for(subject: Subject) -> Runner:
    """The other runners are imported late, so that a one-turn run starts quickly."""
    if subject.runner != "loop":
        from agenteval.subjects.runners.real_program import RealProgram

        return RealProgram(subject.runner)
    if subject.workspace is None:
        return OneTurn()
    from agenteval.subjects.runners.tool_loop import ToolLoop

    return ToolLoop()


async def run_subject(scope: Scope, label: str, subject: Subject, output: Output) -> None:
    """Record one fresh trial in `output`. Raises NotJudged unless the record is whole."""
    await runner_for(subject).run(scope, label, subject, output)


def plan_subject(label: str, subject: Subject, times: int = 1) -> Planned:
    return runner_for(subject).plan(label, subject, times)


def check_subjects(config: Config, subjects: Iterable[Subject]) -> None:
    """Raise InputError, before anything is spent, if any of them could not be run."""
    for subject in subjects:
        runner_for(subject).check(config, subject)


def subject_notes(config: Config, subject: Subject) -> list[str]:
    """Which real program runs the subject, or else what it would have in real life and lacks here."""
    if subject.runner != "loop":
        from agenteval.subjects.runners.real_program import RealProgram

        return [f"Run by {RealProgram(subject.runner).version() or subject.runner}."]
    if not (commands := subject.inline_commands) or (config.allow_commands and subject.workspace):
        return []
    shown = ", ".join(f"`{one_line(command, 60)}`" for command in dict.fromkeys(commands))
    needed = "--allow-commands" if subject.workspace else "tools and --allow-commands"
    return [f"The skill's inline commands were not run, as that needs {needed}: {shown}."]
