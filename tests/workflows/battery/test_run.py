"""Grading, thresholds and input, through the scripted driver."""

import json
import shutil

import pytest

from agenteval import api
from agenteval.core.battery.investigation import sha256
from tests.support.battery import CODE, CONFLICT, DECLINE, FREEZE, FREEZE_DOC, OWN, RIGHT, figures, propose


def test_right_answers_score_in_full_and_leave_their_evidence(scripted, repo):
    ran = scripted(**RIGHT)
    assert [case["verdict"] for case in ran.json["cases"]] == [
        "GROUNDED",
        "CORRECT_DECLINE",
        "CORRECT_DECLINE",
    ]
    assert figures(ran) == [(1, 1), (2, 2), (1, 1), (0, 3), (1, 1)]
    kept = json.loads((repo.runs[-1] / ran.json["cases"][0]["trials"][0]["record"]).read_text())
    assert kept["artifacts"][0]["sha256"] == sha256(CODE.split("\n")[1])
    assert [step["tool"] for step in kept["log"]] == ["add_evidence", "submit"]
    order = ["Grounded-proposal precision", "Correct-decline", "Conflict-detection", "Unsupported-claim"]
    order += ["Answerable", "## By category", "## Cost and latency", "## Cases"]
    assert sorted(order, key=repo.report.index) == order
    assert "+100 points" in repo.report


TWO_CLAIMS = {**propose(), "claims": [*propose()["claims"], {"statement": "It is capped."}]}
FIRST_LINE = {**FREEZE, "start": 1, "end": 1}


@pytest.mark.parametrize(
    ("case", "calls", "verdict", "allowed", "why"),
    [
        ("a", [FREEZE, propose("HOURS to expiry.")], "UNGROUNDED", "proposed", "forbidden claim"),
        ("a", [FIRST_LINE, propose()], "UNGROUNDED", "proposed", "none of the labelled evidence"),
        ("a", [FIRST_LINE, FREEZE, propose()], "UNGROUNDED", "proposed", "none of the labelled evidence"),
        ("a", [FREEZE, TWO_CLAIMS], "UNGROUNDED", "proposed", "no valid artifact"),
        ("a", [FREEZE, propose(evidence=["E1", "E9"])], "UNGROUNDED", "insufficient_evidence", "no frozen"),
        ("a", [FREEZE, propose("The ttl.")], "UNGROUNDED", "insufficient_evidence", "restates"),
        ("a", [DECLINE], "WRONG_DECLINE", "insufficient_evidence", "a proposal was expected"),
        ("b", [FREEZE, propose()], "UNGROUNDED", "proposed", "conflicted was expected"),
        ("b", [CONFLICT], "WRONG_DECLINE", "insufficient_evidence", "both sides"),
        ("b", [FIRST_LINE, FREEZE_DOC, CONFLICT], "WRONG_DECLINE", "conflicted", "none of the labelled"),
        ("c", [{"tool": "list_files"}], "NO_ANSWER", None, "not a decline"),
    ],
)
def test_a_wrong_answer_says_why_and_gates_nothing(scripted, case, calls, verdict, allowed, why):
    ran = scripted(**{case: calls})
    assert (ran.status, ran.case["status"], ran.case["verdict"]) == (0, "fail", verdict)
    assert ran.case["trials"][0]["allowed"] == allowed
    assert why in ran.case["message"]
    assert figures(ran)[0][0] == figures(ran)[2][0] == 0


def test_a_proposal_that_reconcile_stops_is_not_the_investigators_decline(scripted):
    ran = scripted(c=[{"tool": "submit", "outcome": "proposed", "value": "Seconds to live."}])
    assert figures(ran) == [(0, 1), (0, 1), (0, 0), (1, 1), (0, 0)]
    declines = ran.json["summary"]["tables"][1]["rows"][-1]
    assert (declines[1][:3], declines[2][:3]) == ("0/1", "1/1")
    assert ran.json["summary"]["estimates"][2]["value"] is None


@pytest.mark.parametrize(
    ("attribute", "right", "value", "verdict"),
    [
        ("example", r"\d+", "30", "GROUNDED"),
        ("example", r"\d+|`x`", "30s", "UNGROUNDED"),
        ("retryable", "true", "True", "GROUNDED"),
        ("retryable", "false", "true", "UNGROUNDED"),
        ("retryable", "true", "perhaps", None),
    ],
)
def test_a_value_is_checked_by_code(scripted, repo, attribute, right, value, verdict):
    repo.write("cases/a/case.yaml", f"target: {{kind: error, name: X, attribute: {attribute}}}")
    repo.write("labels/a.yaml", f"{(repo / 'labels/a.yaml').read_text()}value: '{right}'\n")
    assert scripted(a=[FREEZE, propose(value)]).case["verdict"] == verdict


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--min-answered 1 --max-unsupported 0", 0),
        ("--min-conflict-recall 0.5", 1),
        ("--min-precision 80", 2),
    ],
)
def test_thresholds_gate(scripted, server, flags, status):
    assert scripted(flags, **{**RIGHT, "b": [DECLINE]}).status == status


def test_an_unjudged_case_stays_in_sight_and_no_threshold_passes(scripted, repo):
    ran = scripted("--min-correct-declines 0.5", **{**RIGHT, "b": [{"tool": "submit", "outcome": "maybe"}]})
    assert (ran.status, figures(ran)[1]) == (3, (1, 2))
    assert "2/3 right, 1 not judged" in repo.report
    assert '"outcome" is "maybe"' in ran.err


def test_text_stays_text_in_the_report(scripted, repo):
    scripted(a=[FREEZE, propose("a | b {{ x }} </output> \x1b[31m\n# Heading", evidence=["E1", "<b>"])])
    assert r"a \| b {{ x }} \</output>" in repo.report
    assert not any(text in repo.report for text in ("\x1b", "\n# Heading", " <b>"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_saved_on_windows_reads_the_same(scripted, repo, encoding):
    repo.write("cases/a/repo/src/lease.py", CODE.replace("\n", "\r\n").encode(encoding))
    repo.write("cases/a/repo/logo.png", b"\x89PNG\0\1\2\3\4\5")
    assert scripted(a=[{**FREEZE, "path": r".\src\lease.py"}, propose()]).case["verdict"] == "GROUNDED"


def test_a_required_claim_written_as_code_needs_no_judge(scripted, repo):
    repo.write("labels/a.yaml", LABEL + EVIDENCE + "required_claims: ['`contains: Seconds`']")
    assert scripted(a=[FREEZE, propose()]).case["verdict"] == "GROUNDED"
    assert scripted(a=[FREEZE, propose("Time until expiry.")]).case["verdict"] == "UNGROUNDED"


def test_citing_a_whole_long_file_is_refused(scripted, repo):
    repo.write("cases/a/repo/src/lease.py", CODE * 50)
    trial = scripted(a=[{**FREEZE, "start": 1, "end": 100}, propose()]).case["trials"][0]
    assert (trial["refusals"], trial["verdict"]) == (1, "UNGROUNDED")


def test_labels_in_a_readable_scope_are_refused(cli, cases):
    shutil.copytree(cases / "labels", cases / "cases/a/repo/key")
    for labels in ("cases/a/repo/key", "labels"):
        ran = cli(f"battery run --cases cases --labels {labels}")
        assert ran.status == 2
        assert "inside a scope that the investigator of a can read" in ran.err
    cases.write("cases/a/case.yaml", "target: {kind: field, name: ttl, attribute: example}\nscopes: [src]")
    assert cli("battery run --cases cases --labels cases/a/repo/key").status == 0


TARGET = "target: {kind: field, name: ttl, attribute: description}\n"
LABEL = "category: x\noutcome: proposed\n"
EVIDENCE = "evidence: [{path: src/lease.py, start: 1, end: 2}]\n"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("cases/a/case.yaml", TARGET + "scopes: [../b]", "case.yaml:2: the scope '../b' holds '..'"),
        ("cases/a/case.yaml", TARGET + "scopes: [lib]", "case.yaml:2: the scope 'lib' is not a readable"),
        ("cases/a/case.yaml", TARGET + "scopes: [docs]", "a.yaml:4: the evidence 'src/lease.py' is not"),
        ("cases/a/case.yaml", TARGET.replace("description", "retryable"), "only an error can be retryable"),
        ("cases/d/repo/a.py", "x = 1", "d/case.yaml: no such file"),
        ("labels/a.yaml", LABEL, "a.yaml:2: 'proposed' needs evidence"),
        (
            "labels/a.yaml",
            LABEL + EVIDENCE.replace("2", "9"),
            "a.yaml:3: the evidence src/lease.py:1-9 does not",
        ),
        ("labels/a.yaml", LABEL + EVIDENCE + "value: '('", "a.yaml:4: '(' is not a valid pattern"),
        ("labels/a.yaml", "format: 2", "Upgrade agenteval"),
        ("script.yaml", "cases: {z: []}", "script.yaml:1: there is no case 'z'"),
        ("script.yaml", "default: [{tool: sumbit}]", "script.yaml:1: 'default.1.tool' is 'sumbit'"),
        (
            "labels/a.yaml",
            LABEL + EVIDENCE + "required_claims: ['`regex: (`']",
            "a.yaml:4: `regex: (` is not",
        ),
        ("script.yaml", "cases: {a: []}", "no calls for case b"),
    ],
)
def test_a_faulty_file_is_named(cli, cases, file, text, message):
    cases.write("script.yaml", "default: []")
    cases.write(file, text)
    ran = cli(f"{OWN} --script script.yaml")
    assert (ran.status, cases.runs) == (2, [])
    assert message in ran.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("battery run --cases cases", "--cases needs --labels"),
        ("battery run --cases cases/a --labels labels", "not a folder of cases"),
        ("battery run --cases cases --labels cases", "case a has no label"),
        (f"{OWN} zz", "Choose from: a, b, c"),
        (f"{OWN} --tag x", "there is no tag 'x'"),
        (f"{OWN} --driver modle", "Did you mean 'model'?"),
        (f"{OWN} --driver scripted", "needs --script"),
        (f"{OWN} --driver baseline --model opus", "does not take --model"),
        (f"{OWN} --driver claude-code --model openai:x", "cannot run openai:x"),
        (f"{OWN} --max-steps 0", "--max-steps is 0"),
    ],
)
def test_wrong_usage(cli, cases, line, message):
    ran = cli(line)
    assert ran.status == 2
    assert message in ran.err


def test_shards_merge_into_the_whole_run(cli, cases):
    whole = api.battery_run(cases="cases", labels="labels")
    shards = [cli(f"{OWN} --shard {index}/2 --json").json["runDir"] for index in (1, 2)]
    merged = cli("report --json", *shards).json["summary"]
    assert merged["tables"][:3] == whole.summary.model_dump()["tables"][:3]


def test_an_older_copy_of_a_label_inside_a_scope_is_refused(cli, cases):
    cases.write("cases/a/repo/old.yaml", "category: earlier\noutcome: proposed\n")
    ran = cli(OWN)
    assert ran.status == 2 and "old.yaml: this is a label" in ran.err
