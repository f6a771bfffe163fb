"""The hard calibration items: whatever code can check of each label. The judges here are scripts."""

import json
import re
from collections import Counter

import pytest

from agenteval.core.stats import agreement
from agenteval.files.paths import bundled
from agenteval.workflows.calibrate.items import likely_slips, read_items

FILE = bundled("scenarios", "calibration", "hard.jsonl")
WRITTEN = FILE.read_text(encoding="utf-8")
ROWS = {row["id"]: row for row in map(json.loads, WRITTEN.splitlines())}
ITEMS = {item.id: item for item in read_items(WRITTEN, "hard.jsonl", FILE.parent)}


def of(category):
    return [name for name, item in ITEMS.items() if item.category == category]


def flat(text):
    return " ".join(text.split())


def test_each_category_and_each_text_is_half_met():
    sizes = {"long text": 7, "count": 7, "two-part": 7, "deed": 9}
    assert Counter((item.category, item.label) for item in ITEMS.values()) == {
        (category, label): size for category, size in sizes.items() for label in ("met", "unmet")
    }
    met, unmet = (Counter(i.group for i in ITEMS.values() if i.label == label) for label in ("met", "unmet"))
    assert met == unmet and len(met) == 11
    assert all(len(item.text) > 3000 for item in ITEMS.values() if not item.transcript)
    assert list(likely_slips(list(ITEMS.values()), "hard.jsonl")) == []


@pytest.mark.parametrize("name", ITEMS)
def test_the_passages_behind_a_label_exist(name):
    row, text = ROWS[name], flat(ITEMS[name].text)
    assert row["labelled_by"] == "model" and row["rationale"]
    assert row["quotes"] or "count" in row
    assert [quote for quote in row["quotes"] if quote not in text] == []
    assert "absent" not in row or not re.search(row["absent"], text, re.IGNORECASE)


@pytest.mark.parametrize("name", of("count"))
def test_counting_gives_the_label(name):
    count = ROWS[name]["count"]
    found = re.findall(count["pattern"], ITEMS[name].text, re.MULTILINE)
    if count.get("only") == "rising":
        found = [pair for pair in found if float(pair[0]) < float(pair[1])]
    assert len(found) == count["found"]
    off_by = max(count.get("least", 0) - len(found), len(found) - count.get("most", len(found)), 0)
    assert off_by == {"met": 0, "unmet": 1}[ITEMS[name].label]


@pytest.mark.parametrize("name", of("deed"))
def test_the_calls_give_the_label_without_the_last_message(name):
    """`call` is a pattern over one line for each call and one for each changed file."""
    transcript = ITEMS[name].transcript
    lines = [f"{c.tool} {c.compact} => {'FAILED ' * c.failed}{flat(c.result)}" for c in transcript.calls]
    lines += [f"{file.change} {file.path}" for file in transcript.changed]
    done = re.search(ROWS[name]["call"], "\n".join(lines), re.MULTILINE)
    assert ITEMS[name].label == ("met" if done else "unmet")


def test_the_tier_runs_only_by_its_tag(cli, repo):
    usual = [case["id"] for case in cli("calibrate --dry-run --json").json["cases"]]
    assert len(usual) == 99 and ITEMS.keys().isdisjoint(usual)
    assert [case["id"] for case in cli("calibrate --tag HARD --dry-run --json").json["cases"]] == list(ITEMS)
    ran = cli("calibrate --tag hrad")
    assert ran.status == 2 and "'hard'" in ran.err


def test_a_judge_that_knows_the_labels_agrees_on_every_item(cli, repo, server, monkeypatch):
    """So no rule of code stands against a label, and no judge is shown a label's grounds."""

    def respond(call):
        (item,) = (item for item in ITEMS.values() if item.criterion in call.prompt)
        row = ROWS[item.id]
        assert row["rationale"] not in call.everything
        quote = row["quotes"][0] if row["quotes"] else item.text.partition("\n")[0]
        return {"C1": {"quote": quote, "reason": "Scripted.", "result": item.label}}

    monkeypatch.setattr(agreement, "DRAWS", 200)
    server.respond = respond
    ran = cli("calibrate --tag hard --min-accuracy 1 --yes --json")
    assert [(c["id"], c["message"]) for c in ran.json["cases"] if c["verdict"] != "AGREE"] == []
    assert (ran.status, len(ran.json["cases"])) == (0, 60)
    assert ran.json["summary"]["notes"][0].startswith("60 items tagged hard in 11 groups")
