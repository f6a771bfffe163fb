"""The model driver with a provider's own tool calls, against a scripted server."""

import json

import pytest

from tests.support.battery import DECLINE, FREEZE, OWN, SECRET, propose
from tests.support.server import Fail, Say, Use

RUN = f"{OWN} --driver model --json"
TOOLS = ["list_files", "search", "read_file", "add_evidence", "submit"]
LOOK = Use("search", {"query": "TTL"})

pytestmark = pytest.mark.usefixtures("cases")


def use(call):
    return Use(call["tool"], {key: value for key, value in call.items() if key != "tool"})


@pytest.mark.parametrize("model", ["sonnet", "openai:small"])
def test_a_model_calls_the_tools_itself(cli, server, model):
    outside = Use("read_file", {"path": "../../../labels/a.yaml"})
    server.script([LOOK, outside], use(FREEZE), use(propose()), lambda call: call.scores())
    ran = cli(f"{RUN} a --model {model}")
    *turns, _ = server.calls
    trial = ran.case["trials"][0]
    assert (ran.case["verdict"], trial["steps"], trial["refusals"], len(turns)) == ("GROUNDED", 4, 1, 3)
    assert all((list(turn.tools), turn.schema) == (TOOLS, None) for turn in turns)
    found, refused = turns[1].tool_results
    assert "timedelta(seconds=lease.ttl)" in found and "is not allowed" in refused
    assert not any(SECRET in turn.everything for turn in turns)


def test_each_reply_is_paid_for_once_and_words_are_no_decline(cli, server, repo):
    server.script([LOOK, LOOK, Use("search", {"query": "\ud800"})], "There is too little evidence.")
    ran = cli(f"{RUN} c")
    trial = ran.case["trials"][0]
    log = json.loads((repo.runs[-1] / trial["record"]).read_text())["log"]
    assert [bool(step["costUsd"]) for step in log] == [True, False, False]
    assert trial["costUsd"] == pytest.approx(ran.json["usage"]["costUsd"])
    assert (ran.case["verdict"], "without submitting" in ran.case["message"]) == ("NO_ANSWER", True)


@pytest.mark.parametrize(("flag", "calls"), [("--max-steps 3", 3), ("--max-case-cost 0.000001", 1)])
def test_running_out_is_no_answer(cli, server, flag, calls):
    server.script(LOOK)
    assert (cli(f"{RUN} c {flag}").case["verdict"], len(server.calls)) == ("NO_ANSWER", calls)


@pytest.mark.parametrize("broken", [Fail(400), Say(use(DECLINE), stop="max_tokens"), Say(stop="refusal")])
def test_a_broken_reply_is_an_error_and_resume_repeats_only_that(cli, server, broken):
    server.script(LOOK, broken)
    assert cli(f"{RUN} c").status == 3
    server.calls.clear()
    server.script(use(DECLINE))
    assert (cli(f"{RUN} c --resume").case["verdict"], len(server.calls)) == ("CORRECT_DECLINE", 1)
