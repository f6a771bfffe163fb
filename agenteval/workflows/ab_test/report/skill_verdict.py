"""The verdict on a skill or agent, from the decision and the cases that it rests on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.ab_test.design import Decision, Design
from agenteval.core.ab_test.outputs import was_stopped
from agenteval.core.ab_test.skill import CriterionTotal, SkillVerdict
from agenteval.core.ab_test.standing import STATUS, row_of
from agenteval.core.ab_test.usage_change import usage_changes
from agenteval.core.escape import one_line
from agenteval.core.gate import Row
from agenteval.core.result import Finding
from agenteval.core.stats.intervals import Estimate, grouped_rate
from agenteval.core.usage import plural
from agenteval.workflows.ab_test.report.figures import measured
from agenteval.workflows.ab_test.report.skill_words import skill_message, skill_notes
from agenteval.workflows.ab_test.report.totals import moved, rows_of, totals
from agenteval.workflows.ab_test.report.wording import quoted, why_unjudged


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
        stopped = any(map(was_stopped, case.outputs_of(case.proposed)))
        blamed = decision.verdict == "FAIL" and (worse or stopped)
        case.status = "pass" if decision.verdict == "PASS" else "fail" if blamed else "inconclusive"
        case.message = f"Worse here: {quoted(worse)}." if worse else "No criterion is worse here."


def unjudged_skill(first: AbTestCase) -> SkillVerdict:
    """What is known of a skill before its cases run."""
    name, kind = first.skill or "", first.subject_kind or "skill"
    return SkillVerdict(
        id=f"{name} (added cases)" if first.added else name,
        name=name,
        accept_names=[name],
        kind=kind,
        status="error",
        file=first.subject_file,
        diff=first.diff,
    )


def skill_verdict(
    cases: Sequence[AbTestCase],
    decision: Decision | None,
    design: Design,
    params: Mapping[str, Any],
    *,
    whole: bool,
) -> SkillVerdict:
    """The verdict on the skill that these cases test.

    `decision` is None if nothing was compared. `whole` is False if some of the skill's tests need --allow-commands.
    """
    skill, compared = unjudged_skill(cases[0]), [case for case in cases if case.baseline]
    skill.cases, skill.trials = [case.id for case in cases], max(case.trials for case in compared or cases)
    skill.baseline = _side([(case, case.baseline) for case in compared])
    skill.proposed = _side([(case, case.proposed) for case in compared or cases])
    unjudged = [case for case in cases if case.status == "error"]
    skill.error_kind = next((kind for case in unjudged for kind in case.error_kinds), None)
    if decision:
        skill.row = row_of(decision, compared, is_edit=params["comparison"] == "against")
        if not whole and skill.row is Row.NO_WORSE:
            skill.row = Row.INCONCLUSIVE
        _fill_in(skill, compared, decision, design)
        skill.message = skill_message(skill, compared, decision, design, params)
        skill.notes += skill_notes(skill, compared, decision, design, params)
        if not whole and decision.verdict == "PASS":
            skill.message = "The tests that ran are no worse, but the rest need --allow-commands."
        # Cases that the change adds can fail it. Whether it was tested is for the merge base's cases to say.
        if (cases[0].added or not whole) and skill.row in (Row.UNTESTED, Row.INCONCLUSIVE):
            skill.row = Row.NO_WORSE
        if skill.verdict != decision.verdict:
            for case in compared:
                case.status = "inconclusive"
    elif not unjudged:
        skill.status, skill.gates = "skipped", False
        skill.message = (
            "It has only a trigger set, which is reported: with no skill there is nothing to compare."
        )
    if unjudged and skill.status != "fail" and not (decision and decision.verdict is None):
        skill.status, skill.row, skill.message = "error", None, unjudged[0].message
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
    assert skill.row
    skill.status, skill.reason, skill.rounds = STATUS[skill.row], decision.reason, decision.rounds
    if decision.verdict is None:
        return
    untested = decision.verdict == "PASS" and skill.row is not Row.NO_WORSE
    skill.verdict = "INCONCLUSIVE" if untested else decision.verdict
    skill.difference, skill.p_value = decision.difference, decision.p_value
    skill.missable_rate = decision.missable_rate
    skill.estimates += [_as_shown(decision.difference)] if decision.difference else []
    skill.usage_change = usage_changes(cases) if design.always_both else []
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
    skill.worse = _worth_showing(moved(rows, 1), decided=skill.status == "fail" or skill.trials == 1)
    skill.findings = [_finding(each) for each in skill.worse]


def _as_shown(difference: Estimate) -> Estimate:
    """After very few trials the interval spans every possible value, and says nothing."""
    is_empty = (difference.low, difference.high) == (-1, 1)
    return difference.model_copy(update={"low": None, "high": None}) if is_empty else difference


def _worth_showing(moves: list[CriterionTotal], *, decided: bool) -> list[CriterionTotal]:
    """A move of one output in a prompt is noise, unless such moves are what `decided` the verdict."""
    return [each for each in moves if decided or abs(each.drop) > len(each.cases)]


def _finding(worse: CriterionTotal) -> Finding:
    before, after = worse.counts
    quotes = " ".join(f'{each.label}: "{one_line(each.quote, 120)}".' for each in worse.examples)
    return Finding(
        target=one_line(worse.text, 200),
        message=f"{worse.word.capitalize()} in {before}, then in {after}. {quotes} {worse.examples[1].reason}",
        file=worse.file,
        line=worse.line,
    )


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
