"""A skill's verdict in words: what was found, what it rests on, and what it could have missed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.design import Decision, Design
from agenteval.core.ab_test.outputs import is_broken
from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.ab_test.standing import lacking_tools, only_tied
from agenteval.core.errors import first_few
from agenteval.core.gate import Row
from agenteval.core.transcript import why_lacking
from agenteval.core.usage import plural
from agenteval.workflows.ab_test.report.wording import at_the_cap, chance, left_open, quoted, stopped_counts


def skill_message(
    skill: SkillVerdict,
    cases: Sequence[AbTestCase],
    decision: Decision,
    design: Design,
    params: Mapping[str, Any],
) -> str:
    if decision.verdict is None:
        cause = next(case.message for case in cases if case.status == "error")
        if skill.row is Row.STOPS_CASES:
            return f"The edit names a model that does not exist. {cause}"
        often = decision.reason == "often-stopped" and skill.trials > 1
        return f"Both sides are often cut off or refused. {cause}" if often else cause
    if skill.status != "fail" and (tools := lacking_tools(cases)):
        return f"{skill.name} is untested: it {why_lacking(tools)}"
    if skill.row is Row.UNTESTED and only_tied(cases):
        files = sorted({name for case in cases for name in case.side_files})
        return (
            f"The edit to {first_few(files, 3)} is untested: no trial of {skill.name} read it. "
            f"`agenteval draft {skill.name} --against {params.get('against')}` drafts a case that needs it."
        )
    usage = ", ".join(each.text for each in skill.usage_change) if skill.kind == "instructions" else ""
    return _finding(skill, cases, decision, design, params) + (f" Change in {usage}." if usage else "")


def _finding(
    skill: SkillVerdict,
    cases: Sequence[AbTestCase],
    decision: Decision,
    design: Design,
    params: Mapping[str, Any],
) -> str:
    assert skill.baseline and skill.proposed
    noun = "instruction file" if skill.kind == "instructions" else skill.kind
    old, new = {
        "against": (f"its version at {params.get('against')}", f"The {noun}"),
        "without": (f"having no {noun}", f"The {noun}"),
    }.get(params["comparison"], (skill.baseline.label, skill.proposed.label))
    even = design.trials or all(case.trials == skill.trials for case in cases)
    over = f"{'' if even else 'up to '}{plural(skill.trials, 'trial')} of {plural(len(cases), 'prompt')}"
    tested = f"({chance(skill.p_value)}, {over})" if skill.trials > 1 else f"({over})"
    if decision.verdict == "FAIL":
        if not skill.worse and (stopped := stopped_counts(cases)):
            return f"{new} does worse than {old} {tested}: it was {stopped}"
        worst = f", most of all on {quoted([skill.worse[0].text])}" if skill.worse else ""
        return f"{new} does worse than {old} {tested}{worst}."
    if decision.reason == "better":
        return f"{new} does better than {old} {tested}."
    if decision.verdict == "PASS" and design.trials == 1:
        return f"{new} did no worse than {old} {tested}."
    if decision.verdict == "PASS":
        return f"{new} is at most {design.margin:g} points below {old}, with 95% confidence ({over})."
    why = left_open(decision, cases, old, design.margin, helps=design.goal == "helps")
    if skill.row is Row.UNTESTED:
        return f"The edit to {skill.name} is untested: {why}."
    return f"In {over}, {why}." if decision.reason == "no-effect" else f"Not settled in {over}: {why}."


def skill_notes(
    skill: SkillVerdict,
    cases: Sequence[AbTestCase],
    decision: Decision,
    design: Design,
    params: Mapping[str, Any],
) -> Iterator[str]:
    assert skill.baseline and skill.proposed
    outputs = [output for case in cases for output in case.outputs]
    if skill.verdict == "PASS":
        in_one = f", or {decision.missable_in_one_prompt:.0%} within one prompt" if len(cases) > 1 else ""
        yield (
            f"This PASS speaks only of {'this prompt' if len(cases) == 1 else f'these {len(cases)} prompts'}. "
            f"It could have missed wholly bad outputs at a rate of up to {skill.missable_rate:.0%}{in_one}."
        )
    if skill.verdict and design.trials is None:
        ties = sum(output.tie for case in cases for output in case.outputs_of(case.proposed))
        stored = sum(output.reused for output in outputs if output.model)
        parts = [
            plural(sum(bool(output.model) for output in outputs), "subject run"),
            plural(skill.rounds, "round"),
        ]
        parts += [f"{stored} from the store"] * bool(stored) + [f"{plural(ties, 'tie')}"] * bool(ties)
        idle = not any(case.outputs_of(case.baseline) for case in cases)
        yield (
            f"It took {', '.join(parts)}."
            + " The old version did not run, as the new one missed nothing." * idle
        )
    if skill.usage_change and skill.kind != "instructions":
        yield f"Change in {', '.join(each.text for each in skill.usage_change)}."
    if skill.verdict == "INCONCLUSIVE" and design.trials is None:
        yield from at_the_cap(skill.trials)
    if skill.verdict and (skill.worse or skill.verdict != "FAIL") and (stopped := stopped_counts(cases)):
        yield f"{skill.proposed.label} was {stopped}"
    if skill.verdict and (broken := sum(map(is_broken, outputs))):
        yield f"{plural(broken, 'output')} could not be judged. It still fails if those outputs count in its favour."
    served = skill.baseline.answered_by
    if params["comparison"] == "models" and served and served == skill.proposed.answered_by:
        yield f"Both sides were answered by {', '.join(served)}, so this compares a model with itself."
    if skill.met_by_neither:
        texts = quoted(each.text for each in skill.met_by_neither)
        where = first_few(
            list(dict.fromkeys(name for each in skill.met_by_neither for name in each.cases)), 3
        )
        yield f"In {where}, neither side ever got {texts} right. Check the wording against {skill.name}."
    if skill.met_without_skill:
        texts = quoted(each.text for each in skill.met_without_skill)
        yield f"These criteria also pass without {skill.name}, so they do not test it: {texts}."
    for each in skill.with_only:
        yield f"Not in the score, since it needs {skill.name}: {quoted([each.text])}, {each.word} in {each.counts[1]}."
