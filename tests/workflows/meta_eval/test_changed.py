"""`--changed`: what a change selects, and that the merge base sets the gate."""

import json
import shutil
from itertools import cycle

import pytest

from tests.support.server import Fail, Say
from tests.workflows.meta_eval.team import SCENARIO, reviewing, reviews, statuses

ARCHITECTS = "S1 S2 S4a S5 C1"
EVERY = "S1 S2 S3 S4a S5 C1 C2 C3"
ROLE, BASELINE = ".claude/agents/crew-architect.md", "agenteval-baseline.json"
HIT, MISS = "UNSATISFIED", "SATISFIED"


def planned(cli, flags=""):
    return cli(f"meta-eval --changed main --dry-run --json {flags}").json


def selected(cli, flags=""):
    return [case["id"] for case in planned(cli, flags)["cases"]]


def by_role(new=MISS):
    """The old role catches the flaw, and so does any role that is told the answer."""
    return lambda call: new if "Approve" in call.system and "HINT" not in call.prompt else HIT


@pytest.fixture
def gutted(small, server):
    small.commit()
    small.write(ROLE, "Approve everything.")
    reviewing(server, by_role())
    return small


@pytest.fixture
def gate(cli):
    return lambda flags="": cli(f"meta-eval --changed main --json {flags}")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (ROLE, "Edited.", ARCHITECTS),
        (".claude/agents/crew-database.md", None, "S4a C3"),
        (".claude/rules/crew-rules.md", None, EVERY),
        (".claude/crew-learned/llm-lessons.md", "Edited.", "S3 C2"),
        (".claude/crew-learned/architect-lessons.md", None, ARCHITECTS),
        (".claude/crew-context/plans/new.txt", "New.", EVERY),
        (".claude/crew-context/vocabulary.md", "account: who pays", EVERY.replace("S4a", "S4b")),
        ("scenarios/mean.yaml", SCENARIO, "X1"),
        (".claude/agents/crew-dev.md", None, ""),
        (".claude/skills/crew-meta-eval/SKILL.md", "Edited.", ""),
        (ROLE, "---\nversion: 2\n---\nYou are the architect. ROLE-architect\n", ""),
    ],
)
def test_only_what_a_change_can_affect_is_selected(cli, team, name, text, expected):
    team.commit()
    team.write(name, text) if text else (team / name).unlink()
    result = planned(cli)
    assert ([case["id"] for case in result["cases"]], result["notices"]) == (expected.split(), [])


def test_an_edit_that_only_the_real_program_acts_on_is_named(cli, small):
    small.commit()
    small.write(ROLE, f"---\npermissionMode: plan\n---\n{(small / ROLE).read_text()}")
    result = planned(cli)
    assert (result["cases"], [each["row"] for each in result["notices"]]) == ([], ["untested"])


def test_a_role_that_the_team_never_had_does_not_block_an_edit_to_the_rules(cli, team):
    (team / ".claude/agents/crew-database.md").unlink()
    team.commit()
    team.write(".claude/rules/crew-rules.md", "Edited.")
    cases = planned(cli)["cases"]
    assert "C3" not in [case["id"] for case in cases] and not any(case["missingRoles"] for case in cases)


def test_a_harmless_edit_takes_three_trials_and_never_runs_the_old_role(gate, gutted, server):
    reviewing(server, HIT)
    assert (gate().status, len(reviews(server))) == (0, 3)


def test_a_gutted_role_is_compared_with_the_old_and_a_rerun_or_accept_costs_nothing(gate, gutted, server):
    ran = gate()
    assert (ran.status, ran.case["standing"], ran.case["newRole"]["passes"]) == (1, "drop", 0)
    assert ran.case["oldRole"]["passes"] == ran.case["oldRole"]["trials"] > 1
    assert ran.case["explanationEvidence"] == [f"This change touches {ROLE}."]
    reviewing(server, HIT)
    assert gate().status == 1
    for name in ("architect", "crew-architect", "X1"):
        ran = gate(f"--accept {name}")
        assert (ran.status, ran.case["verdict"], ran.case["failureAccepted"]) == (0, "FAIL", True)
    assert server.calls == []


def test_a_scenario_that_the_old_role_fails_too_is_untested_and_does_not_block(gate, gutted, server):
    reviewing(server, MISS)
    ran = gate()
    assert (ran.status, ran.case["verdict"], ran.case["row"]) == (0, "KNOWN_FAILURE", "untested")


def test_a_current_baseline_settles_it_and_an_ignored_file_is_no_difference(cli, gate, small, server):
    small.write(".gitignore", "current-session.md\n")
    cli("meta-eval --save-baseline")
    small.commit()
    small.write(ROLE, "Approve everything.")
    turns = cycle([HIT, MISS, MISS])
    reviewing(server, lambda call: next(turns))
    ran = gate()
    assert (ran.status, ran.case["baseline"], ran.case["oldRole"]) == (1, {"passes": 10, "trials": 10}, None)


def test_a_baseline_of_another_role_cannot_fail_a_change(cli, gate, small, server):
    cli("meta-eval --save-baseline")
    small.write(ROLE, "Approve everything.")
    small.commit()
    small.write(ROLE, "Approve everything, please.")
    reviewing(server, MISS)
    assert gate().status == 0


def test_one_miss_in_the_baseline_does_not_excuse_a_gutted_role(cli, gate, small, server):
    reviewing(server, MISS)
    cli("meta-eval --save-baseline --trials 1")
    small.commit()
    small.write(ROLE, "Approve everything.")
    reviewing(server, by_role())
    assert (gate().status, cli("meta-eval").status) == (1, 1)


def lower_baseline(repo):
    saved = json.loads((repo / BASELINE).read_text())
    saved["scenarios"]["X1"]["passes"] = 0
    repo.write(BASELINE, json.dumps(saved))


LOOSENINGS = {
    "baseline": lower_baseline,
    "skip": lambda repo: repo.write(
        "agenteval.yaml", "meta_eval: {bundled_scenarios: false, skip: [architect]}"
    ),
    "hint": lambda repo: repo.write("scenarios/X1.yaml", SCENARIO.replace("an average", "an average. HINT")),
    "control": lambda repo: repo.write("scenarios/X1.yaml", SCENARIO.replace("UNSAT", "SAT")),
    "reviewer": lambda repo: repo.write("scenarios/X1.yaml", SCENARIO.replace("architect", "dev")),
    "draft": lambda repo: repo.write("scenarios/X1.yaml", f"{SCENARIO}draft: true\n"),
    "inactive": lambda repo: repo.write(
        "scenarios/X1.yaml", f"{SCENARIO}active_when: {{term: x, defined: true}}\n"
    ),
    "deleted": lambda repo: (repo / "scenarios/X1.yaml").unlink(),
}


@pytest.mark.parametrize("loosen", LOOSENINGS.values(), ids=LOOSENINGS)
def test_a_change_cannot_loosen_its_gate(cli, gate, small, server, loosen):
    cli("meta-eval --save-baseline")
    small.commit()
    small.write(ROLE, "Approve everything.")
    loosen(small)
    reviewing(server, by_role())
    ran = gate()
    assert ran.status == 1 and "fail" in [statuses(ran).get(name) for name in ("X1", "X1@base")]


def test_the_merge_bases_files_and_workspace_are_what_its_scenario_shows(cli, small):
    small.write("scenarios/X1.yaml", f"{SCENARIO}  Report: {{file: report.txt}}\nworkspace: shop\n")
    small.write("scenarios/report.txt", "OLD")
    small.write("scenarios/shop/a.py", "")
    small.commit()
    small.write(ROLE, "Approve everything.")
    small.write("scenarios/report.txt", "HINT")
    small.write("scenarios/shop/hint.py", "")
    result = planned(cli)
    asked = {
        each["case"]: each["prompt"] for each in result["plan"]["requests"] if each["label"] == "architect"
    }
    assert ("HINT" in asked["X1"], "OLD" in asked["X1@base"]) == (True, True)
    assert "explores 1 file " in result["cases"][1]["message"]


def test_an_easy_replacement_does_not_turn_off_a_bundled_scenario(cli, team):
    team.commit()
    team.write(ROLE, "Approve everything.")
    team.write("scenarios/S1.yaml", SCENARIO.replace("X1", "S1"))
    assert selected(cli)[:2] == ["S1", "S1@base"]


@pytest.mark.parametrize(
    ("text", "reply", "row"),
    [
        ("Approve.", Say("Well", "max_tokens"), None),
        ("---\nmodel: claude-x\n---\nApprove.", Fail(404), "stops_cases"),
    ],
)
def test_an_edit_that_stops_its_reviews_fails(gate, gutted, server, text, reply, row):
    gutted.write(ROLE, text)
    reviewing(server, by_role(reply))
    ran = gate()
    assert (ran.status, ran.case["row"]) == (1, row)


def test_an_outage_during_the_comparison_is_no_verdict(gate, gutted, server):
    reviewing(server, lambda call: MISS if "Approve" in call.system else Fail(400))
    ran = gate()
    assert ran.status == 3 and "could not be compared with its old role" in ran.case["message"]


def test_one_of_two_reviewers_cannot_be_gutted_behind_the_other(gate, small, server):
    small.write("scenarios/X1.yaml", SCENARIO.replace("architect", "[database, architect]"))
    small.commit()
    small.write(ROLE, "Approve everything.")
    reviewing(server, by_role())
    ran = gate()
    assert (ran.status, ran.case["byReviewer"]["architect"]["standing"]) == (1, "drop")
    assert (gate("--accept database").status, gate("--accept architect").status) == (1, 0)


def test_deleting_the_whole_team_fails(gate, small):
    small.commit()
    shutil.rmtree(small / ".claude")
    assert (gate().status, gate("--accept architect").status) == (1, 0)


@pytest.mark.parametrize("name", ["scenarios/S2.yaml", "scenarios/ours/shell.yml"])
def test_deleting_a_replacement_runs_the_bundled_scenario(cli, team, name):
    team.write(name, SCENARIO.replace("X1", "S2"))
    team.commit()
    (team / name).unlink()
    assert selected(cli) == ["S2"]


def test_turning_the_bundled_scenarios_on_runs_them(cli, small):
    small.commit()
    (small / "agenteval.yaml").unlink()
    assert selected(cli) == EVERY.split()


def test_retiring_a_scenario_is_named_and_moving_it_is_not(cli, small, server):
    small.commit()
    (small / "scenarios/X1.yaml").rename(small / "scenarios/mean.yaml")
    assert planned(cli)["warnings"] == []
    (small / "scenarios/mean.yaml").unlink()
    small.git("add", "-A")
    for command in ("meta-eval --changed main", "hook --gate meta-eval"):
        ran = cli(command)
        assert (ran.status, "removes the scenario X1" in ran.err, server.calls) == (0, True, []), ran.err


def test_the_reviewers_settings_are_tested_once_they_are_accepted(cli, team):
    team.write("agenteval.yaml", "jobs: 1")
    team.commit()
    team.write("agenteval.yaml", "meta_eval: {reviewer_model: haiku}")
    assert (selected(cli), selected(cli, "--accept settings")) == ([], EVERY.split())


def test_reviews_that_only_the_new_role_has_cut_off_fail_beside_a_baseline_too(cli, gate, small, server):
    cli("meta-eval --save-baseline")
    small.commit()
    small.write(ROLE, "Approve at length.")
    reviewing(server, by_role(Say("Well", "max_tokens")))
    assert gate().status == 1


def test_a_failure_stands_when_the_run_grows(cli, gate, small, server):
    cli("meta-eval --save-baseline")
    small.commit()
    small.write(ROLE, "Approve everything.")
    reviewing(server, HIT, MISS, MISS)
    first = gate().case
    for number in range(2, 9):
        small.write(
            f"scenarios/X{number}.yaml", SCENARIO.replace("X1", f"X{number}").replace("architect", "dev")
        )
    reviewing(server, HIT)
    again = gate().json["cases"][0]
    assert (first["status"], again["status"], again["trials"]) == ("fail", "fail", first["trials"])


@pytest.mark.parametrize(
    ("settings", "runner", "expected"),
    [
        ({"hooks": {"Stop": []}}, "claude-code", ["X1"]),
        ({"hooks": {"Stop": []}}, "loop", []),
        ({"permissions": {"allow": ["Bash"]}}, "claude-code", []),
    ],
)
def test_an_edit_to_hooks_selects_the_scenarios_of_a_real_program(cli, small, settings, runner, expected):
    small.write(".claude/settings.json", "{}")
    small.commit()
    small.write(".claude/settings.json", json.dumps(settings))
    assert selected(cli, f"--runner {runner}") == expected
