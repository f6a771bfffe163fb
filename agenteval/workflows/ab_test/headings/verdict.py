"""The verdict on a case that compares the two models of its heading."""

from agenteval.core.ab_test import verdict as ab_verdict
from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.sequential import Decision
from agenteval.core.stats.difference import Sample, difference, share
from agenteval.core.stats.intervals import Estimate
from agenteval.workflows.ab_test.headings.explanation import Judged, explain
from agenteval.workflows.ab_test.report.figures import STATUS, as_prompt


def decide_case(case: AbTestCase, decision: Decision | None, margin: float, spent: float | None) -> None:
    """`decision` is where `--trials auto` stopped; fixed trials have none. `spent` covers all the case's calls."""
    assert case.baseline and case.proposed
    prompt = as_prompt(case)
    base, new = ab_verdict.judged(prompt.baseline), ab_verdict.judged(prompt.proposed)
    greens = prompt.red.count(False)
    if decision:
        case.verdict, case.p_value, case.difference = decision.verdict, decision.p_value, decision.difference
    else:
        case.verdict = ab_verdict.verdict(prompt.baseline, prompt.proposed, greens, margin)
    case.status = STATUS[case.verdict]
    if case.verdict:
        case.missable_rate = ab_verdict.missable_rate(len(new))
    if case.verdict and case.trials > 1 and not decision:
        case.p_value = ab_verdict.p_value_at_best(prompt.baseline, prompt.proposed)
    if case.verdict and min(len(base), len(new)) > 1:
        samples = Sample.of(base), Sample.of(new)
        value, low, high = difference(*samples)
        case.difference = case.difference or Estimate(
            label="Difference", value=value, low=low, high=high, scale="difference"
        )
        labels = (f"{side.label}, criteria right" for side in (case.baseline, case.proposed))
        case.estimates = [*map(share, labels, samples), case.difference]
    unsettled = case.verdict == "INCONCLUSIVE" and case.trials > 1 and not decision
    if unsettled and (needed := ab_verdict.trials_to_settle(base, new, greens, margin)):
        case.more_trials = needed - case.trials
        case.more_trials_cost_usd = None if spent is None else spent / case.trials * case.more_trials
    explain(Judged(case, case.baseline, case.proposed, base, new, greens, margin, decision))
