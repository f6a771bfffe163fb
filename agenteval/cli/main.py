"""The `agenteval` program."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from agenteval import __version__
from agenteval.cli import commands
from agenteval.cli.help import Group
from agenteval.files import garbage_collector

HELP = """Find out before a merge whether a change to an agent's roles, skills or specs made things worse.

A model supplies observations; code checks them and decides.

Exit status: 0 passed or advisory, 1 failed, 2 wrong usage or input, 3 could not be judged, 130 interrupted."""


def build_app(only: str | None = None) -> typer.Typer:
    """Each module in `commands` has `register(app)` and its place in the help, `ORDER`.

    When the first argument names one of them, the others are not loaded.
    """
    app = typer.Typer(
        name="agenteval",
        help=HELP,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        cls=Group,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    wanted = [name for name in names if name.replace("_", "-") == only] or names
    modules = [import_module(f"{commands.__name__}.{name}") for name in wanted]
    for module in sorted(modules, key=lambda module: module.ORDER):
        module.register(app)
    for group in app.registered_groups:
        group.cls = Group
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        arguments = sys.argv[1:]
        garbage_collector.take_over()
    arguments = list(arguments)
    for name in ("stdin", "stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: PTH123, SIM115
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a narrow locale must not crash a run
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="agenteval")
    except Exception as error:
        # Left uncaught, this would exit 1 and read as a failed gate.
        if os.environ.get("AGENTEVAL_DEBUG"):
            raise
        from agenteval.cli.run_workflow import report_problem

        sys.exit(report_problem(error))
    sys.exit(0)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"agenteval {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass
