from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import argument, option


@command(
    "agenteval outcome spec.md --base main --test-output tests.log",
    without=["strict", "trials", "allow_commands"],
    also=["accept"],
    advisory=True,
)
def outcome(
    paths: Annotated[list[Path] | None, argument("The spec, or a folder of one change's specs.")] = None,
    diff: Annotated[str | None, option("--diff FILE", "The change, as a diff. - is standard input.")] = None,
    base: Annotated[
        str | None, option("--base REF", "Or take everything since the merge base with REF, new files too.")
    ] = None,
    changed: Annotated[
        str | None,
        option("--changed REF", "Judge the specs that changed since REF, against the diff since REF."),
    ] = None,
    test_output: Annotated[
        str | None, option("--test-output FILE", "What the tests printed. - is standard input.")
    ] = None,
) -> None:
    """Did the work meet its spec?

    Blocks only on NOT_SATISFIED with high confidence, and never when the evidence had to be cut.
    Everything else, an outage included, is advisory.
    """
