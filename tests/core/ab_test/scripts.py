"""Scripted comparisons. An output is a mark for each criterion; ? is unjudged, ! cut off or refused, and = a tie."""

from collections import Counter
from itertools import cycle

from agenteval.core.ab_test.design import STOPPED, Design, Prompt, Trial
from agenteval.core.ab_test.experiment import Experiment

ALL, NONE = "++++++", "------"


def result(marks):
    return {"?": None, "=": None, "!": STOPPED}.get(marks, tuple(mark == "+" for mark in marks))


def results(text):
    return [result(each) for each in text.split()]


def once(first, then=ALL):
    return " ".join([first, *[then] * 200])


def prompt(number=0, size=6, old="", new="", weights=(), alike=False):
    """Of six criteria or more, the last is RED."""
    texts = [f"{'' if alike else number}.{index}" for index in range(size)]
    return Prompt(texts, [False] * (size - 1) + [size >= 6], weights, results(old), results(new))


class Run:
    """A comparison run to its end. Each side repeats its outputs in turn; with `others`, only in the first prompt.

    `rounds` counts each round's steps: "18p, 3b 2x" is 18 of the proposed side, then 3 of the baseline and 2 pairs.
    """

    def __init__(self, baseline, proposed, design=None, prompts=6, others=None, **stored):
        size = max(6 if baseline in "?!=" else 1, *map(len, baseline.split()))
        self.design = design or Design()
        self.prompts = [prompt(number, size, **stored) for number in range(prompts)]
        scripts = [
            [cycle((others if others and number else side).split()) for side in (baseline, proposed)]
            for number in range(prompts)
        ]
        experiment, rounds, self.trials = Experiment(self.prompts, self.design), [], [[] for _ in scripts]
        while steps := experiment.next_round():
            trials = []
            for step in steps:
                before = "?" if step.sides == "proposed" else next(scripts[step.prompt][0])
                after = "?" if step.sides == "baseline" else next(scripts[step.prompt][1])
                trials.append(Trial(result(before), result(after), after == "="))
                self.trials[step.prompt].append(trials[-1])
            experiment.record(trials)
            counts = Counter({"both": "x"}.get(step.sides, step.sides[0]) for step in steps)
            rounds.append(" ".join(f"{counts[each]}{each}" for each in "pbx" if counts[each]))
        self.decision, self.rounds = experiment.decision, ", ".join(rounds)
        self.reason = self.decision.reason
