"""Turning a function's signature and docstring into a command."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import typer

from agenteval.cli.flags import OPTIONAL, SHARED
from agenteval.cli.help import Command, with_example
from agenteval.workflows.registry import function_of

MAIN = "Main commands"
Values = dict[str, Any]


@dataclass
class command:
    """Decorates a function with no body, whose parameters are the command's own arguments.

    The command also takes the shared flags: `only` those, or all but those in `without`, and the optional
    flags in `also`. Whatever the user gave
    goes by name to the function that the registry lists, after `adjust` has seen it. A command that
    returns no single result has `run` instead, which gets the arguments and flags and gives the exit status.
    """

    example: str
    panel: str | None = "Supporting commands"
    only: Collection[str] = tuple(SHARED)
    without: Collection[str] = ()
    also: Collection[str] = ()
    advisory: bool = False
    adjust: Callable[[Values], None] = lambda arguments: None
    run: Callable[[Values, Values], int] | None = None

    def __call__(self, declaration: Callable[..., None]) -> "command":
        self.parameters = list(inspect.signature(declaration).parameters.values())
        self.text = inspect.cleandoc(declaration.__doc__ or "")
        return self

    def add_to(self, app: typer.Typer, name: str) -> None:
        shared = [
            inspect.Parameter(flag, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
            for flag, (annotation, default) in (SHARED | OPTIONAL).items()
            if flag in (*self.only, *self.also) and flag not in self.without
        ]

        def invoke(**given: Any) -> None:
            flags = {parameter.name: given.pop(parameter.name) for parameter in shared}
            arguments = {key: value for key, value in given.items() if value not in (None, [])}
            raise typer.Exit(self.run(arguments, flags) if self.run else self._call(name, arguments, flags))

        parameters = [*self.parameters, *shared]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(
            name.split()[-1],
            help=self.text,
            short_help=with_example(self.text.partition("\n\n")[0], self.example),
            epilog=self.example,
            cls=Command,
            rich_help_panel=self.panel,
        )(invoke)

    def _call(self, name: str, arguments: Values, flags: Values) -> int:
        from agenteval.cli.run_workflow import run_workflow

        def workflow(**options: Any) -> Any:
            self.adjust(arguments)
            return function_of(name)(**arguments, **options)

        return run_workflow(name, workflow, {}, flags, advisory=self.advisory).exit_code
