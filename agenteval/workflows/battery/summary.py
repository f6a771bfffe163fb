"""What the cases add up to: the measures beside the baseline's, then categories, cost and latency."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from agenteval.core.battery.grading import BatteryCase, GradedTrial
from agenteval.core.battery.metrics import MEASURES, Graded, lift, measured, missed_thresholds
from agenteval.core.result import Summary, Table, tally
from agenteval.core.stats.intervals import Estimate, grouped_rate
from agenteval.core.usage import dollars, plural, total_cost


def summarize(cases: Sequence[BatteryCase], params: Mapping[str, Any]) -> Summary:
    driver, count = params["driver"], params["trials"]
    # A case that was cut short holds no trials, and must still be counted.
    ours = [(case.expected, case.trials or [GradedTrial()] * count) for case in cases if case.expected]
    who = " on ".join(filter(None, [params.get("agent"), params.get("model") or driver]))
    summary = Summary(
        headline=f"{who}: {tally(cases, passed='right', failed='wrong')}",
        breaches=missed_thresholds(params["thresholds"], ours),
    )
    if any(trial.verdict for _, trials in ours for trial in trials):
        summary.estimates = [measured(measure, ours) for measure in MEASURES.values()]
        summary.tables = [
            _against_baseline(cases, ours, is_baseline=driver == "baseline"),
            _after_reconcile(ours),
            _categories(cases, count),
            _spending(cases),
        ]
        summary.notes = _notes(cases, ours, params)
    return summary


def _against_baseline(cases: Sequence[BatteryCase], ours: Sequence[Graded], *, is_baseline: bool) -> Table:
    theirs = [(case.expected, [case.baseline]) for case in cases if case.expected and case.baseline]
    rows = []
    for measure in MEASURES.values():
        mine, base = measured(measure, ours), measured(measure, theirs)
        gain = "n/a" if _unjudged([*ours, *theirs]) else "none" if is_baseline else _short(lift(mine, base))
        rows.append([measure.label, _short(mine), _short(base), gain])
    columns = ["Measure (95% interval)", "Investigator", "Baseline", "Lift"]
    return Table(title="Against the baseline", columns=columns, rows=rows)


def _after_reconcile(ours: Sequence[Graded]) -> Table:
    trials = [trial for _, each in ours for trial in each]
    rows = [
        [
            f"Outcome {name}",
            str(sum(t.said == name for t in trials)),
            str(sum(t.allowed == name for t in trials)),
        ]
        for name in ("proposed", "conflicted", "insufficient_evidence")
    ]
    for measure in (MEASURES["minPrecision"], MEASURES["minCorrectDeclines"]):
        rows.append(
            [measure.label, *(_short(measured(measure, ours, reconciled=on)) for on in (False, True))]
        )
    return Table(
        title="Said and allowed", columns=["Figure", "The investigator said", "Reconcile allowed"], rows=rows
    )


def _categories(cases: Sequence[BatteryCase], count: int) -> Table:
    groups = defaultdict(list)
    for case in cases:
        groups[case.category].append(case)
    rows = [
        [
            name,
            _short(
                grouped_rate(name, [(sum(trial.passed for trial in case.trials), count) for case in members])
            ),
            f"{sum(bool(case.baseline and case.baseline.passed) for case in members)}/{len(members)}",
        ]
        for name, members in sorted(groups.items())
    ]
    return Table(title="By category", columns=["Category", "Right", "Baseline"], rows=rows)


def _spending(cases: Sequence[BatteryCase]) -> Table:
    """The investigator's alone: the judge's calls are in the run's usage."""
    trials = [trial for case in cases for trial in case.trials]
    costs = [trial.cost_usd or 0.0 for trial in trials]
    known = total_cost(trial.cost_usd for trial in trials) is not None
    rows = [
        [name, *(show(figure(values)) for figure in (median, max, sum))]
        for name, values, show in (
            ("Cost", costs, lambda cost: dollars(cost if known else None)),
            ("Seconds", [trial.seconds for trial in trials], "{:,.2f}".format),
            ("Steps", [float(trial.steps) for trial in trials], "{:,g}".format),
            ("Refused calls", [float(trial.refusals) for trial in trials], "{:,g}".format),
        )
    ]
    return Table(
        title="Cost and latency", columns=["Per investigation", "Median", "Most", "Total"], rows=rows
    )


def _notes(cases: Sequence[BatteryCase], ours: Sequence[Graded], params: Mapping[str, Any]) -> list[str]:
    trials, notes = [trial for _, each in ours for trial in each], []
    if unjudged := _unjudged(ours):
        notes.append(
            f"{unjudged} of {plural(len(trials), 'investigation')} could not be judged. They stay in the "
            "denominators, so the rates may be too low and no lift is given."
        )
    if silent := sum(trial.verdict == "NO_ANSWER" for trial in trials):
        notes.append(f"{plural(silent, 'investigation')} ended with no answer, which counts as wrong.")
    said = {trial.said == "proposed" for trial in trials if trial.said}
    if len(said) == 1 and len({expected == "proposed" for expected, _ in ours}) > 1:
        notes.append(
            "It never declined, whatever the evidence."
            if said == {True}
            else "It never proposed anything, so its correct declines show no judgment."
        )
    unplanted = [trial for expected, each in ours if expected != "conflicted" for trial in each]
    if alarms := sum(trial.said == "conflicted" for trial in unplanted):
        notes.append(
            f"It reported a conflict in {alarms} of the {plural(len(unplanted), 'investigation')} that had none. "
            "Read its conflict recall beside that."
        )
    if flaky := [case.id for case in cases if case.flaky]:
        notes.append(f"Flaky, being right in some trials and wrong in others: {', '.join(flaky)}.")
    if params["trials"] > 1:
        notes.append(
            "The intervals allow for a case's trials being alike: repeats do not count as new cases."
        )
    elif params["driver"] not in ("baseline", "scripted"):
        notes.append("One trial a case cannot show which results are luck. --trials 5 marks the flaky cases.")
    if any(case.baseline and not case.baseline.verdict for case in cases) and not unjudged:
        notes.append("A proposal of the baseline could not be judged, so no lift is given.")
    if not params["checkMeaning"] and (grounded := sum(trial.verdict == "GROUNDED" for trial in trials)):
        notes.append(
            f"No judge read the {plural(grounded, 'grounded proposal')}: code checked the citations, values and "
            "forbidden patterns. --check-meaning has a judge read the wording too."
        )
    if params["driver"] == "command":
        notes.append("The command was not sandboxed. These figures hold only if it did not read the labels.")
    if "model" in params["labelledBy"]:
        notes.append("The cases are model-labelled.")
    return notes


def _unjudged(graded: Sequence[Graded]) -> int:
    return sum(trial.verdict is None for _, trials in graded for trial in trials)


def _short(estimate: Estimate) -> str:
    return estimate.text.replace("95% interval ", "")
