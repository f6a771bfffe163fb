"""Checks never vouch for a diff that they did not see."""

import json

import pytest

from agenteval.workflows.evaluate.diffs import reads_diff
from tests.support.growth import assert_linear

RUN = "evaluate --output fix.diff --json"
COMPILES = 'build=python -S -c \'compile(open("a.py").read(), "a.py", "exec")\''
ON_A_COPY = (
    'build=rm -rf copy; mkdir copy; cp a.py copy; git apply --directory copy "$AGENTEVAL_OUTPUT" && '
    f"cd copy && {COMPILES.removeprefix('build=')}"
)


def diff(line, file="a.py"):
    return f"--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-x = 0\n+{line}\n"


@pytest.fixture(autouse=True)
def files(repo):
    repo.write("a.py", "x = 0\n")
    repo.write("fix.diff", diff("x = 1  # TODO"))


@pytest.mark.parametrize("more", [[], ["--write-to", "fix.diff"], ["--write-to", "new.txt"]])
def test_a_workers_diff_that_nothing_applies_is_refused_before_any_call(cli, server, more):
    ran = cli(RUN, "--check", COMPILES, "--worker", "haiku", *more)
    assert (ran.status, server.calls) == (2, [])
    assert "nothing applies it" in ran.err


@pytest.mark.parametrize(("line", "status"), [("x = (", 1), ("x = 2", 0)])
@pytest.mark.parametrize("more", [[], ["--write-to", "fix.diff"]])
def test_a_check_that_applies_the_diff_sees_each_revision(cli, server, line, status, more):
    server.script(diff(line))
    assert cli(RUN, "--check", ON_A_COPY, "--worker", "haiku", *more).status == status


@pytest.mark.parametrize("reply", [diff("x = ("), f"```diff\n{diff('x = (')}```", "I mended it."])
def test_one_check_that_reads_the_diff_does_not_excuse_another(cli, server, repo, reply):
    repo.write("a.py", "x = 1  # TODO\n")
    server.script(reply)
    checks = ["--check", "test -s fix.diff", "--check", COMPILES]
    ran = cli(RUN, *checks, "--worker", "haiku", "--write-to", "fix.diff")
    assert (ran.status, len(ran.case["rounds"])) == (3, 1)
    assert "do not hold this diff" in ran.case["message"]


@pytest.mark.parametrize("label", ["", "GENERATOR OUTPUT: ", "GENERATOR OUTPUT:\n```diff\n"])
def test_a_diff_that_was_never_applied_is_not_checked_against_the_old_files(cli, repo, label):
    repo.write("work.md" if label else "fix.diff", label + diff("x = (") + "```" * ("```" in label))
    ran = cli("evaluate work.md --json" if label else RUN, "--check", COMPILES)
    assert ran.status == 3 and "Apply it first" in ran.case["message"]


GIT_DIFF = "diff --git a/a.py b/a.py\n" + diff("x = (")


@pytest.mark.parametrize(
    "work",
    [
        f"Here is the change:\n\n```diff\n{GIT_DIFF}```\n\nIt is small.\n",
        "".join(f"\x1b[1m{line}\x1b[m\n" for line in GIT_DIFF.splitlines()),
    ],
    ids=["among prose", "coloured"],
)
def test_nor_is_one_that_is_dressed_up(cli, work):
    ran = cli("evaluate --output - --json --check", COMPILES, stdin=work)
    assert ran.status == 3 and "Apply it first" in ran.case["message"]


@pytest.mark.parametrize("root", ["--root .", ""])
@pytest.mark.parametrize("start", ["", "svc/"])
def test_nor_is_one_below_the_top_of_the_repository(cli, repo, monkeypatch, root, start):
    (repo / "a.py").unlink()
    repo.write("svc/a.py", "x = 0\n")
    repo.write("svc/fix.diff", f"diff --git a/{start}a.py b/{start}a.py\n" + diff("x = 2", f"{start}a.py"))
    repo.commit()
    monkeypatch.chdir(repo / "svc")
    line = f"evaluate --output {repo / 'svc/fix.diff'} {root} --json --check"
    assert cli(line, COMPILES).status == 3
    repo.write("svc/a.py", "x = 2\n")
    ran = cli(line, COMPILES)
    assert (ran.status, ran.case["notes"]) == (0, [])


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("python test_dispatch.py", False),
        ("./try ./patch", True),
        ("git apply --check patch && pytest", False),
        ("git apply --check patch && git apply patch && pytest", True),
        ("cd . && git apply --check patch && echo fine", True),
    ],
)
def test_which_checks_take_the_diff(command, reads):
    assert reads_diff(command, ["patch"]) is reads


@pytest.mark.parametrize("old", [b"# a\r\nx = 0\r\n", "# café\nx = 0\n".encode("cp1252")])
def test_a_diff_keeps_the_bytes_of_the_files_in_it(cli, repo, old):
    repo.write("a.py", old)
    repo.commit()
    repo.write("a.py", old.replace(b"0", b"1"))
    repo.git("diff", "--output=fix.diff", "a.py")
    repo.write("a.py", old)
    assert cli(RUN, "--check", 'git apply --check "$AGENTEVAL_OUTPUT"').status == 0
    assert "Apply it first" in cli(RUN, "--check", "test -f a.py").case["message"]


def test_a_diff_on_standard_input_keeps_its_line_ends(cli, repo):
    repo.write("a.py", b"x = 0\r\n")
    patch = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 0\r\n+x = 1\r\n"
    run = RUN.replace("fix.diff", "-")
    assert cli(run, "--check", 'git apply --check "$AGENTEVAL_OUTPUT"', stdin=patch).status == 0


def test_an_earlier_check_may_apply_it(cli, repo):
    repo.write("fix.diff", diff("x = ("))
    ran = cli(RUN, "--check", "git apply fix.diff", "--check", COMPILES)
    assert [score["result"] for score in ran.case["outputs"][0]["scores"]] == ["met", "unmet"]


NEAR = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n a = 0\n-x = 0\n+x = 2\n z = 0\n"
PICTURE = (
    "diff --git a/p.png b/p.png\nindex 1234567..89abcde 100644\nBinary files a/p.png and b/p.png differ\n"
)


@pytest.mark.parametrize(
    ("patch", "held", "status"),
    [
        (diff("x = 2"), "x = 3\n", 3),
        (NEAR, "a = 1\nx = 0\nz = 1\n", 3),
        (NEAR, "a = 1\nx = 2\nz = 1\n", 0),
        (PICTURE + NEAR, "a = 0\nx = 0\nz = 0\n", 3),
        (PICTURE + NEAR, "a = 0\nx = 2\nz = 0\n", 0),
    ],
    ids=range(5),
)
def test_a_diff_that_fits_neither_way_is_checked_only_if_its_lines_are_there(cli, repo, patch, held, status):
    repo.write("fix.diff", patch.encode())
    repo.write("a.py", held)
    assert cli(RUN, "--check", COMPILES).status == status


@pytest.mark.parametrize("more", [[], ["--write-to", "fix.diff"]])
def test_a_reviser_that_drops_a_change_from_the_diff_alone_is_caught(cli, repo, more):
    repo.write("a.py", "x = 2\n")
    repo.write("b.py", "x = 1  # TODO\n")
    repo.write("fix.diff", diff("x = 2") + diff("x = 1  # TODO", "b.py"))
    ran = cli(RUN, "--check", COMPILES, "--reviser", 'head -5 "$AGENTEVAL_OUTPUT"', *more)
    assert ran.status == 3 and "still hold the previous diff" in ran.case["message"]


@pytest.mark.parametrize(
    ("task", "status", "said"),
    [
        ({"worker": "haiku", "write_to": "new.patch"}, 2, "nothing applies it"),
        ({"worker": "haiku", "write_to": "new.txt"}, 3, "do not hold this diff"),
        ({"command": "cat fix.diff"}, 3, "do not hold this diff"),
        ({"worker": "haiku", "write_to": "a.py"}, 3, "not be applied to it"),
    ],
)
def test_the_same_holds_in_a_plan(cli, server, repo, task, status, said):
    server.script(diff("x = ("))
    repo.write("plan.yaml", json.dumps({"tasks": [{"id": "a", "task": "Do.", "checks": [COMPILES], **task}]}))
    ran = cli("dispatch plan.yaml --allow-commands --json")
    assert (ran.status, (repo / "a.py").read_text()) == (status, "x = 0\n")
    assert said in ran.out + ran.err


def test_reading_a_check_is_linear():
    assert_linear(lambda text: reads_diff(text, ["a.diff"]), ["git ", "-C ", "patch ", ";"], shapes=20)
