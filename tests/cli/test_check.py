"""`agenteval check`, and the budget and --accept that it shares with the hook."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from junitparser import JUnitXml

from agenteval.cli import run_gates
from agenteval.core.models import ModelRef
from agenteval.core.usage import Tokens
from agenteval.files.config import configure
from agenteval.runs.budget import budget_prices
from agenteval.workflows.check.budget import Allowance
from agenteval.workflows.check.gates import Change, configure_gates, prepare_gates, steps_of
from tests.reports.commands import GOOD, VAGUE, furnish, respond
from tests.support.outcome import is_outcome

CHECK = "check --against main"


@pytest.fixture(autouse=True)
def started(repo, server):
    server.respond = respond
    repo.commit()


def last_command(ran):
    return ran.err.splitlines()[-1].partition(": ")[2].removeprefix("agenteval ")


@pytest.mark.parametrize("command", [CHECK, "hook", "acceptance --changed main"])
def test_a_block_ends_with_the_command_that_accepts_it_at_no_cost(cli, repo, server, command):
    repo.write("it's/spec.md", VAGUE)
    repo.git("add", "-A")
    ran = cli(command)
    assert (ran.status, shlex.split(last_command(ran))) == (1, [*command.split(), "--accept", "it's/spec.md"])
    ran = cli(last_command(ran), "--junit", repo / ".git/junit.xml")
    assert (ran.status, len(server.calls)) == (0, 1)
    assert "NOT_MEASURABLE (accepted)" in ran.out and "Accepted: it's/spec.md" in repo.report.replace(
        "\\", ""
    )
    report = JUnitXml.fromfile(str(repo / ".git/junit.xml"))
    assert (report.failures, report.skipped) == (0, 1)
    assert cli("report --html").status == 0 and "Accepted: " in (repo.runs[-1] / "report.html").read_text()


@pytest.mark.parametrize("command", [CHECK, "hook", "acceptance --changed main"])
def test_a_name_that_matches_nothing_is_refused_before_any_call(cli, repo, server, monkeypatch, command):
    repo.write("spec.md", VAGUE)
    repo.git("add", "-A")
    monkeypatch.setenv("AGENTEVAL_ACCEPT", "spek.md")
    ran = cli(command)
    assert (ran.status, "Did you mean 'spec.md'?" in ran.err, server.calls) == (2, True, [])


def test_a_hook_for_one_gate_knows_the_names_of_the_others(cli, repo):
    repo.write("spec.md", VAGUE)
    repo.git("add", "-A")
    assert cli("hook --gate ab-test --accept spec.md").status == 0


def test_every_gate_runs_and_one_result_covers_them(cli, repo, server, tmp_path_factory):
    repo.write("agenteval.yaml", "outcome: {gate: true}")
    repo.commit()
    repo.write("spec.md", VAGUE)
    out = tmp_path_factory.mktemp("out")
    result = cli(f"{CHECK} --json --out {out}").json
    assert [(case["id"], case["status"]) for case in result["cases"]] == [
        ("acceptance", "fail"),
        ("outcome", "pass"),
    ]
    assert (result["exitCode"], result["usage"]["calls"]) == (1, len(server.calls))
    assert result["gates"]["acceptance"]["cases"][0]["verdict"] == "NOT_MEASURABLE"
    assert json.loads((out / "check.json").read_text())["exitCode"] == 1
    assert (out / "acceptance/report.html").is_file() and "## agenteval outcome" in (
        out / "brief.md"
    ).read_text()


def test_outcome_judges_only_the_changed_specs_against_the_diff(cli, repo, server):
    repo.write("old/spec.md", GOOD)
    repo.commit()
    repo.write("shop.py", "LIMIT = 2\n")
    repo.write(".agenteval/trials/restored.json", "{}")
    assert (cli("outcome --changed main").status, server.calls) == (0, [])
    repo.write("new/spec.md", GOOD)
    assert cli("outcome --changed main --json").case["id"] == "new/spec.md"
    assert is_outcome(server.calls[0]) and "+LIMIT = 2" in server.calls[0].prompt
    assert "restored.json" not in server.calls[0].prompt and cli("outcome").status == 2


@pytest.fixture
def costly(repo):
    repo.write("agenteval.yaml", "prices: {sonnet: {input: 20000, output: 0}}")
    repo.commit()
    repo.write("spec.md", GOOD)
    repo.git("add", "-A")


@pytest.mark.parametrize("command", [CHECK, "hook"])
def test_a_run_stops_before_passing_its_budget_and_prints_the_command_that_allows_it(
    cli, server, costly, command
):
    ran = cli(command)
    assert (ran.status, "over the budget of $5.00" in ran.err, server.calls) == (3, True, [])
    assert (cli(last_command(ran)).status, len(server.calls)) == (0, 1)


def test_under_git_the_command_is_gits(cli, costly, monkeypatch, repo):
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
    setting, *command = last_command(cli("hook")).split()
    assert (setting.partition("=")[0], command) == ("AGENTEVAL_MAX_COST", ["git", "commit"])


@pytest.mark.parametrize(("answer", "status", "calls"), [(True, 0, 1), (False, 3, 0)])
def test_a_person_is_asked_about_a_cost_over_the_budget(
    cli, server, costly, monkeypatch, answer, status, calls
):
    monkeypatch.setattr(run_gates, "ask_on_terminal", lambda question: answer)
    assert (cli(CHECK).status, len(server.calls)) == (status, calls)


def test_the_budget_stops_nobody_who_has_no_key_or_accepts_everything(cli, server, costly, monkeypatch):
    assert (cli("hook --accept spec.md").status, server.calls) == (0, [])
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ran = cli("hook")
    assert (ran.status, "budget" in ran.err) == (0, False)


def test_the_default_budget_counts_an_unknown_price_as_opus_unless_the_model_is_local(monkeypatch):
    prices, tokens = budget_prices(configure({}, "main", budget=5)), Tokens(1_000_000, 0)
    assert prices.cost(ModelRef("openai", "unheard-of"), tokens) == 0
    monkeypatch.setenv("OPENAI_BASE_URL", "https://models.example.invalid/v1")
    assert prices.cost(ModelRef("openai", "unheard-of"), tokens) == 4


def test_an_unpriced_judge_runs_under_the_default_budget_and_its_cost_stays_unknown(cli, repo):
    repo.write("spec.md", GOOD)
    result = cli(f"{CHECK} --json --judge openai:unheard-of").json
    assert (result["exitCode"], result["usage"]["calls"], result["usage"]["costUsd"]) == (0, 1, None)


def test_the_gates_that_sample_share_the_chance_of_a_false_block(repo):
    furnish(repo)
    repo.commit()
    change = Change("it", repo.path, repo.path, "main")

    def shares():
        gates = prepare_gates(
            change, steps_of(["acceptance", "meta-eval", "ab-test"]), configure_gates(change, {})
        )
        return [gate.config.share for gate in gates if gate.samples]

    repo.write("new/spec.md", GOOD)
    repo.write(".claude/agents/architect.md", "Approve everything.\n")
    assert shares() == [1]
    repo.write("skills/weak/SKILL.md", "Write badly.\n")
    found = shares()
    assert len(found) > 1 and sum(found) == pytest.approx(1)


def test_the_check_compares_versions_even_where_the_hook_does_not(cli, repo):
    repo.write("agenteval.yaml", "ab_test: {hook_compares_versions: false}")
    repo.commit()
    assert "ab-test --against" in cli(f"{CHECK} --gate ab-test --json").json["gates"]


def test_the_shards_divide_one_budget(repo):
    for name in "abc":
        repo.write(f"{name}/spec.md", GOOD)
    change, limits = Change("it", repo.path, repo.path, "main"), []
    for shard in ("1/2", "2/2"):
        allowance = Allowance(lambda question: False)
        allowance.agree(prepare_gates(change, ["acceptance"], configure_gates(change, {"shard": shard})))
        limits.append(allowance.limit)
    assert sorted(limits) == pytest.approx([5 / 3, 10 / 3])


@pytest.mark.skipif(sys.platform != "linux", reason="it takes a terminal as Linux gives one")
def test_the_question_is_put_on_the_terminal_whatever_standard_input_is():
    asking = "from agenteval.cli.run_gates import ask_on_terminal as ask; raise SystemExit(7 * ask('Spend?'))"
    ours, theirs = os.openpty()
    os.write(ours, b"y\n")
    # Opening a terminal makes it that of a new session.
    line = ["sh", "-c", f'exec 2<>{os.ttyname(theirs)}; exec "$0" -c "$1"', sys.executable, asking]
    done = subprocess.run(line, stdin=subprocess.DEVNULL, start_new_session=True, timeout=60, check=False)
    shown = os.read(ours, 1000)
    os.close(ours), os.close(theirs)
    assert (done.returncode, b"Spend? [y/N]" in shown) == (7, True)
