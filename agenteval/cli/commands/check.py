from pathlib import Path
from typing import Annotated

from agenteval.cli.declare import Values, command
from agenteval.cli.flags import RequireCases, option


def _run(arguments: Values, flags: Values) -> int:
    from agenteval.cli.run_gates import run_check

    return run_check(arguments, flags)


@command(
    "agenteval check --against origin/main", without=["resume", "batch"], also=["runner", "accept"], run=_run
)
def check(
    against: Annotated[
        str | None, option("--against REF", "Judge the change from the merge base with REF.")
    ] = None,
    gate: Annotated[
        list[str] | None,
        option(
            "--gate NAME", "acceptance, meta-eval, ab-test or outcome. Repeatable. Default: the first three."
        ),
    ] = None,
    out: Annotated[
        Path | None, option("--out DIR", "Also write one brief, JUnit XML and each gate's run folder here.")
    ] = None,
    merge: Annotated[
        Path | None, option("--merge DIR", "Run nothing, and merge the shards' --out folders found in DIR.")
    ] = None,
    require_cases: RequireCases = None,
) -> None:
    """Run every gate that a change affects, with one exit status.

    For CI. The gates share one budget, which is $5 unless --max-cost or the settings give another.
    """
