"""What the cases of an A/B run add up to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.on_demand import only
from agenteval.core.result import Case, RunResult, Summary, Table, tally
from agenteval.core.usage import plural

ONE_TRIAL = (
    "One trial shows little: with 17 criteria that each hold 95% of the time, a model fails against itself "
    "about half the time. Use --trials auto before acting on a verdict."
)


def summarize(cases: Sequence[AbTestCase], params: Mapping[str, Any]) -> Summary:
    if "comparison" in params:
        return _of_skills([], cases, params, str)
    rows = [_row(case) for case in cases if not case.exempt]
    table = Table(title="Summary", columns=["Skill/Agent", "Downgrade", "GREEN", "RED", "Verdict"], rows=rows)
    trials = params.get("trials", 1)
    note = ONE_TRIAL
    if trials != 1:
        how_many = "until its case was settled" if trials == "auto" else f"{trials} trials a case"
        note = (
            f"Each model ran {how_many}, since one trial shows little. GREEN counts the criteria met in most "
            "trials, and RED the indicators triggered more often than by the baseline."
        )
    exempt = len(cases) - len(rows)
    headline = tally(only(cases, lambda case: not case.exempt)) + (f", {exempt} exempted" if exempt else "")
    has_verdict = any(case.verdict for case in cases)
    return Summary(headline=headline, tables=[table] if rows else [], notes=[note] if has_verdict else [])


def summarize_skills(result: RunResult[AbTestCase]) -> Summary:
    skills = [each for each in result.skills if isinstance(each, SkillVerdict)]
    return _of_skills(skills, result.cases, result.params, result.verdict_word)


def _of_skills(
    skills: Sequence[SkillVerdict],
    cases: Sequence[AbTestCase],
    params: Mapping[str, Any],
    word: Callable[[Case], str],
) -> Summary:
    decided = [skill for skill in skills if skill.gates]
    skipped = sum(case.status == "skipped" and not case.exempt for case in cases)
    parts = [
        tally(decided) if decided else "No verdict",
        f"{plural(len(skills) - len(decided), 'trigger set')} reported" if len(skills) > len(decided) else "",
        f"{plural(skipped, 'case')} skipped" if skipped else "",
    ]
    rows = [
        [
            skill.id,
            str(len(skill.cases)),
            str(skill.trials),
            skill.estimates[0].text if skill.difference else "",
            word(skill)
            if skill.verdict
            else {"error": "NOT JUDGED", "fail": "CANNOT RUN"}.get(skill.status, "REPORTED"),
        ]
        for skill in skills
    ]
    table = Table(
        title="Summary", columns=["Skill/Agent", "Prompts", "Trials", "Difference", "Verdict"], rows=rows
    )
    return Summary(
        headline=", ".join(filter(None, parts)),
        tables=[table] if len(rows) > 1 else [],
        notes=[ONE_TRIAL] if decided and params["trials"] == 1 else [],
    )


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
