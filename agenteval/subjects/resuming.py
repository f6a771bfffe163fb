"""Running a trial so that a resumed run neither pays for it again nor goes on from the wrong files."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from agenteval.core.result import Output
from agenteval.runs.scope import Scope
from agenteval.subjects.execution.shell import WorkspaceLost
from agenteval.subjects.subject import Subject

_RECORDED = ("transcript", "model", "cost_usd", "seconds", "input_tokens", "output_tokens")


async def run_or_resume(
    scope: Scope, label: str, subject: Subject, output: Output, attempt: Callable[[str], Awaitable[bool]]
) -> None:
    """Fill `output` through `attempt`, or from the run being resumed.

    `attempt` takes a label, and returns whether the journal could replay it step by step. If not, the finished
    output is journalled whole. An attempt that raises WorkspaceLost starts again under a new label.
    """
    if finished := _finished_earlier(scope, label, subject):
        for name in _RECORDED:
            setattr(output, name, getattr(finished, name))
        scope.usage.note_answer(str(subject.model), finished.model or subject.model.name)
        return
    for number in count():
        with suppress(WorkspaceLost):
            if not await attempt(f"{label}-again{number}" if number else label):
                scope.remember(f"{label}-finished", subject, output.model_dump_json())
            return


def _finished_earlier(scope: Scope, label: str, subject: Subject) -> Output | None:
    with suppress(ValueError):  # no note, or a damaged one
        finished = Output.model_validate_json(scope.recall(f"{label}-finished", subject) or "")
        return finished if finished.transcript else None
    return None
