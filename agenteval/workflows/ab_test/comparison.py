"""From scored outputs to a case's verdict and figures."""

from statistics import median

from agenteval.core.ab_test import verdict as ab_verdict
from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.result import Output, Status
from agenteval.core.stats.difference import Sample, difference, share
from agenteval.core.stats.intervals import Estimate
from agenteval.core.stats.permutation import Outcomes
from agenteval.core.usage import total_cost
from agenteval.workflows.ab_test.explanation import Comparison, explain

_STATUS: dict[str | None, Status] = {
    "PASS": "pass",
    "FAIL": "fail",
    "INCONCLUSIVE": "inconclusive",
    None: "error",
}


def compare(planned: AbTestCase, outputs: list[Output], margin: float, spent: float | None) -> AbTestCase:
    """`outputs` alternate between the baseline and the proposed model. `spent` covers all their calls."""
    case = planned.model_copy(deep=True)
    assert case.baseline and case.proposed
    case.outputs = outputs
    baseline, proposed = _measure(case.baseline, outputs[0::2]), _measure(case.proposed, outputs[1::2])
    base, new = ab_verdict.judged(baseline), ab_verdict.judged(proposed)
    greens = sum(not criterion.red for criterion in case.criteria)
    for index, criterion in enumerate(case.criteria):
        criterion.baseline, criterion.proposed = (sum(row[index] for row in rows) for rows in (base, new))

    case.verdict = ab_verdict.verdict(baseline, proposed, greens, margin)
    case.status = _STATUS[case.verdict]

    if base and new:
        case.met_by_neither = [each.id for each in case.criteria if not each.baseline and not each.proposed]
    if case.verdict:
        case.missable_rate = ab_verdict.missable_rate(len(new))
    if case.verdict and case.trials > 1:
        case.p_value = ab_verdict.p_value_at_best(baseline, proposed)
    if case.verdict and min(len(base), len(new)) > 1:
        samples = Sample.of(base), Sample.of(new)
        value, low, high = difference(*samples)
        case.difference = Estimate(label="Difference", value=value, low=low, high=high, scale="difference")
        labels = (f"{side.label}, criteria right" for side in (case.baseline, case.proposed))
        case.estimates = [*map(share, labels, samples), case.difference]
    unsettled = case.verdict == "INCONCLUSIVE" and case.trials > 1
    if unsettled and (needed := ab_verdict.trials_to_settle(base, new, greens, margin)):
        case.more_trials = needed - case.trials
        case.more_trials_cost_usd = None if spent is None else spent / case.trials * case.more_trials
    if case.baseline.cost_usd_per_call is not None and case.proposed.cost_usd_per_call is not None:
        saving = case.baseline.cost_usd_per_call - case.proposed.cost_usd_per_call
        case.saving_per_thousand_usd = round(saving * 1000, 6)
    explain(Comparison(case, case.baseline, case.proposed, base, new, greens, margin))
    return case


def _measure(side: SideFigures, outputs: list[Output]) -> list[Outcomes | None]:
    """Fill in one model's figures, and return each output's outcomes."""
    answered = [output for output in outputs if output.model is not None]
    side.answered_by = sorted({output.model for output in answered if output.model})
    side.judged = sum(bool(output.scores) for output in outputs)
    if answered:
        cost = total_cost(output.cost_usd for output in answered)
        side.cost_usd_per_call = None if cost is None else cost / len(answered)
        side.seconds_per_call = round(median(output.seconds or 0.0 for output in answered), 3)
    return [tuple(score.good for score in output.scores) or None for output in outputs]
