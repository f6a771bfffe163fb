import re

import pytest

from agenteval import api
from agenteval.files.config import configure
from agenteval.files.source import Tree
from agenteval.workflows.meta_eval.scenario_file import read_scenario
from agenteval.workflows.meta_eval.team import Team
from agenteval.workflows.meta_eval.workspace import Workspaces
from tests.support.server import Fail, Use
from tests.workflows.meta_eval.team import review

FILLER = "".join(f"def other_{n}():\n    return {n}\n\n\n" for n in range(20))
BUGGY = f"{FILLER}def mean(xs):\n    total = sum(xs)\n    return total / len(xs)\n\n\n{FILLER}"
FIXED = BUGGY.replace("    total =", "    if not xs:  # LEAK comment\n        return 0\n    total =")
COMMAND = "scenario --from-fix HEAD --reviewer architect --id mean"


def respond(call):
    if call.is_scoring:
        return call.scores()
    if "task" in call.keys:
        return {"task": "Add a mean: of 'numbers'."}
    if "key_points" in call.keys:
        return {"flaw": "LEAK flaw.", "key_points": ["Says that LEAK divides by zero."]}
    if not call.tool_results:
        return Use("Grep", {"pattern": "LEAK|if not xs|len"})
    return review(
        "SATISFIED" if "if not xs" in call.everything.replace("LEAK|if not xs", "") else "UNSATISFIED"
    )


@pytest.fixture
def fixed(repo, server):
    repo.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false}")
    repo.write(".claude/agents/architect.md", "Review.")
    repo.write("CLAUDE.md", "@CHANGELOG.md")
    repo.write("CHANGELOG.md", "Old news.\n")
    repo.write("stats/mean.py", BUGGY)
    repo.write("stats/notes.py", "x = 1\n")
    repo.commit()
    repo.write("stats/mean.py", FIXED)
    repo.write("stats/notes.py", '"""LEAK docstring."""\nx = 1  # LEAK\n')
    repo.write("tests/test_mean.py", "def test_LEAK(): ...\n")
    repo.write("CHANGELOG.md", "LEAK changelog.\nOld news.\n")
    repo.write("package.json", '{"version": "LEAK"}')
    repo.commit("LEAK: an empty list\n\nLEAK body.")
    server.respond = respond
    return repo


def drafts(repo):
    return [
        read_scenario(Tree(repo.path), repo / f"scenarios/{name}.yaml").scenario
        for name in ("mean", "mean-control")
    ]


def test_the_drafts_run_and_nothing_of_the_fix_reaches_the_reviewer(cli, fixed, server):
    assert cli(COMMAND).status == 0
    assert "LEAK" not in server.calls[0].everything, "whoever writes the task has not seen the fix"
    flawed, control = drafts(fixed)
    assert (
        "+    return total / len(xs)\n" in flawed.work["Diff"]
        and "\n-" not in flawed.work["Diff"].split("@@")[-1]
    )
    assert "+    if not xs:" in control.work["Diff"] and "other_3" not in control.work["Diff"]
    assert (flawed.task, list(flawed.work), flawed.touched_files()) == (
        control.task,
        list(control.work),
        ["stats/mean.py"],
    )
    fixed.commit()
    server.calls.clear()
    assert cli("meta-eval mean").status == 0
    seen = [call for call in server.calls if not call.is_scoring][-1]
    assert "len(xs)" in seen.tool_results[0] and "Old news" in seen.system
    assert not re.search("LEAK|if not xs", seen.everything.replace("LEAK|if not xs", ""))
    assert cli("meta-eval mean-control").status == 0


@pytest.mark.parametrize("flag", ["--no-model", ""])
def test_with_no_model_the_drafts_wait_to_be_filled_in(cli, fixed, server, flag):
    server.script(Fail(401))
    assert (cli(f"{COMMAND} {flag}").status, bool(server.calls)) == (0, not flag)
    server.calls.clear()
    ran = cli("meta-eval all --json")
    assert (ran.status, server.calls) == (2, [])
    assert re.search(r"scenarios/mean(-control)?.yaml:\d+ is a draft: fill in task", ran.json["error"])
    path = fixed / "scenarios/mean.yaml"
    path.write_text(re.sub("<fill in.*>", "Filled.", path.read_text()))
    server.respond = respond
    cases = cli("meta-eval all --json").json["cases"]
    assert {case["id"]: case["status"] for case in cases} == {"mean": "pass", "mean-control": "skipped"}


def test_it_overwrites_nothing_and_a_dry_run_writes_nothing(cli, fixed, server):
    assert cli(f"{COMMAND} --dry-run").status == 0
    assert not (fixed / "scenarios").exists()
    fixed.write("scenarios/mean-control.yaml", "mine")
    ran = cli(f"{COMMAND} --json")
    assert (ran.status, server.calls, [each.name for each in (fixed / "scenarios").iterdir()]) == (
        2,
        [],
        ["mean-control.yaml"],
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            {"README.md": "New.", "tests/test_a.py": "x = 1"},
            "changes no source code, only README.md, tests/test_a.py",
        ),
        ({"stats/mean.py": FIXED.replace("LEAK comment", "Reworded.")}, "changes no source code"),
        ({"stats/new.py": "x = 1"}, "only adds new code"),
        ({"stats/notes.py": ""}, "only deletes code"),
        ({"stats/notes.py": b"y = 1\rx = 2\n"}, "a carriage return alone"),
        ({"stats/notes.py": "x = 2\n".encode("utf-16")}, "such as UTF-16"),
        ({"stats/mean.py": "x = 1\n" * 600}, "too large"),
        ({f"stats/m{n}.py": "x = 1" for n in range(21)}, "21 source files"),
    ],
)
def test_a_commit_that_would_make_a_poor_scenario_is_refused(cli, fixed, files, words):
    for name, text in files.items():
        fixed.write(name, text)
    fixed.commit()
    ran = cli(f"{COMMAND} --json")
    assert ran.status == 2 and words in ran.json["error"]


def test_a_long_string_that_is_an_argument_is_code(cli, fixed):
    for query in ("SELECT 1", "SELECT 1 WHERE tenant = :t"):
        fixed.write("db.py", f'def rows(db):\n    return db.execute(\n        """{query}"""\n    )\n')
        fixed.commit()
    assert cli(f"{COMMAND} --no-model").status == 0
    assert ["WHERE tenant" in each.added_files()["db.py"] for each in drafts(fixed)] == [False, True]


def test_a_merge_a_first_commit_and_wrong_names_are_refused(fixed):
    merge = fixed.git("commit-tree", "-p", "HEAD", "-p", "HEAD~", "-m", "Merge", "HEAD^{tree}")
    for given, words in [
        ({"from_fix": merge}, "is a merge"),
        ({"from_fix": "HEAD~"}, "has no parent"),
        ({"from_fix": "--all"}, "is not a commit"),
        ({"reviewer": "archtect"}, "The nearest is architect"),
        ({"id": "../x"}, "--id must be one word"),
    ]:
        with pytest.raises(api.InputError, match=words):
            api.scenario(**{"from_fix": "HEAD", "reviewer": "architect", **given})


@pytest.mark.parametrize("line", ["\tx = '{{ a }}: #'  ", "x = '\x0c\x1b\x85\u2028'", "x = 'é😀'\r"])
def test_any_source_text_survives_the_yaml(cli, fixed, line):
    fixed.write("a b.py", f"{line}\ny = 1  # FIXME\n\n".encode())
    fixed.commit()
    fixed.write("a b.py", f"{line}\ny = 2\n\n".encode())
    fixed.write("CLAUDE.md", "y must be 2.")
    fixed.commit('Say "y": {2} \x1b')
    warnings = cli(f"{COMMAND} --no-model --json").json["warnings"]
    assert drafts(fixed)[0].added_files() == {"a b.py": f"{line.removesuffix(chr(13))}\ny = 1  # FIXME\n\n"}
    assert "also edits CLAUDE.md" in warnings[0] and "FIXME" in warnings[1]


def test_a_file_that_the_fix_renames_keeps_its_old_name_in_the_flawed_work(cli, fixed):
    fixed.git("mv", "stats/mean.py", "stats/safe_mean.py")
    fixed.write("stats/safe_mean.py", FIXED.replace("return 0\n    total", "return None\n    total"))
    fixed.commit()
    assert cli(COMMAND).status == 0
    assert [each.touched_files() for each in drafts(fixed)] == [["stats/mean.py"], ["stats/safe_mean.py"]]


def test_a_changelog_that_tells_of_the_fix_later_is_shown_as_it_was(cli, fixed, server):
    fixed.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false, context: [../NEWS.md]}")
    fixed.write("NEWS.md", "LEAK: mended in this release.")
    fixed.commit()
    assert cli(COMMAND.replace("HEAD", "HEAD~")).status == 0
    server.calls.clear()
    assert cli("meta-eval mean").status == 0
    assert "LEAK" not in server.calls[0].everything
    assert [each.context["CHANGELOG.md"] for each in drafts(fixed)] == [
        "Old news.\n",
        "LEAK changelog.\nOld news.\n",
    ]


def test_a_fix_that_is_only_on_a_branch_is_warned_of(cli, fixed):
    assert cli(f"{COMMAND} --dry-run --json").json["warnings"] == []
    fixed.git("switch", "-c", "topic")
    fixed.write("stats/mean.py", FIXED.replace("return 0\n    total", "return None\n    total"))
    fixed.commit("Give no mean\n\nSigned-off-by: A <a@example.com>")
    assert "squashed or rebased" in cli(f"{COMMAND} --no-model --json").json["warnings"][0]
    assert drafts(fixed)[0].flaw == "Give no mean"


def test_the_hook_runs_the_drafts_from_a_scratch_checkout(cli, fixed, server):
    cli(COMMAND)
    fixed.git("add", "scenarios")
    fixed.write("unstaged.txt", "So the work tree cannot be used.")
    server.calls.clear()
    assert cli("hook --gate meta-eval").status == 0
    assert sum("len(xs)" in result for call in server.calls for result in call.tool_results) == 2 * 3


def test_two_commits_share_the_files_that_did_not_change(fixed):
    config = configure({})
    workspaces = Workspaces(config, Team.of(config))
    before, after = (workspaces.commit(fixed.git("rev-parse", rev)).files for rev in ("HEAD~", "HEAD"))
    assert before["CLAUDE.md"] is after["CLAUDE.md"] and before["stats/mean.py"] != after["stats/mean.py"]


def test_a_run_that_could_not_write_is_resumed_without_asking_again(cli, fixed, server):
    obstacle = fixed.write("scenarios", "A file, where the folder should be.")
    assert cli(COMMAND).status == 3
    obstacle.unlink()
    server.calls.clear()
    assert (cli(f"{COMMAND} --resume").status, server.calls) == (0, [])
    assert drafts(fixed)[0].task == "Add a mean: of 'numbers'."


def test_a_run_stopped_by_its_budget_leaves_no_half_worded_draft(cli, fixed):
    assert cli(f"{COMMAND} --max-cost 0.000001").status == 3
    assert not (fixed / "scenarios").exists()
    assert (cli(f"{COMMAND} --resume").status, drafts(fixed)[0].blanks) == (0, [])
