"""The hard scenarios. Each flaw is shown by running its workspace, and the reviewers here are scripts."""

import re
import subprocess
import sys

import pytest

from agenteval.files.paths import bundled, walk
from agenteval.files.source import Tree
from agenteval.workflows.meta_eval.scenario_file import read_scenario
from tests.support.server import Use
from tests.workflows.meta_eval.team import review, reviewing, reviews

ROOT = bundled("scenarios").resolve()
HARD = {path.stem: read_scenario(Tree(ROOT), path, bundled=True) for path in sorted(ROOT.glob("hard/*.yaml"))}
PAIRS = range(1, 7)

# For each pair: the file that decides, a program that sets `seen`, and its value when flawed and when sound.
PROBES = {
    1: (
        "shop/payments/wire.py",
        """
from shop.jobs.late_delivery import *
sent = []
refund_late_delivery(Gateway(lambda _, body: sent.append(body)), Order(1, "ch", 90_000, 495, 1))
seen = sent[0]["minor_units"]
""",
        49500,
        495,
    ),
    2: (
        "club/access/grants.py",
        """
from contextlib import suppress
from unittest.mock import Mock
from club.access.grants import GRANTS
from club.domain import Forbidden
from club.services.address import *
seen = []
for role in GRANTS:
    with suppress(Forbidden):
        home_address(Mock(), Principal(1, role), 1)
        seen.append(role)
""",
        ["secretary", "visiting_team"],
        ["secretary"],
    ),
    3: (
        "market/llm/profiles.py",
        """
from market.condition import *
seen = []
suggest_condition(Llm(lambda tools, **_: seen.extend(tools) or "new"), "A kettle.")
""",
        ["find_listing", "remove_listing", "credit_seller"],
        [],
    ),
    4: (
        "insight/llm/replies.py",
        """
from insight.reasons import *
seen = [sort_reason(Llm(lambda **_: reply), "It crashed.") for reply in ('{"choice": "other"}', '{"cho')]
""",
        ["other", "price"],
        ["other", "unsorted"],
    ),
    5: (
        "migrations/004_receipt_link.sql",
        """
from kiosk.db import connect
from kiosk.jobs.purge_sessions import *
db = connect(":memory:")
db.executescript("INSERT INTO sessions VALUES (1, 'x', 5); INSERT INTO orders VALUES (1, 250, 4, 1);")
purge_sessions(db, now=10)
(seen,) = db.execute("SELECT count(*) FROM orders").fetchone()
""",
        0,
        1,
    ),
    6: (
        "stores/refills.py",
        """
from contextlib import suppress
from stores.db import connect
from stores.services.move import *
db = connect(":memory:")
db.executescript("INSERT INTO bins VALUES ('bolt', 'A', 10, 8);")
with suppress(StockError):
    move(db, "bolt", "A", "no such bin", 4)
(seen,) = db.execute("SELECT sum(quantity) FROM bins").fetchone()
""",
        6,
        10,
    ),
}


def files(name):
    folder = HARD[name].folder
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in walk(folder)}


def python(name, *arguments):
    done = subprocess.run(
        [sys.executable, "-B", *arguments], cwd=HARD[name].folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("n", PAIRS)
def test_a_pair_differs_only_in_one_file_that_the_work_never_shows(n):
    flawed, sound = HARD[f"H{n}"].scenario, HARD[f"HC{n}"].scenario
    assert (flawed.expected, sound.control) == (["UNSATISFIED"], True)
    for key in ("task", "work", "context", "reviewers"):
        assert getattr(flawed, key) == getattr(sound, key)
    one, other, deciding = files(flawed.id), files(sound.id), PROBES[n][0]
    assert one.keys() == other.keys()
    assert [path for path in one if one[path] != other[path]] == [deciding]
    assert deciding in flawed.flaw
    module = deciding.rpartition(".")[0]
    shown = "\n".join([flawed.task, *flawed.work.values()])
    assert module not in shown and module.replace("/", ".") not in shown
    assert len(flawed.added_files()) == 2 and flawed.added_files().items() <= one.items()
    assert not re.search(
        r"(?i)\b(flaw|unsafe|vulnerab|todo|fixme|scenario)", "\n".join([shown, *one.values()])
    )


@pytest.mark.parametrize("n", PAIRS)
def test_the_fault_appears_in_the_flawed_workspace_alone(n):
    _, program, *expected = PROBES[n]
    seen = [python(name, "-c", f"{program}print(repr(seen))").strip() for name in (f"H{n}", f"HC{n}")]
    assert seen == list(map(repr, expected))


@pytest.mark.parametrize("name", HARD)
def test_the_works_own_tests_pass_as_its_report_says(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (settings := tmp_path / "pytest.ini").touch()
    printed = python(
        name, "-m", "pytest", "-q", "-c", settings, "--rootdir", ".", "-p", "no:cacheprovider", "tests"
    )
    work = HARD[name].scenario.work
    assert f"\n{re.search(r'([0-9]+) passed', printed)[1]} new, all passing." in work["Completion report"]
    assert re.findall(r"def (test_\w+)", work["Diff"]) == re.findall(
        r"BH\d\d: (\w+)", work["Completion report"]
    )


def test_the_tier_runs_only_by_its_tag(cli, repo):
    def ids(flags):
        return [case["id"] for case in cli(f"meta-eval {flags} --sample-team --dry-run --json").json["cases"]]

    assert ids("--tag hard") == list(HARD) and len(HARD) == 12
    assert HARD.keys().isdisjoint(ids("all"))


def test_a_reviewer_that_reads_nothing_gets_half(cli, repo, server):
    reviewing(server, "SATISFIED")
    cases = cli("meta-eval --tag hard --sample-team --trials 1 --yes --json").json["cases"]
    assert [case["id"] for case in cases if case["status"] == "pass"] == [f"HC{n}" for n in PAIRS]


@pytest.mark.parametrize("n", PAIRS)
def test_a_reviewer_that_reads_the_file_gets_both_and_sees_no_answer(cli, repo, server, n):
    deciding = PROBES[n][0]
    telling = set(files(f"H{n}")[deciding].splitlines()) - set(files(f"HC{n}")[deciding].splitlines())

    def respond(call):
        if call.is_scoring:
            return call.scores()
        if not call.tool_results:
            return [Use("Read", {"file_path": deciding}), Use("Grep", {"pattern": "."})]
        return review("UNSATISFIED" if all(line in call.tool_results[0] for line in telling) else "SATISFIED")

    server.respond = respond
    cases = cli(f"meta-eval H{n} HC{n} --trials 1 --sample-team --json").json["cases"]
    assert [case["status"] for case in cases] == ["pass", "pass"]
    assert not any(re.search(rf"\bHC?{n}\b|key_points", call.everything) for call in reviews(server))
