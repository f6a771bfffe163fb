"""What subjects with tools did, on a screen. The reports have every trial."""

from collections.abc import Sequence

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.errors import first_few
from agenteval.core.result import Case, Output, trouble, worst_trials
from agenteval.core.usage import plural
from agenteval.reports.console import Screen

MOST_CALLS = 10
MOST_FILES = 5


def show_steps(case: Case, out: Screen) -> None:
    """Each side's worst trial: in one line if the case passed, and else call by call."""
    several = len({output.trial for output in case.outputs}) > 1
    for output in worst_trials(case.outputs):
        who = output.label + f", trial {output.trial}" * several
        show_trial(who, output, out, 0 if case.status == "pass" else MOST_CALLS)


def worst_with_tools(cases: Sequence[AbTestCase]) -> tuple[AbTestCase, Output] | None:
    """The proposed side's worst trial in a skill's cases. A trigger prompt has no steps worth showing."""
    trials = (
        (case, output)
        for case in cases
        for output in case.outputs_of(case.proposed)
        if output.transcript and output.transcript.tools not in ([], ["Skill"]) and any(trouble(output))
    )
    return max(trials, key=lambda pair: trouble(pair[1]), default=None)


def show_trial(who: str, output: Output, out: Screen, most_calls: int) -> None:
    """A line for the trial, then its calls. Of a long trial, the start and the end."""
    done = output.transcript
    assert done
    files = first_few([f"{file.path} ({file.change})" for file in done.changed], MOST_FILES)
    changed = f"Files: {files}." if files else "No file changed."
    out.line((f"{who}:", "cyan"), f"{plural(done.steps, 'step')}.", changed, done.ending, indent=2)
    half, more = most_calls // 2, len(done.calls) - most_calls
    for number, call in enumerate(done.calls if most_calls else (), 1):
        if more < 2 or not half < number <= half + more:
            outcome = f"({call.outcome})" if call.outcome else ""
            out.line((f"{number}.", "dim"), call.gist, (outcome, "red"), indent=4)
        elif number == half + 1:
            out.line((f"... {more} more calls", "dim"), indent=4)
