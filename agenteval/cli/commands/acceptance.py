from typing import Annotated

from agenteval.cli.declare import MAIN, command
from agenteval.cli.flags import Changed, argument, option


@command(
    "agenteval acceptance docs/changes",
    MAIN,
    without=["strict", "trials", "allow_commands"],
    also=["accept"],
    advisory=True,
)
def acceptance(
    paths: Annotated[list[str] | None, argument("Specs, or folders that hold them.")] = None,
    tests: Annotated[
        list[str] | None,
        option("--tests GLOB", "Test files to check coverage against, from the root. Repeatable."),
    ] = None,
    test_content: Annotated[
        str | None, option("--test-content TEXT", "Test code to check coverage against.")
    ] = None,
    changed: Changed = None,
    only_specs: Annotated[
        bool, option("--only-specs", "Pass over named files that lack a spec's name. For hooks.")
    ] = False,
) -> None:
    """Can this spec's success be measured?

    Blocks only on NOT_MEASURABLE with high confidence. Everything else, an outage included, is advisory.
    """
