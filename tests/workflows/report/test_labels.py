"""`report --labels`, a spreadsheet, and `calibrate`."""

import csv
import io
import json

import pytest

from agenteval.core.ab_test.case import AbTestCase
from agenteval.core.errors import InputError
from agenteval.core.result import Output, RunResult
from agenteval.core.rubric import Score
from agenteval.core.transcript import Call, Transcript
from agenteval.core.transcript_text import transcript_text
from agenteval.files.source import Tree
from agenteval.files.text import read_text
from agenteval.library.hidden import Hidden
from agenteval.workflows.calibrate.items import read_items
from agenteval.workflows.report.labels import write_labels

STEPS = Transcript(calls=[Call(tool="Read", arguments={"n": 1}, result="a: #1 😀")], last_message="Done.")
TEXTS = ["=1+1", "- a\n- b", "+1", "@x", "007", "Jan 5", "TRUE", "'Tis", "'=x", 'é "q", 😀;\n\n```\nx\n```']


def output(text, result="met", transcript=None, **more):
    score = Score(id="G1", criterion="-It is right", reason="JUDGE SAID", result=result, **more)
    return Output(label="new", text=text, scores=[score], transcript=transcript)


def export(path, *cases):
    cases = [
        AbTestCase(id=str(n), status="pass", prompt="Do it.", outputs=each) for n, each in enumerate(cases)
    ]
    write_labels(RunResult(command="ab-test", cases=cases), path)
    lines = io.StringIO(read_text(path))
    return list(csv.DictReader(lines) if path.suffix == ".csv" else map(json.loads, lines))


def save(path, rows, encoding="utf-8-sig", delimiter=","):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows({name: cell.replace("\n", "\r\n") for name, cell in row.items()} for row in rows)


def read(path):
    warnings = []
    return read_items(read_text(path), path.name, path.parent, warnings), warnings


def test_the_doubtful_come_first_once_each_and_without_the_judges_answer(repo):
    rows = export(
        repo / "l.csv",
        [output("sure"), output("sure"), output("by code", decided_by="code")],
        [output("missed", "unmet")],
        [output("varies up"), output("varies down", "unmet")],
        [output("split", votes={"met": 2, "unmet": 1})],
        [output("unsure", "ambiguous")],
    )
    assert [row["text"] for row in rows] == ["unsure", "split", "varies down", "varies up", "missed", "sure"]
    assert {row["label"] for row in rows} == {""}
    assert not any(word in read_text(repo / "l.csv") for word in ("JUDGE SAID", "met", "ambiguous"))


@pytest.mark.parametrize("keeps_apostrophe", [True, False])
@pytest.mark.parametrize("saved_as", [("utf-8-sig", ","), ("utf-8", ";"), ("utf-16", "\t")])
def test_every_text_comes_back_from_a_spreadsheet(repo, keeps_apostrophe, saved_as):
    texts = [*TEXTS, "'long " * 9000 + "end", "a \x1b[0m colour"]
    rows = export(repo / "l.csv", [*map(output, texts), output(transcript_text(STEPS), transcript=STEPS)])
    assert all(row["text"].startswith("'") for row in rows[:9]) and rows[0]["criterion"] == "'-It is right"
    assert max(len(cell) for row in rows for cell in row.values()) < 32_767
    for row in rows:
        row.update({} if keeps_apostrophe else {name: cell.removeprefix("'") for name, cell in row.items()})
        row["label"] = "TRUE"
    save(repo / "l.csv", rows, *saved_as)
    items, warnings = read(repo / "l.csv")
    assert ([item.text for item in items], warnings) == ([*texts, transcript_text(STEPS)], [])
    assert {(item.task, item.criterion, item.label) for item in items} == {("Do it.", "-It is right", "met")}
    assert items[-1].transcript.calls[0].tool == "Read"
    assert Hidden(Tree(repo.path)).below("").shown == []


def test_rows_that_are_unlabelled_or_damaged_are_named(repo):
    rows = export(repo / "l.csv", [output("kept"), output("later"), output("日本語")])
    with pytest.raises(InputError, match="no row is ready"):
        read(repo / "l.csv")
    rows[0]["label"] = rows[2]["label"] = "unmet"
    save(repo / "l.csv", rows, "cp1252")
    items, (unlabelled, damaged) = read(repo / "l.csv")
    assert [item.text for item in items] == ["kept"]
    assert "(row-2) with no label" in unlabelled and "(row-3) whose text" in damaged


def test_json_lines_need_no_apostrophe(repo):
    rows = export(repo / "l.jsonl", list(map(output, TEXTS)))
    assert [row["text"] for row in rows] == TEXTS
    repo.write("l.jsonl", "\n".join(json.dumps(row | {"label": False}) for row in rows))
    assert [(item.text, item.label) for item in read(repo / "l.jsonl")[0]] == [(t, "unmet") for t in TEXTS]
    assert Hidden(Tree(repo.path)).below("").shown == []


def test_labels_are_never_overwritten(repo):
    export(repo / "l.csv", [output("a")])
    (row,) = export(repo / "l.csv", [output("b")])
    save(repo / "l.csv", [row | {"label": "met"}])
    with pytest.raises(InputError, match="may hold labels"):
        export(repo / "l.csv", [output("c")])


@pytest.mark.parametrize(("name", "said"), [("l.xlsx", "CSV or JSON Lines"), ("l.csv", "nothing to label")])
def test_what_cannot_be_written_is_refused(repo, name, said):
    with pytest.raises(InputError, match=said):
        export(repo / name, [output("a", decided_by="code")])


def test_from_a_run_to_a_measured_judge(cli, server, repo):
    server.respond = lambda call: call.scores()
    cli("evaluate --output - --criterion Dated --criterion Kind", stdin="Out today.")
    ran = cli("report --labels l.csv")
    assert ran.status == 0 and "agenteval calibrate l.csv" in " ".join((ran.out + ran.err).split())
    first, second = csv.DictReader(io.StringIO(read_text(repo / "l.csv")))
    save(repo / "l.csv", [first | {"label": "unmet"}, second])
    ran = cli("calibrate l.csv --json")
    assert ran.case["verdict"] == "FALSE_PASS" and "row-2" in ran.json["warnings"][0]
