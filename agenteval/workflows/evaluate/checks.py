"""Commands that settle criteria. Their exit status decides, and what they print is the evidence."""

import re

from agenteval.core.errors import NotJudged
from agenteval.core.escape import one_line, without_colour
from agenteval.core.evaluate.verdict import CheckRun, GateCriterion
from agenteval.core.rubric import Score
from agenteval.core.secrets import redact
from agenteval.runs.scope import Scope
from agenteval.workflows.evaluate.destination import Destination, copies

TAIL_CHARS = 4000

_UNSTARTED = re.compile(r"(?<![^\s:])([^\s:]++): (?:(?:command )?not found|Permission denied|No such file)")


async def run_check(
    scope: Scope, destination: Destination, name: str, command: str, number: int, text: str, data: bytes
) -> CheckRun:
    """Run a check with the text on standard input, and its exact bytes in the file $AGENTEVAL_OUTPUT."""
    with copies(OUTPUT=data) as paths:
        done = await destination.run(scope, command, text, {**paths, "ROUND": str(number)}, merge_stderr=True)
    printed = redact(without_colour(done.stdout), scope.config.secrets).strip()
    run = CheckRun(name=name, command=command, exit_status=done.status, output=tail(printed))
    run.path = scope.keep(f"round-{number}-check-{name}.txt", f"$ {command}\n{printed}\n[{_ending(run)}]\n")
    # The shell could not start the check itself. That says nothing about the work.
    if done.status in (126, 127) and any(program in command for program in _UNSTARTED.findall(run.output)):
        raise NotJudged(f"The check `{command}` could not run ({last_line(printed)}). Correct the command.")
    return run


def check_score(point: GateCriterion, run: CheckRun) -> Score:
    said = last_line(run.output)
    reason = f"`{run.command}` {_ending(run)}" + (f": {said}" if said else ".")
    score = Score.of(point, "met" if run.exit_status == 0 else "unmet", reason, None, "code")
    if not score.good:
        aim = "finishes in time and exits 0" if run.exit_status is None else "exits 0"
        score.change = f"Change the work so that `{run.command}` {aim}." + (
            f" It now ends: {said}" if said else ""
        )
    return score


def tail(text: str) -> str:
    return text if len(text) <= TAIL_CHARS else f"[earlier output cut]\n{text[-TAIL_CHARS:]}"


def last_line(text: str) -> str:
    return one_line(text.strip().rpartition("\n")[2].strip("= "), 200)


def _ending(run: CheckRun) -> str:
    if run.exit_status is None:
        return "did not finish within --timeout, and was ended"
    return f"exited {run.exit_status}" if run.exit_status >= 0 else f"was ended by signal {-run.exit_status}"
