"""Stored files that a crash, a merge or an editor has damaged."""

import json

import pytest

from agenteval.runs.observer import observed_by
from tests.runs.test_calls import Listener
from tests.support.server import Fail, Use
from tests.support.suite import many, run_scoring
from tests.support.tools import no_sandbox, run_tools  # noqa: F401
from tests.workflows.acceptance.test_command import BLOCK

DAMAGE = [b"", b"{", b"[]", b"null", b"\xff\x00", b'{"format": null}', b'{"format": 1}', b"[" * 100_000]


@pytest.mark.parametrize("damage", DAMAGE, ids=range(len(DAMAGE)))
def test_a_damaged_manifest_stops_no_resume(server, repo, damage):
    run_scoring(many(2), cache=False)
    server.script(Fail(400), lambda call: call.scores())
    unfinished = run_scoring(many(2), cache=False, jobs=1)
    (repo.runs[0] / "run.json").write_bytes(damage)
    assert run_scoring(many(2), cache=False, resume=True).run_id == unfinished.run_id
    (repo.runs[1] / "run.json").write_bytes(damage)
    assert (run_scoring(many(2), cache=False, resume=True).exit_code, len(server.calls)) == (0, 5)


@pytest.mark.parametrize(
    "change",
    [
        {"text": None},
        {"text": 7},
        {"model": None},
        {"stop": []},
        {"tokens": None},
        {"tokens": {"input": -5}},
        {"cost_usd": "much"},
        {"cost_usd": float("nan")},
        {"seconds": None},
        {"parts": [{"kind": "text", "text": None}]},
        {"parts": [{"kind": "unheard of"}]},
        {"parts": None},
    ],
    ids=str,
)
def test_a_damaged_reply_is_asked_for_again(server, repo, change):
    run_scoring(cache=False)
    journal = repo.runs[0] / "journal.jsonl"
    entry = json.loads(journal.read_text())
    others = ['{"void": 5}', '{"key": "k", "note": null}', '{"format": "x"}', "7"]
    journal.write_text("\n".join([json.dumps({**entry, "reply": {**entry["reply"], **change}}), *others]))
    with observed_by(listener := Listener()):
        assert (run_scoring(cache=False, resume=True).exit_code, len(server.calls)) == (0, 2)
    assert "5 damaged lines" in listener.notices[0]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda result: result.pop("cases"), "it has no cases"),
        (lambda result: result.pop("exitCode"), "it has no exitCode"),
        (lambda result: result.update(cases=[]), "holds no case"),
        (lambda result: result.update(cases=None), "damaged"),
        (lambda result: result.update(exitCode=0), "its cases say otherwise"),
    ],
)
def test_a_damaged_result_is_never_a_pass(cli, server, repo, change, said):
    repo.write("spec.md", "## Success Criteria\n- It works well")
    server.script(BLOCK)
    change(result := cli("acceptance spec.md --json").json)
    (repo.runs[0] / "result.json").write_text(json.dumps(result))
    ran = cli("report")
    assert ran.status == 2 and "result.json" in ran.err and said in ran.err
    assert (cli("acceptance spec.md --resume").status, cli("report").status, len(server.calls)) == (1, 1, 1)


def damage_notes(repo, text):
    journal = repo.runs[0] / "journal.jsonl"
    entries = [json.loads(line) for line in journal.read_text().splitlines()]
    assert any("note" in entry for entry in entries)
    damaged = ({**entry, "note": text} if "note" in entry else entry for entry in entries)
    journal.write_text("".join(f"{json.dumps(entry)}\n" for entry in damaged))


@pytest.mark.parametrize("note", ["{", "7", '{"label": "subject"}'])
def test_a_check_whose_note_is_damaged_runs_again(cli, server, repo, note):
    repo.write("work.md", "The work.")
    line = (
        "evaluate --output work.md --criterion Brief --worker haiku --revisions 1 --check 'echo >>log; false'"
    )
    assert (cli(line).status, (repo / "log").read_text()) == (1, "\n" * 2)
    damage_notes(repo, note)
    assert (cli(line, "--resume").status, (repo / "log").read_text()) == (1, "\n" * 4)


@pytest.mark.usefixtures("no_sandbox")
@pytest.mark.parametrize("note", ["{", '{"label": "subject"}'])
def test_a_trial_whose_notes_are_damaged_runs_again(server, repo, note):
    server.respond = lambda call: (
        "Done." if call.tool_results else Use("Bash", {"command": "echo $RANDOM >a"})
    )
    run_tools(allow_commands=True)
    damage_notes(repo, note)
    assert run_tools(allow_commands=True, resume=True).cases[0].status == "pass"
