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


def test_the_work_is_the_file_that_the_worker_edited_and_nothing_else_is_kept(run, server, repo):
    edit = Use("Edit", {"file_path": "doc.md", "old_string": "Old", "new_string": "New"})
    server.script([edit, Use("Write", {"file_path": "src/tax.py", "content": "x"})], "ZEBRA is done.", scores)
    ran = run({"files": "src", "write_to": "doc.md"}, flags="--allow-commands")
    assert set(server.calls[0].tools) == {"Read", "Glob", "Grep", "Write", "Edit"}
    assert [(repo / name).read_text() for name in ("doc.md", "src/tax.py")] == [
        "New words.\n",
        "RATE = 0.2\n",
    ]
    assert "ZEBRA" not in server.calls[-1].everything and "also changed src/tax.py" in ran.case["notes"][0]
    assert ran.case["outputs"][0]["transcript"]["lastMessage"] == "ZEBRA is done." and "Edit" in repo.report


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
