"""The search for the hunks behind a FAIL, in which a criterion fell from 95% to 20% in two prompts."""

from dataclasses import dataclass

from agenteval.core.ab_test.bisect import Fallen, Search
from tests.simulation.table import Row, Table

COLUMNS = {"Right": ".1%", "Wrong": ".1%", "Culprit ruled out": ".1%", "Runs": ".1f", "Rounds": ".1f"}
OUTPUTS = 7  # of each side of each prompt, from the comparison that failed


@dataclass(frozen=True)
class Edit:
    """With `apart`, each culprit breaks one prompt. Otherwise any of them breaks both."""

    hunks: int
    culprits: int = 1
    apart: bool = False
    broken: float = 0.2

    def __call__(self, rng):
        culprits = rng.sample(range(self.hunks), self.culprits)

        def output(prompt, reverted):
            mended = set([culprits[prompt]] if self.apart else culprits) <= set(reverted)
            return (rng.random() < (0.95 if mended else self.broken),)

        fallen = [
            Fallen(*([output(each, side) for _ in range(OUTPUTS)] for side in (culprits, ())))
            for each in (0, 1)
        ]
        search = Search(self.hunks, fallen)
        while probes := search.next_round():
            search.record([output(probe.prompt, probe.reverted) for probe in probes])
        finding = search.finding
        return {
            "Right": set(finding.culprits) == set(culprits),
            "Wrong": not set(finding.culprits) <= set(culprits),
            "Culprit ruled out": bool(set(finding.ruled_out) & set(culprits)),
            "Runs": finding.runs,
            "Rounds": finding.rounds,
        }


WRONG = {"Wrong": 0.05}
TABLE = Table(
    "--bisect",
    COLUMNS,
    [
        Row("8 hunks, one culprit", Edit(8), 500, {"Right": 0.9}, WRONG | {"Runs": 40}),
        Row("32 hunks, one culprit", Edit(32), 100, {"Right": 0.9}, WRONG),
        Row("8 hunks, two culprits", Edit(8, 2), 200, {"Right": 0.8}, WRONG),
        Row("8 hunks, two culprits of one prompt each", Edit(8, 2, apart=True), 200, {"Right": 0.8}, WRONG),
        Row("32 hunks, two culprits", Edit(32, 2), 60, {}, WRONG),
        Row("8 hunks, three culprits", Edit(8, 3), 60, {}, WRONG),
        Row("8 hunks, one culprit, a fall to 50%", Edit(8, broken=0.5), 200, {}, WRONG),
    ],
)
