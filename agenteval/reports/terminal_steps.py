"""What subjects with tools did, on a screen. The reports have every trial."""

from collections.abc import Sequence

from agenteval.core.errors import first_few
from agenteval.core.result import Case, trouble, worst_trials
from agenteval.core.transcript import Transcript
from agenteval.core.usage import plural
from agenteval.reports.console import Screen

MOST_CALLS = 10
MOST_FILES = 5


def show_steps(case: Case, out: Screen, *, named: bool = False) -> None:
    """Each side's worst trial: in one line if the case passed, and else call by call."""
    several = len({output.trial for output in case.outputs}) > 1
    for output in worst_trials(case.outputs):
        assert output.transcript
        done = output.transcript
        who = ", ".join(filter(None, [case.id * named, output.label, f"trial {output.trial}" * several]))
        files = first_few([f"{file.path} ({file.change})" for file in done.changed], MOST_FILES)
        changed = f"Files: {files}." if files else "No file changed."
        out.line((f"{who}:", "cyan"), f"{plural(done.steps, 'step')}.", changed, done.ending, indent=2)
        if case.status != "pass" or named:
            _show_calls(done, out)


def show_worst_case(cases: Sequence[Case], out: Screen) -> None:
    """Of a skill's cases, the one whose last side went worst. A trigger prompt has no steps worth showing."""
    sides = [
        (trouble(last), case)
        for case in cases
        for last in worst_trials(case.outputs)[-1:]
        if last.transcript and last.transcript.tools not in ([], ["Skill"]) and any(trouble(last))
    ]
    if sides:
        show_steps(max(sides, key=lambda pair: pair[0])[1], out, named=True)


def _show_calls(done: Transcript, out: Screen) -> None:
    """Of a long trial, the start and the end."""
    half, more = MOST_CALLS // 2, len(done.calls) - MOST_CALLS
    for number, call in enumerate(done.calls, 1):
        if more < 2 or not half < number <= half + more:
            outcome = f"({call.outcome})" if call.outcome else ""
            out.line((f"{number}.", "dim"), call.gist, (outcome, "red"), indent=4)
        elif number == half + 1:
            out.line((f"... {more} more calls", "dim"), indent=4)
