"""Live progress on a terminal's stderr. When that is piped, only notices are written."""

import sys
import time
from typing import TYPE_CHECKING

from agenteval.core.escape import one_line
from agenteval.core.result import Case, Plan
from agenteval.core.usage import plural
from agenteval.reports.console import Screen, ignoring_write_errors
from agenteval.reports.terminal_plan import estimate_line
from agenteval.runs.observer import Observer

if TYPE_CHECKING:
    from rich.progress import Progress

LOG_EVERY = 120  # seconds between the lines that show a log that a batch is still awaited


class TerminalObserver(Observer):
    wants_whole_result = False

    def __init__(self, screen: Screen, *, assume_yes: bool, always_estimate: bool = False) -> None:
        self.always_estimate = always_estimate
        self._screen = screen
        self._assume_yes = assume_yes
        self._bar: Progress | None = None
        self._running: dict[str, None] = {}
        self._calls = 0
        self._last_line = time.monotonic()

    def estimated(self, plan: Plan) -> None:
        self._screen.line(estimate_line(plan))

    def confirm(self, plan: Plan) -> bool:
        if self._assume_yes or self._screen.console is None or not sys.stdin.isatty():
            return True
        self._screen.console.print("Go ahead? [y/N] ", end="")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def run_started(self, command: str, cases: int) -> None:
        if self._screen.console is None or not cases:
            return
        from rich import progress

        self._bar = progress.Progress(
            progress.SpinnerColumn("line"),
            progress.TextColumn(command),
            progress.BarColumn(bar_width=16),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False, style="dim"),
            console=self._screen.console,
            transient=True,
            redirect_stdout=False,
        )
        self._bar.add_task("", total=cases)
        self._bar.start()

    def case_started(self, case_id: str) -> None:
        self._running[case_id] = None
        self._update()

    def call_finished(self) -> None:
        self._calls += 1
        self._update()

    def case_finished(self, case: Case) -> None:
        self._running.pop(case.id, None)
        self._update(advance=1)

    def notice(self, message: str) -> None:
        self._last_line = time.monotonic()
        self._screen.line((message, "yellow"))

    def waiting(self, progress: str) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=progress)
        elif time.monotonic() - self._last_line > LOG_EVERY:
            self.notice(f"Waiting for the {progress}.")

    def run_finished(self) -> None:
        if self._bar:
            with ignoring_write_errors(self._screen.stream):
                self._bar.stop()
            self._bar = None

    def _update(self, advance: int = 0) -> None:
        if self._bar:
            doing = one_line(f"{plural(self._calls, 'call')}; {', '.join(self._running)}", 40)
            self._bar.update(self._bar.task_ids[0], advance=advance, description=doing)
