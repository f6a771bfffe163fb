"""Running jobs concurrently, so that neither a bug nor a signal loses the ones that finished."""

import asyncio
import contextvars
import signal
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Generic

from agenteval.core.errors import AgentevalError, NotJudged, describe
from agenteval.core.result import CaseT
from agenteval.engine.suite import Job
from agenteval.engine.tickets import Ticket, grouped
from agenteval.files.concurrency import batching
from agenteval.runs.scope import Run, Scope, together
from agenteval.runs.shelf import whole

INTERRUPTED = "The run was interrupted. The same command with --resume finishes it."

Group = Sequence[Ticket[CaseT]]


class Scheduler(Generic[CaseT]):
    """The cases come back in the jobs' order, whichever finished first."""

    def __init__(self, run: Run, jobs: Sequence[Ticket[CaseT]], at_once: int) -> None:
        self.interrupted = False
        self._run = run
        self._jobs = jobs
        self._at_once = at_once
        self._done: dict[str, CaseT] = {}
        self._workers: list[asyncio.Task[None]] = []

    def cases(self) -> list[CaseT]:
        block_on(self._all())
        for ticket in self._jobs:
            if ticket.id not in self._done:
                self._finish(ticket, self._scope(ticket), _cut_short(ticket.job()))
        return [self._done[ticket.id] for ticket in self._jobs]

    async def _all(self) -> None:
        def interrupt() -> None:
            self.interrupted = True
            for worker in self._workers:
                worker.cancel()

        try:
            with _on_signals(interrupt), batching(self._run.batches.local_work):
                await self._each(self._jobs, self._judge)
                await self._each([job for job in self._jobs if job.advises], self._advise)
        finally:
            await self._run.batches.close()
            await self._run.gateway.close()

    async def _each(self, jobs: Group[CaseT], step: Callable[[Ticket[CaseT]], Awaitable[None]]) -> None:
        groups = grouped(jobs)
        queue = _Queue(groups)

        budget = self._run.gateway.budget

        async def worker() -> None:
            while not self.interrupted and (group := await queue.take()):
                calls = (call for job in group for call in job.calls)
                try:
                    async with budget.cases.hold(budget.claim(calls)):
                        await together(map(step, group))
                finally:
                    queue.finish(group)
                await asyncio.sleep(0)  # lets a signal be handled even if no job ever waits

        self._workers = [asyncio.ensure_future(worker()) for _ in range(min(self._at_once, len(groups)))]
        for outcome in await asyncio.gather(*self._workers, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def _judge(self, ticket: Ticket[CaseT]) -> None:
        job, scope = ticket.job(), self._scope(ticket)
        self._run.observer.case_started(job.case.id)
        case = _cut_short(job)
        try:
            if job.work:
                case = await job.work(scope)
        except Exception as error:
            case = _unjudged(job, _reason(error, scope))
        finally:
            self._finish(ticket, scope, case)
        self._run.observer.case_finished(case)

    async def _advise(self, ticket: Ticket[CaseT]) -> None:
        job, scope, case = ticket.job(), self._scope(ticket), whole(self._done[ticket.id])
        if job.advise and case.status != "error":
            case.usage = scope.usage
            try:
                await job.advise(scope, case)
            except Exception as error:
                case.notes.append(_reason(error, scope))
            finally:
                self._done[ticket.id] = self._run.shelf.put(case)

    def _scope(self, ticket: Ticket[CaseT]) -> Scope:
        return Scope(self._run, ticket.id, ticket.slug)

    def _finish(self, ticket: Ticket[CaseT], scope: Scope, case: CaseT) -> None:
        case.id, case.usage, case.evidence = ticket.id, scope.usage, scope.evidence
        self._done[ticket.id] = self._run.shelf.put(case)
        if not ticket.advises:
            self._run.journal.usage.pop(ticket.id, None)  # the case has it now


class _Queue(Generic[CaseT]):
    """Hands out groups in order. One that is waiting for others is set aside, and holds no worker."""

    def __init__(self, groups: Iterable[Group[CaseT]]) -> None:
        self._unseen = iter(groups)
        self._held: list[Group[CaseT]] = []
        self._finished: set[str] = set()
        self._progress = asyncio.Event()

    async def take(self) -> Group[CaseT] | None:
        while True:
            for index, group in enumerate(self._held):
                if self._is_ready(group):
                    return self._held.pop(index)
            for group in self._unseen:
                if self._is_ready(group):
                    return group
                self._held.append(group)
            if not self._held:
                return None
            self._progress.clear()
            await self._progress.wait()

    def finish(self, group: Group[CaseT]) -> None:
        self._finished.update(job.id for job in group)
        self._progress.set()

    def _is_ready(self, group: Group[CaseT]) -> bool:
        return all(self._finished.issuperset(job.after) for job in group)


def _reason(error: Exception, scope: Scope) -> str:
    if not isinstance(error, AgentevalError):
        with suppress(NotJudged):
            scope.keep("traceback.txt", "".join(traceback.format_exception(error)))
    return describe(error)


def _unjudged(job: Job[CaseT], message: str) -> CaseT:
    return job.case.model_copy(update={"status": "error", "message": message})


def _cut_short(job: Job[CaseT]) -> CaseT:
    return _unjudged(job, INTERRUPTED) if job.work else job.case


@contextmanager
def _on_signals(handle: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        numbers.append(signal.SIGHUP)
    before = {
        number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(handle)) for number in numbers
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def block_on(awaited: Awaitable[None]) -> None:
    """Run to the end, even if the caller is inside an event loop of its own, as a notebook is."""

    async def work() -> None:
        await awaited

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(contextvars.copy_context().run, asyncio.run, work()).result()
    return asyncio.run(work())
