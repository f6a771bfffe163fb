"""The life of a run, the same for every command: select, plan, run, conclude, store."""

import os
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from agenteval import __version__
from agenteval.core.errors import InputError, first_few
from agenteval.core.records import digest
from agenteval.core.result import CaseT, Plan, RunResult, Shard, Summary
from agenteval.core.secrets import redact_record
from agenteval.core.usage import plural
from agenteval.engine.accepting import accepted_names
from agenteval.engine.queued_cases import QueuedCase, cases_of, of_shard, queue_cases
from agenteval.engine.saving import redacted, store_result
from agenteval.engine.scheduler import INTERRUPTED, Scheduler, block_on
from agenteval.engine.suite import Suite
from agenteval.files import git
from agenteval.files.config import Config
from agenteval.files.templates import prompt_sources
from agenteval.runs import folder as folders
from agenteval.runs.batches import PROVIDER, Batches
from agenteval.runs.budget import BATCH_RATE
from agenteval.runs.cache import JudgmentCache
from agenteval.runs.gateway import Gateway
from agenteval.runs.journal import Journal
from agenteval.runs.observer import Observer, current_observer
from agenteval.runs.planning import Planned, make_plan
from agenteval.runs.prices import Prices
from agenteval.runs.scope import Run
from agenteval.runs.store import Store

ASK_ABOVE_CALLS = 100


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run. What had finished is stored, and is in `result`."""

    def __init__(self, result: RunResult[Any]) -> None:
        super().__init__(INTERRUPTED)
        self.result = result


def run_suite(suite: Suite[CaseT], config: Config) -> RunResult[CaseT]:
    observer, started = current_observer(), time.monotonic()
    everything = queue_cases(suite)
    jobs = of_shard(everything, config.shard)
    manifest = _manifest(suite, everything, config)
    result = _blank_result(suite, everything, manifest, config)
    if config.batch:
        _require_batches(everything)
    if config.dry_run:
        return _dry_run(suite, result, everything, jobs, config)
    if suite.preflight and any(job.works for job in jobs):
        block_on(suite.preflight())
    _confirm_spending(suite, jobs, config, observer)
    result.commit, result.branch = manifest.commit, manifest.branch = _checked_out(config.store)
    store = Store(config.store, config.secrets, required=not suite.kind.advisory)
    # An empty run gets no folder, unless it is a shard, which the merge will look for.
    run = _open_run(store, manifest, config, observer, keep=bool(jobs or config.shard))
    at_once = (
        len(jobs) if config.batch else config.settings.jobs or suite.default_jobs or suite.kind.default_jobs
    )
    scheduler = Scheduler(run, suite, jobs, at_once)
    try:
        observer.run_started(suite.kind.command, len(jobs))
        try:
            cases, result.skills = scheduler.results()
            result.set_cases(cases)
        finally:
            observer.run_finished()
        result.warnings += run.gateway.notes
        result.charged_usd = run.gateway.budget.spent
        if _began_on_other_inputs(run.folder, manifest) and not scheduler.interrupted:
            result.warnings += _paid_again(run)
        if any(case.status == "error" for case in result.cases):
            result.warnings += _left_running(run)
        result.seconds = round(time.monotonic() - started, 3)
        result = store_result(suite, result, run, manifest, interrupted=scheduler.interrupted)
    finally:
        run.journal.close()
    if scheduler.interrupted:
        raise Interrupted(result)
    return result


def _manifest(suite: Suite[CaseT], jobs: Sequence[QueuedCase], config: Config) -> folders.Manifest:
    return folders.Manifest(
        command=suite.kind.command,
        setup=digest(dict(suite.params), sorted({str(call.model) for job in jobs for call in job.calls})),
        cases={job.id: job.inputs for job in jobs},
        shard=config.shard,
        program=digest(__version__, prompt_sources())[:16],
    )


def _blank_result(
    suite: Suite[CaseT], jobs: Sequence[QueuedCase], manifest: folders.Manifest, config: Config
) -> RunResult[CaseT]:
    judge, shard, tier = config.judge, config.shard, config.settings.judge.lower()
    judged = suite.uses_judge and any(call.model == judge for job in jobs for call in job.calls)
    return RunResult(
        command=suite.kind.command,
        version=__version__,
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        judge=str(judge) if judged else None,
        judge_tier=tier if judged and tier in config.settings.tiers else None,
        strict=config.settings.strict and not suite.kind.advisory,
        require_cases=config.settings.require_cases,
        accept=accepted_names(suite, config),
        notices=[notice.model_copy() for notice in (*config.notices, *suite.notices)],
        batch=config.batch,
        inputs_hash=manifest.inputs_hash,
        params=dict(suite.params),
        warnings=list(suite.warnings),
        shard=Shard(index=shard[0], count=shard[1], case_ids=list(manifest.cases)) if shard else None,
    )


def _checked_out(root: Path) -> tuple[str | None, str | None]:
    """The commit and the branch. GitHub checks a pull request out on no branch, and names it in a variable."""
    answer = git.ask(root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD") if git.in_repository(root) else None
    if not answer:
        return None, None
    commit, _, branch = answer.partition("\n")
    return commit, (os.environ.get("GITHUB_HEAD_REF") or None) if branch == "HEAD" else branch


def _require_batches(jobs: Sequence[QueuedCase]) -> None:
    if others := {str(call.model) for job in jobs for call in job.calls if call.model.provider != PROVIDER}:
        raise InputError(
            f"--batch needs the {PROVIDER} provider, and this run calls {first_few(sorted(others), 3)}",
            remedy="Run without --batch. Nothing was spent.",
        )


def _plan(suite: Suite[CaseT], calls: Mapping[str, Sequence[Planned]], config: Config) -> Plan:
    plan = make_plan(calls, Prices(config.settings.prices), with_requests=config.dry_run)
    plan.note = suite.estimate_note or ""
    if config.batch:
        plan.cost_usd = plan.cost_usd and plan.cost_usd * BATCH_RATE
        plan.most_cost_usd = plan.most_cost_usd and plan.most_cost_usd * BATCH_RATE
        plan.note = f"{plan.note} Prices are at the batch rate.".lstrip()
    return plan


def _dry_run(
    suite: Suite[CaseT],
    result: RunResult[CaseT],
    everything: Sequence[QueuedCase],
    chosen: Sequence[QueuedCase],
    config: Config,
) -> RunResult[CaseT]:
    wanted = {queued.id for queued in chosen}
    jobs = [
        (queued, job)
        for queued, (_, job, _) in zip(everything, cases_of(suite), strict=True)
        if queued.id in wanted
    ]
    result.plan = _plan(suite, {queued.id: job.calls for queued, job in jobs}, config)
    result.warnings += [*suite.breaches, *(notice.message for notice in result.notices)]
    result.cases = [
        job.case.model_copy(
            update={
                "id": queued.id,
                "status": "skipped",
                "verdict": None,
                "message": job.case.message or "Would run.",
            }
        )
        if queued.works
        else job.case.model_copy(update={"id": queued.id})
        for queued, job in jobs
    ]
    result.summary = Summary(headline=f"Dry run: {plural(result.plan.calls, 'call')} planned")
    result.cases = [redact_record(case, config.secrets) for case in result.cases]
    return redacted(suite.kind, result, config)


def _confirm_spending(
    suite: Suite[CaseT], jobs: Sequence[QueuedCase], config: Config, observer: Observer
) -> None:
    calls = round(sum(call.likely for job in jobs for call in job.calls))
    large = calls > ASK_ABOVE_CALLS
    shown = large or (calls > 0 and (observer.always_estimate or suite.estimate_note is not None))
    if not shown and config.settings.max_cost is None:
        return
    plan = _plan(suite, {job.id: job.calls for job in jobs}, config)
    if config.settings.max_cost is not None and plan.unpriced and not config.default_budget:
        raise InputError(
            f"--max-cost cannot be kept, because no price is known for {', '.join(plan.unpriced)}",
            remedy="Add it under `prices` in agenteval.yaml, or run without --max-cost. Nothing was spent.",
        )
    if shown:
        observer.estimated(plan)
    if large and not observer.confirm(plan):
        raise InputError("the run was declined, and nothing was spent", remedy="--yes skips the question.")


def _open_run(
    store: Store, manifest: folders.Manifest, config: Config, observer: Observer, *, keep: bool
) -> Run:
    folder = None
    if keep and config.resume:
        folder = folders.run_to_resume(store, manifest)
    elif keep:
        if earlier := folders.unfinished_run(store, manifest):
            observer.notice(
                f"Starting afresh. Run {earlier.name} on the same inputs is unfinished: --resume continues it."
            )
        folder = folders.new_run(store, manifest)
    journal = Journal(store, folder)
    if not journal.open():
        raise InputError(
            "another process is still running this run", file=folder, remedy="Wait for it to end."
        )
    if folder and config.resume and (resumed := folders.read_manifest(folder)):
        manifest.continues = resumed.continues
    if journal.stored and _began_on_other_inputs(folder, manifest):
        observer.notice(
            f"Another version of agenteval began this run, and stored {plural(journal.stored, 'reply', 'replies')}. "
            "Any whose request has changed since is paid for again."
        )
    if journal.damaged:
        lines = plural(journal.damaged, "damaged line")
        observer.notice(f"Passing over {lines} in the journal. That work is done again.")
    cache = JudgmentCache(store, enabled=config.settings.cache)
    gateway = Gateway(config, observer, journal.earlier_cost)
    batches = Batches(config, gateway, journal, observer)
    return Run(config, store, folder, journal, cache, gateway, batches, observer)


def _began_on_other_inputs(folder: Path | None, manifest: folders.Manifest) -> bool:
    if folder is None or manifest.shrinks:
        return False
    return bool(manifest.continues or not folder.name.endswith(manifest.suffix))


def _paid_again(run: Run) -> list[str]:
    journal = run.journal
    if not (journal.recorded.calls and journal.replayed < journal.stored):
        return []
    return [
        f"--resume reused {journal.replayed:,} of the {journal.stored:,} stored replies, as the other requests have "
        f"changed. It paid for {journal.recorded.text}."
    ]


def _left_running(run: Run) -> list[str]:
    cancel = f", and `agenteval runs --cancel {run.folder.name}` cancels it" if run.folder else ""
    return [
        f"{plural(len(batch.keys), 'call')} left in {batch.name}, which goes on running. "
        f"The same command with --resume rejoins it{cancel}."
        for batch in run.journal.open_batches
    ]
