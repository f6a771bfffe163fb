"""The evidence for a skill's verdict, on a screen. The report has all of it."""

from collections.abc import Sequence

from agenteval.core.ab_test.skill import CriterionTotal, SkillVerdict
from agenteval.core.errors import first_few, location
from agenteval.core.escape import one_line
from agenteval.reports.console import Screen

MOST_CRITERIA = 4
MOST_DIFF_LINES = 16


def show_skill(skill: SkillVerdict, out: Screen) -> None:
    _show_criteria("Worse:", "red", skill.worse, out)
    if skill.status != "pass" and skill.diff:
        lines = skill.diff.split("\n")
        out.line(("The change:", "bold"), indent=2)
        out.block("\n".join(lines[:MOST_DIFF_LINES]), indent=4)
        if len(lines) > MOST_DIFF_LINES:
            out.line((f"... {len(lines) - MOST_DIFF_LINES} more lines are in the report.", "dim"), indent=4)
    _show_criteria("Better:", "green", skill.better, out)
    for estimate in skill.estimates:
        out.line(f"{estimate.label}: {estimate.text}", indent=2)
    for label, model, steps, tokens_in, tokens_out, time, cost in skill.sides.rows:
        used = f"steps {steps}, tokens {tokens_in} in and {tokens_out} out, {time}, cost {cost}"
        out.line((f"{label}, an output: {model}, {used}", "dim"), indent=2)
    for note in skill.notes:
        out.line((note, "dim"), indent=2)


def _show_criteria(title: str, colour: str, totals: Sequence[CriterionTotal], out: Screen) -> None:
    for total in totals[:MOST_CRITERIA]:
        before, after = total.counts
        place = f"({first_few(total.cases, 2)}; {location(total.file, total.line)})"
        counts = f"{total.word} in {before}, then in {after}"
        out.line(
            (title, colour), (f'"{one_line(total.text, 200)}"', "bold"), counts, (place, "dim"), indent=2
        )
        for example in total.examples:
            quote = f'"{one_line(example.quote, 160)}"' if example.quote else "(no words)"
            out.line(f"{example.label}:", quote, ("" if example.good else example.reason, "dim"), indent=4)
    if len(totals) > MOST_CRITERIA:
        out.line((f"... {len(totals) - MOST_CRITERIA} more are in the report.", "dim"), indent=2)
