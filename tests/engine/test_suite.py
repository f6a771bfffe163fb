"""What a suite can ask of the runner: joint jobs, breaches, a preflight and an estimate."""

import asyncio

import pytest

from agenteval import api
from agenteval.core.errors import NotJudged
from agenteval.core.result import Case, Summary, tally
from agenteval.engine.runner import run_suite
from agenteval.engine.suite import Job, JointJob, ResultKind, Suite
from agenteval.files.config import configure
from agenteval.runs.observer import Observer, observed_by
from agenteval.workflows.report import loading
from tests.conftest import KEY
from tests.support.suite import run_scoring, scoring_suite


class Team(Case):
    size: int = 0
    cases: list[str] = []  # noqa: RUF012


KIND = ResultKind("teams", Case, lambda cases, params: Summary(headline=tally(cases)), verdict_type=Team)


def run_teams(options=None, broken="", **more):
    running = set()

    def job(team, size):
        async def work(scopes):
            running.add(team)
            await asyncio.sleep(0)
            assert running == {team}
            running.remove(team)
            if team == broken:
                raise NotJudged("It broke.")
            ids = [scope.case_id for scope in scopes]
            verdict = Team(id=team, status="fail" if team == "b" else "pass", size=len(ids), cases=ids)
            return [Case(id=name, status="pass", message=KEY) for name in ids], verdict

        parts = [Job(Case(id=f"{team}{number}", status="error")) for number in range(1, size + 1)]
        return JointJob(Team(id=team, status="error"), parts, work)

    suite = Suite(KIND, [job("a", 3), job("b", 2)], **more)
    return run_suite(suite, configure({"jobs": 1, **(options or {})}))


def test_a_joint_job_takes_one_place_and_its_verdict_gates(server):
    result = run_teams()
    assert (result.exit_code, [team.size for team in result.skills]) == (1, [3, 2])
    with pytest.raises(AssertionError, match="b: fail"):
        result.assert_passed()


def test_a_joint_job_that_breaks_leaves_its_verdict_and_every_case_unjudged():
    result = run_teams(broken="b")
    assert (result.exit_code, result.skills[1].cases) == (3, ["b1", "b2"])
    assert [each.id for each in result.verdicts if each.message == "It broke."] == ["b", "b1", "b2"]


def test_shards_keep_joint_jobs_whole_and_merge_to_the_same_verdicts_and_breaches(monkeypatch):
    monkeypatch.setattr(loading, "kind_of", lambda command: KIND)
    breaches = ["A skill has no case."]
    whole = run_teams(breaches=breaches)
    shards = [run_teams({"shard": f"{index}/2"}, breaches=breaches) for index in (1, 2)]
    assert [[case.id for case in shard.cases] for shard in shards] == [["a1", "a2", "a3"], ["b1", "b2"]]
    merged = api.report([shard.run_id for shard in reversed(shards)])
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
