import json
import shutil
import subprocess
import sys

import pytest

from agenteval import api
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail


def task(name, *needs, **more):
    """A task whose command prints "ok NAME", which code alone accepts."""
    worker = {} if "worker" in more else {"command": f"echo ok {name}"}
    criteria = ["`contains: ok`", "`not-contains: bad` [blocking]", "`regex: .`"]
    return {
        "id": name,
        "task": f"Do {name}.",
        "needs": needs,
        "criteria": criteria,
        "waive": "scope",
        **worker,
        **more,
    }


@pytest.fixture
def run(cli, repo):
    def dispatch(*tasks, flags=""):
        repo.write("plan.yaml", "tasks:\n" + "".join(f"  - {json.dumps(each)}\n" for each in tasks))
        return cli(f"dispatch plan.yaml --json --allow-commands {flags}")

    return dispatch


def statuses(ran):
    return {case["id"]: case["status"] for case in ran.json["cases"]}


def test_dependants_and_their_judges_receive_the_accepted_output(run, server):
    revised = 'if [ "$AGENTEVAL_ROUND" = 1 ]; then echo draft; else echo ok final; fi'
    ran = run(
        task("c", "a", "b", command='cat "$AGENTEVAL_INPUTS"'),
        task("b", "a", worker="haiku", criteria=["ANSWERKEY"]),
        task("a", command=revised),
    )
    assert (ran.status, list(statuses(ran))) == (0, ["a", "b", "c"])
    worker, judge = server.calls
    assert all("ok final" in call.prompt and "draft" not in call.prompt for call in (worker, judge))
    assert "ANSWERKEY" not in worker.everything
    assert json.loads(ran.json["cases"][2]["outputs"][0]["text"]) == {
        "a": "ok final\n",
        "b": "A scripted reply.",
    }


@pytest.mark.parametrize(("command", "rounds"), [("echo bad", 1), ("echo unfinished", 3)])
def test_work_that_is_not_accepted_stops_its_branch_alone(run, repo, command, rounds):
    ran = run(task("a", command=command), task("b", "a", command="touch ran"), task("c", "b"), task("d"))
    assert (ran.status, statuses(ran)) == (1, {"a": "fail", "b": "skipped", "c": "skipped", "d": "pass"})
    assert ran.json["summary"]["headline"] == "1/4 accepted, 1 escalated, 2 not run"
    assert (repo.runs[-1] / "cases/a/escalation.md").read_text().count("## Round") == rounds
    assert not (repo / "ran").exists()


def test_an_outage_stops_a_branch_without_failing_the_gate_and_can_be_resumed(run, server, repo):
    tasks = [task("a", command="echo x >> log; echo ok"), task("b", "a", worker="haiku"), task("c", "b")]
    server.script(Fail(401))
    ran = run(*tasks, flags="--strict")
    assert (ran.status, statuses(ran)) == (3, {"a": "pass", "b": "error", "c": "skipped"})
    server.script("ok")
    assert (run(*tasks, flags="--resume").status, (repo / "log").read_text()) == (0, "x\n")


def test_waiting_tasks_do_not_starve_an_independent_branch(run):
    """`slow` can end only once `last`, which stands behind its dependants, has run beside it."""
    slow = task("slow", command="until [ -e go ]; do sleep 0.01; done; echo ok")
    ran = run(
        slow,
        task("w1", "slow"),
        task("w2", "slow"),
        task("last", command="touch go; echo ok"),
        flags="-j 2 --timeout 20",
    )
    assert ran.status == 0


def test_an_interrupt_puts_the_file_back_and_leaves_no_task_waiting(repo):
    kept = repo.write("a.txt", "mine")
    first = task("a", write_to="a.txt", checks=["kill -INT $PPID; sleep 60"])
    repo.write("plan.yaml", json.dumps({"tasks": [first, task("b", "a", command="touch ran")]}))
    line = [sys.executable, "-m", "agenteval", "dispatch", "plan.yaml", "--allow-commands"]
    assert subprocess.run(line, capture_output=True, timeout=50).returncode == 130
    assert (kept.read_text(), (repo / "ran").exists()) == ("mine", False)


def test_one_job_at_a_time_gives_the_same_result(run):
    tasks = [task("d", "b", "c"), task("b", "a"), task("c", "a", command="echo bad"), task("a"), task("../e")]
    assert run(*tasks, flags="-j 1").json["cases"] == run(*tasks, flags="-j 10").json["cases"]


@pytest.mark.parametrize(
    ("tasks", "said"),
    [
        (
            [task("a", "b"), task("b", "a")],
            "plan.yaml:2: task 'a': it is part of a cycle (a needs b needs a)",
        ),
        ([task("a", "a")], "cycle"),
        (
            [task("build"), task("b", "biuld")],
            "plan.yaml:3: task 'b': it needs 'biuld', which is not a task. Did",
        ),
        ([task("a"), task("A")], "an earlier task has this id"),
        ([task("a", command=None)], "no worker"),
        ([task("a", worker="haiku", command="x")], "both"),
        ([task("a", criteria=[])], "plan.yaml:2: task 'a': there are no criteria"),
        ([task("a", rubric="code")], "waive: [build, tests]"),
        ([task("a", worker="haiku", checks=["true"])], "write_to"),
        ([task("a", write_to="../x")], "outside the repository"),
        ([task("a", rubric="../x.md")], "outside the repository"),
        ([task("a", write_to=".git/hooks/pre-push")], "inside .git"),
        ([task("a", write_to="x"), task("b", write_to="./x")], "writes the same file"),
        ([task("a", need=["b"])], "Did you mean 'needs'?"),
        ([task("a", revisions=3)], "revisions"),
        ([], "tasks"),
    ],
)
def test_a_faulty_plan_is_refused_before_anything_runs(run, repo, tasks, said):
    ran = run(*tasks)
    assert (ran.status, said in ran.err, repo.runs) == (2, True, []), ran.err


@pytest.mark.parametrize("more", [{}, {"worker": "haiku", "checks": ["true"], "write_to": "x"}])
def test_commands_need_permission_to_run(cli, repo, more):
    repo.write("plan.yaml", json.dumps({"tasks": [task("a", **more)]}))
    ran = cli("dispatch plan.yaml")
    assert (ran.status, "--allow-commands" in ran.err) == (2, True)


def test_a_plan_cannot_be_sharded():
    with pytest.raises(api.InputError, match="cannot be sharded"):
        api.dispatch("plan.yaml", shard="1/2")


def test_the_example_in_the_docs(cli, server, repo):
    shutil.copytree(CHECKOUT / "docs/examples/dispatch", repo / "docs/examples/dispatch")
    server.respond = lambda call: call.scores() if call.is_scoring else "Export a report as CSV."
    for command in tested_commands("docs/evaluate.md", "agenteval dispatch"):
        ran = cli(command.removeprefix("agenteval "))
        assert (ran.status, ran.err) == (0, "")
    assert "4/4 accepted" in ran.out
    assert (repo / "docs/examples/dispatch/subject.txt").read_text() == "Export a report as CSV.\n"


def test_a_task_cannot_write_over_its_plan(run):
    ran = run(task("a", write_to="plan.yaml"))
    assert ran.status == 2 and "would replace this plan" in ran.out + ran.err
