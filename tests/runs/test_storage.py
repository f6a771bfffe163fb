"""Nothing lost: signals, resume, damaged files, a failing disk and untrusted trees."""

import errno
import json
import os
import signal
import threading
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from agenteval.core.errors import InputError, StorageError
from agenteval.core.result import RunResult
from agenteval.files import text
from agenteval.reports.views import print_json
from agenteval.runs.journal import Journal
from agenteval.runs.store import Store
from tests.conftest import KEY
from tests.support.forked import Forked
from tests.support.server import HANG, Fail
from tests.support.suite import many, run_scoring
from tests.workflows.acceptance.test_command import BLOCK, verdict


@pytest.fixture
def specs(repo):
    for number in range(4):
        repo.write(f"specs/{number}/spec.md", f"## Success Criteria\n- Number {number} works well")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_after_a_signal_resume_repeats_only_the_call_in_flight(cli, server, repo, specs, number, status):
    in_flight = threading.Event()
    server.script(verdict(), BLOCK, lambda call: in_flight.set() or HANG, verdict())
    process = Forked("acceptance", "specs", "--jobs", "1", "--no-cache")
    assert in_flight.wait(60)
    assert "still running" in cli("acceptance specs --no-cache --resume").err
    process.send_signal(number)
    _, said = process.communicate(timeout=60)
    assert process.returncode == status
    assert ("--resume" in said or number == signal.SIGKILL) and "Traceback" not in said

    ran = cli("acceptance specs --no-cache --resume --json")
    assert [case["status"] for case in ran.json["cases"]] == ["pass", "fail", "pass", "pass"]
    assert (len(server.calls), ran.json["usage"]["calls"], len(repo.runs)) == (5, 4, 1)


def test_resume_retries_error_cases_and_a_plain_rerun_mentions_it(cli, server, specs):
    server.respond = lambda call: "prose" if "Number 2" in call.prompt else verdict()
    cli("acceptance specs --no-cache")
    rerun = cli("acceptance specs --no-cache --json")
    assert "--resume continues it" in rerun.err
    assert rerun.json["usage"]["calls"] == 6
    server.script(verdict())
    resumed = cli("acceptance specs --no-cache --resume --json")
    assert (resumed.json["summary"]["headline"], len(server.calls)) == ("4/4 passed", 13)
    assert cli("acceptance specs --no-cache").err == ""


def test_resume_refuses_changed_inputs(cli, server, repo, specs):
    assert "no acceptance run to resume" in cli("acceptance specs --resume").err
    server.script(Fail(400))
    cli("acceptance specs")
    assert "models or options differ" in cli("acceptance specs --resume --judge haiku").err
    repo.write("specs/1/spec.md", "## Overview\nNew.")
    ran = cli("acceptance specs --resume")
    assert (ran.status, len(server.calls)) == (2, 4)
    assert "inputs changed: specs/1/spec.md" in ran.err


def test_a_torn_journal_line_costs_one_call(server, repo):
    run_scoring(many(3), cache=False)
    journal = repo.runs[0] / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-25])
    for _ in range(2):
        assert run_scoring(many(3), cache=False, resume=True).exit_code == 0
        assert len(server.calls) == 4


def test_a_run_of_a_later_format_is_refused_by_name(server, repo):
    run_scoring()
    (repo.runs[0] / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"run\.json: this is format 2"):
        run_scoring(resume=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: "{",
        lambda entry: "[]",
        lambda entry: json.dumps({**entry, "data": {"measurability": "MEASURABLE"}}),
        lambda entry: json.dumps({**entry, "data": verdict(), "format": 2}),
        lambda entry: json.dumps({**entry, "data": verdict(), "key": "another"}),
    ],
)
def test_a_corrupt_cache_entry_is_judged_again(cli, server, repo, specs, damage):
    server.script(BLOCK)
    cli("acceptance specs/0")
    (entry,) = (repo / ".agenteval/cache").iterdir()
    entry.write_text(damage(json.loads(entry.read_text())))
    assert (cli("acceptance specs/0").status, len(server.calls)) == (1, 2)


@pytest.mark.parametrize("linked", [False, True])
def test_a_verdict_that_came_with_the_repository_is_ignored(cli, server, repo, specs, linked):
    server.script(verdict(), BLOCK)
    cli("acceptance specs/0")
    if linked:
        (repo / ".agenteval").rename(repo / "planted")
        (repo / ".agenteval").symlink_to("planted")
    repo.commit()
    repo.git("add", "-f", ".agenteval")
    assert cli("acceptance specs/0 --resume").status != 0
    assert cli("acceptance specs/0").status == 1


def test_a_run_leaves_git_clean_and_keeps_every_prompt_and_reply(server, repo):
    repo.commit()
    server.script("prose first", lambda call: call.scores())
    result = run_scoring()
    assert repo.git("status", "--porcelain") == ""
    assert json.loads((repo.runs[0] / "result.json").read_text()) == result.model_dump(mode="json")
    first, repair = (repo.runs[0] / f"cases/case0/judge{name}.call.md" for name in ("", "-repair1"))
    assert server.calls[0].prompt in first.read_text() and "prose first" in first.read_text()
    assert server.calls[1].prompt in repair.read_text()


def test_awkward_names_get_separate_evidence_inside_the_run(server, repo):
    result = run_scoring(many(4), ids=["same", "same", "SAME", "../../../x"])
    folders = {(repo.runs[0] / case.evidence).resolve() for case in result.cases}
    assert {folder.parent for folder in folders} == {repo.runs[0] / "cases"}
    assert sorted((folder / "text.txt").read_text() for folder in folders) == many(4)
    assert len({case.id.lower() for case in result.cases}) == 4


def test_two_runs_at_once_both_get_the_right_result(server, repo, specs):
    both = threading.Barrier(2, timeout=60)
    server.respond = lambda call: (both.wait(), BLOCK)[1]
    runs = [Forked("acceptance", "specs/0", "--json") for _ in range(2)]
    results = [json.loads(run.communicate(timeout=90)[0]) for run in runs]
    assert [result["exitCode"] for result in results] == [1, 1]
    assert sorted(result["runId"] for result in results) == [folder.name for folder in repo.runs]


def fail_writes_after(monkeypatch, allowed, code):
    real, left = text._create, iter(range(allowed))

    def create(path, data):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if next(left, None) is None:
            raise OSError(code, os.strerror(code), path)
        real(path, data)

    monkeypatch.setattr(text, "_create", create)


@pytest.mark.parametrize("allowed", range(8))
@pytest.mark.parametrize(("reply", "status"), [(BLOCK, 1), (verdict("NOT_MEASURABLE", "low"), 0)])
def test_a_failing_disk_never_moves_the_acceptance_gate(
    cli, server, specs, monkeypatch, allowed, reply, status
):
    fail_writes_after(monkeypatch, allowed, errno.ENOSPC if allowed else errno.EROFS)
    server.script(reply)
    ran = cli("acceptance specs/0 --junit junit.xml")
    assert ran.status == status
    assert ran.err.count("Evidence could not be written") == (allowed < 7)


def test_a_read_only_disk_stops_other_commands_before_any_call(server, monkeypatch):
    fail_writes_after(monkeypatch, 0, errno.EROFS)
    with pytest.raises(StorageError, match="read-only file system"):
        run_scoring()
    assert server.calls == []


def test_a_disk_that_fills_stops_the_calls_and_the_run_resumes(server, monkeypatch):
    with monkeypatch.context() as patch:
        fail_writes_after(patch, 5, errno.ENOSPC)
        result = run_scoring(many(10), jobs=1, cache=False)
    assert (result.exit_code, len(server.calls)) == (3, 2)
    assert {case.message for case in result.cases[1:]} == {result.error}
    assert run_scoring(many(10), cache=False, resume=True).exit_code == 0
    assert len(server.calls) == 10


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_journal_that_cannot_grow_is_one_clear_error(repo):
    journal = Journal(Store(repo.path), repo.path)
    journal._descriptor = os.open("/dev/full", os.O_WRONLY)
    with pytest.raises(StorageError, match="no space left"):
        journal.void(["key"])
    journal.close()


@pytest.mark.parametrize(
    "reply", [Fail(401, f"bad key {KEY}"), Fail(529, KEY), verdict(rationale=f"saw {KEY}")]
)
@pytest.mark.parametrize("flags", ["--junit junit.xml", "--json", "--dry-run"])
def test_no_key_reaches_a_file_or_the_screen(cli, server, repo, reply, flags):
    spec = repo.write("spec.md", f"## Overview\nLog in with {KEY}.")
    server.script(reply)
    ran = cli(f"acceptance spec.md {flags}")
    written = [file.read_text() for file in repo.path.rglob("*") if file.is_file() and file != spec]
    assert "(redacted)" in ran.out + ran.err
    assert KEY not in "".join([ran.out, ran.err, *written])


def test_report_shows_the_run_that_finished_last(cli, server, repo, specs):
    server.script(Fail(400), verdict(), BLOCK)
    cli("acceptance specs/0")
    cli("acceptance specs/1")
    os.utime(repo.runs[1] / "result.json", (1, 1))
    assert cli("acceptance specs/0 --resume").status == cli("report").status == 1


def test_journal_lines_have_a_format_and_a_later_one_is_refused(server, repo):
    run_scoring()
    journal = repo.runs[0] / "journal.jsonl"
    assert json.loads(journal.read_text())["format"] == 1
    journal.write_text('{"format": 2}\n')
    with pytest.raises(InputError, match=r"journal\.jsonl: this is format 2"):
        run_scoring(resume=True)


def test_a_token_that_a_check_prints_reaches_no_file_screen_or_comment(cli, server, repo, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", token := 'ghp_0123456789"abcdef')
    repo.write("draft.md", "Hello.")
    ran = cli("evaluate --output draft.md --criterion Brief --json --check", 'echo "$DEPLOY_TOKEN"; exit 1')
    cli("report --brief --markdown comment.md --html")
    written = [file.read_text() for file in repo.path.rglob("*") if file.is_file()]
    assert "(redacted)" in ran.json["cases"][0]["message"] + ran.out
    assert token[:14] not in "".join(
        [ran.out, ran.err, *written, *(call.everything for call in server.calls)]
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("before", "after"), [(0, 3), (1, 1)])
def test_json_that_cannot_be_written_is_said_and_fails(capsys, before, after):
    result = RunResult(command="x", exit_code=before)
    with Path("/dev/full").open("w") as full, redirect_stdout(full):
        print_json(result)
    assert result.exit_code == after and "JSON could not be written (no space" in capsys.readouterr().err
