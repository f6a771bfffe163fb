from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import MAIN, command
from agenteval.cli.flags import argument, option
from agenteval.cli.help import with_example

_QUESTION = "Does my agent find grounded answers, and decline when it should?"
_EXAMPLE = "agenteval battery run --driver baseline"
_WHO, _GATE = "The investigator", "Thresholds, from 0 to 1"

GROUP = {"help": _QUESTION, "short_help": with_example(_QUESTION, _EXAMPLE), "rich_help_panel": MAIN}


@command(_EXAMPLE, panel=None, without=["allow_commands"])
def battery_run(
    ids: Annotated[
        list[str] | None, argument("Case ids. Default: every case but the bundled hard ones.")
    ] = None,
    categories: Annotated[
        list[str] | None, option("--category NAME", "Only cases of this category. Repeatable.")
    ] = None,
    tags: Annotated[
        list[str] | None,
        option("--tag NAME", "Only cases with this tag, such as the bundled `hard`. Repeatable."),
    ] = None,
    cases: Annotated[Path | None, option("--cases DIR", "Your own cases, a folder each.")] = None,
    labels: Annotated[Path | None, option("--labels DIR", "Their labels, outside every case.")] = None,
    check_meaning: Annotated[
        bool | None,
        option(
            "--check-meaning/--no-check-meaning",
            "Have the judge check proposals against the labels. Default: with a model, a command and a key, --judge, "
            "--min-precision or --min-answered.",
        ),
    ] = None,
    driver: Annotated[
        str | None,
        option("--driver NAME", "baseline (default), scripted, model, claude-code or command.", _WHO),
    ] = None,
    model: Annotated[
        str | None, option("--model MODEL", "For the drivers that run a model. Default: sonnet.", _WHO)
    ] = None,
    agent: Annotated[
        str | None,
        option(
            "--agent NAME", "One of the repository's agents, with its model, in place of our prompt.", _WHO
        ),
    ] = None,
    script: Annotated[Path | None, option("--script FILE", "Calls for the scripted driver.", _WHO)] = None,
    command: Annotated[
        str | None,
        option("--command CMD", "Your agent, given an MCP server at $BATTERY_MCP_URL. Not sandboxed.", _WHO),
    ] = None,
    max_steps: Annotated[
        int, option("--max-steps N", "Tool calls in one investigation. Default: 30.", _WHO)
    ] = 30,
    max_case_cost: Annotated[
        float, option("--max-case-cost USD", "Spending on one investigation. Default: 1.", _WHO)
    ] = 1.0,
    min_precision: Annotated[
        float | None, option("--min-precision SHARE", "Grounded-proposal precision.", _GATE)
    ] = None,
    min_correct_declines: Annotated[
        float | None, option("--min-correct-declines SHARE", "Correct-decline rate.", _GATE)
    ] = None,
    min_conflict_recall: Annotated[
        float | None, option("--min-conflict-recall SHARE", "Conflict-detection recall.", _GATE)
    ] = None,
    max_unsupported: Annotated[
        float | None, option("--max-unsupported SHARE", "Unsupported-claim rate.", _GATE)
    ] = None,
    min_answered: Annotated[
        float | None, option("--min-answered SHARE", "Answerable cases answered.", _GATE)
    ] = None,
) -> None:
    """Measure an investigator on 30 cases, or on your own, beside a baseline.

    Nothing fails the run but a threshold that you set. --timeout is the time for one whole investigation.
    """


@command(
    "agenteval battery conformance", panel=None, only=["root", "jobs", "strict", "dry_run", "json", "junit"]
)
def battery_conformance() -> None:
    """Check the eight invariants of the investigation protocol, with no model and no network."""
