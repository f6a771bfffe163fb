"""The figures for each judge, the judges side by side, and the thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agenteval.core.calibrate.verdict import (
    ACCURACY,
    MEASURES,
    SCORED,
    THRESHOLDS,
    CalibrationCase,
    share,
    standing,
)
from agenteval.core.on_demand import grouped_by
from agenteval.core.result import Summary, Table, tally
from agenteval.core.stats.agreement import grouped_gain
from agenteval.core.stats.intervals import Estimate
from agenteval.core.usage import Usage, dollars, plural

Cases = Sequence[CalibrationCase]


def summarize(cases: Cases, params: Mapping[str, Any]) -> Summary:
    by_judge = grouped_by(cases, lambda case: case.judge)
    judges = {judge: by_judge.get(judge, ()) for judge in params["judges"]}
    judges = {judge: own for judge, own in judges.items() if own}  # a shard may lack one
    figures = {judge: _figures(own) for judge, own in judges.items()}
    summary = Summary(headline=tally(cases, passed="judgments agree with the labels", failed="do not"))
    if not judges:
        return summary
    first, *others = judges
    for judge, estimates in figures.items():
        suffix = f" ({judge})" if others else ""
        summary.estimates += [each.model_copy(update={"label": each.label + suffix}) for each in estimates]
    summary.estimates += [
        _gain(judges[first], judges[judge])
        for judge in others
        if ACCURACY.is_known(judges[first]) and ACCURACY.is_known(judges[judge])
    ]
    if others:
        summary.tables.append(_side_by_side(judges, figures))
    if any(case.category for case in cases):
        summary.tables.append(_by_category(cases, judges))
    summary.notes += _notes(cases, params)
    for judge, own in judges.items():
        _apply_thresholds(summary, judge, own, params["thresholds"])
    return summary


def _figures(cases: Cases) -> list[Estimate]:
    labels = {case.label for case in cases}
    figures = [
        measure.estimate(cases) if measure.is_known(cases) else Estimate(label=measure.title, value=None)
        for measure in MEASURES
        if labels.intersection(measure.labels)
    ]
    figures.append(share("Not judged", cases, lambda case: not case.judged))
    if voted := [case for case in cases if case.votes]:
        figures.append(share("Split votes", voted, lambda case: len(case.votes or ()) > 1))
    return figures


def _gain(first: Cases, other: Cases) -> Estimate:
    """Paired, on the items that both judged."""
    right = {case.item: case.status == "pass" for case in first if case.judged and case.label in SCORED}
    both = [case for case in other if case.judged and case.item in right]
    pairs = [(case.group, right[case.item], case.status == "pass") for case in both]
    return grouped_gain(f"Accuracy of {other[0].judge} against {first[0].judge}", pairs)


def _side_by_side(judges: Mapping[str, Cases], figures: Mapping[str, Sequence[Estimate]]) -> Table:
    cells: dict[str, dict[str, str]] = {}
    for judge, estimates in figures.items():
        for estimate in estimates:
            cells.setdefault(estimate.label, {})[judge] = estimate.model_copy(update={"low": None}).text
    usages = {judge: Usage.total(case.usage for case in own) for judge, own in judges.items()}
    cells["Calls"] = {judge: f"{usage.calls:,}" for judge, usage in usages.items()}
    if any(usage.cached_judgments for usage in usages.values()):
        cells["From the cache"] = {judge: f"{usage.cached_judgments:,}" for judge, usage in usages.items()}
    cells["Cost"] = {judge: dollars(usage.cost_usd) for judge, usage in usages.items()}
    rows = [[name, *(row.get(judge, "n/a") for judge in judges)] for name, row in cells.items()]
    return Table(title="Side by side", columns=["Figure", *judges], rows=rows)


def _by_category(cases: Cases, judges: Mapping[str, Cases]) -> Table:
    rows = [
        [
            category or "(none)",
            *(
                tally([case for case in own if case.category == category], passed="agree", failed="do not")
                for own in judges.values()
            ),
        ]
        for category in dict.fromkeys(case.category for case in cases)
    ]
    return Table(title="By category", columns=["Category", *judges], rows=rows)


def _notes(cases: Cases, params: Mapping[str, Any]) -> Iterator[str]:
    items, groups = len({case.item for case in cases}), len({case.group for case in cases})
    source = params["labels"] or "the bundled, model-labelled set"
    tagged = f" tagged {' or '.join(tags)}" if (tags := params.get("tags")) else ""
    yield f"{plural(items, 'item')}{tagged} in {plural(groups, 'group')}, from {source}."
    scores = [(case, score) for case in cases for output in case.outputs for score in output.scores]
    if by_code := len({case.item for case, score in scores if score.decided_by == "code"}):
        yield f"Code scored {plural(by_code, 'item')} without a call, as it would in any run."
    if ambiguous := sum(score.result == "ambiguous" for _, score in scores):
        yield f"{plural(ambiguous, 'score was', 'scores were')} ambiguous, which counts as unmet."
    if any(not case.judged for case in cases):
        yield "Items that were not judged are left out of the other figures. A figure missing most of its items is n/a."
    if not params["thresholds"]:
        yield "No threshold is set, so disagreement does not fail this run."


def _apply_thresholds(summary: Summary, judge: str, cases: Cases, limits: Mapping[str, float]) -> None:
    for flag, limit in limits.items():
        measure = THRESHOLDS[flag]
        if not any(case.label in measure.labels for case in cases):
            continue  # a shard that holds no such item
        figure = measure.estimate(cases)
        said, threshold = f"{measure.title} of {judge}: {figure.text}", f"--{flag} {limit:g}"
        found = standing(measure, limit, cases)
        if found == "missed":
            summary.breaches.append(f"{said} misses {threshold}.")
        elif found == "unsettled":
            summary.notes.append(f"Whether {judge} meets {threshold} turns on items that were not judged.")
        elif measure.meets(figure.low, limit) and measure.meets(figure.high, limit):
            summary.notes.append(f"{judge} meets {threshold}.")
        else:
            summary.notes.append(
                f"{judge} meets {threshold}, but its interval does not: more items would tell."
            )
