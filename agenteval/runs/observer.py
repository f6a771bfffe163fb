"""How a front door follows a run. With no observer a run is silent and asks nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agenteval.core.result import Case, Plan


class Observer:
    always_estimate = False  # even for a small run
    wants_whole_result = True  # False: a large run's cases stay on disk, and can only be read

    def estimated(self, plan: Plan) -> None: ...

    def confirm(self, plan: Plan) -> bool:
        """Whether a large run may start."""
        return True

    def run_started(self, command: str, cases: int) -> None: ...

    def case_started(self, case_id: str) -> None: ...

    def call_finished(self) -> None: ...

    def case_finished(self, case: Case) -> None: ...

    def notice(self, message: str) -> None:
        """Something the user should hear now, such as a wait."""

    def waiting(self, progress: str) -> None:
        """How a batch is getting on. It comes at every poll."""

    def run_finished(self) -> None: ...


_current: ContextVar[Observer | None] = ContextVar("observer", default=None)


def current_observer() -> Observer:
    return _current.get() or Observer()


@contextmanager
def observed_by(observer: Observer) -> Iterator[None]:
    token = _current.set(observer)
    try:
        yield
    finally:
        _current.reset(token)
