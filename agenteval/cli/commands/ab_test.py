from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import MAIN, command
from agenteval.cli.flags import Changed, argument, option


@command(
    "agenteval ab-test _docs/model-tests/writers.md commit-message --trials 10",
    MAIN,
    without=["allow_commands"],
)
def ab_test(
    file: Annotated[
        Path | None, argument("A definition file. Default: those that the settings name.")
    ] = None,
    name: Annotated[str | None, argument("Run the cases whose name contains this.")] = None,
    out: Annotated[
        Path | None, option("--out DIR", "For outputs and the report. Default: _docs/model-tests/results.")
    ] = None,
    margin: Annotated[
        float | None, option("--margin POINTS", "With --trials, the drop that a PASS rules out. Default: 10.")
    ] = None,
    changed: Changed = None,
) -> None:
    """Does this skill or agent still work on a cheaper model?

    Runs each case on both models, scores every criterion with a quote, and says PASS, FAIL or
    INCONCLUSIVE. Only FAIL exits 1. One trial shows little: use --trials 10 to decide.
    """
