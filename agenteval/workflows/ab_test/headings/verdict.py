"""The verdict on a case that compares the two models of its heading."""

from agenteval.core.ab_test import verdict as ab_verdict
from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import Decision, Design
from agenteval.core.ab_test.standing import STATUS, lacking_tools, row_of
from agenteval.core.stats.difference import Sample, difference, share
from agenteval.core.stats.intervals import Estimate
from agenteval.core.transcript import why_lacking
from agenteval.workflows.ab_test.headings.explanation import Judged, explain


def decide_case(case: AbTestCase, decision: Decision, design: Design, spent: float | None) -> None:
    """Fill in a case's verdict, figures and words. `spent` covers all its calls."""
    assert case.baseline and case.proposed
    base, new = (
        [tuple(score.good for score in output.scores) for output in case.outputs_of(side) if output.scores]
        for side in (case.baseline, case.proposed)
    )
    greens, margin = sum(not each.red for each in case.criteria), design.margin
    case.verdict, case.p_value, case.difference = decision.verdict, decision.p_value, decision.difference
    case.row = row_of(decision, [case], is_edit=False)
    case.status = STATUS[case.row]
    if lacking := lacking_tools([case]):
        case.verdict = "INCONCLUSIVE" if case.verdict == "PASS" else case.verdict
    if case.verdict and new:
        case.missable_rate = ab_verdict.missable_rate(len(new))
    if case.verdict and min(len(base), len(new)) > 1:
        samples = Sample.of(base), Sample.of(new)
        value, low, high = difference(*samples)
        case.difference = case.difference or Estimate(
            label="Difference", value=value, low=low, high=high, scale="difference"
        )
        labels = (f"{side.label}, criteria right" for side in (case.baseline, case.proposed))
        case.estimates = [*map(share, labels, samples), case.difference]
    unsettled = (
        case.verdict == "INCONCLUSIVE" and design.trials and min(len(base), len(new)) == case.trials > 1
    )
    if unsettled and (needed := ab_verdict.trials_to_settle(base, new, greens, margin)):
        case.more_trials = needed - case.trials
        case.more_trials_cost_usd = None if spent is None else spent / case.trials * case.more_trials
    explain(Judged(case, case.baseline, case.proposed, base, new, greens, margin, decision))
    if lacking and case.verdict == "INCONCLUSIVE":
        case.message = f"It {why_lacking(lacking)}"
