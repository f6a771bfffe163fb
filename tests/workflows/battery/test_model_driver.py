"""The loop of JSON replies and the judge, against a scripted server."""

import json

import pytest

from tests.support.battery import DECLINE, FREEZE, OWN, SECRET, figures, propose
from tests.support.server import Fail, Say, Use

RUN = f"{OWN} --driver model --json"
LOOK = {"tool": "search", "query": "TTL", "path": "", "start": 0, "end": 0, "claims": [], "outcome": "none"}

pytestmark = pytest.mark.usefixtures("cases")


@pytest.fixture(autouse=True)
def json_calls(repo, monkeypatch):
    monkeypatch.setenv("AGENTEVAL_TOOL_CALLS", "json")


def scores(**results):
    return lambda call: call.scores(**results)


@pytest.mark.parametrize("model", ["sonnet", "openai:small"])
def test_a_model_investigates_and_only_the_judge_sees_the_label(cli, server, repo, model):
    server.script(LOOK, {"tool": "read_file", "path": "../../../labels/a.yaml"}, FREEZE, propose(), scores())
    ran = cli(f"{RUN} a --model {model}")
    *turns, judged = server.calls
    assert (ran.case["verdict"], ran.json["usage"]["calls"]) == ("GROUNDED", 5)
    assert "timedelta(seconds=lease.ttl)" in turns[1].prompt
    assert "is not allowed" in turns[2].prompt
    assert "timedelta" in turns[2].everything
    assert not any(SECRET in turn.everything or str(repo.path) in turn.everything for turn in turns)
    assert judged.keys == ["K1", "R1"]
    trial = ran.case["trials"][0]
    log = json.loads((repo.runs[-1] / trial["record"]).read_text())["log"]
    assert [bool(step["refused"]) for step in log] == [False, True, False, False]
    if model == "sonnet":
        assert trial["costUsd"] == pytest.approx(sum(step["costUsd"] for step in log))
        assert 0 < trial["costUsd"] < ran.json["usage"]["costUsd"]
    else:
        assert trial["costUsd"] is None


@pytest.mark.parametrize(
    ("judge", "verdict"),
    [
        (scores(K1="unmet"), "UNGROUNDED"),
        (scores(R1="met"), "UNGROUNDED"),
        (Fail(529), None),
        ("Fine.", None),
    ],
)
def test_the_judge_checks_the_meaning(cli, server, judge, verdict):
    server.script(FREEZE, propose(), judge)
    ran = cli(f"{RUN} a")
    assert (ran.case["verdict"], ran.status) == (verdict, 0 if verdict else 3)
    assert not ran.case["trials"][0]["passed"]


def test_naming_a_judge_checks_the_meaning_for_any_driver(scripted, server):
    server.script(scores(K1="unmet"))
    assert scripted(a=[FREEZE, propose()]).case["verdict"] == "GROUNDED"
    assert scripted("--judge haiku", a=[FREEZE, propose()]).case["verdict"] == "UNGROUNDED"


@pytest.mark.parametrize("flag", ["--min-precision 1", "--min-answered 1"])
def test_a_threshold_on_proposals_has_their_meaning_judged(scripted, server, flag):
    server.script(scores(K1="unmet"))
    ran = scripted(flag, a=[FREEZE, propose("Purple monkey dishwasher.")])
    assert (ran.status, ran.case["verdict"]) == (1, "UNGROUNDED")


def test_with_no_judge_such_a_threshold_is_not_met(scripted):
    assert scripted("--min-precision 1", a=[FREEZE, propose()]).status == 3


def test_the_baseline_is_judged_as_the_investigator_is(cli, server):
    server.script(lambda call: call.scores(K1="unmet"))
    ran = cli("battery run --category explicit --check-meaning --json")
    assert any("misses what the label requires" in case["baseline"]["message"] for case in ran.json["cases"])
    assert all(case["baseline"]["verdict"] == case["verdict"] for case in ran.json["cases"])


@pytest.mark.parametrize(
    ("calls", "flag", "model"), [("json", "", "opus"), ("native", "--model haiku", "haiku")]
)
def test_an_agent_of_the_repository_replaces_our_prompt(cli, server, repo, monkeypatch, calls, flag, model):
    if calls == "native":
        monkeypatch.delenv("AGENTEVAL_TOOL_CALLS")
    repo.write(".claude/agents/scout.md", "---\nmodel: opus\ntools: Bash\nskills: style\n---\nDig deep.")
    repo.write(".claude/skills/style/SKILL.md", "Be brief.")
    server.script(DECLINE if calls == "json" else Use("submit", {"outcome": "insufficient_evidence"}))
    ran = cli(f"{OWN} c --agent scout --json {flag}")
    (call,) = server.calls
    assert (ran.case["verdict"], model in call.model) == ("CORRECT_DECLINE", True)
    assert call.system.startswith("Dig deep.") and "Be brief." in call.system
    assert "You investigate" not in call.everything and "- conflicted:" in call.prompt
    assert ran.json["summary"]["headline"].startswith("scout on ") and "Bash" in ran.json["warnings"][0]


@pytest.mark.parametrize(
    ("flags", "said"), [("", "the agent 'scout' is not in"), ("--command true", "does not take --agent")]
)
def test_an_agent_that_cannot_run_is_refused(cli, flags, said):
    ran = cli(f"{OWN} --agent scout {flags}")
    assert ran.status == 2 and said in ran.err


@pytest.mark.parametrize(
    "reply", [Fail(529), "I give up.", Say(DECLINE, stop="max_tokens"), Say(stop="refusal")]
)
def test_a_broken_reply_is_an_error_and_never_a_decline(cli, server, reply):
    server.script(LOOK, reply)
    ran = cli(f"{RUN} c --min-correct-declines 0.5")
    assert (ran.status, ran.case["status"], ran.case["trials"][0]["said"]) == (3, "error", None)
    assert (ran.case["trials"][0]["steps"], figures(ran)) == (1, [])


@pytest.mark.parametrize(("flag", "calls"), [("--max-steps 3", 3), ("--max-case-cost 0.000001", 1)])
def test_running_out_is_no_answer_even_where_a_decline_was_right(cli, server, flag, calls):
    server.script(LOOK)
    ran = cli(f"{RUN} c {flag}")
    assert (ran.case["verdict"], len(server.calls), figures(ran)[1]) == ("NO_ANSWER", calls, (0, 1))
    assert flag.split()[0] in ran.case["message"]


def test_resume_repeats_no_finished_turn(cli, server):
    server.script(LOOK, FREEZE, Fail(400))
    assert cli(f"{RUN} a").status == 3
    server.script(propose(), scores())
    assert cli(f"{RUN} a --resume").case["verdict"] == "GROUNDED"
    assert len(server.calls) == 5


def test_trials_are_fresh_and_a_flaky_case_is_marked(cli, server):
    for flags, status in (("", 0), ("--strict", 1)):
        server.script(DECLINE, DECLINE, propose(), DECLINE)
        ran = cli(f"{RUN} c --trials 4 {flags}")
        assert (ran.status, ran.case["verdict"], ran.case["flaky"]) == (status, "FLAKY", True)
    assert [len(call.body["messages"]) for call in server.calls] == [1] * 8
    (passes,) = ran.case["estimates"]
    assert (passes["k"], passes["n"], round(passes["low"], 2)) == (3, 4, 0.3)
    assert ran.json["summary"]["estimates"][1]["low"] < passes["low"]


def test_a_dry_run_shows_the_prompt_and_calls_nothing(cli, server, repo):
    ran = cli(f"{RUN} --dry-run")
    assert [each["label"] for each in ran.json["plan"]["requests"]][:2] == ["investigation", "meaning"]
    assert (server.calls, repo.runs) == ([], [])
