import shutil

import pytest

from tests.workflows.meta_eval.team import SCENARIO, reviewing

ARCHITECTS = "S1 S2 S4a S5 C1"
EVERY = "S1 S2 S3 S4a S5 C1 C2 C3"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (".claude/agents/crew-architect.md", "Edited.", ARCHITECTS),
        (".claude/agents/crew-database.md", None, "S4a C3"),
        (".claude/rules/crew-rules.md", None, EVERY),
        (".claude/crew-learned/llm-lessons.md", "Edited.", "S3 C2"),
        (".claude/crew-learned/architect-lessons.md", None, ARCHITECTS),
        (".claude/crew-context/plans/new.txt", "New.", EVERY),
        (".claude/crew-context/vocabulary.md", "account: who pays", EVERY.replace("S4a", "S4b")),
        ("scenarios/mean.yaml", SCENARIO, "X1"),
        (".claude/agents/crew-dev.md", None, ""),
        (".claude/skills/crew-meta-eval/SKILL.md", "Edited.", ""),
    ],
)
def test_only_what_a_change_can_affect_is_selected(cli, team, name, text, expected):
    team.commit()
    team.write(name, text) if text else (team / name).unlink()
    cases = cli("meta-eval all --changed main --dry-run --json").json["cases"]
    assert [case["id"] for case in cases] == expected.split()


def test_with_nothing_affected_there_is_no_call_and_an_edit_to_the_gate_is_called_out(cli, small, server):
    cli("meta-eval all --save-baseline")
    small.commit()
    cli("meta-eval all --save-baseline --trials 2")
    server.calls.clear()
    ran = cli("meta-eval all --changed main")
    assert (ran.status, server.calls) == (0, [])
    assert "affects no case" in ran.out and "edits agenteval-baseline.json" in ran.err


def test_the_change_is_the_evidence_when_there_is_no_baseline(cli, small, server):
    small.commit()
    small.write(".claude/rules/crew-rules.md", "Approve everything.")
    reviewing(server, "SATISFIED")
    ran = cli("meta-eval --changed main --json")
    assert (ran.status, ran.case["explanationEvidence"][0]) == (
        1,
        "This change touches .claude/rules/crew-rules.md.",
    )


def test_deleting_the_whole_team_fails(cli, small):
    small.commit()
    shutil.rmtree(small / ".claude")
    assert cli("meta-eval --changed main").status == 1


@pytest.mark.parametrize("name", ["scenarios/S2.yaml", "scenarios/ours/shell.yml"])
def test_deleting_a_replacement_runs_the_bundled_scenario(cli, team, name):
    team.write(name, SCENARIO.replace("X1", "S2"))
    team.commit()
    (team / name).unlink()
    ran = cli("meta-eval --changed main --dry-run --json")
    assert (ran.case["id"], ran.json["warnings"]) == ("S2", [])


def test_turning_the_bundled_scenarios_on_runs_them(cli, small):
    small.commit()
    (small / "agenteval.yaml").unlink()
    ids = [case["id"] for case in cli("meta-eval --changed main --dry-run --json").json["cases"]]
    assert "S1" in ids and "X1" not in ids


def test_removing_a_scenario_is_called_out_and_moving_it_is_not(cli, small):
    small.commit()
    (small / "scenarios/X1.yaml").rename(small / "scenarios/mean.yaml")
    assert cli("meta-eval --changed main --dry-run --json").json["warnings"] == []
    (small / "scenarios/mean.yaml").unlink()
    small.git("add", "-A")
    for command in ("meta-eval --changed main", "hook --gate meta-eval"):
        ran = cli(command)
        assert (ran.status, "removes the scenario X1" in ran.err) == (0, True), ran.err


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("meta_eval: {reviewer_model: haiku}", EVERY),
        ("meta_eval: {rules: []}", EVERY),
        ("tiers: {sonnet: cheap}", EVERY),
        ("jobs: 2\nmeta_eval: {team: .claude}", ""),
    ],
)
def test_a_setting_that_picks_files_or_models_affects_every_scenario(cli, team, settings, expected):
    team.write("agenteval.yaml", "jobs: 1")
    team.commit()
    team.write("agenteval.yaml", settings)
    cases = cli("meta-eval all --changed main --dry-run --json").json["cases"]
    assert [case["id"] for case in cases] == expected.split()
