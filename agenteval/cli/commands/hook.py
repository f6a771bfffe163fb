from typing import Annotated, Any

import typer

from agenteval.cli.flags import plain_command, with_shared_flags

ORDER = 72


def register(app: typer.Typer) -> None:
    def hook(
        files: Annotated[
            list[str] | None,
            typer.Argument(
                help="From pre-commit. Outside a commit, merge or push, the specs among them are judged."
            ),
        ] = None,
        gate: Annotated[
            list[str] | None,
            typer.Option(metavar="NAME", help="acceptance, meta-eval or ab-test. Repeatable. Default: all."),
        ] = None,
        push: Annotated[
            bool, typer.Option("--push", help="Judge the pushes that git lists on standard input.")
        ] = False,
    ) -> None:
        """Run the gates on what a commit, merge or push brings in.

        For git hooks and pre-commit. A failed gate or wrong input stops git; an outage only warns.
        """

    def run(given: dict[str, Any], flags: dict[str, Any]) -> int:
        from agenteval.cli.run_hook import run_hook

        return run_hook(given["gate"] or (), given["files"] or (), flags, push=given["push"])

    command = with_shared_flags(hook, run, without=("json", "shard", "resume"))
    plain_command(app, "hook", example="agenteval hook --gate acceptance")(command)
