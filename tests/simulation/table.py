"""A table of simulated rows, each with its targets."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    """`run(rng)` gives one run's figures by column. `least` and `most` bound their means."""

    title: str
    run: Callable
    runs: int
    least: dict = field(default_factory=dict)
    most: dict = field(default_factory=dict)

    def means(self, scale=1.0):
        rng, runs, totals = random.Random(self.title), max(1, round(self.runs * scale)), Counter()
        for _ in range(runs):
            totals.update(self.run(rng))
        return {column: total / runs for column, total in totals.items()} | {"Simulated": runs}

    def missed(self, means):
        under = [(key, "under", bound) for key, bound in self.least.items() if means[key] < bound]
        over = [(key, "over", bound) for key, bound in self.most.items() if means[key] > bound]
        return [f"{self.title}: {key} is {means[key]:.3f}, {way} {bound}" for key, way, bound in under + over]


@dataclass(frozen=True)
class Table:
    """`columns` gives each column's format."""

    title: str
    columns: dict
    rows: list

    def head(self):
        names = [*self.columns, "Simulated"]
        return f"\n{self.title}\n\n| | {' | '.join(names)} |\n|---|{'--:|' * len(names)}"

    def line(self, row, means):
        cells = (format(means[column], form) for column, form in self.columns.items())
        return f"| {row.title} | {' | '.join(cells)} | {means['Simulated']:,} |"
