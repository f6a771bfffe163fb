"""What a comparison is likely to cost, and the most that it can, given what the store holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from agenteval.core.ab_test.design import TIES_TO_STOP, Design, Runs, expected_runs
from agenteval.core.ab_test.experiment import flawless_runs
from agenteval.core.records import digest
from agenteval.core.rubric import Criterion
from agenteval.core.usage import Tokens
from agenteval.files.config import Config
from agenteval.runs.planning import Expected, Planned
from agenteval.subjects.conversation import has_native_tools
from agenteval.subjects.running import plan_subject
from agenteval.trials.history import TrialHistory, grading_key, histories
from agenteval.trials.side import Side
from agenteval.trials.store import CallSize, Sizes, TrialStore
from agenteval.trials.trial import PairedCase

# The trials of a side under auto, for what must not depend on the store: a run's identity, and its shards.
NOMINAL_TRIALS = 6
SAMPLED_TRIALS = 3  # under auto, of a case that is compared with nothing


@dataclass(frozen=True)
class PlannedCase:
    """A case before it runs. `plan_grading` gives the calls that grading a number of outputs takes."""

    sides: Sequence[Side]
    criteria: Sequence[Criterion]
    plan_grading: Callable[[int], Sequence[Planned]]


def plan_comparison(
    config: Config, store: TrialStore, cases: Sequence[PlannedCase], design: Design
) -> list[list[Planned]]:
    """The calls of each case. Those with one side are only sampled."""
    found = histories(config, store, [case.sides for case in cases])
    earlier = [[len(names) * design.uses_stored for names in each.progress.earlier] for each in found]
    compared = [
        (case, (each[0], each[1])) for case, each in zip(cases, earlier, strict=True) if len(each) == 2
    ]
    paired = iter(_likely_runs(store, compared, design))
    sampled = design.trials or SAMPLED_TRIALS
    ties = design.side_file and not any(map(_may_reach_edit, cases))
    return [
        _plan_case(case, history, design, next(paired), sum(stored), ties=ties)
        if len(case.sides) == 2
        else _plan_case(case, history, design, Runs((sampled, sampled), (sampled, sampled)), 0)
        for case, history, stored in zip(cases, found, earlier, strict=True)
    ]


def _likely_runs(
    store: TrialStore, cases: Sequence[tuple[PlannedCase, tuple[int, int]]], design: Design
) -> list[Runs]:
    """Between what flawless sides take and what noisy sides do, by how often these prompts were seen to miss.

    Each case comes with the number of each side's stored results.
    """
    noisy = expected_runs(design, [stored for _, stored in cases])
    if not cases or design.trials or design.goal == "helps":
        return noisy
    flawless = flawless_runs(design, tuple((len(case.criteria), *stored) for case, stored in cases))
    seen = (_sizes(store, case.sides[-1]) for case, _ in cases)
    missed = fmean(sizes.missed if sizes else 1 for sizes in seen)
    in_doubt = 1 - (1 - missed) ** design.fewest_trials(len(cases))

    def between(least: int, usual: float) -> float:
        return least + in_doubt * max(usual - least, 0)

    return [
        replace(runs, likely=(between(least[0], runs.likely[0]), between(least[1], runs.likely[1])))
        for least, runs in zip(flawless, noisy, strict=True)
    ]


def _may_reach_edit(case: PlannedCase) -> bool:
    from agenteval.subjects.side_files import is_led_to_edit

    return is_led_to_edit(case.sides[0].subject, case.sides[-1].subject)


def _plan_case(
    case: PlannedCase, history: TrialHistory, design: Design, runs: Runs, earlier: int, *, ties: bool = False
) -> list[Planned]:
    """With `ties`, every trial is likely to tie, which takes neither the old side nor the judge."""
    if ties:
        runs = replace(runs, likely=(0, min(TIES_TO_STOP, design.trials or TIES_TO_STOP)))
    nominal = design.trials or (NOMINAL_TRIALS if len(case.sides) == 2 else SAMPLED_TRIALS)
    decided = history.progress.decided
    repeats = grading_key(history.config, case.criteria, design) in decided
    is_settled = repeats or (not design.trials and any(each.startswith("auto") for each in decided))
    calls, likely, most, stored = [], 0.0, 0, earlier
    for index, side in enumerate(case.sides):
        own, sizes = history.count_own(index), _sizes(history.store, side)
        fresh = 0.0 if is_settled else max(0.0, runs.likely[index] - own)
        limit = 0 if repeats else max(0, runs.most[index] - own)
        call = plan_subject(side.key, side.subject, nominal)
        steps = sizes.subject.calls if sizes else call.times / nominal
        tokens = (
            _tokens(sizes.subject, call.tokens.input) if sizes else first_guess(history.config, call, nominal)
        )
        paid_steps = steps - 1 if design.side_file and index == 0 else steps  # the sides share the first
        expected = Expected(fresh * paid_steps, round(limit * steps), tokens, own + earlier * (index == 0))
        calls.append(replace(call, expected=expected))
        likely, most, stored = likely + fresh, most + limit, stored + own
    transcript = round(call.unseen_tokens + steps * call.output_tokens) if call.unseen_tokens else 0
    # Stored outputs were graded when they ran, so they cost a judgment only if the grading has changed since.
    regraded = 0 if repeats else stored
    for call in case.plan_grading(len(case.sides) * nominal):
        each = call.times / (len(case.sides) * nominal)
        guess = Tokens(call.tokens.input + max(transcript - call.unseen_tokens, 0), call.output_tokens)
        tokens = _tokens(sizes.judge, 0) if sizes and sizes.judge else guess
        expected = Expected(
            (likely * (not ties) + regraded * bool(decided)) * each, round((most + regraded) * each), tokens
        )
        calls.append(replace(call, expected=expected))
    return calls


def first_guess(config: Config, call: Planned, trials: int) -> Tokens | None:
    """The mean size of a step of our tool loop, where Claude reads each step's prefix from its prompt cache.

    The request is written to the cache once, and so is all that a trial comes to see: twice the mean.
    A batch's steps are too far apart for the cache.
    """
    is_cached = call.model.is_claude and has_native_tools(config, call.model) and not config.batch
    if not (is_cached and call.request.tools and call.times > trials):
        return None
    size, seen = call.tokens.input, call.unseen_tokens
    written = min(size, round((size - seen + 2 * seen * trials) / call.times))
    return Tokens(size, call.output_tokens, size - written, written)


def learn_sizes(store: TrialStore, case: PairedCase) -> None:
    """Store what the case's fresh trials used: for this prompt, and as a guess for others on the same model."""
    fresh = [output for output in case.outputs if output.model and not output.reused]
    if not store.enabled or not fresh:
        return
    usage = case.scope.usage
    cached = usage.cache_read_tokens / max(usage.input_tokens, 1)
    steps = [max(output.transcript.steps, 1) if output.transcript else 1 for output in fresh]
    judge = None
    # The old side of a side-file trial counts replies that it shared, so there the judge's part is unknown.
    if not case.side_files and (judgments := usage.calls - sum(steps)) > 0:
        tokens_in = usage.input_tokens - sum(output.input_tokens or 0 for output in fresh)
        tokens_out = usage.output_tokens - sum(output.output_tokens or 0 for output in fresh)
        judge = CallSize(calls=1, extra_input=tokens_in // judgments, output=tokens_out // judgments)
    sizes: dict[str, Sizes] = {}
    for side in case.sides:
        if own := [
            (output, count) for output, count in zip(fresh, steps, strict=True) if output.label == side.label
        ]:
            calls = sum(count for _, count in own)
            planned = plan_subject(side.key, side.subject).tokens.input
            subject = CallSize(
                calls=fmean(count for _, count in own),
                extra_input=sum(output.input_tokens or 0 for output, _ in own) // calls - planned,
                output=sum(output.output_tokens or 0 for output, _ in own) // calls,
                cached_share=cached,
            )
            missed = fmean(not each.scores or not all(score.good for score in each.scores) for each, _ in own)
            exact, general = _size_names(side)
            sizes[general] = Sizes(
                subject=subject, judge=judge
            )  # how often one prompt misses says nothing of another
            sizes[exact] = Sizes(subject=subject, judge=judge, missed=missed)
    for name, entry in sizes.items():
        store.put(name, entry)


def _sizes(store: TrialStore, side: Side) -> Sizes | None:
    found = (store.get(name, Sizes, any_age=True) for name in (_size_names(side) if store.enabled else ()))
    return next(filter(None, found), None)


def _size_names(side: Side) -> list[str]:
    """The more exact first. Neither depends on the version, since an edit seldom changes the size of the work."""
    subject = side.subject
    kind = subject.model, subject.runner, subject.workspace is None, subject.stop_at
    return [f"sizes-{digest(kind, subject.message)[:24]}", f"sizes-{digest(kind)[:24]}"]


def _tokens(size: CallSize, planned_input: int) -> Tokens:
    tokens_in = max(planned_input + size.extra_input, 1)
    return Tokens(tokens_in, max(size.output, 1), round(tokens_in * size.cached_share))
