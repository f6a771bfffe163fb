"""A skill's verdict in each view: its word, and a grid whose sides differ."""

import io
import re
from pathlib import Path

import pytest

from agenteval.core.ab_test.case import AbTestCase, CriterionCount, SideFigures
from agenteval.core.ab_test.cause import Culprit, NextStep, SearchRecord
from agenteval.core.ab_test.skill import CriterionTotal, Example, SkillVerdict
from agenteval.core.gate import Row
from agenteval.core.result import Output, RunResult, tally
from agenteval.files.config import configure
from agenteval.reports.brief import brief_report
from agenteval.reports.console import Screen
from agenteval.reports.github import annotations
from agenteval.reports.html_grid import grid
from agenteval.reports.html_layout import case_views
from agenteval.reports.markdown import markdown_report
from agenteval.reports.terminal import show_result
from tests.reports.commands import HOSTILE
from tests.reports.pages import TEXT, html_report, scored

SIDES = {
    "baseline": SideFigures(label="Before", model="m"),
    "proposed": SideFigures(label="After", model="m"),
}


def result_of(*, cases=(), require_cases=False, **fields):
    skill = SkillVerdict(id="notes", name="notes", file="SKILL.md", **SIDES, **fields)
    params = {"comparison": "against", "against": "main"}
    return RunResult(
        command="ab-test", skills=[skill], cases=list(cases), params=params, require_cases=require_cases
    )


def views(result):
    screen = Screen(stream := io.StringIO())
    show_result(result, Path.cwd(), screen, screen)
    told = "\n".join(annotations(result, Path.cwd(), Path.cwd()))
    return (
        stream.getvalue(),
        told,
        markdown_report(result, configure({})),
        brief_report(result),
        html_report(result),
    )


@pytest.mark.parametrize(
    ("status", "row", "required", "word"),
    [
        ("inconclusive", Row.INCONCLUSIVE, True, "INCONCLUSIVE"),
        ("fail", Row.WORSE, False, "INCONCLUSIVE (blocks)"),
        ("inconclusive", Row.UNTESTED, False, "UNTESTED"),
        ("inconclusive", Row.UNTESTED, True, "UNTESTED (blocks)"),
    ],
)
def test_every_view_says_whether_it_is_untested_and_whether_it_blocks(status, row, required, word):
    result = result_of(status=status, verdict="INCONCLUSIVE", row=row, require_cases=required)
    for view in views(result):
        assert set(re.findall(r"(?:INCONCLUSIVE|UNTESTED)(?: \(blocks\))?", view)) == {word}
    assert tally(result.skills).endswith("1 untested") == (row is Row.UNTESTED)


def test_a_large_failure_fits_one_screen_and_its_text_stays_text():
    examples = [
        Example(label=label, trial=1, good=True, quote="q", reason="r") for label in ("Before", "After")
    ]
    counts = dict.fromkeys(("line", "baseline", "baseline_judged", "proposed", "proposed_judged"), 1)
    worse = CriterionTotal(text="t", red=False, cases=["a"], file="f", examples=examples, **counts)
    diff = "\n".join([f"-{HOSTILE}".replace("\n", " ")] * 40 + ["+```new"] * 40)
    terminal, _, markdown, brief, page = views(
        result_of(
            status="fail",
            verdict="FAIL",
            worse=[worse] * 9,
            notes=["A note."] * 9,
            culprits=[Culprit(file="SKILL.md", start=1, end=40, diff=diff)],
            search=SearchRecord(hunks=2, message="Found."),
            next_steps=[NextStep(purpose="try", command=f"```\n{HOSTILE}")] * 2,
        )
    )
    part = terminal[terminal.index("FAIL") :]
    assert len(part.splitlines()) <= 24 and "+```new" in part and "\x1b" not in part
    assert "<script" not in page
    for text in (markdown, brief):
        assert "<script" not in re.sub(r"(?ms)^(```+)\w+\n.*?^\1$", "", text)


def test_the_grid_gives_each_side_its_own_trials_and_marks_stored_ones_ties_and_gaps():
    def judged(label, trial, result="met", **fields):
        return Output(
            label=label, trial=trial, text=TEXT, scores=[scored("G1", "free", result=result)], **fields
        )

    outputs = [
        judged("After", 1),
        judged("After", 2, "unmet"),
        judged("Before", 2),
        Output(label="After", trial=3, tie=True, model="m"),
        Output(label="After", trial=4, error="Cut off.", error_kind="cut_off"),
        judged("Before", 5, "unmet", reused=True),
    ]
    criteria = [CriterionCount(id="G1", text="Free", line=1)]
    cases = [
        AbTestCase(id=name, status="pass", skill="notes", outputs=own, criteria=criteria, **SIDES)
        for name, own in (("a", outputs), ("b", outputs[:1]))
    ]
    result = result_of(status="pass", cases=cases)
    result.skills[0].cases = ["a", "b"]
    found = grid(case_views(result))
    signs = [["".join(cell.sign for cell in side) for side in row.sides] for _, (row,) in found.prompts]
    assert signs == [["+=x", "+x=!"], ["", "+"]]
    assert [cell.title for cell in found.legend] == ["right", "wrong", "tie", "no score", "from the store"]
    (opened,) = [trial for trial in case_views(result)[0].trials if trial.open]
    assert (opened.number, [each.label for each in case_views(result)[0].trials[1].outputs]) == (
        4,
        ["Before", "After"],
    )
    assert ">not run<" in html_report(result)
