from typing import Annotated

from agenteval.cli.declare import command
from agenteval.cli.flags import option

_CLEANING = "Cleaning up"


@command("agenteval runs --since 7d", only=["root", "json"])
def runs(
    since: Annotated[
        str | None, option("--since AGE|DATE", "Only runs since then, such as 7d or 2026-03-01.")
    ] = None,
    prune: Annotated[
        bool, option("--prune", "Remove old runs and stale cached judgments.", _CLEANING)
    ] = False,
    keep: Annotated[int | None, option("--keep N", "Keep the newest N runs.", _CLEANING)] = None,
    older_than: Annotated[
        str | None, option("--older-than AGE|DATE", "Keep the runs since then.", _CLEANING)
    ] = None,
    dry_run: Annotated[bool, option("--dry-run", "Only show what --prune would remove.", _CLEANING)] = False,
    cancel: Annotated[
        str | None, option("--cancel RUN", "Cancel this run's open batches.", _CLEANING)
    ] = None,
) -> None:
    """List past runs and their cost, or remove old ones.

    A run that is in progress, or has an open batch, is never removed.
    """
