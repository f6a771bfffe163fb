"""From a case's scored outputs to its counts and figures."""

from collections.abc import Sequence
from statistics import mean, median

from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.result import Output
from agenteval.core.usage import total_cost


def count(case: AbTestCase, outputs: list[Output]) -> None:
    """Give a case its outputs, each side's figures, and how often each side got each criterion right."""
    case.outputs = outputs
    case.trials = max(len(case.outputs_of(side)) for side in (case.baseline, case.proposed))
    case.evidence_files.sort()
    before, after = case.outputs_of(case.baseline), case.outputs_of(case.proposed)
    case.baseline = case.baseline and measured(case.baseline, before)
    case.proposed = case.proposed and measured(case.proposed, after)
    for index, criterion in enumerate(case.criteria):
        criterion.baseline, criterion.proposed = (
            sum(output.scores[index].good for output in outputs if output.scores)
            for outputs in (before, after)
        )
    if not (case.baseline and case.proposed):
        return
    if case.baseline.judged and case.proposed.judged:
        case.met_by_neither = [each.id for each in case.criteria if not each.baseline and not each.proposed]
    if case.baseline.cost_usd_per_call is not None and case.proposed.cost_usd_per_call is not None:
        saving = case.baseline.cost_usd_per_call - case.proposed.cost_usd_per_call
        case.saving_per_thousand_usd = round(saving * 1000, 6)


def measured(side: SideFigures, outputs: Sequence[Output]) -> SideFigures:
    answered = [output for output in outputs if output.model is not None]
    figures = SideFigures(
        label=side.label,
        model=side.model,
        answered_by=sorted({output.model for output in answered if output.model}),
        judged=sum(bool(output.scores) for output in outputs),
    )
    if answered:
        cost = total_cost(output.cost_usd for output in answered)
        figures.cost_usd_per_call = None if cost is None else cost / len(answered)
        times = [output.seconds for output in answered if output.seconds]  # a batch times no reply
        figures.seconds_per_call = round(median(times), 3) if times else None
        figures.steps_per_call = round(
            mean(each.transcript.steps if each.transcript else 1 for each in answered), 1
        )
        figures.input_tokens_per_call = round(mean(output.input_tokens or 0 for output in answered))
        figures.output_tokens_per_call = round(mean(output.output_tokens or 0 for output in answered))
    return figures
