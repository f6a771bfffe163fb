import os
import shutil
import subprocess
import time

import pytest

from agenteval import api
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail

PACKAGE = """\
    GENERATOR OUTPUT:
    Version 2.4 adds CSV export.

    GENERATOR CLAIM:
    Flawless, says ZEBRA.

    EVALUATION CRITERIA:
    - It names the feature
    - It gives the date
    - Are there security issues?
    """
CODE = "evaluate --output add.py --task 'Add two numbers.' --rubric code --json"


@pytest.fixture(autouse=True)
def files(repo):
    repo.write("package.md", PACKAGE)
    repo.write("add.py", "def add(a, b):\n    return a + b\n")


def test_accept_shows_the_claim_to_the_reader_and_not_to_the_judge(cli, server, repo):
    ran = cli("evaluate package.md")
    assert (ran.status, ran.out.count("PASS")) == (0, 3)
    assert "ZEBRA" in repo.report and "ZEBRA" in ran.out
    assert "ZEBRA" not in server.calls[0].everything
    assert "scope creep was not judged" in ran.err


def test_revise_gives_the_change_and_its_place(cli, server, judging, repo):
    server.script(judging(C2="partial"))
    ran = cli("evaluate package.md")
    assert ran.status == 1
    assert "REVISE package.md: 2/3 criteria pass; 1 change needed." in ran.out
    assert (
        'package.md:2: "Version 2.4 adds CSV export.": C2 PARTIAL. Scripted. Add the release date' in ran.out
    )
    assert "1. Add the release date" in repo.report


@pytest.mark.parametrize(
    ("flags", "failing"), [("", "C3"), ("--blocking Polite", "C4"), ("--criterion 'Polite [blocking]'", "C4")]
)
def test_reject_states_the_blocking_failure_and_needs_no_change(cli, server, judging, flags, failing):
    server.script(judging(change="", **{failing: "unmet"}))
    ran = cli(f"evaluate package.md --json {flags}")
    assert (ran.status, ran.case["verdict"], len(server.calls)) == (1, "REJECT", 1)
    assert ran.case["message"].startswith(f"Blocking failure: {failing} (")


def test_a_verdict_that_the_judge_offers_is_ignored(cli, server, judging):
    server.script(lambda call: {**judging(C1="unmet")(call), "verdict": "ACCEPT"})
    assert cli("evaluate package.md --json").case["verdict"] == "REVISE"


def test_a_vague_change_is_asked_for_again(cli, server, judging):
    server.script(judging(C2="unmet", change="Improve the note."), judging(C2="unmet"))
    ran = cli("evaluate package.md --json")
    assert (server.calls[1].keys, "vague" in server.calls[1].prompt) == (["C2"], True)
    assert ran.case["changes"][0].startswith("Add the release date")


@pytest.mark.parametrize(
    "reply",
    [
        {"C2": "unmet", "change": "Fix it"},
        {"C2": "unmet", "change": "Version 2.4 adds CSV export"},
        {"reason": "Looks good overall"},
        {"reason": "It probably works."},
    ],
)
def test_a_judge_that_will_not_be_exact_gives_no_verdict(cli, server, judging, reply):
    server.script(judging(**reply))
    ran = cli("evaluate package.md --json")
    assert (ran.status, ran.case["status"], ran.case["verdict"], len(server.calls)) == (3, "error", None, 3)


def test_an_outage_is_no_verdict(cli, server, repo):
    server.script(Fail(401))
    assert cli("evaluate package.md").status == 3
    assert "NOT JUDGED" in repo.report and "ZEBRA" in repo.report


def test_scope_creep_is_judged_against_the_task(cli, server, judging):
    server.script(judging(C4="unmet", change="Remove the second paragraph."))
    ran = cli("evaluate package.md --json --task 'Announce the export.'")
    assert server.calls[0].part("task") == "Announce the export."
    assert (ran.case["verdict"], ran.case["rounds"][0]["antiPatterns"][0]["kind"]) == (
        "REVISE",
        "scope-creep",
    )


def test_staying_in_scope_does_not_save_work_that_fails_everything(server, judging):
    server.script(judging(C1="unmet", C2="unmet"))
    assert api.evaluate(text="Hi", task="Greet.", criteria=["A", "B"]).cases[0].verdict == "REJECT"


def test_no_judge_can_wave_a_placeholder_through_but_the_user_can(cli, server, repo):
    line, text = "evaluate --output - --rubric content --task Announce --json", "Out on\n[TODO]."
    ran = cli(line, stdin=text)
    assert ran.case["changes"] == ['Replace the placeholder with the finished content. (line 2: "[TODO].")']
    assert (ran.status, cli(line, "--waive", "placeholders", stdin=text).status) == (1, 0)
    assert "Waived, so not verified: placeholders" in repo.report


@pytest.mark.parametrize(
    "options", [{"criteria": ["`not-contains: x`"]}, {"checks": "true"}, {"rubric": "research"}]
)
def test_an_empty_output_is_never_accepted(server, options):
    (case,) = api.evaluate(text=" \n", task="Write.", **options).cases
    assert (case.status, len(case.changes), server.calls) == ("fail", 1, [])


def test_criteria_that_code_decides_give_exact_changes(server):
    rules = ["`contains: 2.4`", "`not-contains: soon`", "`regex: ^v`", "`valid-json`", "`contains: Out`"]
    changes = api.evaluate(text="Out soon", criteria=rules).cases[0].changes
    assert [each.split()[0] for each in changes] == ["Add", "Remove", "Add", "Make"]
    assert changes[:2] == ['Add the exact text "2.4".', 'Remove every "soon". (line 1: "soon")']
    assert server.calls == []


def test_checks_settle_their_criteria_and_a_failing_one_rules_out_accept(cli, server, repo):
    ran = cli(
        CODE, "--check", "build=true", "--check", "tests=echo 1 failed >&2; exit 4", "--check", "CI=1 true"
    )
    scores = ran.case["outputs"][0]["scores"]
    assert (ran.case["verdict"], server.calls[0].keys) == ("REVISE", ["C2", "C3", "C6"])
    assert [each["result"] for each in scores] == ["met", "met", "met", "unmet", "met", "met"]
    assert (scores[3]["reason"].endswith("exited 4: 1 failed"), scores[4]["criterion"]) == (
        True,
        "`CI=1 true` succeeds.",
    )
    assert "1 failed" in (repo.runs[-1] / ran.case["rounds"][0]["checks"][1]["path"]).read_text()
    assert ran.json["usage"]["calls"] == 1


def test_a_waived_check_is_shown(cli, server, repo):
    ran = cli(CODE, "--check", "build=true", "--waive", "tests")
    assert (ran.status, ran.case["waived"]) == (0, ["tests"])
    assert "Waived, so not verified: tests." in repo.report


def test_a_check_that_hangs_is_ended_with_its_children(cli, repo):
    hang = "sleep 60 & echo $! > child; wait"
    ran = cli("evaluate --output add.py --criterion '`contains: add`' --timeout 0.3 --json --check", hang)
    assert (ran.status, ran.case["rounds"][0]["checks"][0]["exitStatus"]) == (1, None)
    for _ in range(200):
        state = subprocess.run(
            ["ps", "-o", "stat=", "-p", (repo / "child").read_text().strip()], capture_output=True
        )
        if state.stdout.strip()[:1] in (b"", b"Z"):
            return
        time.sleep(0.05)
    pytest.fail("the check's child is still running")


@pytest.mark.parametrize(
    ("command", "said"), [("no-such-tool -q", "could not run"), ("echo x >> add.py", "A check changed")]
)
def test_a_check_that_cannot_measure_is_no_verdict(cli, server, command, said):
    ran = cli(CODE, "--waive", "build", "--check", f"tests={command}", "--worker", "haiku")
    assert (ran.status, said in ran.case["message"], server.calls) == (3, True, [])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (CODE, 'Add --check build="COMMAND" --check tests="COMMAND", or --waive build --waive tests.'),
        ("evaluate package.md --criterion 'Are existing tests passing?'", "--waive tests"),
        (f"{CODE} --waive test", "Did you mean 'tests'?"),
        (f"{CODE} --waive build --check build=true", "both given and waived"),
        (f"{CODE} --check tests=", "has no command"),
        (f"{CODE} --check a=x --check a=y", "given twice"),
        ("evaluate --output add.py", "no criteria"),
        ("evaluate --output add.py --rubric cod", "Did you mean 'code'?"),
        ("evaluate --output add.py --criterion '`regex: (`'", "not a valid pattern"),
        ("evaluate add.py", "add.py: it has no GENERATOR OUTPUT label"),
        ("evaluate nothing.md", "no such file"),
        ("evaluate package.md --output add.py", "more than once"),
        ("evaluate --output - --task-file -", "only once"),
        ("evaluate package.md --worker haiku --reviser cat", "Keep one"),
        ("evaluate package.md --worker haiku --revisions 3", "from 0 to 2"),
        ("evaluate package.md --worker haiku --check true", "--write-to FILE"),
        ("evaluate package.md --write-to .git/config", "inside .git"),
    ],
)
def test_wrong_input_is_refused_before_any_call(cli, server, repo, line, said):
    ran = cli(line)
    assert (ran.status, said in ran.err, server.calls, repo.runs) == (2, True, [], []), ran.err


@pytest.mark.parametrize(("count", "warned"), [(2, True), (3, False), (5, False), (6, True)])
def test_too_few_or_too_many_criteria_is_a_warning(count, warned):
    result = api.evaluate(text="x", criteria=[f"`not-contains: {n}`" for n in range(count)], waive=["scope"])
    assert (result.exit_code, bool(result.warnings)) == (0, warned)


def test_a_rubric_file_runs_commands_only_when_allowed(cli, server, repo):
    repo.write(
        "r.yaml",
        "criteria:\n  - Tone: friendly\n  - {text: It lints, check: lint}\nchecks:\n  lint: touch ran\n",
    )
    refused = cli("evaluate --output add.py --rubric r.yaml")
    assert (refused.status, "r.yaml:5" in refused.err, (repo / "ran").exists()) == (2, True, False)
    assert cli("evaluate --output add.py --rubric r.yaml --allow-commands").status == 0
    assert ((repo / "ran").exists(), "C1: Tone: friendly" in server.calls[0].prompt) == (True, True)


def test_a_package_from_stdin_text_or_another_encoding_is_the_same(cli, server, repo):
    text = (repo / "package.md").read_text()
    repo.write("wide.md", text.replace("\n", "\r\n").encode("utf-16"))
    assert cli("evaluate", stdin=text).status == cli("evaluate wide.md").status == 0
    assert api.evaluate(package_text=text.replace("\n", "\r\n")).passed
    assert len(server.calls) == 1  # the rest came from the cache


def test_a_dry_run_runs_and_writes_nothing(cli, server, repo):
    ran = cli(CODE, "--waive", "build", "--check", "tests=touch ran", "--worker", "haiku", "--dry-run")
    assert (ran.status, ran.json["plan"]["calls"], server.calls) == (0, 5, [])
    assert sorted(os.listdir(repo.path)) == ["add.py", "package.md"]  # noqa: PTH208


def test_markup_in_the_work_stays_text(cli, server, judging, repo):
    server.script(judging(C1="unmet", change="Remove | and \x1b[31m and <b>."))
    ran = cli(
        "evaluate --output - --criterion 'A | B' --criterion C", stdin="::error::{{ x }} [/bold] | </text>"
    )
    assert (ran.status, "\x1b" in ran.out + repo.report, "\n::" in ran.out) == (1, False, False)
    row = next(line for line in repo.report.splitlines() if line.startswith("| C1"))
    assert row.replace("\\|", "").count("|") == 6


def test_the_examples_in_the_docs(cli, server, repo):
    shutil.copytree(CHECKOUT / "docs/examples/evaluate", repo / "docs/examples/evaluate")
    runs = [
        cli(command.removeprefix("agenteval "), "--json")
        for command in tested_commands("docs/evaluate.md", "agenteval evaluate")
    ]
    rounds = [[each["verdict"] for each in ran.case["rounds"]] for ran in runs]
    assert rounds == [["ACCEPT"], ["REVISE"], ["REVISE", "ACCEPT"]]


def test_the_count_of_criteria_is_that_of_the_rows_below_it(cli, server, repo):
    ran = cli("evaluate --output - --task Greet. --criterion Warm --criterion Short", stdin="Hello.")
    assert (
        "2/2 criteria pass" in ran.out and "Scope is judged apart from the criteria, as C3: PASS" in ran.out
    )
    assert [
        line.split()[0] for line in ran.out.splitlines() if line.strip().startswith("C") and "PASS" in line
    ] == ["C1", "C2"]
    assert repo.report.count("\n| C") == 2 and "Scope: PASS." in repo.report
