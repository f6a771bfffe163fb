"""The judges here are scripts: each answers as the text tells it to."""

import json
import shlex
import shutil
from itertools import count

import pytest

from agenteval import api
from agenteval.core.stats import agreement
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail


def respond(call):
    if not call.is_scoring:
        blocks = "block" in call.part("section")
        word = "NOT_MEASURABLE" if blocks or "doubt" in call.part("section") else "MEASURABLE"
        confidence = "high" if blocks else "medium"
        return {
            "rationale": "Scripted.",
            "criteriaFindings": [],
            "measurability": word,
            "confidence": confidence,
        }
    said = call.part().split()[0]
    if said == "broken":
        return "Prose."
    return call.scores(C1=said if said in ("unmet", "ambiguous") and "haiku" not in call.model else "met")


@pytest.fixture
def labels(repo, server, monkeypatch):
    """Write (label, what the judge will say) pairs to labels.jsonl."""
    server.respond = respond
    monkeypatch.setattr(agreement, "DRAWS", 200)

    def write(*pairs, **more):
        items = [
            {"text": f"{said} {n}", "criterion": "Is apt" if "met" in label else "", "label": label, **more}
            for n, (label, said) in enumerate(pairs)
        ]
        repo.write("labels.jsonl", "\n".join(map(json.dumps, items)))

    return write


MIXED = [("met", "met")] * 3 + [("met", "unmet")] + [("unmet", "unmet")] * 2 + [("unmet", "met")] * 2


def figures(ran):
    return {each["label"]: each for each in ran.json["summary"]["estimates"]}


def counts(ran):
    return {label: (each["k"], each["n"]) for label, each in figures(ran).items() if each["k"] is not None}


def test_figures_and_disagreements(cli, labels, repo):
    labels(*MIXED)
    ran = cli("calibrate labels.jsonl --json")
    assert ran.status == 0
    assert counts(ran) == {
        "Accuracy": (5, 8),
        "False passes": (2, 4),
        "False fails": (1, 4),
        "Not judged": (0, 8),
    }
    assert figures(ran)["Cohen's kappa"]["value"] == 0.25
    assert ran.json["usage"]["costUsd"] > 0
    wrong = [
        (c["verdict"], c["line"], c["findings"][0]["target"]) for c in ran.json["cases"] if c["findings"]
    ]
    assert wrong == [("FALSE_FAIL", 4, "unmet 3"), ("FALSE_PASS", 7, "met 6"), ("FALSE_PASS", 8, "met 7")]
    assert '- Item: labels.jsonl:7\n- Quote: "met 6" (line 1)' in repo.report
    assert (
        'FALSE_PASS item-7: Labelled unmet, scored met: Is apt\n  - "met 6"'
        in cli("calibrate labels.jsonl").out
    )


def test_nothing_but_the_task_text_and_criterion_reaches_the_judge(cli, labels, server):
    for label in "met", "unmet":
        labels(
            (label, "x"), task="The errand", **dict.fromkeys(("id", "group", "category", "notes"), "MARKER")
        )
        cli("calibrate labels.jsonl --no-cache")
    first, second = server.calls
    assert first.body == second.body
    assert "The errand" in first.prompt
    assert "marker" not in first.everything.lower()


def test_groups_widen_the_intervals(cli, labels):
    lows = []
    for more in {}, {"group": "one"}:
        labels(*[("met", "met"), ("unmet", "unmet")] * 3, **more)
        found = figures(cli("calibrate labels.jsonl --json"))
        lows.append((found["Accuracy"]["low"], found["Cohen's kappa"]["low"]))
    assert all(together < apart < 1 for apart, together in zip(*lows, strict=True))


@pytest.mark.parametrize(
    ("flag", "kept", "missed"),
    [
        ("min-accuracy", 0.625, 0.63),
        ("max-false-pass", 0.5, 0.49),
        ("max-false-fail", 0.25, 0.24),
        ("min-kappa", 0.25, 0.26),
        ("max-false-block", 0.5, 0),
    ],
)
def test_a_threshold_makes_it_a_gate(cli, labels, flag, kept, missed):
    labels(*MIXED, ("weak", "block"), ("measurable", "fine"))
    ran = cli(f"calibrate labels.jsonl --{flag} {kept}")
    assert (ran.status, "but its interval does not" in ran.out) == (0, True)
    ran = cli(f"calibrate labels.jsonl --{flag} {missed}")
    assert ran.status == 1
    assert ran.out.endswith(f"misses --{flag} {missed}.\n")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--min-accuracy 90", "from 0 to 1"),
        ("--min-accuracy nan", "from 0 to 1"),
        ("--max-false-pass 0.1", "without items labelled unmet"),
        ("--min-kappa 0.5", "without items labelled met and unmet"),
        ("--max-false-block 0", "without items labelled measurable or weak"),
    ],
)
def test_a_threshold_that_cannot_be_checked_is_refused_before_any_call(cli, labels, server, flags, said):
    labels(("met", "met"))
    ran = cli(f"calibrate labels.jsonl {flags}")
    assert (ran.status, server.calls) == (2, [])
    assert said in ran.err


def test_unjudged_items_never_help(cli, labels, repo):
    labels(("met", "met"), *[("unmet", "broken")] * 3)
    ran = cli("calibrate labels.jsonl --min-accuracy 0.9 --max-false-pass 0 --json")
    assert ran.status == 3
    assert ran.json["summary"]["headline"] == "1/4 judgments agree with the labels, 3 not judged"
    assert (counts(ran)["Not judged"], figures(ran)["False passes"]["value"]) == ((3, 4), None)
    assert repo.report.count("turns on items that were not judged") == 2
    assert "## Not judged" in repo.report


def test_the_items_that_code_scores_do_not_make_a_dead_judge_perfect(cli, server, repo):
    server.script(Fail(401))
    ran = cli("calibrate --yes --json")
    assert (ran.status, list(counts(ran))) == (3, ["Not judged"])
    assert "Accuracy: n/a" in repo.report and repo.report.count("answered 401") == 1


def test_a_miss_that_no_unjudged_item_could_mend_fails(cli, labels):
    labels(("unmet", "met"), ("unmet", "broken"))
    assert cli("calibrate labels.jsonl --max-false-pass 0.4").status == 1


def test_an_outage_is_no_verdict_on_the_judge(cli, labels, server):
    labels(*MIXED)
    server.script(Fail(401))
    ran = cli("calibrate labels.jsonl --min-kappa 0.5 --judge sonnet --judge haiku --json")
    assert (ran.status, ran.json["summary"]["breaches"]) == (3, [])


def test_judges_side_by_side(cli, labels, repo):
    labels(*MIXED)
    ran = cli("calibrate labels.jsonl --judge sonnet --judge haiku --judge Haiku --max-false-pass 0.5 --json")
    (table,) = ran.json["summary"]["tables"]
    _, sonnet, haiku = table["columns"]
    rows = {name: cells for name, *cells in table["rows"]}
    assert rows["False passes"] == ["2/4 = 50%", "4/4 = 100%"]
    assert rows["Calls"] == ["8", "8"]
    assert rows["Cost"][0] > rows["Cost"][1]
    assert figures(ran)[f"Accuracy of {haiku} against {sonnet}"]["value"] == -1 / 8
    (breach,) = ran.json["summary"]["breaches"]
    assert (ran.status, haiku in breach) == (1, True)
    assert f"- Judge: {sonnet}, {haiku}" in repo.report


def test_votes_are_calls_and_splits_are_shown(cli, labels, server, repo):
    labels(("met", "x"))
    turn = count()
    server.respond = lambda call: call.scores(C1="met" if next(turn) else "unmet")
    ran = cli("calibrate labels.jsonl --votes 3")
    assert len(server.calls) == 3
    assert "Split votes: 1/1" in ran.out
    assert all("The votes split: 2 met, 1 unmet." in text for text in (ran.out, repo.report))


def test_ambiguous_counts_as_unmet_and_is_noted(cli, labels):
    labels(("met", "ambiguous"))
    out = cli("calibrate labels.jsonl").out
    assert "False fails: 1/1" in out
    assert "1 score was ambiguous" in out


def test_only_a_block_counts_against_a_spec(cli, labels):
    labels(("weak", "block"), ("weak", "doubt"), ("measurable", "ok"), ("vague", "block"), ("vague", "doubt"))
    ran = cli("calibrate labels.jsonl --json")
    assert counts(ran) == {"False blocks": (1, 3), "Missed blocks": (1, 2), "Not judged": (0, 5)}


def test_a_bare_colon_counts_without_a_call(cli, server):
    ran = cli("calibrate - --json", stdin="text,criterion,label\n:,Is apt,unmet\n")
    assert (counts(ran)["Accuracy"], server.calls) == ((1, 1), [])


def test_the_bundled_set_exposes_a_judge_that_passes_everything(cli, labels):
    ran = cli("calibrate --max-false-pass 0.1 --json")
    assert ran.status == 1
    assert counts(ran)["False passes"] == (43, 46)  # code scores the three controls that hold no word
    assert (counts(ran)["False blocks"], counts(ran)["Missed blocks"]) == ((0, 16), (8, 8))
    assert ["control", "3/13 agree, 10 do not"] in ran.json["summary"]["tables"][0]["rows"]


def test_a_shard_applies_no_threshold(cli, labels):
    labels(("met", "unmet"), ("unmet", "met"))
    ran = cli(
        "calibrate labels.jsonl --judge sonnet --judge haiku --max-false-pass 0 --min-kappa 1 --shard 1/4"
    )
    assert ran.status == 0


def test_item_text_stays_text_in_the_report(cli, labels, repo):
    labels(("unmet", "{{ x }} | <b>\n```\n# Title"), id="../a|b", category="<i>|")
    cli("calibrate labels.jsonl")
    assert '"{{ x }} \\| \\<b>"' in repo.report
    assert "````text\n{{ x }}" in repo.report
    assert "| \\<i>\\| |" in repo.report


def test_from_python(labels):
    labels(*MIXED)
    api.calibrate("labels.jsonl", judge="haiku", min_accuracy=0.5).assert_passed()
    with pytest.raises(AssertionError, match="misses --min-accuracy"):
        api.calibrate("labels.jsonl", judges=["sonnet", "haiku"], min_accuracy=0.6).assert_passed()
    with pytest.raises(api.InputError, match="both"):
        api.calibrate(judge="opus", judges="haiku")


@pytest.mark.parametrize("command", tested_commands("docs/judging.md", "agenteval calibrate"))
def test_the_docs(cli, labels, repo, command):
    shutil.copytree(CHECKOUT / "docs/examples/calibrate", repo / "docs/examples/calibrate")
    ran = cli("", *shlex.split(command)[1:])
    assert ran.status == ("--max-false-pass" in command)  # the script passes everything
