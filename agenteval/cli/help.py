"""Help pages: grouped, with examples, and plain, because loading rich would double the time they take."""

import re
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(self, ctx, formatter)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Example"):
            _write_unwrapped(formatter, self.epilog or "")


class Group(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands)) + 2
        for panel, commands in _by_panel(self.commands.values(), "Commands").items():
            with formatter.section(panel):
                for command in commands:
                    summary, _, example = (command.short_help or command.help or "").partition("\n")
                    _write_unwrapped(formatter, f"{command.name:{width}}{summary}")
                    _write_unwrapped(formatter, f"{'':{width}}  $ {example}")
        _write_parameters(self, ctx, formatter)


def with_example(summary: str, example: str) -> str:
    """A command's entry in its group's help."""
    return f"{' '.join(summary.split())}\n{example}"


def _write_parameters(command: Any, ctx: Any, formatter: Any) -> None:
    visible = [parameter for parameter in command.get_params(ctx) if not parameter.hidden]
    arguments = [parameter for parameter in visible if parameter.param_type_name == "argument"]
    options = [parameter for parameter in visible if parameter not in arguments]
    for panel, parameters in {**_by_panel(arguments, "Arguments"), **_by_panel(options, "Options")}.items():
        with formatter.section(panel):
            records = (parameter.get_help_record(ctx) for parameter in parameters)
            # Python's name for a parameter's type means nothing at a prompt.
            formatter.write_dl(
                [(re.sub(r" <[\w\[\]]+>$", _hint(name), name), text) for name, text in records]
            )


def _hint(name: str) -> str:
    return " VALUE" if name.startswith("-") else ""


def _by_panel(items: Any, default: str) -> dict[str, list[Any]]:
    panels = defaultdict(list)
    for item in items:
        panel = getattr(item, "rich_help_panel", None)
        panels[panel if isinstance(panel, str) else default].append(item)
    return panels


def _write_unwrapped(formatter: Any, line: str) -> None:
    formatter.write(f"{'':{formatter.current_indent}}{line}\n")
