"""The flags that commands share, declared once."""

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agenteval.cli.help import Command
from agenteval.cli.help import with_example as with_example

if TYPE_CHECKING:
    from agenteval.core.result import RunResult

MAIN = "Main commands"
SUPPORTING = "Supporting commands"

_MODELS, _RUN, _OUTPUT = "Models", "Running", "Output"

Workflow = Callable[..., "RunResult[Any]"]


def _flag(kind: Any, names: str, panel: str, text: str, metavar: str | None = None) -> tuple[Any, Any]:
    option = typer.Option(
        *names.split(), help=text, metavar=metavar, rich_help_panel=panel, show_default=False
    )
    return Annotated[kind, option], False if kind is bool else None


SHARED = {
    "judge": _flag(
        str | None, "--judge", _MODELS, "The judge, as a tier or `[provider:]name`. Default: sonnet.", "MODEL"
    ),
    "provider": _flag(
        str | None,
        "--provider",
        _MODELS,
        "For bare names: anthropic (default), claude-code, openai or local.",
        "NAME",
    ),
    "tier": _flag(
        list[str] | None, "--tier", _MODELS, "Remap opus, sonnet or haiku. Repeatable.", "TIER=MODEL"
    ),
    "votes": _flag(
        int | None, "--votes", _MODELS, "Take the majority of this many judgments. Default: 1.", "N"
    ),
    "max_tokens": _flag(
        int | None, "--max-tokens", _MODELS, "The longest reply, thinking included. Default: 16000.", "N"
    ),
    "root": _flag(
        Path | None, "--root", _RUN, "The repository. Default: the enclosing git root, else here.", "DIR"
    ),
    "trials": _flag(int | None, "--trials", _RUN, "Run each case this many times. Default: 1.", "N"),
    "jobs": _flag(
        int | None, "--jobs -j", _RUN, "Cases in flight at once. Default: 8, or 1 for ab-test.", "N"
    ),
    "timeout": _flag(
        float | None, "--timeout", _RUN, "Seconds allowed for one call or command. Default: 300.", "S"
    ),
    "max_cost": _flag(
        float | None, "--max-cost", _RUN, "Start no more calls once this much is spent.", "USD"
    ),
    "strict": _flag(bool | None, "--strict/--no-strict", _RUN, "An inconclusive or skipped case exits 1."),
    "no_cache": _flag(bool, "--no-cache", _RUN, "Neither read nor write cached judgments."),
    "resume": _flag(
        bool, "--resume", _RUN, "Finish the latest run on these inputs, repeating no finished call."
    ),
    "shard": _flag(str | None, "--shard", _RUN, "Run one share of the cases, such as 2/4.", "I/N"),
    "allow_commands": _flag(bool, "--allow-commands", _RUN, "Run commands that repository files name."),
    "dry_run": _flag(
        bool, "--dry-run", _RUN, "Show what would be sent and its cost. Call and write nothing."
    ),
    "yes": _flag(bool, "--yes -y", _RUN, "Do not ask before a run of over 100 calls."),
    "json": _flag(bool, "--json", _OUTPUT, "Print one JSON document, and nothing else, on stdout."),
    "junit": _flag(Path | None, "--junit", _OUTPUT, "Also write a JUnit XML report.", "FILE"),
}

Changed = Annotated[
    str | None,
    typer.Option(
        "--changed", metavar="REF", help="Run only what the diff from the merge base with REF can affect."
    ),
]


def workflow_command(
    app: typer.Typer,
    name: str,
    *,
    example: str,
    panel: str | None = SUPPORTING,
    without: Collection[str] = (),
    group: str = "",
    advisory: bool = False,
) -> Callable[[Workflow], None]:
    """Register a function that takes its own arguments and `**options`, and returns the API's result.

    It gains the shared flags but those in `without`; showing the result and exiting are done for it.
    """

    def register(function: Workflow) -> None:
        def run(arguments: dict[str, Any], flags: dict[str, Any]) -> int:
            from agenteval.cli.run_workflow import run_workflow

            command = f"{group} {name}".strip()
            return run_workflow(command, function, arguments, flags, advisory=advisory).exit_code

        plain_command(app, name, example=example, panel=panel)(with_shared_flags(function, run, without))

    return register


def with_shared_flags(
    function: Callable[..., Any],
    run: Callable[[dict[str, Any], dict[str, Any]], int],
    without: Collection[str],
) -> Callable[..., None]:
    """A command with `function`'s own arguments and the shared flags. It exits with `run(arguments, flags)`."""
    own = [p for p in inspect.signature(function).parameters.values() if p.kind is not p.VAR_KEYWORD]
    shared = [
        inspect.Parameter(flag, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
        for flag, (annotation, default) in SHARED.items()
        if flag not in without
    ]

    def command(**given: Any) -> None:
        flags = {parameter.name: given.pop(parameter.name) for parameter in shared}
        raise typer.Exit(run(given, flags))

    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
    command.__doc__ = function.__doc__
    return command


def plain_command(
    app: typer.Typer, name: str, *, example: str, panel: str | None = SUPPORTING
) -> Callable[[Callable[..., None]], None]:
    """Register any command so that both its own help and the program's show an example."""

    def register(function: Callable[..., None]) -> None:
        text = inspect.cleandoc(function.__doc__ or "")
        app.command(
            name,
            help=text,
            short_help=with_example(text.partition("\n\n")[0], example),
            epilog=example,
            cls=Command,
            rich_help_panel=panel,
        )(function)

    return register
