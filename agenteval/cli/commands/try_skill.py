from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import MaxSteps, argument, option


@command(
    'agenteval try release-notes "Write the notes for 2.1"',
    without=("shard", "strict", "batch", "trials", "resume", "junit"),
    also=["runner"],
)
def try_skill(
    name: Annotated[str, argument("A skill, an agent, CLAUDE.md or AGENTS.md: its name, or its path.")],
    prompt: Annotated[
        str | None, argument("What to ask it. Default: the cases that last failed, or the first.")
    ] = None,
    cases: Annotated[
        str | None, option("--cases PATH", "The file or folder of its cases. Default: all that are found.")
    ] = None,
    model: Annotated[str | None, option("--model MODEL", "Default: the skill's own, or sonnet.")] = None,
    tools: Annotated[bool, option("--tools", "Give it a workspace and tools.")] = False,
    max_steps: MaxSteps = None,
) -> None:
    """Run today's version of a skill once, and show its steps and its answer.

    A case is scored too. It gates nothing: a missed criterion still exits 0.
    """
