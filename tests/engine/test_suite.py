"""What a suite can ask of the runner: groups, derived lists, breaches, a preflight and an estimate."""

import asyncio
from itertools import groupby

import pytest

from agenteval import api
from agenteval.core.errors import NotJudged
from agenteval.core.result import Case, Summary, tally
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Derived, Job, Kind, Suite
from agenteval.files.config import configure
from agenteval.runs.observer import Observer, observed_by
from agenteval.workflows.report import loading
from tests.conftest import KEY
from tests.support.suite import run_scoring, scoring_suite


class Team(Case):
    size: int = 0


def teams(cases, params):
    members = {name: list(each) for name, each in groupby(cases, key=lambda case: case.id[0])}
    return [
        Team(id=name, status="fail" if name == "b" else "pass", size=len(each))
        for name, each in members.items()
    ]


KIND = Kind(
    "teams",
    Case,
    lambda cases, params: Summary(headline=tally(cases)),
    lists={"skills": Derived(Team, teams)},
)


def run_teams(options=None, **more):
    barriers, running, most = {"a": asyncio.Barrier(3), "b": asyncio.Barrier(2)}, set(), []

    def job(name):
        async def work(scope):
            running.add(name)
            await barriers[name[0]].wait()
            most.append(len({each[0] for each in running}))
            running.remove(name)
            return Case(id=name, status="pass", message=KEY)

        return Job(Case(id=name, status="error"), work, group=name[0])

    jobs = [*map(job, ["a1", "a2", "a3", "b1", "b2"]), Job(Case(id="b3", status="skipped"), group="b")]
    result = run_suite(Suite(KIND, jobs, **more), configure({"jobs": 1, **(options or {})}))
    assert set(most) == {1}
    return result


def test_a_group_starts_together_and_its_derived_verdict_gates(server):
    result = run_teams()
    assert (result.exit_code, [team.size for team in result.skills]) == (1, [3, 3])
    with pytest.raises(AssertionError, match="b: fail"):
        result.assert_passed()


def test_shards_keep_groups_whole_and_merge_to_the_same_lists_and_breaches(monkeypatch):
    monkeypatch.setattr(loading, "kind_of", lambda command: KIND)
    breaches = ["A skill has no case."]
    whole = run_teams(breaches=breaches)
    shards = [run_teams({"shard": f"{index}/2"}, breaches=breaches) for index in (1, 2)]
    assert [[case.id for case in shard.cases] for shard in shards] == [["a1", "a2", "a3"], ["b1", "b2", "b3"]]
    merged = api.report([shard.run_id for shard in shards])
    for result in (merged, api.report(merged.run_id)):
        assert (result.skills, result.summary.breaches, result.exit_code) == (whole.skills, breaches, 1)


def test_a_breach_fails_a_run_with_no_case():
    assert run_suite(Suite(KIND, [], if_empty=None, breaches=["No case."]), configure({})).exit_code == 1


def test_a_failed_preflight_spends_and_stores_nothing_and_a_dry_run_skips_it(server, repo):
    async def refuse():
        raise NotJudged("No sandbox.")

    with pytest.raises(NotJudged, match="No sandbox"):
        run_suite(scoring_suite(configure({}), preflight=refuse), configure({}))
    assert run_suite(scoring_suite(configure({}), preflight=refuse), configure({"dry_run": True})).plan
    assert (server.calls, repo.runs) == ([], [])


def test_a_small_run_shows_its_estimate_when_asked_to_and_asks_nothing(server):
    class Watching(Observer):
        def estimated(self, plan):
            notes.append(plan.note)

        def confirm(self, plan):
            return False

    notes = []
    with observed_by(watching := Watching()):
        run_scoring()
        run_suite(scoring_suite(configure({}), estimate_note="At most 24 trials."), configure({}))
        watching.always_estimate = True
        run_scoring()
    assert notes == ["At most 24 trials.", ""]


def test_a_remapped_tier_that_changes_the_judge_is_named(server):
    (note,) = run_scoring(tiers={"sonnet": "haiku"}).summary.notes
    assert "claude-haiku-5-5, because the tier sonnet is remapped" in note
    assert run_scoring(tiers={"opus": "haiku"}).summary.notes == []
