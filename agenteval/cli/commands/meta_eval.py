from typing import Annotated

from agenteval.cli.declare import MAIN, command
from agenteval.cli.flags import Changed, MaxSteps, RequireCases, argument, option


@command("agenteval meta-eval all", MAIN, also=["runner", "accept"])
def meta_eval(
    scenarios: Annotated[list[str] | None, argument("Scenario ids, or `all`, which is the default.")] = None,
    tags: Annotated[
        list[str] | None,
        option("--tag TAG", "Run the scenarios with this tag, such as the bundled `hard`. Repeatable."),
    ] = None,
    reviewer_model: Annotated[
        str | None,
        option("--reviewer-model MODEL", "Every reviewer's model. Default: its role's own, else sonnet."),
    ] = None,
    sample_team: Annotated[
        bool, option("--sample-team", "Test the bundled team, not the repository's.")
    ] = False,
    save_baseline: Annotated[
        bool, option("--save-baseline", "Record these results for later runs to compare with.")
    ] = False,
    coverage: Annotated[
        bool, option("--coverage", "Find which sections of each role no scenario guards. Gates nothing.")
    ] = False,
    changed: Changed = None,
    max_steps: MaxSteps = None,
    require_cases: RequireCases = None,
) -> None:
    """Do your reviewers still catch what they should?

    Shows each reviewer work with a known flaw, or with none, and scores its verdict and its findings.
    Trials go on until they settle each scenario. A failure that the baseline records does not fail the gate.
    """
