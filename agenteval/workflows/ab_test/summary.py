"""What the cases of an A/B run add up to."""

from collections.abc import Mapping, Sequence
from typing import Any

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.result import Summary, Table, tally

ONE_TRIAL = (
    "One trial shows little: with 17 criteria that each hold 95% of the time, a model fails against itself "
    "about half the time. Use --trials 10 before acting on a verdict."
)


def summarize(cases: Sequence[AbTestCase], params: Mapping[str, Any]) -> Summary:
    rows = [_row(case) for case in cases if not case.exempt]
    table = Table(title="Summary", columns=["Skill/Agent", "Downgrade", "GREEN", "RED", "Verdict"], rows=rows)
    trials = params.get("trials", 1)
    note = ONE_TRIAL
    if trials > 1:
        note = (
            f"Each model ran {trials} trials a case, since one shows little. GREEN counts the criteria met in most "
            "of them, and RED the indicators triggered more often than by the baseline."
        )
    exempt = len(cases) - len(rows)
    headline = tally([case for case in cases if not case.exempt]) + (f", {exempt} exempted" if exempt else "")
    has_verdict = any(case.verdict for case in cases)
    return Summary(headline=headline, tables=[table] if rows else [], notes=[note] if has_verdict else [])


def _row(case: AbTestCase) -> list[str]:
    if not case.baseline or not case.proposed:
        return [case.id, "", "", "", "SKIPPED"]
    models = f"{case.baseline.label}->{case.proposed.label}"
    if not case.verdict:
        return [case.id, models, "", "", "SKIPPED" if case.status == "skipped" else "NOT JUDGED"]
    before, after = case.baseline.judged, case.proposed.judged
    met = [each.proposed * 2 > after for each in case.criteria if not each.red]
    new = sum(each.proposed * before < each.baseline * after for each in case.criteria if each.red)
    return [case.id, models, f"{sum(met)}/{len(met)}", f"{new} new", case.verdict]
