"""`--trials auto`: a skill's verdict from all its prompts, and one case's."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from agenteval.core.ab_test.sequential import Design, Prompt, decide

EVEN = ((0.95,) * 6,) * 6
UNEVEN = ((0.95, 0.95, 0.95, 0.95, 0.7, 0.3),) * 6
ONE_CASE = ((0.95,) * 17,)
HEADING = Design(needs_every_green=True)


def lowered(skill, points):
    return tuple(tuple(max(0, rate - points / 100) for rate in prompt) for prompt in skill)


def collapsed(skill, prompts):
    return tuple((0.2, *rates[1:]) if number < prompts else rates for number, rates in enumerate(skill))


def junk(skill):
    return tuple((0.05,) * len(prompt) for prompt in skill)


@dataclass(frozen=True)
class Row:
    """`least` and `most` bound the verdicts' shares, and the mean of "trials". `together` ties an output's criteria."""

    title: str
    baseline: tuple
    proposed: tuple
    least: dict = field(default_factory=dict)
    most: dict = field(default_factory=dict)
    design: Design = field(default_factory=Design)
    together: float = 0.0


def edits(skill):
    return [
        Row("changes nothing", skill, skill, {"PASS": 0.9}, {"FAIL": 0.05, "trials": 5}),
        Row("is junk", skill, junk(skill), {"FAIL": 0.99}, {"trials": 2.05}),
        Row("costs 10 points everywhere", skill, lowered(skill, 10), {}, {"PASS": 0.05, "trials": 6}),
        Row(
            "drops one criterion to 20% in two prompts",
            skill,
            collapsed(skill, 2),
            {"FAIL": 0.9},
            {"trials": 7},
        ),
        Row("the same, in one prompt", skill, collapsed(skill, 1), {"FAIL": 0.8}, {"trials": 8}),
    ]


def errors_only(rows):
    """Noisier criteria take more trials, but must give no more wrong verdicts."""
    return [replace(row, most={key: row.most[key] for key in row.most if key != "trials"}) for row in rows]


HELPS = Design("helps")
TABLES = {
    "A skill of 6 prompts with 6 criteria, each holding 95% of the time": edits(EVEN),
    "The same, with one criterion of each prompt at 70% and one at 30%": errors_only(edits(UNEVEN)),
    "The first skill, when in half its outputs the criteria stand or fall together": [
        replace(row, together=0.5, least={}) for row in errors_only(edits(EVEN))
    ],
    "One case of 17 criteria, on two models": [
        Row("identical", ONE_CASE, ONE_CASE, {"PASS": 0.95}, {"trials": 8}, HEADING),
        Row(
            "one criterion falls to 20%",
            ONE_CASE,
            collapsed(ONE_CASE, 1),
            {"FAIL": 0.95},
            {"trials": 8},
            HEADING,
        ),
        Row(
            "10 points worse on every criterion", ONE_CASE, lowered(ONE_CASE, 10), {}, {"PASS": 0.05}, HEADING
        ),
    ],
    "The first skill against no skill": [
        Row("adds nothing", EVEN, EVEN, {}, {"PASS": 0.05, "FAIL": 0.05}, HELPS),
        Row("adds 20 points", lowered(EVEN, 20), EVEN, {"PASS": 0.95}, {}, HELPS),
        Row("costs 20 points", EVEN, lowered(EVEN, 20), {"FAIL": 0.95}, {}, HELPS),
    ],
}
TENS = {
    "skills": edits(EVEN)[0],
    "uneven skills": edits(UNEVEN)[0],
    "cases": Row("", ONE_CASE, ONE_CASE, design=HEADING),
}


def output(rng, rates, together):
    shared = rng.random() if together and rng.random() < together else None
    return tuple((rng.random() if shared is None else shared) < rate for rate in rates)


def run(rng, row):
    """The verdict, and the trials that each side of each prompt took. No two criteria share their words."""
    prompts = [
        Prompt([], [], [f"{number}.{index}" for index in range(len(rates))], [False] * len(rates))
        for number, rates in enumerate(row.baseline)
    ]
    while (decision := decide(prompts, row.design)).more:
        for prompt, before, after in zip(prompts, row.baseline, row.proposed, strict=True):
            prompt.baseline.extend(output(rng, before, row.together) for _ in range(decision.more))
            prompt.proposed.extend(output(rng, after, row.together) for _ in range(decision.more))
    return decision.verdict, len(prompts[0].proposed)


def simulate(row, runs):
    rng = random.Random(f"{row.baseline} {row.proposed} {row.together}")
    verdicts, trials = zip(*(run(rng, row) for _ in range(runs)), strict=True)
    counts = Counter(verdicts)
    return {
        **{word: counts[word] / runs for word in ("PASS", "INCONCLUSIVE", "FAIL")},
        "trials": sum(trials) / runs,
    }


def any_false_fail(row, runs):
    """The share of runs, each of ten unchanged subjects, in which one or more FAIL."""
    rng, row = random.Random(str(row.baseline)), replace(row, design=replace(row.design, verdicts=10))
    return sum(any(run(rng, row)[0] == "FAIL" for _ in range(10)) for _ in range(runs)) / runs


def missed_targets(row, found):
    return [
        *(
            f"{row.title}: {key} is {found[key]:.3f}, under {x}"
            for key, x in row.least.items()
            if found[key] < x
        ),
        *(
            f"{row.title}: {key} is {found[key]:.3f}, over {x}"
            for key, x in row.most.items()
            if found[key] > x
        ),
    ]


def report(runs):
    """Print the tables, and return the targets that were missed."""
    missed = []
    for title, rows in TABLES.items():
        print(f"\n{title}; {runs:,} runs a row.\n")
        print("| The proposed side | PASS | INCONCLUSIVE | FAIL | Mean trials |\n|---|--:|--:|--:|--:|")
        for row in rows:
            found = simulate(row, runs)
            *shares, trials = found.values()
            print(
                f"| {row.title} | {' | '.join(f'{each:.1%}' for each in shares)} | {trials:.1f} |", flush=True
            )
            missed += missed_targets(row, found)
    print(f"\n| Ten unchanged | Any false FAIL, in {runs // 2:,} runs |\n|---|--:|")
    for title, row in TENS.items():
        share = any_false_fail(row, runs // 2)
        print(f"| {title} | {share:.1%} |", flush=True)
        missed += [f"ten unchanged {title}: a false FAIL in {share:.1%} of runs"] * (share > 0.05)
    return missed
