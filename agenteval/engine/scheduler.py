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

from agenteval.core.errors import AgentevalError, FailureKind, NotJudged, describe, failure_kind
from agenteval.core.result import Case, CaseT
from agenteval.core.secrets import redact_record
from agenteval.core.usage import Usage
from agenteval.engine.cancellation import on_cancel
from agenteval.engine.queued_cases import QueuedCase, grouped
from agenteval.engine.suite import AnyJob, Job, JointJob, Suite
from agenteval.files.concurrency import batching
from agenteval.runs.record_file import RecordFile
from agenteval.runs.scope import Run, Scope

INTERRUPTED = "The run was interrupted. The same command with --resume finishes it."

Group = Sequence[QueuedCase]


class Scheduler(Generic[CaseT]):
    """The cases and the joint jobs' verdicts come back in the suite's order, whichever finished first."""

    def __init__(
        self, run: Run, suite: Suite[CaseT], queued_cases: Sequence[QueuedCase], at_once: int
    ) -> None:
        self.interrupted = False
        self._run = run
        self._jobs = suite.jobs
        self._queued_cases = queued_cases
        self._at_once = at_once
        self._cases = RecordFile[CaseT](
            run.folder, len(queued_cases), enabled=not run.observer.wants_whole_result
        )
        self._done: dict[str, int] = {}  # each finished case's number there
        self._verdicts: dict[int, Case] = {}
        self._workers: list[asyncio.Task[None]] = []

    def results(self) -> tuple[Sequence[CaseT], list[Case]]:
        block_on(self._all())
        for group in grouped(self._queued_cases):
            if group[0].id not in self._done:
                job = self._jobs[group[0].position]
                self._finish(group, list(map(self._scope, group)), *_unjudged(job, group, INTERRUPTED))
        cases = self._cases.read([self._done[queued.id] for queued in self._queued_cases])
        return cases, [self._verdicts[position] for position in sorted(self._verdicts)]

    async def _all(self) -> None:
        def interrupt() -> None:
            self.interrupted = True
            for worker in self._workers:
                worker.cancel()

        try:
            with _on_signals(interrupt), on_cancel(interrupt), batching(self._run.batches.local_work):
                await self._each(self._queued_cases, self._judge)
                await self._each([each for each in self._queued_cases if each.advises], self._advise)
                failed = {position for position, each in self._verdicts.items() if each.status == "fail"}
                await self._each(
                    [each for each in self._queued_cases if each.position in failed], self._explain
                )
        finally:
            await self._run.batches.close()
            await self._run.gateway.close()

    async def _each(
        self, queued_cases: Sequence[QueuedCase], step: Callable[[Group], Awaitable[None]]
    ) -> None:
        groups = grouped(queued_cases)
        queue = _Queue(groups)

        budget = self._run.gateway.budget

        async def worker() -> None:
            while not self.interrupted and (group := await queue.take()):
                calls = (call for job in group for call in job.calls)
                try:
                    async with budget.cases.hold(budget.claim(calls)):
                        await step(group)
                finally:
                    queue.finish(group)
                await asyncio.sleep(0)  # lets a signal be handled even if no job ever waits

        self._workers = [asyncio.ensure_future(worker()) for _ in range(min(self._at_once, len(groups)))]
        for outcome in await asyncio.gather(*self._workers, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def _judge(self, group: Group) -> None:
        job, scopes = self._jobs[group[0].position], list(map(self._scope, group))
        for queued in group:
            self._run.observer.case_started(queued.id)
        cases, verdict = _unjudged(job, group, INTERRUPTED)
        try:
            if isinstance(job, JointJob):
                cases, verdict = await job.work(scopes)
            elif job.work:
                cases = [await job.work(scopes[0])]
        except Exception as error:
            cases, verdict = _unjudged(job, group, _reason(error, scopes[0]), failure_kind(error))
        finally:
            self._finish(group, scopes, cases, verdict)
        for case in cases:
            self._run.observer.case_finished(case)

    async def _advise(self, group: Group) -> None:
        (queued,) = group
        job, scope = self._jobs[queued.position], self._scope(queued)
        case = self._cases.get(self._done[queued.id])
        if isinstance(job, Job) and job.advise and case.status != "error":
            case.usage = scope.usage
            try:
                await job.advise(scope, case)
            except Exception as error:
                case.notes.append(_reason(error, scope))
            finally:
                self._keep(queued, case)

    async def _explain(self, group: Group) -> None:
        job, verdict = self._jobs[group[0].position], self._verdicts[group[0].position]
        if not (isinstance(job, JointJob) and job.explain):
            return
        scopes, cases = (
            list(map(self._scope, group)),
            [self._cases.get(self._done[each.id]) for each in group],
        )
        try:
            await job.explain(scopes, cases, verdict)
        except Exception as error:
            verdict.notes.append(_reason(error, scopes[0]))
        finally:
            for queued, scope, case in zip(group, scopes, cases, strict=True):
                case.usage, case.evidence = (
                    Usage.total([case.usage, scope.usage]),
                    case.evidence or scope.evidence,
                )
                self._keep(queued, case)
            verdict.usage = Usage.total(case.usage for case in cases)

    def _keep(self, queued: QueuedCase, case: CaseT) -> None:
        self._done[queued.id] = self._cases.add(redact_record(case, self._run.config.secrets))

    def _scope(self, queued: QueuedCase) -> Scope:
        return Scope(self._run, queued.id, queued.slug)

    def _finish(
        self, group: Group, scopes: Sequence[Scope], cases: Sequence[CaseT], verdict: Case | None
    ) -> None:
        if verdict:
            verdict.usage = Usage.total(scope.usage for scope in scopes)
            self._verdicts[group[0].position] = verdict
        for queued, scope, case in zip(group, scopes, cases, strict=True):
            case.id, case.usage, case.evidence = queued.id, scope.usage, scope.evidence
            self._keep(queued, case)
            if not queued.advises:
                self._run.journal.usage.pop(queued.id, None)  # the case has it now


class _Queue:
    """Hands out groups in order. One that is waiting for others is set aside, and holds no worker."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._unseen = iter(groups)
        self._held: list[Group] = []
        self._finished: set[str] = set()
        self._progress = asyncio.Event()

    async def take(self) -> Group | None:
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

    def finish(self, group: Group) -> None:
        self._finished.update(job.id for job in group)
        self._progress.set()

    def _is_ready(self, group: Group) -> bool:
        return all(self._finished.issuperset(job.after) for job in group)


def _reason(error: Exception, scope: Scope) -> str:
    if not isinstance(error, AgentevalError):
        with suppress(NotJudged):
            scope.keep("traceback.txt", "".join(traceback.format_exception(error)))
    return describe(error)


def _unjudged(
    job: AnyJob[CaseT], group: Group, message: str, kind: FailureKind = "stopped"
) -> tuple[Sequence[CaseT], Case | None]:
    """The cases and the verdict of a job whose work did not finish."""
    update = {"status": "error", "message": message, "error_kind": kind}
    if isinstance(job, Job):
        return [job.case.model_copy(update=update if job.work else {})], None
    cases = [part.case.model_copy(update=update) for part in job.parts]
    named = {"cases": [queued.id for queued in group]} if hasattr(job.verdict, "cases") else {}
    return cases, job.verdict.model_copy(update=update | named)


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
