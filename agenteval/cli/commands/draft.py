from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import MaxSteps, argument, option


@command("agenteval draft release-notes", without=("shard", "strict", "batch", "trials"), also=["runner"])
def draft(
    name: Annotated[
        str | None, argument("A skill, an agent, CLAUDE.md or AGENTS.md: its name, or its path.")
    ] = None,
    all: Annotated[
        bool, option("--all", "Every subject that has no case, the most often edited first.")
    ] = False,
    against: Annotated[
        str | None, option("--against REF", "Only for lines changed since the merge base that no case tests.")
    ] = None,
    author: Annotated[
        str | None, option("--author MODEL", "The model that writes the cases. Default: the judge.")
    ] = None,
    model: Annotated[
        str | None, option("--model MODEL", "The model for the pilot. Default: the skill's own, or sonnet.")
    ] = None,
    trials: Annotated[
        str | None, option("--trials N", "Pilot each case this many times on each side. Default: 1.")
    ] = None,
    max_steps: MaxSteps = None,
) -> None:
    """Write tests for a skill, an agent or an instruction file.

    A model writes the cases, and a pilot runs them with and without the skill. Only criteria that
    tell the two apart are added to evals.json. Exits 1 if none does.
    """
