from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import MAIN, command
from agenteval.cli.flags import Changed, MaxSteps, RequireCases, argument, option

_COMPARISON = "Comparison"


@command("agenteval ab-test --against main", MAIN, also=["runner", "accept"])
def ab_test(
    file: Annotated[
        str | None,
        argument(
            "A file of cases, the folder of a suite, skill or plugin, or a NAME. Default: all that are found."
        ),
    ] = None,
    name: Annotated[
        str | None, argument("Run the cases whose name, or whose skill's, contains this.")
    ] = None,
    against: Annotated[
        str | None,
        option(
            "--against REF", "Compare each changed skill with its version at the merge base.", _COMPARISON
        ),
    ] = None,
    bisect: Annotated[
        bool, option("--bisect", "After a FAIL under --against, find the lines that caused it.", _COMPARISON)
    ] = False,
    without: Annotated[
        bool, option("--without", "Compare each skill with having no skill.", _COMPARISON)
    ] = False,
    models: Annotated[
        str | None, option("--models A,B", "Compare each skill on model B with the same on A.", _COMPARISON)
    ] = None,
    model: Annotated[
        str | None,
        option(
            "--model MODEL",
            "The model for --against and --without. Default: the skill's own, or sonnet.",
            _COMPARISON,
        ),
    ] = None,
    margin: Annotated[
        float | None, option("--margin POINTS", "The drop that a PASS rules out. Default: 10.", _COMPARISON)
    ] = None,
    tags: Annotated[
        list[str] | None, option("--tag TAG", "Run the cases that have this tag. Repeatable.")
    ] = None,
    tools: Annotated[bool, option("--tools", "Give every case a workspace and tools.")] = False,
    out: Annotated[
        Path | None,
        option(
            "--out DIR",
            "Also for outputs and the report. Default: none, or ab_test.out when comparing headings.",
        ),
    ] = None,
    changed: Changed = None,
    require_cases: RequireCases = None,
    max_steps: MaxSteps = None,
) -> None:
    """Did an edit, or another model, make this skill or agent worse?

    Runs each case on both sides, scores every criterion with a quote, and says PASS, FAIL or
    INCONCLUSIVE. Only FAIL exits 1. With no comparison named, a Markdown case compares the two
    models in its heading, and any other suite means --without.
    """
