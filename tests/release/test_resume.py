"""A run that an earlier release started is finished by this one, without paying for anything twice."""

import json
import shutil
from collections import Counter

import pytest

from agenteval.core.messages import Message, Request, Tool
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.runs.planning import Planned
from tests.release.killed import COMMANDS, FLAGS, fingerprint, respond
from tests.support.repo import CHECKOUT

KILLED = CHECKOUT / "tests/fixtures/format-1/killed"


@pytest.fixture
def project(repo, server):
    shutil.copytree(KILLED / "project", repo.path, dirs_exist_ok=True)
    server.respond = respond

    def restore(name):
        shutil.rmtree(repo / ".agenteval", ignore_errors=True)
        shutil.copytree(KILLED / name / "runs", repo / ".agenteval/runs")
        server.calls.clear()
        return Counter(json.loads((KILLED / name / "answered.json").read_text()))

    return restore


# The battery now asks in another way, so its trials are finished as they began: the next test has that.
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "battery"])
def test_every_stored_reply_to_an_unchanged_request_is_reused(cli, server, repo, project, name):
    whole = cli(f"{COMMANDS[name]} {FLAGS}")
    needed = Counter(map(fingerprint, server.calls))
    answered = project(name)
    (killed,) = repo.runs
    resumed = cli(f"{COMMANDS[name]} {FLAGS} --resume")
    assert Counter(map(fingerprint, server.calls)) == needed - answered
    assert (resumed.json["runId"], resumed.status) == (killed.name, whole.status)
    assert [case["verdict"] for case in resumed.json["cases"]] == [
        case["verdict"] for case in whole.json["cases"]
    ]
    assert resumed.json["usage"]["calls"] == answered.total() + len(server.calls)
    server.calls.clear()
    assert (cli(f"{COMMANDS[name]} {FLAGS} --resume").json["runId"], server.calls) == (killed.name, [])


@pytest.mark.parametrize(("name", "left"), [("ab-test", 8 - 5), ("evaluate", 0), ("dispatch", 1)])
def test_no_finished_subject_call_is_repeated(cli, server, project, name, left):
    project(name)
    assert cli(f"{COMMANDS[name]} {FLAGS} --resume").status in (0, 1)
    assert sum(not call.is_scoring for call in server.calls) == left


def test_a_run_of_other_cases_is_not_taken_for_this_one(cli, repo, project):
    project("acceptance")
    ran = cli("acceptance specs/a --resume")
    assert ran.status == 2 and "cannot be resumed" in ran.err


MODEL = ModelRef("anthropic", "claude-haiku-5-5")
TALK = (Message.of("user", "Q"), Message.of("assistant", "A"))


@pytest.mark.parametrize(
    ("parts", "released"),
    [
        ([Request("S", "P")], "160a8e350dfb6c2c"),
        ([MODEL, Request("S", "é", {"type": "object"}, TALK, "é"), (1, 1)], "2616880e53639d5d"),
        ([[Planned("label", MODEL, Request("S", "P"), 2)]], "a7e0a47918d0d95e"),
    ],
)
def test_the_keys_of_journals_and_caches_are_those_of_the_first_release(parts, released):
    assert digest(*parts)[:16] == released


def test_a_later_field_changes_the_key_only_when_it_is_used():
    plain = Request("S", "P")
    others = [Request("S", "P", effort="low"), Request("S", "P", tools=(Tool("Read", "Reads.", {}),))]
    assert len({digest(each) for each in (plain, *others)}) == 3
