"""A run that an earlier release started is finished by this one, without paying for anything twice."""

import json
import shutil
from collections import Counter

import pytest

from agenteval.core.messages import Message, Request, Tool
from agenteval.core.models import ModelRef
from agenteval.core.records import digest
from agenteval.runs.planning import Planned
from tests.release.scripts import COMMANDS, FLAGS, fingerprint, respond, respond_with_tools
from tests.runs.test_batches import service  # noqa: F401
from tests.support.repo import CHECKOUT

FIXTURES = CHECKOUT / "tests/fixtures"
FIRST, SECOND = FIXTURES / "format-1/killed", FIXTURES / "9ce14d4"
KILLED = {
    **{FIRST / name: command for name, command in COMMANDS.items()},
    SECOND / "killed/tools": "ab-test --tools --trials 1",
    SECOND / "killed/against": "ab-test --against main --trials 4",
}


@pytest.fixture
def project(repo, server):
    """Sets up the project of a stored run. Returns a function that puts the run in place."""

    def set_up(stored):
        if SECOND in stored.parents:
            shutil.copytree(SECOND / "project", repo.path, dirs_exist_ok=True)
            repo.commit()
            shutil.copytree(SECOND / "edit", repo.path, dirs_exist_ok=True)
        else:
            shutil.copytree(FIRST / "project", repo.path, dirs_exist_ok=True)
        server.respond = respond_with_tools if SECOND in stored.parents else respond

        def restore():
            shutil.rmtree(repo / ".agenteval", ignore_errors=True)
            shutil.copytree(
                stored / "runs" if (stored / "runs").exists() else stored, repo / ".agenteval/runs"
            )
            server.calls.clear()
            return repo.runs[0]

        return restore

    return set_up


@pytest.mark.parametrize("stored", KILLED, ids=lambda path: path.name)
def test_replies_to_unchanged_requests_are_reused_and_the_rest_are_owned_up_to(cli, server, project, stored):
    restore, command = project(stored), f"{KILLED[stored]} {FLAGS}"
    whole = cli(command)
    needed = Counter(map(fingerprint, server.calls))
    answered = Counter(json.loads((stored / "answered.json").read_text()))
    killed = restore()
    resumed = cli(command, "--resume")
    assert Counter(map(fingerprint, server.calls)) == needed - answered
    assert (resumed.json["runId"], resumed.status) == (killed.name, whole.status)
    assert [case["verdict"] for case in resumed.json["cases"]] == [
        case["verdict"] for case in whole.json["cases"]
    ]
    assert resumed.json["usage"]["calls"] == answered.total() + len(server.calls)
    said = f"reused {(needed & answered).total()} of the {answered.total()} stored replies"
    assert (said in str(resumed.json["warnings"])) == bool(answered - needed)
    server.calls.clear()
    assert (cli(command, "--resume").json["runId"], server.calls) == (killed.name, [])


def test_no_finished_call_of_a_subject_without_tools_is_repeated(cli, server, project):
    project(FIRST / "ab-test")()
    assert cli(f"{COMMANDS['ab-test']} {FLAGS} --resume").status in (0, 1)
    assert sum(not call.is_scoring for call in server.calls) == 8 - 5


def test_an_open_batch_is_rejoined(cli, project, service):  # noqa: F811
    project(SECOND / "killed/batch")()
    service.create(json.loads((SECOND / "killed/batch/requests.json").read_text()))
    ran = cli(f"acceptance specs --batch {FLAGS} --resume")
    assert (ran.status, ran.json["usage"]["calls"], service.sizes) == (0, 2, [2])


@pytest.mark.parametrize("complete", [True, False])
def test_a_result_is_never_replaced_by_one_on_other_inputs(cli, server, repo, project, complete):
    run = project(SECOND / "runs/batch")()
    manifest = {**json.loads((run / "run.json").read_text()), "complete": complete}
    (run / "run.json").write_text(json.dumps(manifest))
    before = {file: file.read_bytes() for file in run.rglob("*.*") if file.is_file()}
    repo.write("specs/a/spec.md", "## Success Criteria\n- It answers within 2 seconds")
    ran = cli(f"acceptance specs {FLAGS} --resume")
    assert before == {file: file.read_bytes() for file in before}
    if complete:
        assert (ran.status, server.calls) == (2, []) and "is finished" in ran.err
    else:
        assert (ran.status, len(server.calls), len(repo.runs)) == (0, 1, 2)
        assert "reused 1 of the 2 stored replies" in ran.err
        assert cli("runs --json").json["costUsd"] == ran.json["usage"]["costUsd"]


def test_a_run_of_other_cases_is_not_taken_for_this_one(cli, repo, project):
    project(FIRST / "acceptance")()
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
