"""Simulated skills. A skill is a list of prompts, and each prompt draws the outcomes of one output."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from agenteval.core.ab_test.design import STOPPED


@dataclass(frozen=True)
class Rates:
    """Criteria that hold at these rates. In a share `together` of outputs, one draw settles them all."""

    rates: tuple
    together: float = 0.0

    def draw(self, rng):
        if self.together and rng.random() < self.together:
            shared = rng.random()
            return [shared < rate for rate in self.rates]
        random = rng.random
        return [random() < rate for rate in self.rates]


class Pool:
    """Outputs that are drawn whole."""

    def __init__(self, outputs):
        self.outputs, self.rates = outputs, [fmean(column) for column in zip(*outputs, strict=True)]

    def draw(self, rng):
        return list(rng.choice(self.outputs))


def even(rng, prompts):
    return [Rates((0.95,) * 6)] * prompts


def judged(rng, prompts):
    """Fitted to repeated runs of one prose skill: its sizes of rubric, its rates, and their correlation."""
    sizes = rng.choices((8, 9, 10, 11), (21, 8, 4, 4), k=prompts)
    return [Rates(tuple(rng.betavariate(0.77, 0.14) for _ in range(size)), 0.09) for size in sizes]


def recorded(path, rng, prompts):
    """Real outputs. Each line of the file is a prompt: {"with_skill": ["0110", ...]}, a digit for each criterion."""
    return rng.sample(_pools(path), prompts)


@cache
def _pools(path):
    prompts = (json.loads(line)["with_skill"] for line in Path(path).read_text().splitlines())
    return [Pool([[digit == "1" for digit in output] for output in outputs]) for outputs in prompts]


def agentic(rng, prompts):
    """Five tests, which mostly always or never pass. In one prompt of four, three of them fall together."""

    def prompt():
        usual = [True, *(rng.random() > 0.18 for _ in range(4))]
        passes = rng.randint(3, 8) if rng.random() < 0.25 else 10
        return Pool([usual] * passes + [[*usual[:2], False, False, False]] * (10 - passes))

    return [prompt() for _ in range(prompts)]


# An edit takes a skill, and gives a function that changes an output of the prompt with a given index.


def nothing(rng, skill):
    return lambda number, output: output


def _keeping(rng, share):
    return lambda number, output: [good and rng.random() < share for good in output]


def junk(rng, skill):
    return _keeping(rng, 0.3)


def lowered(points):
    def edit(rng, skill):
        return _keeping(rng, 1 - points / 100 / fmean(rate for prompt in skill for rate in prompt.rates))

    return edit


def collapse(rng, skill):
    """The most reliable criterion of the first prompt falls to 20%."""
    index = skill[0].rates.index(max(skill[0].rates))

    def change(number, output):
        if number == 0:
            output[index] = rng.random() < 0.2
        return output

    return change


def sometimes_junk(share):
    return lambda rng, skill: lambda number, output: [False] * len(output) if rng.random() < share else output


def sometimes_stopped(share):
    return lambda rng, skill: lambda number, output: STOPPED if rng.random() < share else output


def flawless(rng, skill):
    return lambda number, output: [True] * len(output)
