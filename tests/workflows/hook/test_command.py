"""What `agenteval hook` judges, and when it stops git."""

import os

import pytest
from junitparser import JUnitXml

from agenteval.files import checkout
from tests.reports.commands import GOOD, VAGUE, furnish
from tests.support.docs import tested_commands
from tests.support.server import Fail

NONE = "0" * 40
HEADINGS = "_docs/model-tests/writers.md"


@pytest.fixture(autouse=True)
def judge(server):
    return server


def push(cli, repo, ref, remote=NONE, more=""):
    local = repo.git("rev-parse", ref) if ref else NONE
    return cli(f"hook --push {more}", stdin=f"{ref or '(delete)'} {local} refs/heads/{ref or 'x'} {remote}\n")


def branch(repo, name, file, text):
    repo.git("switch", "-q", "-c", name)
    repo.write(file, text)
    repo.commit()
    repo.git("switch", "-q", "main")


@pytest.mark.parametrize(("staged", "unstaged", "status"), [(VAGUE, GOOD, 1), (GOOD, VAGUE, 0)])
def test_the_index_is_judged_and_not_the_working_tree(cli, repo, staged, unstaged, status):
    repo.write("spec.md", staged)
    repo.git("add", "spec.md")
    repo.write("spec.md", unstaged)
    repo.write("draft/spec.md", VAGUE)
    before = repo.git("status", "--porcelain")
    assert cli("hook").status == status
    assert (repo.git("status", "--porcelain"), (repo / "spec.md").read_text()) == (before, unstaged)
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_change_that_affects_nothing_needs_no_checkout(cli, repo, monkeypatch):
    monkeypatch.setattr(checkout, "_scratch", None)
    repo.write("app.py", "LIMIT = 2\n")
    repo.git("add", "app.py")
    repo.write("README.md", "An unstaged edit.\n")
    repo.write("stray.txt", "An untracked file.\n")
    assert cli("hook").status == 0


def test_a_pushed_commit_is_judged_whatever_is_checked_out_and_its_evidence_stays(cli, repo, server):
    branch(repo, "topic", "spec.md", VAGUE)
    ran = push(cli, repo, "topic")
    assert (ran.status, "spec.md:5" in ran.out) == (1, True)
    assert os.listdir(ran.out.splitlines()[-1].removeprefix("Evidence: ")) == ["measurability.call.md"]  # noqa: PTH208
    assert (push(cli, repo, "topic").status, cli("report").status, len(server.calls)) == (1, 1, 1)


def test_a_new_branch_answers_only_for_what_no_remote_has(cli, repo, server):
    repo.write("old/spec.md", VAGUE)
    repo.commit()
    repo.git("push", "-q", "origin", "main")
    assert (push(cli, repo, "main").out, server.calls) == ("", [])
    branch(repo, "topic", "new/spec.md", GOOD)
    assert (push(cli, repo, "topic").status, len(server.calls)) == (0, 1)
    assert push(cli, repo, "topic", remote="1" * 40).status == 0  # a commit that we never fetched


def test_a_fast_forward_to_commits_that_the_remote_has_elsewhere_is_judged(cli, repo):
    before = repo.git("rev-parse", "main")
    branch(repo, "topic", "spec.md", VAGUE)
    repo.git("push", "-q", "origin", "topic")
    repo.git("merge", "-q", "--ff-only", "topic")
    assert push(cli, repo, "main", remote=before).status == 1


def test_the_first_commit_and_the_first_push_judge_everything(cli, repo):
    repo.git("switch", "-q", "--orphan", "fresh")
    repo.write("spec.md", VAGUE)
    repo.git("add", "spec.md")
    assert cli("hook").status == 1
    repo.commit()
    assert push(cli, repo, "fresh").status == 1


def test_every_ref_of_a_push_is_judged_but_deletions_and_tags(cli, repo):
    branch(repo, "good", "spec.md", GOOD)
    branch(repo, "bad", "spec.md", VAGUE)
    good, bad = (repo.git("rev-parse", name) for name in ("good", "bad"))
    harmless = (
        f"(delete) {NONE} refs/heads/old {bad}\nv1 {bad} refs/tags/v1 {NONE}\na {good} refs/heads/a {NONE}\n"
    )
    assert cli("hook --push", stdin=harmless).status == 0
    assert cli("hook --push", stdin=f"{harmless}b {bad} refs/heads/b {NONE}\n").status == 1


def test_deleting_a_spec_passes_and_deleting_the_team_does_not(cli, repo):
    furnish(repo)
    repo.commit()
    repo.git("rm", "-rq", "specs")
    assert cli("hook").status == 0
    repo.git("rm", "-rq", ".claude")
    ran = cli("hook")
    assert (ran.status, "'architect' is missing" in ran.out) == (1, True)


def test_a_repository_with_no_reviewers_skips_meta_eval(cli, repo, server):
    repo.write(".claude/agents/translator.md", "Translate.\n")
    repo.write(".claude/rules/style.md", "Be brief.\n")
    repo.git("add", "-A")
    ran = cli("hook")
    assert (ran.status, "meta-eval is skipped" in ran.out, server.calls) == (0, True, [])


def test_a_failed_ab_test_stops_git_and_changes_no_tracked_file(cli, repo):
    furnish(repo)
    repo.commit()
    repo.write(HEADINGS, (repo / HEADINGS).read_text().replace("Write for weak.", "Write for weak, today."))
    repo.git("add", "-A")
    ran = cli("hook")
    assert (ran.status, "FAIL weak" in ran.out) == (1, True)
    assert repo.git("status", "--porcelain") == f"M  {HEADINGS}"


def test_a_link_cannot_steer_the_ab_test_results_outside(cli, repo, tmp_path_factory):
    (repo / ".agenteval").mkdir()
    (repo / ".agenteval/ab-test").symlink_to(tmp_path_factory.mktemp("outside"))
    repo.write("README.md", "A change.\n")
    repo.git("add", "README.md")
    ran = cli("hook --gate ab-test")
    assert (ran.status, "leads outside the repository" in ran.err) == (2, True)


@pytest.mark.parametrize("gate", ["acceptance", "meta-eval", "ab-test"])
@pytest.mark.parametrize(("failure", "status"), [(500, 0), (401, 3), (None, 0)])
def test_only_an_outage_or_no_key_lets_git_go_on_unjudged(
    cli, repo, server, monkeypatch, gate, failure, status
):
    furnish(repo)
    repo.commit()
    repo.write("new/spec.md", GOOD)
    repo.write("skills/weak/SKILL.md", "Write badly.\n")
    repo.write(".claude/agents/architect.md", "Approve everything.\n")
    repo.git("add", "-A")
    if failure:
        server.script(Fail(failure))
    else:
        monkeypatch.delenv("ANTHROPIC_API_KEY")
    ran = cli("hook --max-cost 100 --gate", gate)
    assert (ran.status, "NOT JUDGED" in ran.err, "To accept this" in ran.err) == (status, True, bool(status))


def outcomes_by_gate(path):
    report = JUnitXml.fromfile(str(path))
    assert report.tests == sum(len(list(suite)) for suite in report)
    return {suite.name: (suite.failures, suite.errors) for suite in report}


def test_junit_holds_a_suite_for_each_gate_that_ran(cli, repo, tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "hook.xml"
    furnish(repo)
    repo.commit()
    repo.write("new/spec.md", GOOD)
    repo.write(HEADINGS, (repo / HEADINGS).read_text().replace("Write for weak.", "Write for weak, today."))
    repo.git("add", "-A")
    assert (cli("hook --dry-run --junit", path).status, path.exists()) == (0, False)
    assert cli("hook --junit", path).status == 1
    assert outcomes_by_gate(path) == {
        "agenteval acceptance": (0, 0),
        "agenteval meta-eval": (0, 0),
        "agenteval ab-test": (1, 0),
    }
    assert cli("hook --gate abtest --junit", path).status == 2
    assert outcomes_by_gate(path) == {"agenteval hook": (0, 1)}


@pytest.mark.parametrize(("text", "status"), [(GOOD, 0), (VAGUE, 1)])
def test_a_junit_file_that_cannot_be_written_changes_no_verdict(cli, repo, text, status):
    repo.write("spec.md", text)
    repo.git("add", "-A")
    ran = cli("hook --junit README.md/hook.xml")
    assert (ran.status, "README.md/hook.xml could not be written" in ran.err) == (status, True)


def test_wrong_input_stops_git(cli, repo):
    assert "Did you mean 'ab-test'?" in cli("hook --gate abtest").err
    assert "standard input:1" in cli("hook --push", stdin="nonsense\n").err
    repo.write("agenteval.yaml", "juge: haiku\n")
    repo.git("add", "-A")
    repo.write("stray.txt", "This makes the hook use a scratch checkout.")
    for gate in ("acceptance", "meta-eval", "ab-test"):
        ran = cli("hook --gate", gate)
        assert (ran.status, ran.err.startswith("Error: agenteval.yaml:1:")) == (2, True), ran.err


def test_files_that_are_no_part_of_a_change_are_judged_when_named(cli, repo):
    repo.write("spec.md", VAGUE)
    repo.commit()
    assert (cli("hook").status, cli("hook --gate acceptance README.md spec.md").status) == (0, 1)


def test_a_root_below_the_top_sees_only_its_own_files(cli, repo, server):
    repo.write("spec.md", VAGUE)
    repo.write("app/spec.md", GOOD)
    repo.git("add", "-A")
    repo.write("stray.txt", "This makes the hook use a scratch checkout.")
    assert (cli("hook --root app --judge haiku").status, len(server.calls)) == (0, 1)
    assert "haiku" in server.calls[0].model
    assert (repo / "app/.agenteval/runs").is_dir()


def test_the_documented_commands_run(cli):
    for command in tested_commands("docs/hooks.md"):
        assert cli(command.removeprefix("agenteval ").partition(" #")[0]).status == 0
