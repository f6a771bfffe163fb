"""meta-eval under `--trials auto`: whole runs of 20 scenarios, decided by the functions that ship."""

from functools import partial

from agenteval.core.ab_test.design import Prompt, Trial
from agenteval.core.ab_test.experiment import Experiment
from agenteval.core.meta_eval import auto
from agenteval.core.meta_eval.baseline import FAILURES, Tally
from tests.simulation.table import Row, Table

SCENARIOS = 20
PROMPT = Prompt(["a hit"], [False])


def saved(rng, rate):
    outcomes = []
    while more := auto.trials_to_save(outcomes):
        outcomes += [rng.random() < rate for _ in range(more)]
    return Tally.of(outcomes)


def scenario(rng, old, new, design, *, baseline, changed):
    """A scenario's standing, and the reviews that it took on both sides."""
    before, outcomes = saved(rng, old) if baseline else None, []
    while more := auto.trials_to_settle(outcomes, before, design.alpha):
        outcomes += [rng.random() < new for _ in range(more)]
    assessed = auto.assess(outcomes, before, design.alpha)
    if not (changed and auto.needs_comparison(assessed)):
        return assessed.standing, len(outcomes)
    experiment, pairs = Experiment([PROMPT], design), []
    while steps := experiment.next_round():
        trials = [Trial((rng.random() < old,), (rng.random() < new,)) for _ in steps]
        experiment.record(trials)
        pairs += [trial.proposed[0] for trial in trials]
    return auto.standing_after(experiment.decision, Tally.of(pairs)), len(outcomes) + 2 * len(pairs)


def run(rng, rates, share, **mode):
    design = auto.comparison_design(SCENARIOS, share)
    found = [scenario(rng, old, new, design, **mode) for old, new in rates]
    return {
        "Blocked": any(standing in FAILURES for standing, _ in found),
        "Trials a scenario": sum(trials for _, trials in found) / SCENARIOS,
    }


def table(title, share=1, **mode):
    def row(name, rates, runs, **targets):
        return Row(name, partial(run, rates=rates, share=share, **mode), runs, **targets)

    falls = [(1, 1 / 3), *[(1, 1)] * (SCENARIOS - 1)]
    rows = [
        row(
            "unchanged, right 80% of the time", [(0.8, 0.8)] * SCENARIOS, 1000, most={"Blocked": 0.05 * share}
        ),
        row(
            "unchanged, right 95% of the time", [(0.95, 0.95)] * SCENARIOS, 200, most={"Trials a scenario": 4}
        ),
        row("one scenario falls from always to one in three", falls, 500, least={"Blocked": 0.8}),
        row("gutted", [(0.95, 0.02)] * SCENARIOS, 50, least={"Blocked": 0.99}),
    ]
    if mode["baseline"] or mode["changed"]:  # with neither, a reviewer this poor is meant to fail
        rows.append(
            row("unchanged, right 60% of the time", [(0.6, 0.6)] * SCENARIOS, 200, most={"Blocked": 0.05})
        )
    return Table(f"meta-eval, {title}", {"Blocked": ".1%", "Trials a scenario": ".1f"}, rows)


def tables():
    return [
        table("with no baseline", baseline=False, changed=False),
        table("against a baseline", baseline=True, changed=False),
        table("in the hook, with no baseline", 0.5, baseline=False, changed=True),
        table("in the hook, with a baseline", 0.5, baseline=True, changed=True),
    ]
