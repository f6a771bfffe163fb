"""Workers as subjects: the files that they are given, their role and their tools."""

import json

import pytest

from agenteval.workflows.evaluate.material import SHOWN_CHARS
from tests.support.server import Fail, Use

AGENT = (
    "---\nname: scribe\nmodel: opus\neffort: low\ntools: Read, WebFetch\nskills: style\n---\nWrite tersely."
)


@pytest.fixture(autouse=True)
def files(repo):
    repo.write("src/tax.py", "RATE = 0.2\n")
    repo.write("doc.md", "Old words.\n")
    repo.write(".claude/agents/writer.md", AGENT)
    repo.write(".claude/skills/style/SKILL.md", "Follow words.txt.")
    repo.write(".claude/skills/style/words.txt", "Say levy.")


@pytest.fixture
def run(cli, repo):
    def dispatch(*tasks, flags="", plan="plan.yaml"):
        usual = {"id": "a", "task": "Explain.", "worker": "haiku", "criteria": ["ANSWERKEY"]}
        repo.write(plan, "tasks:\n" + "".join(f"  - {json.dumps(usual | each)}\n" for each in tasks))
        return cli(f"dispatch {plan} --json --no-cache {flags}")

    return dispatch


def scores(call):
    return call.scores()


def test_a_worker_and_its_judge_are_shown_the_file_that_it_replaces(run, server):
    assert run({"write_to": "doc.md"}).status == 0
    worker, judge = server.calls
    assert (worker.part("file").strip(), worker.tools) == ("Old words.", {})
    assert "Old words." in judge.prompt


def test_so_is_a_command(run, server, repo):
    run({"write_to": "doc.md", "worker": None, "command": "grep Old | tr O o"}, flags="--allow-commands")
    assert (repo / "doc.md").read_text() == "old words.\n"


@pytest.mark.parametrize("named", ["../src/tax.py", "../src", "../**/*.py", ".."])
def test_files_are_named_from_the_plan_and_shown_to_both(run, server, named):
    assert run({"files": named}, plan="plans/plan.yaml").status == 0
    assert all("src/tax.py" in call.prompt and "RATE = 0.2" in call.prompt for call in server.calls)


def test_a_worker_reaches_no_criteria_results_or_ignored_files(run, server, repo):
    repo.write("rubric.md", "- ANSWERKEY too")
    repo.write(".gitignore", ".env\n")
    repo.write(".env", "ANSWERKEY")
    (repo / "link.md").symlink_to("rubric.md")
    repo.commit()
    run({})
    server.calls.clear()
    server.script(Use("Grep", {"pattern": "ANSWER|RATE"}), "Done.", scores)
    run({"files": "."}, {"id": "b", "needs": "a", "rubric": "rubric.md"})
    assert "RATE" in server.calls[1].tool_results[0]
    assert "ANSWERKEY" not in server.calls[1].everything


def test_the_work_is_the_file_that_the_worker_edited(run, server, repo):
    edit = Use("Edit", {"file_path": "doc.md", "old_string": "Old", "new_string": "New"})
    server.script(edit, "ZEBRA is done.", scores)
    ran = run({"files": "src", "write_to": "doc.md"}, flags="--allow-commands")
    assert set(server.calls[0].tools) == {"Read", "Glob", "Grep", "Write", "Edit"}
    assert (repo / "doc.md").read_text() == "New words.\n"
    assert "ZEBRA" not in server.calls[-1].everything
    assert ran.case["outputs"][0]["transcript"]["lastMessage"] == "ZEBRA is done." and "Edit" in repo.report


def write(name, text):
    return Use("Write", {"file_path": name, "content": text})


@pytest.mark.parametrize("other", ["helper.py", "src/tax.py"])
def test_work_that_changes_another_file_is_not_accepted(run, server, repo, other):
    server.script([write("a.py", "import helper"), write(other, "x = 1")], "Done.", scores)
    ran = run({"files": "src", "write_to": "a.py", "revisions": 0})
    assert (ran.status, ran.case["verdict"], list(repo.path.glob("*.py"))) == (1, "REVISE", [])
    assert (repo / "src/tax.py").read_text() == "RATE = 0.2\n" and other in ran.case["changes"][0]


def test_a_revision_is_accepted_once_it_needs_no_helper(run, server, repo):
    rounds = (
        [write("a.py", "from helper import x"), write("helper.py", "x = 1")],
        write("a.py", "from helper import x\nprint(x)"),
        write("a.py", "helper = 1\nprint(helper)"),
    )
    server.script(*(reply for edits in rounds for reply in (edits, "Done.", scores)))
    ran = run({"files": "src", "write_to": "a.py"})
    assert [each["verdict"] for each in ran.case["rounds"]] == ["REVISE", "REVISE", "ACCEPT"]
    assert "helper.py are not kept. Put all the work in a.py" in server.calls[3].prompt


@pytest.mark.parametrize("command", ["dispatch", "evaluate"])
def test_no_secret_reaches_a_model_a_reviser_or_a_file(run, cli, server, repo, monkeypatch, command):
    monkeypatch.setenv("GITHUB_TOKEN", token := "ghp_ZEBRA0123456789")
    repo.write(".env", "KEY=ZEBRA")
    check = "echo $GITHUB_TOKEN; false"
    if command == "dispatch":
        task = {"files": ".", "write_to": "doc.md", "checks": {"lint": check}, "revisions": 1}
        ran = run(task, flags="--allow-commands")
    else:
        line = "evaluate --output doc.md --file . --criterion Dated --revisions 1 --json --reviser"
        ran = cli(line, "cat > brief.txt; echo New.", "--check", check)
        assert "redacted" in (brief := (repo / "brief.txt").read_text()) and token not in brief
    cli("report --markdown comment.md --brief --html --junit junit.xml")
    views = [(repo / name).read_text() for name in ("comment.md", "junit.xml")]
    assert ran.status == 1 and "redacted" in views[0] and ".env" in ran.case["notes"][0]
    assert "ZEBRA" not in "".join([ran.out, repo.stored, *views, *(call.everything for call in server.calls)])


def test_a_revision_starts_from_the_previous_draft(run, server, repo):
    edit = Use("Edit", {"file_path": "doc.md", "old_string": "[TODO]", "new_string": "now"})
    server.script("Out [TODO]", scores, edit, "Done.", scores)
    assert run({"files": "src", "write_to": "doc.md"}).status == 0
    assert (repo / "doc.md").read_text() == "Out now\n"


def test_an_agent_brings_its_text_model_effort_tools_and_skills(run, server):
    server.script(Use("Read", {"file_path": "/skills/style/words.txt"}), "A levy.", scores)
    ran = run({"agent": "scribe", "worker": None})
    first, second, judge = server.calls
    assert ("opus" in first.model, list(first.tools), first.body["output_config"]["effort"]) == (
        True,
        ["Read"],
        "low",
    )
    assert "Write tersely." in first.system and "Follow words.txt." in first.system
    assert "Say levy." in second.tool_results[0] and "tersely" not in judge.everything
    assert any("WebFetch" in warning for warning in ran.json["warnings"])


def test_a_file_too_long_for_the_prompt_is_read_with_tools_and_named(run, server, repo):
    repo.write("big.txt", "needle\n" + "hay\n" * SHOWN_CHARS)
    server.script(Use("Grep", {"pattern": "needle"}), "Found.", scores)
    ran = run({"files": "big.txt"})
    assert "not shown here: big.txt" in server.calls[0].prompt and "needle" in server.calls[1].tool_results[0]
    assert "The judge was not shown big.txt" in ran.case["notes"][0]


def test_a_task_reads_what_an_earlier_one_wrote(run, server):
    assert run({"write_to": "new.md"}, {"id": "b", "needs": "a", "files": "new.md"}).status == 0
    assert server.calls[2].part("file").strip() == "A scripted reply."


def test_a_dry_run_counts_the_files(run, repo):
    before = run({"files": "src"}, flags="--dry-run").json["plan"]["inputTokens"]
    repo.write("src/more.py", "x = 1\n" * 5000)
    assert run({"files": "src"}, flags="--dry-run").json["plan"]["inputTokens"] > before + 10_000


def test_a_run_whose_files_changed_is_not_resumed(run, server, repo):
    server.script("Done.", Fail(401))
    run({"files": "src"})
    repo.write("src/tax.py", "RATE = 0.3\n")
    assert "its inputs changed" in run({"files": "src"}, flags="--resume").err


@pytest.mark.parametrize(
    ("tasks", "said"),
    [
        ([{"files": "scr"}], "plan.yaml:2: task 'a': scr: it matches no file"),
        ([{"files": "../x"}], "outside the repository"),
        ([{"files": ".git/config"}], "inside .git"),
        ([{"files": "plan.yaml"}], "holds the criteria"),
        ([{"files": [""]}], "a path is empty"),
        ([{"files": "*.md"}, {"id": "b", "write_to": "doc.md"}], "could read a draft of doc.md"),
        (
            [{"agent": "scrib"}],
            "plan.yaml:2: task 'a': the agent 'scrib' is not in this repository. Did you mean",
        ),
        ([{"agent": "scribe", "worker": None, "command": "true"}], "both `agent` and `command`"),
    ],
)
def test_what_cannot_be_given_is_refused_before_any_call(run, server, tasks, said):
    ran = run(*tasks)
    assert (ran.status, server.calls, said in ran.err) == (2, [], True), ran.err


def test_evaluate_takes_the_same_as_flags(cli, server, repo):
    repo.write("package.md", "GENERATOR OUTPUT: Out [TODO]\nEVALUATION CRITERIA:\n- ANSWERKEY")
    server.script(scores, "Out now.", scores)
    assert cli("evaluate package.md --agent scribe --file . --write-to doc.md").status == 0
    judge, worker, _ = server.calls
    assert "RATE = 0.2" in judge.prompt and "ANSWERKEY" not in worker.everything
    assert all(part in worker.everything for part in ("RATE = 0.2", "Old words.", "Write tersely."))


def test_an_agent_gets_bash_only_with_allow_commands(run, server, repo, no_sandbox):
    repo.write(".claude/agents/dev.md", "Build things.")
    task = {"agent": "dev", "write_to": "doc.md"}
    run(task | {"write_to": None})
    assert "Bash" not in server.calls[0].tools
    server.script(Use("Bash", {"command": "echo More. >> doc.md"}), "Done.", scores)
    assert run(task, flags="--allow-commands").status == 0
    assert (repo / "doc.md").read_text() == "Old words.\nMore.\n"


def test_a_worker_that_runs_out_of_steps_is_judged_on_what_it_left(run, server, repo):
    server.respond = lambda call: Use("Glob", {"pattern": "*"})
    ran = run({"files": "src", "write_to": "doc.md"}, flags="--max-steps 2")
    assert (ran.status, (repo / "doc.md").read_text()) == (1, "Old words.\n")
    assert "In round 1 the worker ran out of steps." in ran.case["notes"]
