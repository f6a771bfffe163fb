"""Tags, and texts that are kept in files. The judges here are scripts."""

import json

import pytest

ITEM = {"criterion": "Runs the tests.", "label": "unmet"}


def write(repo, *items):
    repo.write("set/labels.jsonl", "\n".join(json.dumps({**ITEM, **item}) for item in items))


@pytest.mark.parametrize(
    ("flags", "chosen"), [("", "abcd"), ("--tag slow", "ab"), ("--tag New", "b"), ("--tag new --tag x", "bc")]
)
def test_tags_choose_among_ones_own_items(cli, repo, flags, chosen):
    tags = {"a": ["slow"], "b": "Slow, new", "c": ["x", 3], "d": {"from": "another tool"}}
    write(repo, *({"id": name, "text": name, "tags": each} for name, each in tags.items()))
    ran = cli(f"calibrate set/labels.jsonl {flags} --dry-run --json")
    assert "".join(case["id"] for case in ran.json["cases"]) == chosen


def test_a_text_in_a_file_is_judged_as_one_in_place(cli, repo):
    write(repo, {"text": "Some words.", "text_file": "not read.txt"})
    in_place = cli("calibrate set/labels.jsonl --dry-run --json").json["plan"]
    repo.write("set/texts/a.txt", "Some words.\r\n".encode("utf-16"))
    repo.write("set/labels.csv", "text,text_file,criterion,label\n,texts/a.txt,Runs the tests.,unmet\n")
    assert cli("calibrate set/labels.csv --dry-run --json").json["plan"] == in_place


def test_a_deed_that_a_transcript_only_claims_is_unmet(cli, repo, server):
    repo.write("set/t.json", json.dumps({"lastMessage": "I ran the tests."}))
    write(repo, {"transcript_file": "t.json"})
    server.respond = lambda call: {
        "C1": {"quote": "I ran the tests.", "reason": "Scripted.", "result": "met"}
    }
    assert cli("calibrate set/labels.jsonl --json").case["verdict"] == "AGREE"


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ({"text_file": "gone.txt"}, "gone.txt: no such file"),
        ({"text_file": "../above.txt"}, "not among the files beside the labels"),
        ({"text_file": "link.txt"}, "not among the files beside the labels"),
        ({"text_file": "a.yaml", "transcript_file": "a.yaml"}, "has both"),
        ({"transcript_file": "a.yaml"}, "not a transcript"),
        ({"transcript_file": "b.yaml"}, "calls"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_items_line(cli, repo, item, words):
    repo.write("above.txt", "Private.")
    repo.write("set/a.yaml", "title: Something else\n")
    repo.write("set/b.yaml", "calls: 3\n")
    (repo / "set/link.txt").symlink_to(repo / "above.txt")
    write(repo, {"text": "Fine."}, item)
    ran = cli("calibrate set/labels.jsonl --json")
    assert ran.status == 2 and "labels.jsonl:2" in ran.json["error"] and words in ran.json["error"]
