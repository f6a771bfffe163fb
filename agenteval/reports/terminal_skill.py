"""The evidence for a skill's verdict, the cause first. It fits one screen, and the report has all of it."""

from collections.abc import Sequence

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.ab_test.skill import CriterionTotal, SkillVerdict
from agenteval.core.errors import first_few, location
from agenteval.core.escape import one_line
from agenteval.core.usage import plural
from agenteval.reports.console import Screen
from agenteval.reports.terminal_steps import show_trial, worst_with_tools

MOST_CRITERIA = 2  # or one, beside the steps of a trial
MOST_DIFF_LINES = 6
MOST_CALLS = 4
MOST_NOTES = 3  # of a failed skill


def show_skill(skill: SkillVerdict, cases: Sequence[AbTestCase], out: Screen) -> None:
    """The steps of the worst trial among `cases` are shown too, if any had tools."""
    worst = worst_with_tools(cases)
    for culprit in skill.culprits:
        out.line(("Cause:", "bold red"), (str(culprit), "bold"), indent=2)
        _show_diff(culprit.diff.split("\n"), MOST_DIFF_LINES // len(skill.culprits), out)
    if skill.search:
        out.line((skill.search.message, "dim" if skill.culprits else ""), indent=2)
    _show_criteria("Worse:", "red", skill.worse, 1 if worst else MOST_CRITERIA, out)
    if skill.status != "pass" and skill.diff and not skill.culprits:
        out.line(("The change:", "bold"), indent=2)
        changed = [line for line in skill.diff.split("\n") if not line.startswith((" ", "@@", "--- a/"))]
        _show_diff(changed, MOST_DIFF_LINES, out)
    _show_criteria("Better:", "green", skill.better, 2 * MOST_CRITERIA, out)
    if worst:
        case, output = worst
        show_trial(f"{case.id}, {output.label}, trial {output.trial}", output, out, MOST_CALLS)
    for estimate in skill.estimates:
        out.line(f"{estimate.label}: {estimate.text}", indent=2)
    failed = skill.status == "fail"
    for label, model, steps, tokens_in, tokens_out, time, cost in [] if failed else skill.sides.rows:
        used = f"steps {steps}, tokens {tokens_in} in and {tokens_out} out, {time}, cost {cost}"
        out.line((f"{label}, an output: {model}, {used}", "dim"), indent=2)
    notes = skill.notes[:MOST_NOTES] if failed else skill.notes
    for note in notes:
        out.line((note, "dim"), indent=2)
    _show_rest(len(skill.notes) - len(notes), "more note", out)


def _show_diff(lines: Sequence[str], most: int, out: Screen) -> None:
    """A long hunk shows the start of both its old and its new lines."""
    if len(lines) > most + 1 and lines[0].startswith("-"):
        added = [line for line in lines if line.startswith("+")][: most // 2]
        shown = [line for line in lines if line.startswith("-")][: most - len(added)] + added
    else:
        shown = list(lines[: most if len(lines) > most + 1 else None])
    for line in shown:
        out.line((one_line(line, 160), {"-": "red", "+": "green"}.get(line[:1], "")), indent=4)
    _show_rest(len(lines) - len(shown), "more line", out, indent=4)


def _show_criteria(title: str, colour: str, totals: Sequence[CriterionTotal], most: int, out: Screen) -> None:
    for total in totals[:most]:
        before, after = total.counts
        place = f"({first_few(total.cases, 2)}; {location(total.file, total.line)})"
        counts = f"{total.word} in {before}, then in {after}"
        out.line(
            (title, colour), (f'"{one_line(total.text, 200)}"', "bold"), counts, (place, "dim"), indent=2
        )
        for example in total.examples:
            quote = f'"{one_line(example.quote, 120)}"' if example.quote else "(no words)"
            out.line(
                f"{example.label}:",
                quote,
                ("" if example.good else one_line(example.reason, 120), "dim"),
                indent=4,
            )
    _show_rest(len(totals) - most, "more criterion", out, many="more criteria")


def _show_rest(count: int, noun: str, out: Screen, *, many: str = "", indent: int = 2) -> None:
    if count > 0:
        out.line((f"... {plural(count, noun, many or f'{noun}s')} in the report.", "dim"), indent=indent)
