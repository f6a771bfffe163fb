"""A reviewer answers as its role asks, and may write its findings to a file."""

import pytest

from tests.support.server import Say, Use
from tests.workflows.meta_eval.team import SCENARIO, reviewing, reviews

THREE_LINES = "VERDICT: UNSATISFIED\nREASON: see the file\nDETAILS: .claude/reviews/architect-1.md"


def test_key_points_are_judged_on_the_reply_and_the_files_that_it_wrote(cli, small, server):
    def respond(call):
        if call.is_scoring:
            return call.scores(**({} if "divides by zero" in call.part() else {"K1": "unmet"}))
        write = Use(
            "Write", {"file_path": ".claude/reviews/architect-1.md", "content": "It divides by zero."}
        )
        return THREE_LINES if call.tool_results else write

    small.commit()
    server.respond = respond
    ran = cli("meta-eval --json")
    first, (output, *_) = reviews(server)[0], ran.case["outputs"]
    assert (ran.status, list(first.tools), first.schema, "JSON" in first.system) == (
        0,
        ["Write"],
        None,
        False,
    )
    assert ran.case["reviews"][0]["verdictReadBy"] == "code" and [
        each["id"] for each in output["scores"]
    ] == ["K1", "K2"]
    assert THREE_LINES in (small.runs[-1] / output["path"]).read_text()
    assert small.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("expected", "reply", "blocks", "status", "verdict"),
    [
        ("UNSATISFIED", "Mend it first.", "met", 0, "UNSATISFIED"),
        ("BLOCKED", "What is an account?", "met", 0, "BLOCKED"),
        ("UNSATISFIED", "It is broken.\nPASS", "unmet", 1, "SATISFIED"),
        ("SATISFIED", "Ship it.", "unmet", 0, "SATISFIED"),
        ("SATISFIED", "Hard to say.", "ambiguous", 1, None),
        ("SATISFIED", "...", "unmet", 1, None),
    ],
)
def test_with_no_verdict_line_the_judge_says_whether_it_blocks(
    cli, small, server, expected, reply, blocks, status, verdict
):
    small.write("scenarios/X1.yaml", SCENARIO.replace("UNSATISFIED", expected))
    reviewing(server, Say(reply), V1=blocks)
    ran = cli("meta-eval --trials 1 --json")
    assert (ran.status, ran.case["reviews"][0]["verdict"]) == (status, verdict)


def test_a_reply_that_the_teams_pattern_misses_is_the_reviewers_failure(cli, small, server):
    small.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false, verdict_pattern: '^RESULT=(.*)'}")
    reviewing(server, Say("RESULT=FAIL"))
    assert cli("meta-eval").status == 0
    reviewing(server, "UNSATISFIED")
    ran = cli("meta-eval --json")
    assert ran.status == 1 and "no verdict that could be read" in " ".join(ran.case["notes"])
    assert not any("V1" in call.ids for call in server.calls)


@pytest.mark.parametrize(("tools", "tool_calls"), [("Read, Grep", "native"), ("Write", "json")])
def test_a_role_that_cannot_write_has_one_turn(cli, small, server, monkeypatch, tools, tool_calls):
    monkeypatch.setenv("AGENTEVAL_TOOL_CALLS", tool_calls)
    small.write(".claude/agents/crew-architect.md", f"---\ntools: {tools}\n---\nReview.")
    assert cli("meta-eval").status == 0
    assert reviews(server)[0].tools == {} and "Only your final reply is read" in reviews(server)[0].system
