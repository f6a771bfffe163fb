"""Lines for a terminal or a log. Text is never markup here, and never a CI runner's command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

from agenteval.core.escape import inert_in_logs, one_line, printable
from agenteval.core.secrets import redact, secrets_in

if TYPE_CHECKING:
    from rich.console import Console

    from agenteval.core.result import Table

Part = str | tuple[str, str]  # text, or text and a style


class Screen:
    """Styled and wrapped on a terminal; plain, unwrapped lines anywhere else."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self._secrets = secrets_in(os.environ)
        self.console: Console | None = None
        if stream.isatty():
            import rich.console

            self.console = rich.console.Console(file=stream, markup=False, emoji=False, highlight=False)

    def line(self, *parts: Part, indent: int = 0) -> None:
        pieces = [(part, "") if isinstance(part, str) else part for part in parts]
        pieces = [(one_line(redact(text, self._secrets)), style) for text, style in pieces if text]
        if self.console is None:
            self._write(" " * indent + " ".join(text for text, _ in pieces))
            return
        from rich.padding import Padding
        from rich.text import Text

        joined = Text(" ").join(Text(inert_in_logs(text), style) for text, style in pieces)
        with ignoring_write_errors(self.stream):
            if indent:
                self.console.print(Padding(joined, (0, 0, 0, indent), expand=False))
            else:
                self.console.print(joined, soft_wrap=True)  # so that a path stays in one piece

    def block(self, text: str, indent: int = 0) -> None:
        """Several lines, with their layout kept."""
        for line in printable(redact(text, self._secrets)).split("\n"):
            self._write((" " * indent + line).rstrip())

    def table(self, table: "Table") -> None:
        rows = [
            [one_line(redact(cell, self._secrets)) for cell in row] for row in (table.columns, *table.rows)
        ]
        self.line((table.title, "bold"))
        if self.console is None:
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            for row in rows:
                self._write("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
            return
        from rich.table import Column
        from rich.table import Table as Grid

        grid = Grid(*(Column(title, overflow="fold") for title in rows[0]), box=None, padding=(0, 0, 0, 2))
        for row in rows[1:]:
            grid.add_row(*row)
        with ignoring_write_errors(self.stream):
            self.console.print(grid)

    def _write(self, line: str) -> None:
        with ignoring_write_errors(self.stream):
            self.stream.write(inert_in_logs(line) + "\n")


@contextmanager
def ignoring_write_errors(stream: TextIO) -> Iterator[list[OSError]]:
    """A closed pipe, a lost terminal or a full disk under the screen must not change what a run decides.

    The list that it gives holds the error afterwards, if there was one.
    """
    errors: list[OSError] = []
    try:
        yield errors
        stream.flush()
    except OSError as error:
        errors.append(error)
        # Python flushes again as it exits, and would fail again.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
