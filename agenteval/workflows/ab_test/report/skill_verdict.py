"""The verdict on a skill or agent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.ab_test.sequential import Decision, Design
from agenteval.core.ab_test.skill import CriterionTotal, SkillVerdict
from agenteval.core.ab_test.verdict import missable_rate
from agenteval.core.errors import first_few
from agenteval.core.escape import one_line
from agenteval.core.result import Finding
from agenteval.core.stats.intervals import Estimate, grouped_rate
from agenteval.core.usage import plural
from agenteval.workflows.ab_test.options import design_of
from agenteval.workflows.ab_test.report.figures import STATUS, measured
from agenteval.workflows.ab_test.report.totals import moved, rows_of, totals
from agenteval.workflows.ab_test.report.wording import at_the_cap, chance, left_open, quoted, why_unjudged


def describe_prompt(case: AbTestCase, decision: Decision | None) -> None:
    """Give one of a skill's cases its status and message. With no `decision`, it is only reported."""
    rows = [row for row in rows_of([case]) if not row.criterion.with_only]
    worse = [each.text for each in moved(rows, 1)]
    if any(output.error for output in case.outputs) and not (decision and decision.verdict):
        case.status, case.message = "error", why_unjudged(case)
    elif decision is None:
        right = case.criteria[0].proposed
        case.status = "pass" if right * 2 > case.trials else "fail"
        case.message = f"The choice was right in {right} of {plural(case.trials, 'trial')}."
    else:
        blamed = decision.verdict == "FAIL" and worse
        case.status = "pass" if decision.verdict == "PASS" else "fail" if blamed else "inconclusive"
        case.message = f"Worse here: {quoted(worse)}." if worse else "No criterion is worse here."


def unjudged_skill(first: AbTestCase) -> SkillVerdict:
    """What is known of a skill before its cases run."""
    name, kind = first.skill or "", first.subject_kind or "skill"
    return SkillVerdict(
        id=name, name=name, kind=kind, status="error", file=first.subject_file, diff=first.diff
    )


def skill_verdict(
    cases: Sequence[AbTestCase], decision: Decision | None, params: Mapping[str, Any]
) -> SkillVerdict:
    """With no `decision`, nothing was compared."""
    skill, compared = unjudged_skill(cases[0]), [case for case in cases if case.baseline]
    skill.cases, skill.trials = [case.id for case in cases], max(case.trials for case in compared or cases)
    unjudged = [case.message for case in cases if case.status == "error"]
    skill.baseline = _side([(case, case.baseline) for case in compared])
    skill.proposed = _side([(case, case.proposed) for case in compared or cases])
    if decision:
        design = design_of(params)
        _fill_in(skill, compared, decision, design)
        skill.message = (
            _message(skill, compared, decision, design, params) if decision.verdict else unjudged[0]
        )
        skill.notes += _notes(skill, compared, design, params)
    elif unjudged:
        skill.message = unjudged[0]
    else:
        skill.status, skill.gates = "skipped", False
        skill.message = (
            "It has only a trigger set, which is reported: with no skill there is nothing to compare."
        )
    _add_triggers(skill, [case for case in cases if case.should_trigger is not None])
    skill.notes += dict.fromkeys(note for case in cases for note in case.notes)
    return skill


def _side(parts: Sequence[tuple[AbTestCase, SideFigures | None]]) -> SideFigures | None:
    sides = [side for _, side in parts if side]
    if not sides:
        return None
    whole = SideFigures(label=sides[0].label, model=", ".join(dict.fromkeys(side.model for side in sides)))
    return measured(whole, [output for case, side in parts for output in case.outputs_of(side)])


def _fill_in(skill: SkillVerdict, cases: Sequence[AbTestCase], decision: Decision, design: Design) -> None:
    assert skill.baseline and skill.proposed
    skill.verdict, skill.status = decision.verdict, STATUS[decision.verdict]
    if decision.verdict is None:
        return
    skill.difference, skill.p_value = decision.difference, decision.p_value
    skill.missable_rate = missable_rate(skill.proposed.judged)
    skill.estimates += [_as_shown(decision.difference)] if decision.difference else []
    everything = rows_of(cases)
    rows = [row for row in everything if not row.criterion.with_only]
    skill.with_only = totals(everything, lambda row: row.criterion.with_only)
    skill.met_by_neither = totals(
        rows, lambda row: row.criterion.id in row.case.met_by_neither and row.case.should_trigger is None
    )
    if design.goal == "helps":
        skill.better = _worth_showing(moved(rows, -1), decided=skill.verdict == "PASS" or skill.trials == 1)
        skill.met_without_skill = totals(
            rows, lambda row: not row.criterion.red and 0 < row.before == row.criterion.baseline
        )
    skill.worse = _worth_showing(moved(rows, 1), decided=skill.verdict == "FAIL" or skill.trials == 1)
    skill.findings = [_finding(each) for each in skill.worse]


def _as_shown(difference: Estimate) -> Estimate:
    """After very few trials the interval spans every possible value, and says nothing."""
    is_empty = (difference.low, difference.high) == (-1, 1)
    return difference.model_copy(update={"low": None, "high": None}) if is_empty else difference


def _worth_showing(moves: list[CriterionTotal], *, decided: bool) -> list[CriterionTotal]:
    """A move of one output in a prompt is noise, unless such moves are what `decided` the verdict."""
    return [each for each in moves if decided or abs(each.baseline - each.proposed) > len(each.cases)]


def _finding(worse: CriterionTotal) -> Finding:
    before, after = worse.counts
    quotes = " ".join(f'{each.label}: "{one_line(each.quote, 120)}".' for each in worse.examples)
    return Finding(
        target=one_line(worse.text, 200),
        message=f"{worse.word.capitalize()} in {before}, then in {after}. {quotes} {worse.examples[1].reason}",
        file=worse.file,
        line=worse.line,
    )


def _message(
    skill: SkillVerdict,
    cases: Sequence[AbTestCase],
    decision: Decision,
    design: Design,
    params: Mapping[str, Any],
) -> str:
    assert skill.baseline and skill.proposed
    old, new = {
        "against": (f"its version at {params.get('against')}", f"The {skill.kind}"),
        "without": (f"having no {skill.kind}", f"The {skill.kind}"),
    }.get(params["comparison"], (skill.baseline.label, skill.proposed.label))
    over = f"{plural(skill.trials, 'trial')} of {plural(len(cases), 'prompt')}"
    tested = f"({chance(skill.p_value)}, {over})" if skill.trials > 1 else f"({over})"
    if decision.verdict == "FAIL":
        worst = f", most of all on {quoted([skill.worse[0].text])}" if skill.worse else ""
        return f"{new} does worse than {old} {tested}{worst}."
    if decision.reason == "better":
        return f"{new} does better than {old} {tested}."
    if decision.verdict == "PASS" and skill.trials == 1:
        return f"{new} did no worse than {old} {tested}."
    if decision.verdict == "PASS":
        return f"{new} is at most {design.margin:g} points below {old}, with 95% confidence ({over})."
    why = left_open(decision, cases, old, design.margin, helps=design.goal == "helps")
    return f"In {over}, {why}." if decision.reason == "no-effect" else f"Not settled in {over}: {why}."


def _notes(
    skill: SkillVerdict, cases: Sequence[AbTestCase], design: Design, params: Mapping[str, Any]
) -> Iterator[str]:
    assert skill.baseline and skill.proposed
    if skill.verdict == "PASS":
        in_one = f", or {missable_rate(skill.trials):.0%} within one prompt" if len(cases) > 1 else ""
        yield (
            f"This PASS speaks only of {'this prompt' if len(cases) == 1 else f'these {len(cases)} prompts'}. "
            f"It could have missed wholly bad outputs at a rate of up to {skill.missable_rate:.0%}{in_one}."
        )
    if skill.verdict == "INCONCLUSIVE" and design.trials is None:
        yield from at_the_cap(skill.trials)
    if skill.verdict and (broken := sum(not output.scores for case in cases for output in case.outputs)):
        yield f"{plural(broken, 'output')} could not be judged. The FAIL holds even with each counted against it."
    if (
        params["comparison"] == "models"
        and (served := skill.baseline.answered_by)
        and served == skill.proposed.answered_by
    ):
        yield f"Both sides were answered by {', '.join(served)}, so this compares a model with itself."
    if skill.met_by_neither:
        texts = quoted(each.text for each in skill.met_by_neither)
        where = first_few(
            list(dict.fromkeys(name for each in skill.met_by_neither for name in each.cases)), 3
        )
        yield f"In {where}, neither side ever got {texts} right. Check the wording against the {skill.kind}."
    if skill.met_without_skill:
        texts = quoted(each.text for each in skill.met_without_skill)
        yield f"Met in every trial with no {skill.kind} at all, and so no test of it: {texts}."
    for each in skill.with_only:
        shown = f"{quoted([each.text])}, {each.word} in {each.counts[1]}"
        yield f"Not in the score, since it needs the {skill.kind}: {shown}."


def _add_triggers(skill: SkillVerdict, cases: Sequence[AbTestCase]) -> None:
    """The rates of missed and of false triggers, and the queries that went wrong in most trials."""
    for should, title, queries in (
        (True, "Missed triggers", skill.missed_triggers),
        (False, "False triggers", skill.false_triggers),
    ):
        wrong: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for case in (case for case in cases if case.should_trigger is should):
            counts = case.criteria[0]
            for side, right in ((case.baseline, counts.baseline), (case.proposed, counts.proposed)):
                if side and side.judged:
                    wrong[side.label].append((side.judged - right, side.judged))
            if case.proposed and case.proposed.judged and counts.proposed * 2 <= case.proposed.judged:
                queries.append(case.prompt)
        skill.estimates += [
            grouped_rate(f"{title}, {label}" if len(wrong) > 1 else title, groups)
            for label, groups in wrong.items()
        ]
        if queries:
            skill.notes.append(f"{title}: {quoted(queries)}.")
