import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.dispatch.task_graph import find_cycle, running_order, upstream
from agenteval.core.evaluate.dropped_files import dropped_files
from agenteval.core.evaluate.verdict import MOST_REVISIONS, AntiPattern, GateCriterion, verdict
from agenteval.core.evaluate.wording import (
    checks_meant,
    defect_in,
    is_vague,
    security_words,
    without_blocking_mark,
)
from agenteval.core.rubric import Score
from tests.support.growth import assert_linear

STUB = AntiPattern(kind="stub", change="Write it.")


def decide(results, faults=()):
    """A result that ends in ! is that of a blocking criterion."""
    points = [
        GateCriterion(id=f"C{n}", text="x", blocking=each.endswith("!")) for n, each in enumerate(results)
    ]
    scores = [
        Score.of(p, each.rstrip("!"), "", None, "judge") for p, each in zip(points, results, strict=True)
    ]
    return verdict(points, scores, faults)


@pytest.mark.parametrize(
    ("results", "faults", "expected"),
    [
        ("met met! met", [], "ACCEPT"),
        ("met met met", [STUB], "REVISE"),
        ("met partial met", [], "REVISE"),
        ("met unmet met!", [], "REVISE"),
        ("met ambiguous", [], "REVISE"),
        ("met partial!", [], "REVISE"),
        ("partial unmet unmet", [], "REVISE"),
        ("met met unmet!", [], "REJECT"),
        ("met met ambiguous!", [], "REJECT"),
        ("unmet ambiguous unmet", [STUB], "REJECT"),
        ("", [], "REVISE"),
    ],
)
def test_the_verdict(results, faults, expected):
    assert decide(results.split(), faults) == expected


RESULTS = st.sampled_from(
    [word + mark for word in ("met", "partial", "unmet", "ambiguous") for mark in ("", "!")]
)


@given(st.lists(RESULTS, min_size=1, max_size=5), st.booleans())
def test_only_a_clean_sheet_is_accepted(results, stub):
    clean = not stub and all(each.rstrip("!") == "met" for each in results)
    assert (decide(results, [STUB] * stub) == "ACCEPT") == clean


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("Does it compile / type-check?", ["build"]),
        ("The code compiles without errors.", ["build"]),
        ("Are existing tests passing?", ["tests"]),
        ("All unit tests must still pass", ["tests"]),
        ("It builds, and the tests pass", ["build", "tests"]),
        ("It explains how to compile the program", []),
        ("Tests pass a fake clock to the scheduler", []),
        ("It builds on the earlier report", []),
        ("???", []),
    ],
)
def test_some_criteria_can_be_settled_only_by_a_command(text, checks):
    assert checks_meant(text) == checks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Are there security issues (XSS, injection, exposed secrets)?", True),
        ("No SQL injection", True),
        ("No security\xa0flaws", True),
        ("It has no hard-coded secrets", True),
        ("It uses dependency injection", False),
        ("The note mentions the security update", False),
        ("`contains: XSS`", False),
    ],
)
def test_security_is_recognised(text, expected):
    assert bool(security_words(text)) == expected


@pytest.mark.parametrize("text", ["[blocking] Is true", "Is true (Blocking)", "**Blocking:** Is true"])
def test_a_blocking_mark_is_taken_off(text):
    assert without_blocking_mark(text) == ("Is true", True)
    assert without_blocking_mark("Uses non-blocking I/O") == ("Uses non-blocking I/O", None)


@pytest.mark.parametrize(
    "change",
    [
        "",
        "N/A",
        "partial",
        "Fix it.",
        "Improve the error handling",
        "Improve `parse`",
        "Make it better",
        "Make the introduction more engaging.",
        "Consider improving the tone and overall flow of the second part.",
        "The wording could be improved",
        "Add more detail.",
        "Please address the issues above",
    ],
)
def test_a_vague_change(change):
    assert is_vague(change)


@pytest.mark.parametrize(
    "change",
    [
        "Add the release date.",
        "Delete the last paragraph",
        'Replace "soon" with "on 4 May".',
        "Improve the error handling by catching KeyError in load.",
        "Make total return 0 for an empty cart.",
        "在第二段加上发布日期",
    ],
)
def test_an_exact_change(change):
    assert not is_vague(change)


@pytest.mark.parametrize(
    ("reason", "quote", "usable"),
    [
        ("Looks good overall.", "x", False),
        ("", "x", False),
        ("This probably works.", "x", False),
        ("The loop should work for empty carts.", "x", False),
        ("It marks the cause as probably the cache.", "probably the cache", True),
        ("It names the most likely cause.", "x", True),
    ],
)
def test_a_pass_needs_evidence_and_no_guess(reason, quote, usable):
    score = Score(id="C1", criterion="c", quote=quote, reason=reason, result="met")
    assert (defect_in(score, needs_change=True) is None) == usable


def test_the_graph():
    graph = {"d": ["b", "c"], "b": ["a"], "a": [], "c": ["a"], "e": []}
    assert (find_cycle(graph), running_order(graph)) == ([], ["a", "b", "c", "d", "e"])
    assert upstream(graph, "d") == {"a", "b", "c"}


@given(st.dictionaries(st.sampled_from("abcde"), st.lists(st.sampled_from("abcde"), max_size=2)))
def test_a_graph_has_either_a_real_cycle_or_an_order(some):
    graph = {name: some.get(name, []) for name in "abcde"}
    if cycle := find_cycle(graph):
        assert cycle[0] == cycle[-1]
        assert all(cycle[i + 1] in graph[cycle[i]] for i in range(len(cycle) - 1))
    else:
        order = running_order(graph)
        assert all(order.index(need) < order.index(name) for name in graph for need in graph[name])


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("No tests fail", ["tests"]),
        ("There are no failing tests.", ["tests"]),
        ("Existing tests continue to pass", ["tests"]),
        ("All 12 tests pass (pytest)", ["tests"]),
        ("It compiles with no type errors", ["build"]),
        ("Tests pass (and cover the new branch)", []),
        ("The new tests fail without the fix", []),
    ],
)
def test_other_words_for_a_check_are_not_left_to_the_judge(text, checks):
    assert checks_meant(text) == checks


def test_vetting_a_judges_words_is_linear():
    def vet(text):
        for result in ("met", "unmet"):
            defect_in(
                Score(id="C1", criterion="a", reason=text, result=result, change=text), needs_change=True
            )

    assert_linear(vet, ["it ", "the ", "make ", "more ", "work ", "improve ", "by ", *"`\"'“:("], shapes=60)


def test_two_revisions_is_the_specified_limit():
    assert MOST_REVISIONS == 2


def test_a_missing_score_is_never_passed_over():
    with pytest.raises(ValueError, match="shorter"):
        verdict([GateCriterion(id="C1", text="x")], [], [])


@pytest.mark.parametrize(
    ("helper", "line", "needed"),
    [
        ("util.py", "from util import x", True),
        ("lib/util.js", "const x = require('./lib/util')", True),
        ("tools/__init__.py", "import tools", True),
        ("data.json", 'open("data.json")', True),
        ("util.py", "import utility", False),
        ("util.py", "def util(): return 1", False),
    ],
)
def test_a_dropped_helper_counts_while_the_text_needs_it(helper, line, needed):
    assert [fault.line for fault in dropped_files([], [helper], f"x\n{line}", "a.py")] == [2] * needed
