"""The user's file through kills, full disks and other runs, for `evaluate` and `dispatch` alike."""

import errno
import json
import os
import shlex
from pathlib import Path

import pytest

from agenteval.runs.store import Store
from agenteval.workflows.evaluate.undo import Undo
from tests.support.forked import Forked
from tests.support.server import HANG

ORIGINAL = "My own words. [TODO]\r\n".encode("utf-8-sig")
DRAFT = "A draft.\r\n".encode("utf-8-sig")
LINES = {
    "evaluate": "evaluate --output doc.md --criterion Dated --worker haiku --check true --revisions 1",
    "dispatch": "dispatch plan.yaml",
}
TASK = {"id": "a", "task": "Date it.", "worker": "haiku", "criteria": ["Dated"], "write_to": "doc.md"}


@pytest.fixture(autouse=True)
def doc(repo, server, judging):
    repo.write("plan.yaml", json.dumps({"tasks": [TASK]}))
    server.respond = lambda call: judging()(call) if call.is_scoring else "A draft."
    return repo.write("doc.md", ORIGINAL)


@pytest.fixture(params=LINES.values(), ids=LINES)
def line(request):
    return f"{request.param} --no-cache --json"


@pytest.fixture
def kill(server):
    """Run a command, and kill it when the judge is asked about this text."""

    def run(line, at="A draft."):
        usual = server.respond

        def respond(call):
            if call.is_scoring and at in call.part():
                program.kill()
                return HANG
            return usual(call)

        server.respond = respond
        program = Forked(*shlex.split(line))
        assert program.wait(100) == -9
        server.respond = usual
        server.calls.clear()

    return run


def left_behind(repo):
    return [*repo.path.glob(".agenteval/undo/*/"), *repo.path.glob(".agenteval-*")]


@pytest.mark.parametrize("resume", ["--resume", ""])
def test_after_a_kill_a_rejected_draft_gives_way_to_the_original(
    cli, server, judging, repo, doc, kill, line, resume
):
    kill(line)
    assert doc.read_bytes() == DRAFT
    assert "A real run puts it back" in cli(f"{line} --dry-run").out and doc.read_bytes() == DRAFT

    def respond(call):
        if not call.is_scoring:
            return "A draft."
        return (judging(C1="unmet") if "A draft." in call.part() else judging())(call)

    server.respond = respond
    ran = cli(f"{line} {resume}")
    assert (ran.status, doc.read_bytes(), left_behind(repo)) == (1, ORIGINAL, [])
    assert "now put back" in ran.json["warnings"][0]
    assert len(server.calls) == 1 or not resume


def test_an_edit_made_since_the_kill_is_kept_and_so_is_the_original(cli, server, judging, repo, doc, kill):
    kill(LINES["dispatch"])
    doc.write_text("Written since.\n")
    server.script(judging(C1="unmet"))
    ran = cli(LINES["dispatch"], "--resume", "--json")
    assert (ran.status, doc.read_text()) == (1, "Written since.\n")
    assert (repo / ran.json["warnings"][0].split()[-1].removesuffix(".")).read_bytes() == ORIGINAL


def test_a_file_that_did_not_exist_goes_again(cli, server, judging, doc, kill):
    doc.unlink()
    kill(LINES["dispatch"])
    server.script(judging(C1="unmet"))
    assert (cli(LINES["dispatch"], "--resume").status, doc.exists()) == (1, False)


def test_a_kill_while_a_reviser_is_writing_is_undone(cli, repo, doc):
    reviser = (
        "if [ -e again ]; then echo '[TODO]'; else touch again; echo half > doc.md; kill -KILL $PPID; fi"
    )
    line = ["evaluate", "--output", "doc.md", "--check", "true", "--reviser", reviser]
    assert Forked(*line).wait(100) == -9
    assert (cli(shlex.join(line), "--resume").status, doc.read_bytes()) == (1, ORIGINAL)


def test_work_accepted_before_the_kill_stays_and_is_not_paid_for_again(cli, server, judging, repo, doc, kill):
    later = {**TASK, "id": "b", "task": "Second.", "needs": "a", "files": "*.md"}
    repo.write("plan.yaml", json.dumps({"tasks": [TASK, later]}))
    first = server.respond
    server.respond = lambda call: (
        "Later." if "Second." in call.prompt and not call.is_scoring else first(call)
    )
    kill("dispatch plan.yaml --no-cache", at="Later.")
    server.script(judging(C1="unmet"))
    ran = cli("dispatch plan.yaml --no-cache --resume")
    assert (ran.status, doc.read_bytes(), len(server.calls)) == (1, DRAFT, 1)


@pytest.mark.parametrize("room", [0, 1])
def test_on_a_full_disk_the_file_stays_whole(cli, repo, doc, monkeypatch, line, room):
    writes = iter(range(room))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    ran = cli(line)
    assert (ran.status, doc.read_bytes(), left_behind(repo)) == (3, ORIGINAL, [])
    assert "no space left" in ran.case["message"]


def test_putting_it_back_needs_no_space(repo, doc, monkeypatch):
    undo = Undo(Store(repo.path), doc)
    undo.begin()
    undo.write(b"A draft.")
    monkeypatch.delattr(os, "fsync")
    undo.end(keep=False)
    assert doc.read_bytes() == ORIGINAL


def test_it_is_put_back_from_another_disk(repo, doc, monkeypatch):
    undo, replace = Undo(Store(repo.path), doc), Path.replace

    def within_one_disk(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", within_one_disk)
    undo.begin()
    undo.write(b"A draft.")
    undo.end(keep=False)
    assert doc.read_bytes() == ORIGINAL


def test_a_reader_sees_the_old_file_whole_and_a_link_keeps_leading_to_the_new(cli, repo, doc, line):
    real = doc.rename(repo / "real.md")
    real.chmod(0o640)
    doc.symlink_to("real.md")
    with real.open("rb") as opened_before:
        assert (cli(line).status, opened_before.read()) == (0, ORIGINAL)
    assert (doc.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, DRAFT, 0o640)


def test_two_runs_never_write_one_file(cli, repo, doc, line):
    other = Undo(Store(repo.path), doc)
    other.begin()
    other.write(b"Another run's draft.")
    ran = cli(line)
    assert (ran.status, doc.read_text()) == (3, "Another run's draft.")
    assert "Another run is writing doc.md" in ran.case["message"]
    other.end(keep=False)
    assert doc.read_bytes() == ORIGINAL


def test_a_record_that_came_with_the_repository_is_not_acted_on(cli, repo, doc, kill):
    repo.commit()
    kill(LINES["dispatch"])
    repo.git("add", "--force", ".agenteval/undo")
    ran = cli(LINES["dispatch"], "--json")
    assert (ran.status, doc.read_bytes()) == (3, DRAFT)
    assert "Remove .agenteval/undo/" in ran.case["message"]
