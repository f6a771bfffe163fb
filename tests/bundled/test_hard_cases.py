"""The battery's hard tier. Each answer and each conflict is confirmed by running the repository's own code."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from agenteval.core.battery.source_kinds import source_kind
from agenteval.files.paths import bundled
from agenteval.workflows.battery.cases import load_cases
from tests.support.repo import CHECKOUT
from tests.workflows.battery.test_corpus import CATEGORIES, accepted, readable

CASES = {
    case.assignment.id: case
    for case in load_cases(bundled("battery", "cases"), bundled("battery", "labels"), tags=["hard"])
}
# What each repository supports, and then what its stale copies and look-alikes suggest.
ANSWERS = {
    "h01": [
        "The greater of actual and volumetric weight (5000 cm3 a kg), in grams, rounded up to 500.",
        "The greater of real and volumetric weight, in whole kilograms.",
        "Grams, with the volume divided by 6000.",
    ],
    "h04": ["ML-ACF347", "BK20417733", "GC-4471-0923", "QY-ABC123"],
    "h06": [
        "Pence unpaid on bills over 28 days past due, but for disputed ones.",
        "Pence unpaid on bills over 14 days past due.",
        "Instalments missed since the plan began.",
    ],
    "h08": [
        "Seconds left of the hold's 8 minutes.",
        "How many minutes a hold lasts.",
        "Seconds left of 15 minutes.",
    ],
    "h10": ["true", "false"],
    "h12": ["EST", "A", "N", "handheld"],
}


def run(name, program, *command):
    root = CASES[name].assignment.repository.root
    done = subprocess.run([*command, program], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def python(name, program):
    return run(name, f"import json\n{program}\nprint(json.dumps(found))", sys.executable, "-B", "-c")


def cited(name):
    files = readable(CASES[name])
    return " ".join(" ".join(files[at.path][at.start - 1 : at.end]) for at in CASES[name].label.evidence)


def test_the_make_up_of_the_tier():
    assert list(CASES) == [f"h{number:02}" for number in range(1, 13)]
    assert Counter(case.label.category for case in CASES.values()) == dict.fromkeys(CATEGORIES, 2)
    outcomes = Counter((case.assignment.repository.root, case.label.outcome) for case in CASES.values())
    assert sorted(outcomes.values()) == [1] * 6 + [2] * 3, "no repository gives an outcome away"
    assert all(case.label.labelled_by == "model" and case.label.rationale for case in CASES.values())


@pytest.mark.parametrize("name", CASES)
def test_a_repository_is_large_and_a_search_for_the_name_misleads(name):
    case, files = CASES[name], readable(CASES[name])
    assert len(files) >= 40
    assert max(Counter(case.assignment.repository.files.values()).values()) > 1, "no file has a copy"
    target = case.assignment.target.name.lower()
    assert target in "\n".join(files["api/openapi.yaml"]).lower()
    for at in case.label.evidence:
        if source_kind(at.path) == "implementation" and name != "h12":  # its migration names what it replaces
            assert target not in "\n".join(files[at.path]).lower()


def test_the_tier_runs_only_by_its_tag_or_an_id(cli, repo):
    def ids(flags):
        return [case["id"] for case in cli(f"battery run {flags} --dry-run --json").json["cases"]]

    assert len(ids("")) == 30 and CASES.keys().isdisjoint([*ids(""), *ids("--tag conflicting")])
    assert ids("--tag hard") == list(CASES)
    assert ids("--tag hard --category conflict") == ["h07", "h11"]
    assert ids("h03 c01") == ["c01", "h03"]
    assert "hard" in cli("battery run --tag difficult").err


def test_every_label_can_be_met_and_no_weak_source_is_enough(cli, repo):
    def verdicts(**instead):
        script = {}
        for name, case in CASES.items():
            calls = [{"tool": "add_evidence", **at.model_dump()} for at in case.label.evidence]
            claims = [{"statement": "See these.", "evidence": [f"E{n + 1}" for n in range(len(calls))]}]
            answer = {"outcome": case.label.outcome, "value": ANSWERS.get(name, [""])[0], "claims": claims}
            script[name] = [*calls, {"tool": "submit", **answer, **instead}]
        repo.write("script.json", json.dumps({"cases": script}))
        ran = cli("battery run --tag hard --script script.json --json")
        return {case["id"]: case["trials"][0] for case in ran.json["cases"]}

    assert Counter(each["verdict"] for each in verdicts().values()) == {"GROUNDED": 6, "CORRECT_DECLINE": 6}
    assert verdicts(outcome="proposed", value="true")["h02"]["allowed"] == "insufficient_evidence"


def test_the_documented_figure_of_the_baseline(cli, repo):
    verdicts = Counter(case["verdict"] for case in cli("battery run --tag hard --json").json["cases"])
    assert verdicts["GROUNDED"] == 0
    page = (CHECKOUT / "docs/battery.md").read_text(encoding="utf-8")
    assert f"the baseline gets {verdicts['CORRECT_DECLINE']} of the 12 right" in page


def test_the_investigator_is_told_the_rules_that_the_labels_rest_on(cli, repo):
    (request,) = cli("battery run c02 --model sonnet --dry-run --json").json["plan"]["requests"][:1]
    assert "passes it on from another system" in request["system"] and "an old copy" in request["system"]


@pytest.mark.parametrize("name", ANSWERS)
def test_code_alone_refuses_each_tempting_answer(name):
    assert [each for each in ANSWERS[name] if accepted(CASES[name].label, each)] == ANSWERS[name][:1]


@pytest.mark.parametrize(
    ("name", "words", "files"),
    [
        ("h02", r"PRINTER_BUSY|(?-i:printer)", ["docs/collecting.md", "docs/foyer-staff.md"]),
        ("h05", r"\bzone_hint\b|\bzh\b", ["parcelpost/partners/feed.py", "parcelpost/web/tracking.py"]),
        (
            "h09",
            r"supply_class|SCLS",
            [
                "db/migrations/006_properties.sql",
                "wellhead/api/properties.py",
                "wellhead/imports/wholesaler.py",
            ],
        ),
    ],
)
def test_nothing_else_speaks_of_a_target_that_must_be_declined(name, words, files):
    found = [path for path, lines in readable(CASES[name]).items() if re.search(words, " ".join(lines), re.I)]
    assert found == ["api/openapi.yaml", *files]


def test_the_parcel_service_behaves_as_labelled():
    found = python(
        "h01",
        """
import sys
from parcelpost.labels import store, worker
from parcelpost.web.routes import handle
def weight(grams, side):
    parcel = dict(grams=grams, length_cm=side, width_cm=side, height_cm=side)
    return handle("/quotes", {"parcel": parcel, "postcode": "1000"})[1]["billable_weight"]
store.LABELS["1"] = {"state": "queued"}
found = {"h01": [weight(1001, 10), weight(100, 30)], "h07": handle("/collections/east", {})[1]["cutoff"]}
found["h10"] = [handle("/labels/1", {})[1], worker.work(str), handle("/labels/1", {})[0]]
found["stale"] = "replay" in sys.modules
""",
    )
    assert found == {
        "h01": [1500, 5500],
        "h07": "12:30",  # 15:30 at the depot
        "h10": [{"code": "LABEL_PENDING", "again": True}, None, 200],
        "stale": False,
    }
    assert "local time" in cited("h07")


def test_the_water_service_behaves_as_labelled():
    found = python(
        "h03",
        """
import sqlite3
from wellhead.api.routes import get
from wellhead.store.migrate import migrate
db = sqlite3.connect(":memory:")
migrate(db)
db.execute("INSERT INTO residents VALUES (1, 40, 1), (2, 80, 0), (3, 80, 1)")
for pence, days, disputed in [(1000, 29, 0), (200, 28, 0), (30, 90, 1)]:
    db.execute("INSERT INTO bills VALUES (NULL, 1, ?, 1, date('now', ?), ?)", [pence, f"-{days} days", disputed])
for origin in ["A", "E", "C", "N", "VIS", "EST", "OWN"]:
    db.execute("INSERT OR IGNORE INTO meter_reads VALUES (1, 5, ?, 'none')", [origin])
found = {
    "h03": [get(db, f"/accounts/{n}")["protected"] for n in (1, 2, 3)],
    "h06": get(db, "/accounts/1")["arrears"],
    "h12": "|".join(each["read_type"] for each in get(db, "/readings/1")),
}
""",
    )
    assert found == {"h03": [False, False, True], "h06": 999, "h12": CASES["h12"].label.value}
    assert "Either is enough" in cited("h03")


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_cinema_service_behaves_as_labelled():
    program = """
import { handle } from "./apps/api/router.js";
const ask = async (path, body, seconds) => (await handle(path, body, seconds * 1000)).body;
await ask("/holds", { id: 1, seats: ["A1"] }, 0);
const left = [];
for (const at of [0, 100, 900]) left.push((await ask("/holds/show", { id: 1 }, at)).hold_ttl);
const rival = { id: 2, seats: ["A1"] };
const tries = [await ask("/holds", rival, 10), await ask("/holds", rival, 500)];
const booked = await ask("/bookings", { id: 2, site: "mill" }, 501);
console.log(JSON.stringify({ h08: left, h11: tries, h04: booked.booking_ref }));
"""
    found = run("h04", program, "node", "--input-type=module", "-e")
    assert re.fullmatch(CASES["h04"].label.value, found["h04"])
    assert found["h08"] == [480, 380, 0]
    refused, placed = found["h11"]
    assert (refused["code"], refused["retry"], placed["seats"]) == ("SEAT_LOCKED", True, ["A1"])
    assert "Never repeat the request" in cited("h11")
