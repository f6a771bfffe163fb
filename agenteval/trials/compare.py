"""The one comparison. Versions, models, and a skill against none differ only in their sides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agenteval.core.ab_test.design import Decision, Design, Sides, Step, Trial
from agenteval.core.ab_test.experiment import Experiment
from agenteval.core.records import digest
from agenteval.files.concurrency import limit
from agenteval.runs.scope import together
from agenteval.trials.estimate import learn_sizes
from agenteval.trials.history import grading_key, histories
from agenteval.trials.store import StoredFailure, TrialStore
from agenteval.trials.trial import CaseTrials, PairedCase

TRIALS_AT_ONCE = 5  # of one case
MOST_AT_ONCE = 12  # of all the cases of one comparison


async def compare(cases: Sequence[PairedCase], design: Design, store: TrialStore) -> Decision:
    """Run trials of the cases, round by round, until the design can decide between their sides.

    Whatever the store holds is not run again. Each case is left with the `outputs` that the decision rests on.
    """
    trials = open_trials(cases, store, single=design.trials == 1)
    design = replace(design, few_rounds=trials[0].history.progress.few_rounds)
    if design.uses_stored:
        await together(each.load_earlier() for each in trials)
    decision = await _earlier_failure(trials, design, store)
    while decision is None:
        decision = await _run_experiment(trials, design)
        if decision and decision.blocks:
            limits = trials[0].history.limits if any(decision.stopped) else ""
            failure = StoredFailure(
                decision=decision, steps=[each.scored_steps for each in trials], limits=limits
            )
            store.put(_failure_name(trials, design), failure)
    for each in trials:
        each.finish()
        learn_sizes(store, each.case)
        if decision.reason != "unjudged":
            each.history.save_progress(grading_key(each.history.config, each.case.criteria, design))
    return decision


async def sample(cases: Sequence[PairedCase], times: int, store: TrialStore) -> None:
    """Run the proposed side of each case this many times, to be reported and compared with nothing."""
    trials = open_trials(cases, store, single=times == 1)
    steps = [Step(number, "proposed") for _ in range(times) for number in range(len(trials))]
    await _run_round(trials, steps, Counter())
    for each in trials:
        each.finish()


def open_trials(cases: Sequence[PairedCase], store: TrialStore, *, single: bool) -> list[CaseTrials]:
    """The cases joined to what the store holds of them."""
    found = histories(cases[0].scope.config, store, [case.sides for case in cases])
    for history in found:
        history.save_progress()
    return [CaseTrials(case, history, single=single) for case, history in zip(cases, found, strict=True)]


async def _earlier_failure(
    trials: Sequence[CaseTrials], design: Design, store: TrialStore
) -> Decision | None:
    """The decision that this comparison has already failed with, unless its trials now score otherwise.

    Deciding again would give it a second chance whenever the run held more verdicts, or a trial or score was lost.
    """
    failure = store.get(_failure_name(trials, design), StoredFailure)
    if (
        not failure
        or len(failure.steps) != len(trials)
        or failure.limits not in ("", trials[0].history.limits)
    ):
        return None
    recalled = await together(each.recall(steps) for each, steps in zip(trials, failure.steps, strict=True))
    alike = [same for each in recalled for same in each]
    return failure.decision if alike and all(alike) else None


def _failure_name(trials: Sequence[CaseTrials], design: Design) -> str:
    cases = [
        (
            each.history.comparison,
            grading_key(each.history.config, each.case.criteria, design),
            each.case.weights,
        )
        for each in trials
    ]
    return f"failure-{digest(cases, design.goal)[:24]}"


async def _run_experiment(trials: Sequence[CaseTrials], design: Design) -> Decision | None:
    """None if stored trials proved to be another model's. It must then start again, which repeats no trial."""
    experiment, taken = Experiment([each.prompt for each in trials], design), Counter[Step]()
    while steps := experiment.next_round():
        experiment.record(await _run_round(trials, steps, taken))
        answered_by = {pair for each in trials for pair in each.answered_by}
        if sum(each.drop_outdated(answered_by) for each in trials):
            return None
    return experiment.decision


async def _run_round(
    trials: Sequence[CaseTrials], steps: Sequence[Step], taken: Counter[Step]
) -> list[Trial]:
    slots = limit(min(TRIALS_AT_ONCE * len(trials), MOST_AT_ONCE))

    async def run(case: CaseTrials, sides: Sides, name: str) -> Trial:
        async with slots:
            return await case.trial(sides, name)

    work = []
    for step in steps:
        taken[step] += 1
        case = trials[step.prompt]
        work.append((case, step.sides, case.number_step(step.sides, taken[step])))
    return await together(run(*each) for each in work)
