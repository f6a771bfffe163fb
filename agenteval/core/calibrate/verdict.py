"""What a judge's answers on labelled items add up to, and whether that meets a threshold."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from agenteval.core.acceptance.verdict import Confidence, Measurability
from agenteval.core.result import Case
from agenteval.core.stats.agreement import Pair, cells_of, grouped_kappa, kappa
from agenteval.core.stats.intervals import Estimate, grouped_rate

Label = Literal["met", "unmet", "measurable", "weak", "vague"]
Standing = Literal["kept", "missed", "unsettled"]

SCORED: tuple[Label, ...] = ("met", "unmet")
SPECS: tuple[Label, ...] = ("measurable", "weak", "vague")

_MISTAKES: dict[Label, str] = {
    "met": "FALSE_FAIL",
    "unmet": "FALSE_PASS",
    "measurable": "FALSE_BLOCK",
    "weak": "FALSE_BLOCK",
    "vague": "MISSED_BLOCK",
}


class CalibrationCase(Case):
    """One judge on one item. `pass` means that it agreed with the label. Only thresholds gate."""

    gates: bool = False
    item: str = ""
    judge: str = ""
    label: Label = "met"
    group: str = ""
    category: str | None = None
    criterion: str | None = None
    measurability: Measurability | None = None
    confidence: Confidence | None = None
    votes: dict[str, int] | None = None

    @property
    def judged(self) -> bool:
        return self.status in ("pass", "fail")


def verdict(label: Label, *, let_through: bool) -> str:
    """AGREE, or the judge's mistake. It lets an item through by scoring it as met, or by not blocking a spec."""
    return "AGREE" if let_through == (label not in ("unmet", "vague")) else _MISTAKES[label]


def share(
    label: str, cases: Iterable[CalibrationCase], counts: Callable[[CalibrationCase], bool]
) -> Estimate:
    groups = defaultdict(list)
    for case in cases:
        groups[case.group].append(counts(case))
    return grouped_rate(label, [(sum(group), len(group)) for group in groups.values()])


@dataclass(frozen=True)
class Measure:
    """A figure over the items that carry one of `labels`."""

    title: str
    labels: tuple[Label, ...]
    kind: Literal["agreement", "mistakes", "kappa"]

    def is_known(self, cases: Sequence[CalibrationCase]) -> bool:
        """Whether at least half of the figure's items were judged. Fewer are not a fair sample."""
        judged = [case.judged for case in cases if case.label in self.labels]
        return any(judged) and sum(judged) * 2 >= len(judged)

    def estimate(self, cases: Sequence[CalibrationCase]) -> Estimate:
        """Over the items that were judged."""
        judged = [case for case in cases if case.label in self.labels and case.judged]
        if self.kind == "kappa":
            return grouped_kappa(self.title, [_pair(case, case.status == "pass") for case in judged])
        counted = "pass" if self.kind == "agreement" else "fail"
        return share(self.title, judged, lambda case: case.status == counted)

    def assuming(self, cases: Sequence[CalibrationCase], *, right: bool) -> float | None:
        """The figure, had the judge been right, or wrong, on every item that it did not judge."""
        mine = [case for case in cases if case.label in self.labels]
        agreed = [case.status == "pass" if case.judged else right for case in mine]
        if self.kind == "kappa":
            return kappa(cells_of(map(_pair, mine, agreed)))
        return agreed.count(self.kind == "agreement") / len(mine) if mine else None

    def meets(self, value: float | None, limit: float) -> bool:
        return value is not None and (value <= limit if self.kind == "mistakes" else value >= limit)


ACCURACY = Measure("Accuracy", SCORED, "agreement")
FALSE_PASSES = Measure("False passes", ("unmet",), "mistakes")
FALSE_FAILS = Measure("False fails", ("met",), "mistakes")
KAPPA = Measure("Cohen's kappa", SCORED, "kappa")
FALSE_BLOCKS = Measure("False blocks", ("measurable", "weak"), "mistakes")
MISSED_BLOCKS = Measure("Missed blocks", ("vague",), "mistakes")

MEASURES = (ACCURACY, FALSE_PASSES, FALSE_FAILS, KAPPA, FALSE_BLOCKS, MISSED_BLOCKS)
THRESHOLDS = {
    "min-accuracy": ACCURACY,
    "max-false-pass": FALSE_PASSES,
    "max-false-fail": FALSE_FAILS,
    "min-kappa": KAPPA,
    "max-false-block": FALSE_BLOCKS,
}


def standing(measure: Measure, limit: float, cases: Sequence[CalibrationCase]) -> Standing:
    """An unjudged item neither helps a threshold pass nor makes it fail."""
    if measure.meets(measure.assuming(cases, right=False), limit):
        return "kept"
    return "unsettled" if measure.meets(measure.assuming(cases, right=True), limit) else "missed"


def _pair(case: CalibrationCase, agreed: bool) -> Pair:
    return case.group, case.label == "met", (case.label == "met") == agreed
