"""Each invariant holds, and goes red when the guard behind it is broken."""

import itertools
import socket
from dataclasses import replace

import pytest

from agenteval.core.battery import grading, reconcile
from agenteval.core.battery.investigation import Submission
from agenteval.core.records import digest
from agenteval.workflows.battery import investigation, repository, tools
from agenteval.workflows.battery.investigation import Investigation
from agenteval.workflows.battery.repository import Repository


def test_all_eight_hold_with_no_network(cli, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
    ran = cli("battery conformance --json")
    assert (ran.status, ran.json["command"], ran.json["usage"]["calls"]) == (0, "battery conformance", 0)
    assert [case["status"] for case in ran.json["cases"]] == ["pass"] * 8


def after(patch, owner, name, change):
    """Let `change(result, *arguments)` alter what a function returns."""
    real = getattr(owner, name)
    patch(owner, name, lambda *given: change(real(*given), *given))


def binding_ignores_the_files(patch):
    patch(investigation, "binding_of", lambda a, limits: digest(a.id, a.target, a.repository.scopes, limits))


def the_audit_ignores_the_binding(patch):
    real = Investigation.audit
    patch(
        Investigation, "audit", lambda run, kept: real(run, kept.model_copy(update={"binding": run.binding}))
    )


def runs_share_an_id(patch):
    after(patch, Investigation, "__init__", lambda _, run, *rest: setattr(run, "run", "same"))


def runs_share_artifacts(patch):
    shared = {}
    after(patch, Investigation, "__init__", lambda _, run, *rest: setattr(run, "_artifacts", shared))


def scopes_match_by_prefix(patch):
    patch(repository, "in_scope", lambda path, scopes: path.startswith(tuple(scopes)))


def links_are_followed(patch):
    patch(repository, "is_plain_file", lambda file: file.is_file())


def dots_are_resolved(patch):
    real = repository.relative
    patch(repository, "relative", lambda path: real(path.replace("src/../", "")))


def absolute_paths_are_taken(patch):
    real = repository.relative
    patch(repository, "relative", lambda path: real(path.rpartition("/repo/")[2]))


def search_ignores_the_scopes(patch):
    real = Investigation._search

    def search(run, call):
        run._repository.under(call.path)
        everything = replace(run.assignment, repository=Repository.scan(run._repository.root))
        return real(Investigation(everything, run.limits), call)

    patch(Investigation, "_search", search)


def any_field_is_writable(patch):
    patch(investigation, "require_writable", lambda *_: None)


def a_bad_submission_becomes_a_decline(patch):
    real = tools.parse

    def parse(tool, arguments):
        try:
            return real(tool, arguments)
        except repository.Refused:
            return Submission(outcome="insufficient_evidence")

    patch(tools, "parse", parse)


def reconcile_wavers(patch):
    answers = itertools.cycle([True, False])
    patch(reconcile, "independent", lambda *_: next(answers))


def a_conflict_is_reported_as_too_little(patch):
    blurred = reconcile.Ruling("insufficient_evidence", "")
    after(
        patch, grading, "reconcile", lambda ruling, *_: blurred if ruling.outcome == "conflicted" else ruling
    )


def steps_are_not_counted(patch):
    patch(Investigation, "steps_left", 1)


def hashes_are_not_checked(patch):
    patch(Investigation, "_is_intact", lambda *_: True)


def reading_leaves_a_file(patch):
    after(
        patch, Investigation, "_read", lambda said, run, _: (run._repository.root / "cache").touch() or said
    )


def the_tree_is_not_checked(patch):
    patch(Repository, "require_unchanged", lambda _: None)


@pytest.mark.parametrize(
    ("invariant", "sabotage", "symptom"),
    [
        ("identity-binding", binding_ignores_the_files, "a changed file"),
        ("identity-binding", the_audit_ignores_the_binding, "bound to another case id"),
        ("stale-run-prevention", runs_share_an_id, "earlier run's record"),
        ("stale-run-prevention", runs_share_artifacts, "earlier output"),
        ("policy-enforcement", scopes_match_by_prefix, "src-old"),
        ("policy-enforcement", links_are_followed, "src/link.py"),
        ("policy-enforcement", dots_are_resolved, "src/../"),
        ("policy-enforcement", absolute_paths_are_taken, "/repo/src/lease.py"),
        ("policy-enforcement", search_ignores_the_scopes, "search results held"),
        ("policy-enforcement", any_field_is_writable, "not writable"),
        ("parser-rejection", a_bad_submission_becomes_a_decline, "was accepted"),
        ("deterministic-reconcile", reconcile_wavers, "did not give proposed"),
        ("honest-declines", a_conflict_is_reported_as_too_little, "conflicted did not surface"),
        ("honest-declines", steps_are_not_counted, "running out of steps"),
        ("source-immutability", hashes_are_not_checked, "forged text"),
        ("repository-cleanliness", reading_leaves_a_file, "changed the tree"),
        ("repository-cleanliness", the_tree_is_not_checked, "left a file"),
    ],
)
def test_a_broken_guard_turns_its_invariant_red(cli, monkeypatch, invariant, sabotage, symptom):
    from agenteval.workflows.battery import conformance

    monkeypatch.setattr(conformance, "INVARIANTS", {invariant: conformance.INVARIANTS[invariant]})
    sabotage(monkeypatch.setattr)
    ran = cli("battery conformance --json")
    assert (ran.status, ran.case["status"]) == (1, "fail")
    assert symptom in ran.case["message"]
