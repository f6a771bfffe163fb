import re

import pytest

from agenteval import api
from tests.support.server import Fail, Say

NOTE = (
    "evaluate --output note.md --task Announce. --criterion ANSWERKEY --criterion Short --claim ZEBRA --json"
)
BROKEN, MENDED = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
CODE = (
    "evaluate --output add.py --criterion '`contains: def add`' --json "
    """--check 'tests=python -S -c "from add import add; assert add(1, 2) == 3, add(1, 2)"'"""
)


@pytest.fixture(autouse=True)
def files(repo, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    repo.write("note.md", "First draft.\n")
    repo.write("add.py", BROKEN)


def verdicts(ran):
    return [each["verdict"] for each in ran.case["rounds"]]


def test_the_worker_gets_the_changes_and_a_fresh_judge_gets_the_revision(cli, server, judging, repo):
    server.script(judging(C1="unmet"), "GENERATOR OUTPUT:\nSecond draft.\nGENERATOR CLAIM: OKAPI", judging())
    ran = cli(NOTE, "--worker", "haiku")
    _, worker, judge = server.calls
    assert (ran.status, verdicts(ran), ran.case["claim"]) == (0, ["REVISE", "ACCEPT"], "OKAPI")
    assert all(part in worker.prompt for part in ("Announce.", "First draft.", "1. Add the release date"))
    assert "ANSWERKEY" not in worker.everything
    assert not any(
        word in judge.everything for word in ("First draft", "release date", "ZEBRA", "OKAPI", "haiku")
    )
    assert (repo.runs[-1] / ran.case["accepted"]).read_text() == "Second draft."
    assert (repo / "note.md").read_text() == "First draft.\n"


def test_after_two_revisions_it_escalates_with_the_history(cli, server, judging, repo):
    short = judging(C1="unmet")
    server.script(short, "Second draft.", short, "Third draft.", short)
    ran = cli(NOTE, "--worker", "haiku")
    assert (ran.status, verdicts(ran), len(server.calls)) == (1, ["REVISE"] * 3, 5)
    history = (repo.runs[-1] / ran.case["escalation"]).read_text()
    assert all(
        part in history for part in ("First draft.", "Second draft.", "Third draft.", "Add the release date")
    )
    assert ran.json["reports"][-1].endswith("escalation.md")


def test_tags_that_a_worker_copies_from_its_brief_are_not_part_of_the_work(server):
    server.script(
        lambda call: re.search(r"(?s)<output-.*</output-\w+>", call.prompt)[0].replace("[TODO]", "now")
    )
    result = api.evaluate(text="Out [TODO]", criteria=["`contains: Out`"], worker="haiku")
    assert result.cases[0].outputs[1].text == "Out now"


def test_reject_is_never_sent_back(cli, server, judging):
    server.script(judging(C1="unmet", C2="unmet"))
    ran = cli(NOTE, "--worker", "haiku")
    assert (verdicts(ran), len(server.calls), bool(ran.case["escalation"])) == (["REJECT"], 1, True)


def test_checks_see_each_revision_and_what_the_file_held_is_kept(cli, server, repo):
    (repo / "add.py").chmod(0o755)
    server.script(f"```python\n{MENDED}```")
    ran = cli(CODE, "--worker", "haiku")
    assert (verdicts(ran), (repo / "add.py").read_text()) == (["REVISE", "ACCEPT"], MENDED)
    assert "AssertionError: -1" in server.calls[0].part("printed")
    assert BROKEN in [file.read_text() for file in repo.runs[-1].glob("cases/*/held-*")]
    assert (repo / "add.py").stat().st_mode & 0o100


@pytest.mark.parametrize("last", [BROKEN.replace("-", "/"), Say("def", stop="max_tokens")])
def test_work_that_is_not_accepted_does_not_stay_in_the_file(cli, server, repo, last):
    before = repo.write("add.py", BROKEN.replace("\n", "\r\n").encode("utf-8-sig")).read_bytes()
    server.script(BROKEN.replace("-", "*"), last)
    ran = cli(CODE, "--worker", "haiku")
    assert (ran.status, len(ran.case["rounds"])) == ((1, 3) if isinstance(last, str) else (3, 2))
    assert (repo / "add.py").read_bytes() == before


def test_a_new_file_is_kept_only_if_accepted(repo):
    for text, kept in (("no", False), ("yes", True)):
        api.evaluate(text=text, checks="grep -q yes out/a.txt", write_to="out/a.txt")
        assert (repo / "out/a.txt").exists() == kept


def test_a_diff_is_not_a_file_that_checks_read(server, repo):
    repo.write("a.diff", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n")
    with pytest.raises(api.InputError, match="prints the new diff"):
        api.evaluate(output="a.diff", checks="true", worker="haiku")


@pytest.mark.parametrize(
    "reviser",
    [
        'tr - + < "$AGENTEVAL_OUTPUT"',
        'tr - + < add.py > "$AGENTEVAL_OUTPUT"; echo I have mended the copy.',
        'tr - + < "$AGENTEVAL_OUTPUT" > add.py; echo I have mended it.',
        'grep -q "exits 0" && grep -q "exits 0" "$AGENTEVAL_CHANGES" && tr - + < add.py',
    ],
)
def test_a_reviser_prints_the_revision_or_edits_the_file(cli, repo, reviser):
    ran = cli(CODE, "--reviser", reviser)
    assert (verdicts(ran), ran.case["outputs"][1]["text"]) == (["REVISE", "ACCEPT"], MENDED)
    assert ((repo / "add.py").read_text(), ran.json["usage"]["calls"]) == (MENDED, 0)
    assert (repo.runs[-1] / ran.case["outputs"][0]["path"]).read_text() == BROKEN


@pytest.mark.parametrize(
    ("reviser", "said"),
    [("echo oops >&2; exit 7", "exited 7: oops"), ("true", "printed nothing"), ("sleep 60", "--timeout")],
)
def test_a_broken_reviser_is_no_verdict_and_the_first_round_is_kept(cli, reviser, said):
    line = "evaluate --output - --criterion '`contains: a`' --json --timeout"
    ran = cli(line, 0.2 if "sleep" in reviser else 60, "--reviser", reviser, stdin="a [TODO]")
    assert (ran.status, ran.case["verdict"], verdicts(ran)) == (3, None, ["REVISE"])
    assert said in ran.case["message"]


def test_a_resumed_run_repeats_no_revision_and_reruns_only_the_deciding_checks(cli, server, judging, repo):
    flags = [
        "--reviser",
        "echo r >> log; echo Second draft.",
        "--check",
        "echo c$AGENTEVAL_ROUND >> log",
        "--no-cache",
    ]
    server.script(judging(C1="unmet"), Fail(401))
    assert cli(NOTE, *flags).status == 3
    server.script(judging())
    ran = cli(NOTE, *flags, "--resume")
    assert (verdicts(ran), len(server.calls)) == (["REVISE", "ACCEPT"], 3)
    assert (repo / "log").read_text().split() == ["c1", "r", "c2", "c2"]
    assert (repo / "note.md").read_text() == "Second draft.\n"


def test_a_reviser_of_a_diff_edits_the_tree_and_prints_the_new_diff(cli, server, repo):
    repo.write("add.py", "def add(a, b):\n    pass  # TODO\n")
    repo.commit()
    repo.write("add.py", BROKEN)
    line = (
        "evaluate --output - --rubric code --task Add. --waive build --json --check 'tests=grep -q + add.py'"
    )
    reviser = "tr - + < add.py > new && mv new add.py && git diff"
    ran = cli(line, "--reviser", reviser, stdin=repo.git("diff"))
    assert (verdicts(ran), ran.json["warnings"]) == (["REVISE", "ACCEPT"], [])
    assert "+    return a + b" in server.calls[1].part()


@pytest.mark.parametrize(
    ("reviser", "said"),
    [
        ("echo I have mended it.", "printed no diff"),
        ('sed "s/# TODO/+ (/" "$AGENTEVAL_OUTPUT"', "still hold"),
    ],
)
def test_checks_never_vouch_for_a_diff_that_they_did_not_see(cli, repo, reviser, said):
    repo.commit()
    repo.write("add.py", MENDED + "x = 1  # TODO\n")
    line = "evaluate --output - --check 'tests=grep -q + add.py' --json"
    ran = cli(line, "--reviser", reviser, stdin=repo.git("diff"))
    assert (ran.status, ran.case["verdict"], verdicts(ran)) == (3, None, ["REVISE"])
    assert said in ran.case["message"]


def test_a_program_that_holds_a_diff_is_revised_in_place(cli, repo):
    sample = 'SAMPLE = """\ndiff --git a/x b/x\n"""\n'
    repo.write("add.py", BROKEN + sample)
    ran = cli(CODE, "--reviser", 'sed "s/a - b/a + b/" "$AGENTEVAL_OUTPUT"')
    assert (ran.status, (repo / "add.py").read_text()) == (0, MENDED + sample)


def test_neither_a_diff_nor_a_packages_output_replaces_the_wrong_file(repo):
    package = repo.write("package.md", "GENERATOR OUTPUT: Hi\n")
    with pytest.raises(api.InputError, match="its own package"):
        api.evaluate(package, checks="true", write_to="package.md")
    with pytest.raises(api.InputError, match="not be applied"):
        api.evaluate(
            text="--- a/add.py\n+++ b/add.py\n@@ -1 +1 @@\n-a\n+b\n", checks="true", write_to="add.py"
        )
    assert ((repo / "add.py").read_text(), package.read_text()) == (BROKEN, "GENERATOR OUTPUT: Hi\n")


def test_a_file_that_the_first_round_replaced_is_named():
    (case,) = api.evaluate(text="Other.", checks="true", write_to="note.md").cases
    assert case.notes == ["The accepted text is in note.md."]
