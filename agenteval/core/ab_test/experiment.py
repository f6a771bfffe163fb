"""One comparison, round by round: which trials to run next, and the decision once there are none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from agenteval.core.ab_test.auto import AutoRule
from agenteval.core.ab_test.design import OFTEN, TIES_TO_STOP, Decision, Design, Prompt, Step, Trial
from agenteval.core.ab_test.evidence import Evidence
from agenteval.core.ab_test.fixed import FixedRule
from agenteval.core.ab_test.verdict import missable_rate


class Experiment:
    """A comparison of one or more prompts. The same results always give the same steps and the same decision.

    while steps := experiment.next_round():
        experiment.record([run(step) for step in steps])
    experiment.decision
    """

    def __init__(self, prompts: Sequence[Prompt], design: Design) -> None:
        self._design, self._rounds = design, 0
        self._evidence = [Evidence(prompt, uses_stored=design.uses_stored) for prompt in prompts]
        self._rule = (FixedRule if design.trials else AutoRule)(self._evidence, design)
        self._next = self._look()

    def next_round(self) -> list[Step]:
        """The steps to run now, in any order or all at once. Empty once the comparison is decided."""
        return [] if isinstance(self._next, Decision) else list(self._next)

    def record(self, trials: Iterable[Trial]) -> None:
        """Take the results of `next_round()`, a trial for each step, in the steps' order."""
        results = list(zip(self.next_round(), trials, strict=True))
        self._rule.record(results)
        for step, trial in results:
            self._evidence[step.prompt].add(step.sides, trial)
        self._rounds += 1
        self._next = self._look()

    @property
    def decision(self) -> Decision:
        assert isinstance(self._next, Decision), "there are steps left to run"
        before, after = (sum(each.fresh[side].stopped for each in self._evidence) for side in (0, 1))
        decision = replace(self._next, rounds=self._rounds, stopped=(before, after))
        if decision.verdict != "PASS":
            return decision
        seen = [each.new.answered + each.ties for each in self._evidence]
        return replace(
            decision, missable_rate=missable_rate(sum(seen)), missable_in_one_prompt=missable_rate(min(seen))
        )

    def _look(self) -> Decision | list[Step]:
        evidence, design = self._evidence, self._design
        if design.side_file and not self._rounds:
            trials = min(TIES_TO_STOP, design.trials or TIES_TO_STOP)
            return [Step(number, "both") for _ in range(trials) for number in range(len(evidence))]
        if design.side_file and all(each.ties == each.trials for each in evidence):
            return Decision("INCONCLUSIVE", "not-reached")
        found = self._rule.look()
        if isinstance(found, Decision) and found.blocks:
            return found
        # With an unjudged output there can be no PASS, but further trials could still show a FAIL.
        unjudged = sum(each.unjudged for each in evidence)
        outage = unjudged > OFTEN * (unjudged + sum(side.runs for each in evidence for side in each.fresh))
        ending = isinstance(found, Decision)
        if outage or (unjudged and ending):
            return Decision(None, "unjudged")
        if self._both_often_stopped() or (ending and any(each.unmeasured for each in evidence)):
            return Decision(None, "often-stopped")
        return found

    def _both_often_stopped(self) -> bool:
        for side in (0, 1):
            tallies = [each.fresh[side] for each in self._evidence]
            # One stray output is not "often", however few the runs.
            if sum(each.stopped for each in tallies) <= max(1, OFTEN * sum(each.runs for each in tallies)):
                return False
        return True


@lru_cache(maxsize=256)
def flawless_runs(design: Design, prompts: tuple[tuple[int, int, int], ...]) -> list[tuple[int, int]]:
    """Each side's runs of each prompt, if no output misses anything.

    A prompt is given as its number of criteria, then the number of each side's stored results.
    """
    outcomes = [(True,) * criteria for criteria, *_ in prompts]
    experiment = Experiment(
        [
            Prompt(
                [f"{number} {index}" for index in range(size)], [False] * size, (), [met] * old, [met] * new
            )
            for number, (met, (size, old, new)) in enumerate(zip(outcomes, prompts, strict=True))
        ],
        design,
    )
    taken = Counter[Step]()
    while steps := experiment.next_round():
        taken.update(steps)
        experiment.record(Trial(outcomes[step.prompt], outcomes[step.prompt]) for step in steps)
    return [
        (taken[Step(number, "baseline")] + both, taken[Step(number, "proposed")] + both)
        for number in range(len(prompts))
        for both in [taken[Step(number, "both")]]
    ]


def replay(prompts: Sequence[Prompt], design: Design, trials: Sequence[Sequence[Trial]]) -> Decision:
    """The decision that these trials gave: each prompt's, in the order of its steps. A missing trial is unjudged."""
    experiment, left = Experiment(prompts, design), [iter(each) for each in trials]
    while steps := experiment.next_round():
        experiment.record(next(left[step.prompt], Trial()) for step in steps)
    return experiment.decision
