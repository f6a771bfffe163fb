from typing import Annotated

from agenteval.cli.declare import Values, command
from agenteval.cli.flags import RequireCases, argument, option


def _run(arguments: Values, flags: Values) -> int:
    from agenteval.cli.run_hook import run_hook

    flags["require_cases"] = arguments.get("require_cases")
    return run_hook(arguments.get("gate", ()), arguments.get("files", ()), flags, push=arguments["push"])


@command(
    "agenteval hook --gate acceptance",
    without=["json", "shard", "resume", "batch"],
    also=["runner", "accept"],
    run=_run,
)
def hook(
    files: Annotated[
        list[str] | None,
        argument("From pre-commit. Outside a commit, merge or push, the specs among them are judged."),
    ] = None,
    gate: Annotated[
        list[str] | None, option("--gate NAME", "acceptance, meta-eval or ab-test. Repeatable. Default: all.")
    ] = None,
    push: Annotated[bool, option("--push", "Judge the pushes that git lists on standard input.")] = False,
    require_cases: RequireCases = None,
) -> None:
    """Run the gates on what a commit, merge or push brings in.

    For git hooks and pre-commit. A gate that fails or cannot measure stops git; an outage, or having no key,
    only warns. The gates share one budget, which is $5 unless --max-cost or the settings give another.
    """
