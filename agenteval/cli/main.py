"""The `agenteval` program."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import groupby
from typing import Annotated, NoReturn

import typer

from agenteval import __version__
from agenteval.cli.command_line import ARGUMENTS
from agenteval.cli.help import Group
from agenteval.files import garbage_collector
from agenteval.workflows.registry import COMMANDS, python_name

HELP = """Find out before a merge whether a change to an agent's roles, skills or specs made things worse.

A model supplies observations; code checks them and decides.

Exit status: 0 passed or advisory, 1 failed, 2 wrong usage or input, 3 could not be judged, 130 interrupted."""


def build_app(only: str | None = None) -> typer.Typer:
    """When the first argument names a command, the others are not loaded."""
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
    names = [name for name in COMMANDS if name.split()[0] == only] or COMMANDS
    for word, family in groupby(names, key=lambda name: name.split()[0]):
        module, parent = import_module(f"agenteval.cli.commands.{python_name(word)}"), app
        if word not in COMMANDS:
            parent = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
            app.add_typer(parent, name=word, cls=Group, **module.GROUP)
        for name in family:
            getattr(module, python_name(name)).add_to(parent, name)
    return app


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        arguments = sys.argv[1:]
        garbage_collector.take_over()
    arguments = list(arguments)
    ARGUMENTS.set(arguments)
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
