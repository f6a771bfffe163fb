import sys
from typing import Annotated

from agenteval.cli.declare import MAIN, Values, command
from agenteval.cli.flags import MaxSteps, argument, option

_WORK, _CRITERIA, _REVISING = "The work", "Criteria", "Revising"


def _default_to_stdin(arguments: Values) -> None:
    if "output" not in arguments and sys.stdin and not sys.stdin.isatty():
        arguments.setdefault("package", "-")


@command("agenteval evaluate package.md", MAIN, without=["trials", "shard"], adjust=_default_to_stdin)
def evaluate(
    package: Annotated[
        str | None,
        argument(
            "A file labelled GENERATOR OUTPUT, GENERATOR CLAIM and EVALUATION CRITERIA. Default: stdin."
        ),
    ] = None,
    output: Annotated[
        str | None, option("--output FILE", "The work itself, in place of a package. - is stdin.", _WORK)
    ] = None,
    task: Annotated[
        str | None, option("--task TEXT", "What was asked for. Scope creep is judged against it.", _WORK)
    ] = None,
    task_file: Annotated[str | None, option("--task-file FILE", "The same, from a file.", _WORK)] = None,
    claim: Annotated[
        str | None, option("--claim TEXT", "What its author says of it. The judge never sees this.", _WORK)
    ] = None,
    files: Annotated[
        list[str] | None,
        option(
            "--file PATH", "A file, folder or glob for the judge and the worker to read. Repeatable.", _WORK
        ),
    ] = None,
    criteria: Annotated[
        list[str] | None, option("--criterion TEXT", "Something that must hold. Repeatable.", _CRITERIA)
    ] = None,
    blocking: Annotated[
        list[str] | None,
        option("--blocking TEXT", "A criterion whose failure means REJECT. Repeatable.", _CRITERIA),
    ] = None,
    rubric: Annotated[
        str | None, option("--rubric NAME|FILE", "code, content, research, or a file of criteria.", _CRITERIA)
    ] = None,
    checks: Annotated[
        list[str] | None,
        option(
            "--check [NAME=]COMMAND",
            "A command that must exit 0, such as tests=pytest. Repeatable.",
            _CRITERIA,
        ),
    ] = None,
    waive: Annotated[
        list[str] | None,
        option("--waive NAME", "Go without a check, or placeholders, stubs or scope. Repeatable.", _CRITERIA),
    ] = None,
    worker: Annotated[
        str | None, option("--worker MODEL", "A model that makes the changes after REVISE.", _REVISING)
    ] = None,
    agent: Annotated[
        str | None, option("--agent NAME", "An agent of this repository, as the worker's role.", _REVISING)
    ] = None,
    reviser: Annotated[
        str | None,
        option("--reviser COMMAND", "A command that reads the changes on stdin and makes them.", _REVISING),
    ] = None,
    revisions: Annotated[
        int, option("--revisions N", "Escalate after this many, from 0 to 2. Default: 2.", _REVISING)
    ] = 2,
    write_to: Annotated[
        str | None,
        option("--write-to FILE", "Write each round here for the checks. Only ACCEPT stays.", _REVISING),
    ] = None,
    max_steps: MaxSteps = None,
) -> None:
    """Should this piece of work go ahead?

    A fresh judge scores each criterion with a quote, checks really run, and code derives ACCEPT, REVISE or
    REJECT. Only ACCEPT exits 0.
    """
