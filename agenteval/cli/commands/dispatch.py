from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import MaxSteps, argument, option


@command("agenteval dispatch plan.yaml", without=["trials", "shard"])
def dispatch(
    plan: Annotated[Path, argument("A YAML file of tasks, their workers, criteria and needs.")],
    worker: Annotated[
        str | None, option("--worker MODEL", "The worker for tasks that name none of their own.")
    ] = None,
    max_steps: MaxSteps = None,
) -> None:
    """Run a graph of tasks, passing on only accepted work.

    Each task is written, judged and revised at most twice. One that is not accepted stops its own branch and
    leaves an escalation; the other branches go on.
    """
