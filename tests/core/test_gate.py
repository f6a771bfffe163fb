"""The table of what a gate returns."""

from typing import get_args

import pytest

from agenteval.core.ab_test.skill import SkillVerdict
from agenteval.core.errors import FailureKind
from agenteval.core.gate import Notice, Row, exit_status, worst
from agenteval.core.result import Case, Output, RunResult, Summary

HOOK = {"among_gates": True, "forgive_outage": True}

# The row, then the exit status: plain, with --strict, with --require-cases, and in the hook.
TABLE = [
    (Row.NO_WORSE, 0, 0, 0, 0),
    (Row.ADDED_OR_REMOVED, 0, 0, 0, 0),
    (Row.UNTESTED, 0, 0, 1, 0),
    (Row.INCONCLUSIVE, 0, 1, 0, 0),
    (Row.WORSE, 1, 1, 1, 1),
    (Row.STOPS_CASES, 1, 1, 1, 1),
    (Row.UNMEASURED, 3, 3, 3, 3),
    (Row.OUTAGE, 3, 3, 3, 0),
]


def as_case(row, **values):
    return RunResult(command="c", cases=[Case(id="k", status="skipped", row=row)], **values)


def as_notice(row, **values):
    return RunResult(command="c", notices=[Notice(name="k", row=row, message="m")], **values)


def with_statuses(*statuses, **values):
    return RunResult(command="c", cases=[Case(id="k", status=status) for status in statuses], **values)


def broken(*kinds):
    outputs = [Output(label="new", error="e", error_kind=kind) for kind in kinds]
    return RunResult(command="c", cases=[Case(id="k", status="error", outputs=outputs)])


def test_the_table_has_every_row():
    assert [line[0] for line in TABLE] == list(Row)


@pytest.mark.parametrize("make", [as_case, as_notice])
@pytest.mark.parametrize(("row", "plain", "strict", "required", "hook"), TABLE)
def test_the_table(make, row, plain, strict, required, hook):
    assert exit_status(make(row)) == plain
    assert exit_status(make(row, strict=True)) == strict
    assert exit_status(make(row, require_cases=True)) == required
    assert exit_status(make(row), **HOOK) == hook


@pytest.mark.parametrize("make", [as_case, as_notice])
@pytest.mark.parametrize(("row", "plain"), [line[:2] for line in TABLE])
def test_accepting_lets_only_the_named_through_and_marks_only_what_blocked(make, row, plain):
    named, other = make(row, accept=["k"]), make(row, accept=["j"])
    named.mark_accepted()
    other.mark_accepted()
    assert (exit_status(named), exit_status(other)) == (0, plain)
    marks = [case.failure_accepted for case in named.cases] + [notice.accepted for notice in named.notices]
    assert marks == [plain > 0]


def test_accepting_a_skill_accepts_its_unjudged_cases():
    skill = SkillVerdict(id="s", status="fail", accept_names=["writer"], cases=["k"])
    result = with_statuses("error", skills=[skill], accept=["writer"])
    assert {notice.name for notice in result.standing} == {"writer"}
    result.mark_accepted()
    assert (exit_status(result), skill.status) == (0, "fail")


@pytest.mark.parametrize(
    ("statuses", "plain", "strict", "advisory"),
    [
        (["pass"], 0, 0, 0),
        (["pass", "inconclusive"], 0, 1, 0),
        (["pass", "skipped"], 0, 1, 0),
        (["pass", "error"], 3, 3, 0),
        (["fail", "error"], 1, 1, 1),
        (["inconclusive", "error"], 3, 1, 0),
    ],
)
def test_a_case_that_states_no_row_goes_by_its_status(statuses, plain, strict, advisory):
    assert exit_status(with_statuses(*statuses)) == plain
    assert exit_status(with_statuses(*statuses, strict=True)) == strict
    assert exit_status(with_statuses(*statuses), advisory=True) == advisory


@pytest.mark.parametrize("kind", [*get_args(FailureKind), None])
def test_the_hook_goes_on_only_for_an_outage_or_no_key(kind):
    stops = 0 if kind in ("no_key", "outage", "timeout", "throttled") else 3
    assert exit_status(broken(kind), **HOOK) == exit_status(broken("outage", kind), **HOOK) == stops
    assert exit_status(RunResult(command="c", error="e", error_kind=kind), **HOOK) == stops


@pytest.mark.parametrize(
    ("kind", "check", "hook"),
    [("no_key", 3, 0), ("access", 3, 3), ("budget", 3, 3), ("outage", 0, 0), ("reply", 0, 0)],
)
def test_an_advisory_gate_among_others_needs_a_key_and_a_budget(kind, check, hook):
    assert exit_status(broken(kind), advisory=True) == 0
    assert exit_status(broken(kind), advisory=True, among_gates=True) == check
    assert exit_status(broken(kind), advisory=True, **HOOK) == hook


def test_a_missed_threshold_fails():
    assert exit_status(RunResult(command="c", summary=Summary(breaches=["Kappa is low."]))) == 1


@pytest.mark.parametrize(
    ("statuses", "status"), [([], 0), ([0, 3], 3), ([3, 1], 1), ([1, 2], 2), ([130, 2], 130)]
)
def test_several_statuses_make_one(statuses, status):
    assert worst(statuses) == status
