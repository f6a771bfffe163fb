"""The hook compares each changed skill with its earlier version."""

import json
import re

import pytest

from agenteval.workflows.check import budget
from tests.workflows.ab_test.cases import FILE, by_skill, prompts

NOTES = "skills/notes/SKILL.md"


@pytest.fixture(autouse=True)
def junk(repo, server):
    repo.write(NOTES, "Write sound notes.\n")
    repo.write(FILE, prompts())
    repo.commit()
    repo.write(NOTES, "junk\n")
    server.respond = by_skill({"junk": {"G1": "unmet", "G2": "unmet"}, "sound": {}})


def hook(cli, repo, flags=""):
    repo.git("add", "-A")
    return cli(f"hook --gate ab-test --max-cost 100 {flags}")


def test_junk_is_stopped_with_the_cost_first_and_the_evidence_last(cli, repo):
    ran = hook(cli, repo)
    headings, versions = ran.out.split("agenteval ab-test --against on")
    assert ran.status == 1 and "affects no case" in headings
    assert "FAIL notes" in versions and re.search(r'"Lists the change" met in (\d+)/\1, then in 0/', versions)
    assert ran.err.count("This run plans") == 1
    assert f"its version at {repo.git('rev-parse', 'HEAD')[:8]}" in versions
    assert repo.git("status", "--porcelain") == f"M  {NOTES}"
    repo.git("apply", re.search("To revert those lines: git apply (.*)", ran.out)[1])
    assert (repo / NOTES).read_text() == "Write sound notes.\n"


def test_only_the_merge_base_or_a_person_can_turn_it_off(cli, repo):
    repo.write("agenteval.yaml", "ab_test: {hook_compares_versions: false}")
    ran = hook(cli, repo)
    assert ran.status == 1 and "set aside: ab_test.hook_compares_versions" in ran.err
    ran = hook(cli, repo, "--accept settings")
    assert ran.status == 0 and "hook_compares_versions is off" in ran.out


def test_a_budget_that_runs_out_on_the_way_stops_git(cli, repo, monkeypatch):
    monkeypatch.setattr(budget, "likely_cost", lambda gates: 0)
    ran = hook(cli, repo, "--max-cost 0.01")
    costs = [cli("report --json", run).json["usage"]["costUsd"] for run in repo.runs]
    assert (ran.status, "To allow more: " in ran.err) == (3, True) and 0 < sum(costs) < 0.02


def test_a_case_with_no_models_is_only_for_comparing_versions(cli, repo):
    repo.write(FILE, prompts(red=()).replace(" (Opus -> Haiku)", ""))
    ran = hook(cli, repo, "--strict")
    assert ran.status == 1 and "FAIL notes" in ran.out and "Skipped" not in ran.err


def test_trials_too_few_to_fail_give_way_to_auto(cli, repo):
    repo.write(FILE, prompts(count=1).replace(" (Opus -> Haiku)", ""))
    assert hook(cli, repo, "--trials 3").status == 1


def test_a_suite_in_the_skills_own_folder_needs_no_settings(cli, server, repo):
    (repo / FILE).unlink()
    evals = [
        {"prompt": f"Draft part {n}.", "expectations": ["Lists the change", "Is polite"]} for n in range(6)
    ]
    repo.write("skills/notes/evals/evals.json", json.dumps({"skill_name": "notes", "evals": evals}))
    ran = hook(cli, repo)
    assert ran.status == 1 and "FAIL notes" in ran.out
    assert not any("Is polite" in call.everything for call in server.calls if not call.is_scoring)
