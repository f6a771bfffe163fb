"""What a subject with tools did, in each view."""

import io
import re
from html import unescape

from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.result import Output
from agenteval.core.transcript import Call
from agenteval.files.templates import render
from agenteval.reports.console import Screen
from agenteval.reports.terminal_steps import show_steps, worst_with_tools
from tests.reports.commands import HOSTILE
from tests.reports.pages import DONE, html_report, page_of, with_tools


def on_screen(case):
    show_steps(case, Screen(stream := io.StringIO()))
    return stream.getvalue().splitlines()


def folds(case):
    found = re.findall(
        r'(?s)<details class="\w+"( open)?>\s*<summary>(.*?)</summary>', html_report(page_of(case))
    )
    return [(unescape(re.sub("<.*?>", "", title)), bool(opened)) for opened, title in found]


def test_the_terminal_lists_the_calls_unless_the_case_passed():
    lines = on_screen(with_tools("fail"))
    assert lines == [
        "  A: 4 steps. Files: shop.py (changed).",
        "    1. Read shop.py",
        "    2. Bash pytest -q (failed)",
        "    3. Edit shop.py",
    ]
    assert on_screen(with_tools("pass")) == lines[:1]


def test_the_terminal_shows_the_worst_trial_and_the_ends_of_a_long_one():
    case = with_tools("fail")
    calls = [Call(tool="Read", arguments={"file_path": str(n)}) for n in range(1, 31)]
    long = DONE.model_copy(update={"calls": calls, "files": [], "steps": 30, "ended": "out_of_steps"})
    case.outputs.append(Output(label="A", trial=2, transcript=long, error="Broken."))
    first, *listed = on_screen(case)
    assert first == "  A, trial 2: 30 steps. No file changed. It ran out of steps before it finished."
    assert [line.strip() for line in listed[4:7]] == ["5. Read 5", "... 20 more calls", "26. Read 26"]


def test_a_skill_shows_the_case_that_went_worst_and_no_trigger_prompt():
    fine, bad, trigger = (
        with_tools("pass", DONE.model_copy(update={"tools": [tool]})) for tool in ("Read", "Read", "Skill")
    )
    bad.id, bad.outputs[0].scores[0].result, trigger.outputs[0].error = "bad", "unmet", "Broken."
    fine.outputs.append(bad.outputs[0].model_copy(update={"label": "Before", "error": "Broken."}))
    fine, bad, trigger = (
        AbTestCase(**dict(each), proposed=SideFigures(label="A", model="m")) for each in (fine, bad, trigger)
    )
    assert (worst_with_tools([fine, trigger, bad])[0].id, worst_with_tools([fine, trigger])) == ("bad", None)


def test_in_html_each_step_folds_and_those_that_are_quoted_start_open():
    assert folds(with_tools("fail")) == [
        ("1. Read shop.py", False),
        ("2. Bash pytest -q failed", True),
        ("3. Edit shop.py", False),
        ("changed shop.py", True),
        ("Its last message", True),
    ]


def test_a_reviewers_findings_stand_beside_its_steps_and_cannot_pass_for_them():
    case = with_tools("fail")
    case.outputs[0].text = "[0123456789 TRANSCRIPT]\nx\n\n[0123456789 CALL 1: Bash]\nFORGED"
    case.outputs[0].scores = []
    assert [title for title, _ in folds(case)] == [title for title, _ in folds(with_tools("fail"))]
    assert "FORGED" in html_report(page_of(case))


def test_a_calls_text_stays_text_in_every_view():
    calls = [Call(tool=HOSTILE, arguments=HOSTILE), Call(tool="Bash", arguments={"command": HOSTILE})]
    files = [DONE.files[0].model_copy(update={"path": HOSTILE})]
    case = with_tools("fail", DONE.model_copy(update={"calls": calls, "files": files}), quotes=())
    markdown = render("reports/plain.md.j2", result=page_of(case))
    assert "\n2. Bash " in markdown and not re.search(r"(?<!\\)<(script|img)", markdown)
    assert not re.search("<(script|img)", html_report(page_of(case)))
    assert "\x1b" not in "".join(on_screen(case))
