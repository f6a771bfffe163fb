"""Comparisons, driven through `Experiment` as the commands drive it."""

from dataclasses import dataclass, replace
from functools import partial

from agenteval.core.ab_test.design import Design, Prompt, Trial
from agenteval.core.ab_test.experiment import Experiment
from tests.simulation import noise
from tests.simulation.table import Row, Table

COLUMNS = {"PASS": ".1%", "FAIL": ".1%", "Blocked": ".1%", "Runs a prompt": ".1f", "Rounds": ".1f"}
STORED = 4  # results of each prompt
AGAINST, HEADING, HELPS = Design(), Design(needs_every_green=True), Design("helps")


@dataclass(frozen=True)
class Comparison:
    """`before` and `edit` change the baseline's and the proposed side's outputs, and `stored` the stored ones."""

    skill: object
    prompts: int
    edit: object = noise.nothing
    design: Design = AGAINST
    stored: object = None
    before: object = noise.nothing
    reds: int = 0
    ties: float = 0  # the share of trials that never read the changed side file

    def __call__(self, rng):
        skill = self.skill(rng, self.prompts)
        before, after = self.before(rng, skill), self.edit(rng, skill)
        earlier = self.stored and self.stored(rng, skill)
        prompts = [
            Prompt(
                [f"{number}.{index}" for index in range(len(each.rates))],
                [False] * (len(each.rates) - self.reds) + [True] * self.reds,
                stored_baseline=[earlier(number, each.draw(rng)) for _ in range(STORED)] if earlier else (),
            )
            for number, each in enumerate(skill)
        ]
        experiment, runs = Experiment(prompts, self.design), 0
        while steps := experiment.next_round():
            runs += sum(1 + (step.sides == "both") for step in steps)
            experiment.record(
                Trial(tie=True)
                if self.ties and rng.random() < self.ties
                else Trial(
                    None if step.sides == "proposed" else before(step.prompt, skill[step.prompt].draw(rng)),
                    None if step.sides == "baseline" else after(step.prompt, skill[step.prompt].draw(rng)),
                )
                for step in steps
            )
        decision = experiment.decision
        return {
            "PASS": decision.verdict == "PASS",
            "FAIL": decision.verdict == "FAIL",
            "Blocked": decision.reason in ("worse", "worse-at-cap", "often-stopped"),
            "Runs a prompt": runs / self.prompts,
            "Rounds": decision.rounds,
        }


def ten_of(comparison):
    """One run of ten such comparisons: it is blocked if any is, and waits for the slowest."""
    comparison = replace(comparison, design=replace(comparison.design, verdicts=10))

    def run(rng):
        found = [comparison(rng) for _ in range(10)]
        mean = {column: sum(each[column] for each in found) / 10 for column in ("PASS", "Runs a prompt")}
        return mean | {
            column: max(each[column] for each in found) for column in ("FAIL", "Blocked", "Rounds")
        }

    return run


def against(name, skill, prompts):
    """The edits of one kind of skill, with no stored baseline and with one."""
    costs = {6: (8.5, 4.7), 20: (7.0, 4.0)}[prompts] if name == "judged" else (99, 99)
    runs, cold = (600 if prompts == 6 else 250), Comparison(skill, prompts)
    for comparison, suffix, cost in zip(
        (cold, replace(cold, stored=noise.nothing)), ("", ", stored"), costs, strict=True
    ):
        for title, edit, count, least, most in (
            (
                "changes nothing",
                noise.nothing,
                runs,
                {"PASS": 0.95},
                {"Blocked": 0.05, "Runs a prompt": cost},
            ),
            ("is junk", noise.junk, runs // 3, {"FAIL": 0.99}, {}),
            ("costs 10 points", noise.lowered(10), runs, {}, {"PASS": 0.05}),
            ("one criterion to 20%", noise.collapse, runs * 2, {"FAIL": 0.85}, {}),
        ):
            yield Row(f"{name}: {title}{suffix}", replace(comparison, edit=edit), count, least, most)


def hard_cases(name, skill):
    six, few_blocks, lower = Comparison(skill, 6), {"Blocked": 0.05}, noise.lowered(15)
    yield Row(f"{name}: ten unchanged skills", ten_of(six), 150, {"PASS": 0.95}, few_blocks)
    yield Row(
        f"{name}: ten unchanged skills of one prompt", ten_of(Comparison(skill, 1)), 200, {}, few_blocks
    )
    yield Row(
        f"{name}: unchanged, a flawless stored baseline",
        replace(six, stored=noise.flawless),
        300,
        {},
        few_blocks,
    )
    drifted = replace(six, stored=noise.nothing, before=lower, edit=lower)
    yield Row(f"{name}: unchanged, the model 15 points worse since", drifted, 300, {}, few_blocks)
    yield Row(
        f"{name}: one output in six is junk",
        replace(six, edit=noise.sometimes_junk(1 / 6)),
        400,
        {"Blocked": 0.9},
    )


def other_designs(skill):
    six, stray, lower = Comparison(skill, 6), noise.sometimes_stopped(0.02), noise.lowered(20)
    wrong = {"Blocked": 0.05}
    yield Row(
        "2% of both sides' outputs are cut off",
        replace(six, before=stray, edit=stray),
        300,
        {"PASS": 0.95},
        wrong,
    )
    yield Row(
        "a third of the new outputs are cut off",
        replace(six, edit=noise.sometimes_stopped(1 / 3)),
        300,
        {"FAIL": 0.9},
    )
    for flag, design in (("--batch", Design(few_rounds=True)), ("--models", Design(always_both=True))):
        each = replace(six, design=design)
        yield Row(f"{flag}: changes nothing", each, 300, {"PASS": 0.95}, wrong)
        yield Row(f"{flag}: costs 10 points", replace(each, edit=noise.lowered(10)), 300, {}, {"PASS": 0.05})
        yield Row(f"{flag}: one criterion to 20%", replace(each, edit=noise.collapse), 300, {"FAIL": 0.85})
    side_file = replace(six, design=Design(side_file=True), ties=0.5)
    yield Row("a side file read half the time: changes nothing", side_file, 300, {"PASS": 0.95}, wrong)
    yield Row(
        "a side file read half the time: costs 20 points when read",
        replace(side_file, edit=lower),
        300,
        {},
        {"PASS": 0.05},
    )
    queries = Comparison(lambda rng, prompts: [noise.Rates((0.9,))] * prompts, 20)
    yield Row("20 prompts of one criterion at 90%: changes nothing", queries, 200, {"PASS": 0.9}, wrong)
    yield Row(
        "20 prompts of one criterion at 90%: costs 10 points",
        replace(queries, edit=noise.lowered(10)),
        200,
        {},
        {"PASS": 0.05},
    )
    helps = replace(six, design=HELPS)
    yield Row("--without: adds nothing", helps, 300, {}, {"PASS": 0.05, "FAIL": 0.05})
    yield Row("--without: adds 20 points", replace(helps, before=lower), 300, {"PASS": 0.95})
    yield Row("--without: costs 20 points", replace(helps, edit=lower), 300, {"FAIL": 0.95})


def headings():
    case = Comparison(lambda rng, prompts: [noise.Rates((0.95,) * 17)], 1, design=HEADING, reds=9)
    for trials in (None, 1, 10):
        each, name = replace(case, design=replace(HEADING, trials=trials)), f"--trials {trials or 'auto'}"
        for title, edit, least, most in (
            ("equal models", noise.nothing, {"PASS": 0.8 if trials else 0.95}, {"FAIL": 0.05}),
            ("one criterion to 20%", noise.collapse, {"FAIL": 0.9}, {}),
            ("10 points worse", noise.lowered(10), {}, {"PASS": 0.05}),
        ):
            yield Row(
                f"{name}: {title}", replace(each, edit=edit), 600, *(() if trials == 1 else (least, most))
            )
    yield Row("--trials auto: ten cases on equal models", ten_of(case), 150, {"PASS": 0.95}, {"FAIL": 0.05})


def tables(data=None):
    """`data` is the path of real outputs, which then stand in for the fitted judged noise."""
    judged = partial(noise.recorded, data) if data else noise.judged
    skills = {"even": noise.even, "judged": judged, "agentic": noise.agentic}
    for prompts in (6, 20):
        rows = [row for name, skill in skills.items() for row in against(name, skill, prompts)]
        yield Table(f"--against, {prompts} prompts", COLUMNS, rows)
    yield Table(
        "--against, hard cases", COLUMNS, [row for each in skills.items() for row in hard_cases(*each)]
    )
    yield Table("Other designs, on 6 judged prompts unless stated", COLUMNS, list(other_designs(judged)))
    yield Table("One heading case of 17 criteria", COLUMNS, list(headings()))
