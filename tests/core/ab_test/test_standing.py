"""From a decision to its row of the gate's table, and the change in usage."""

import pytest

from agenteval.core.ab_test.case import AbTestCase, SideFigures
from agenteval.core.ab_test.design import Decision
from agenteval.core.ab_test.standing import row_of
from agenteval.core.ab_test.usage_change import relative_change
from agenteval.core.gate import Row
from agenteval.core.result import Output
from agenteval.core.transcript import Call, Transcript


def case(*outputs, new_model="a"):
    sides = {
        "baseline": SideFigures(label="old", model="a"),
        "proposed": SideFigures(label="new", model=new_model),
    }
    return AbTestCase(id="c", status="pass", outputs=list(outputs), **sides)


def broken(kind, model=None):
    return Output(label="new", error="It broke.", error_kind=kind, model=model)


@pytest.mark.parametrize(
    ("verdict", "reason", "of_an_edit", "otherwise"),
    [
        ("PASS", "no-worse", Row.NO_WORSE, Row.NO_WORSE),
        ("FAIL", "worse", Row.WORSE, Row.WORSE),
        ("INCONCLUSIVE", "worse-at-cap", Row.WORSE, Row.WORSE),
        ("INCONCLUSIVE", "wide", Row.INCONCLUSIVE, Row.INCONCLUSIVE),
        ("INCONCLUSIVE", "empty-baseline", Row.UNTESTED, Row.INCONCLUSIVE),
        ("INCONCLUSIVE", "not-reached", Row.UNTESTED, Row.INCONCLUSIVE),
        (None, "often-stopped", Row.UNMEASURED, Row.UNMEASURED),
    ],
)
def test_each_decision_has_its_row(verdict, reason, of_an_edit, otherwise):
    rows = [
        row_of(Decision(verdict, reason), [case(Output(label="new"))], is_edit=each) for each in (True, False)
    ]
    assert rows == [of_an_edit, otherwise]


@pytest.mark.parametrize(
    ("outputs", "new_model", "row"),
    [
        ([broken("outage"), broken("cut_off")], "a", Row.OUTAGE),
        ([broken("outage"), broken("budget")], "a", Row.UNMEASURED),
        ([broken("model")], "b", Row.STOPS_CASES),
        ([broken("model")], "a", Row.UNMEASURED),
        ([broken("model", model="b")], "b", Row.UNMEASURED),
    ],
)
def test_an_unjudged_edit_goes_by_its_causes(outputs, new_model, row):
    assert row_of(Decision(None, "unjudged"), [case(*outputs, new_model=new_model)], is_edit=True) is row


@pytest.mark.parametrize(("refused", "row"), [(0, Row.NO_WORSE), (1, Row.NO_WORSE), (2, Row.UNTESTED)])
def test_a_pass_is_untested_if_half_a_prompts_trials_call_what_the_loop_lacks(refused, row):
    lacking = Transcript(calls=[Call(tool="WebFetch", failed=True, refused=True, lacking=True)])
    outputs = [Output(label="new", transcript=lacking if n < refused else Transcript()) for n in range(4)]
    assert row_of(Decision("PASS", "no-worse"), [case(*outputs)], is_edit=True) is row


def test_the_change_in_usage_ignores_that_prompts_differ_in_size():
    assert relative_change([([10, 10], [12, 12]), ([1000, 1000], [1200, 1200])]) == pytest.approx((0.2,) * 3)
    # Each side's mean has a variance of 1 and one degree of freedom, and t(2) is 4.303.
    assert relative_change([([9, 11], [9, 11])]) == pytest.approx((0, -0.6085, 0.6085), abs=1e-3)
    assert relative_change([([0, 0], [1, 1])]) is None and relative_change([]) is None
