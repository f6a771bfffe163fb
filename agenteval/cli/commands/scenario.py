from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import option


@command(
    "agenteval scenario --from-fix HEAD --reviewer architect",
    only=("provider", "tier", "max_tokens", "root", "timeout", "max_cost", "resume", "dry_run", "json"),
)
def scenario(
    from_fix: Annotated[str, option("--from-fix REV", "The commit that fixed the bug.")],
    reviewer: Annotated[str, option("--reviewer ROLE", "The role that should have caught it.")],
    id: Annotated[str | None, option("--id NAME", "The scenario's name. Default: fix-COMMIT.")] = None,
    model: Annotated[
        str | None, option("--model MODEL", "Words the task and key points. Default: the judge.")
    ] = None,
    no_model: Annotated[bool, option("--no-model", "Leave the task and key points to fill in.")] = False,
) -> None:
    """Turn a bug that got past review into a meta-eval scenario.

    Writes two drafts: the buggy code shown as a new change, and a control with the fix in it. It overwrites nothing.
    """
