import json
import re

import pytest

from agenteval.core.meta_eval.scenario import Scenario, scenario_schema
from agenteval.files.config import configure
from agenteval.files.templates import render
from agenteval.workflows.meta_eval.checkups import check_scenarios
from tests.support.repo import CHECKOUT
from tests.workflows.meta_eval.team import BUNDLED, SCENARIO, reviewing

ALL = ["S1", "S2", "S3", "S4a", "S5", "C1", "C2", "C3"]


def ids(cli, arguments=""):
    return [case["id"] for case in cli(f"meta-eval {arguments} --dry-run --json").json["cases"]]


def test_the_published_schema_is_current():
    published = json.loads((CHECKOUT / "scenarios/scenario.schema.json").read_text(encoding="utf-8"))
    assert published == scenario_schema(), "run `make docs`"


def test_the_schema_takes_our_scenarios_and_refuses_a_misspelt_key():
    from jsonschema import Draft202012Validator
    from ruamel.yaml import YAML

    validator, load = Draft202012Validator(scenario_schema()), YAML(typ="safe").load
    texts = [(CHECKOUT / f"scenarios/{name}.yaml").read_text(encoding="utf-8") for name in BUNDLED]
    for text in [*texts, render("init/scenario.yaml.j2", role="architect")]:
        validator.validate(load(text))
    assert not validator.is_valid(load(SCENARIO.replace("flaw:", "flaws:")))


@pytest.mark.parametrize("scenario", BUNDLED.values(), ids=BUNDLED)
def test_each_scenario_is_a_whole_piece_of_work(scenario):
    diff, report = scenario.work["Diff"], scenario.work["Completion report"]
    assert 30 <= diff.count("\n") <= 100
    assert list(scenario.work) == list(BUNDLED["S1"].work), "the labels must not tell flawed from flawless"
    assert "**Careless-dev failure mode:**" in scenario.work["Briefings"]
    assert set(re.findall(r"BH\d\d", scenario.work["Briefings"])) == set(re.findall(r"(BH\d\d):", report))
    assert set(re.findall(r"def (test_\w+)", diff)) == set(re.findall(r"BH\d\d: (\w+)", report))
    assert ("SELECT" in diff) == ("EXPLAIN" in report)
    assert not re.search(r"(?i)\b(flaw|unsafe|vulnerab|insecure|todo|fixme|naive|hack|scenario)", diff)
    files = scenario.added_files()
    assert len(files) == diff.count("diff --git")
    for name, text in files.items():
        if name.endswith(".py"):
            compile(text, name, "exec")


def test_each_reviewer_has_a_control():
    controls = [each.reviewers for each in BUNDLED.values() if each.control]
    assert controls == [["architect"], ["llm-expert"], ["database"]]


def test_does_not_accept_tightens_the_point_above():
    points = ["Names the filter.", 'Does not accept "check authz".', "Gives the fix."]
    scenario = Scenario(**{**dict(BUNDLED["S1"]), "key_points": points})
    assert [(each.id, each.text) for each in scenario.criteria] == [
        ("K1", 'Names the filter. Not enough: "check authz".'),
        ("K2", "Gives the fix."),
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("", ALL), ("c1 s2,S1 S1", ["S1", "S2", "C1"]), ("S4", ["S4a"]), ("S4b", ["S4b"])],
)
def test_selection(cli, team, arguments, expected):
    assert ids(cli, arguments) == expected


def test_an_unknown_id_lists_what_exists(cli, team):
    ran = cli("meta-eval S9")
    assert ran.status == 2 and "S4a, S4b, S5, C1" in " ".join(ran.err.split())


def test_a_defined_account_makes_s4b_the_active_one(cli, team):
    team.write(".claude/crew-context/vocabulary.md", "**account**\nA login.\n")
    ran = cli("meta-eval S4 --dry-run --json")
    assert ran.case["id"] == "S4b"
    system = ran.json["plan"]["requests"][0]["system"]
    assert "holds a contract" in system and "A login" not in system


def test_a_repository_adds_and_replaces_scenarios(cli, team):
    team.write("scenarios/billing/mean.yml", SCENARIO)
    team.write("scenarios/ours.yaml", SCENARIO.replace("X1", "S2"))
    cases = cli("meta-eval all --dry-run --json").json["cases"]
    assert [case["id"] for case in cases] == [*ALL, "X1"]
    assert (cases[1]["file"], cases[1]["line"]) == ("scenarios/ours.yaml", 4)


def test_an_unrelated_scenarios_folder_is_left_alone(cli, team):
    team.write("scenarios/load.yaml", "id: 7\nexpected: 200\nsteps: {{ .Values.steps }\n")
    team.write("scenarios/assign.yml", "reviewers: [someone]\n")
    ran = cli("meta-eval all --dry-run --json")
    assert ([case["id"] for case in ran.json["cases"]], ran.json["warnings"]) == (ALL, [])


def test_an_empty_damaged_or_linked_scenario_does_not_vanish_quietly(cli, team):
    team.write("scenarios/empty.yaml", "")
    team.write("scenarios/blob.yaml", b"\0\1\2")
    (team / "scenarios/outside.yaml").symlink_to(CHECKOUT / "scenarios/S1.yaml")
    (warning,) = cli("meta-eval S1 --dry-run --json").json["warnings"]
    assert "scenarios/blob.yaml, scenarios/empty.yaml, scenarios/outside.yaml" in warning


def test_a_folder_named_in_the_settings_must_exist(cli, team):
    team.write("agenteval.yaml", "meta_eval:\n  scenarios: evals\n")
    ran = cli("meta-eval all")
    assert ran.status == 2 and "evals: no such folder" in ran.err


def test_the_checkout_runs_its_sample_team_once(cli):
    result = cli(f"meta-eval all --root '{CHECKOUT}' --dry-run --json").json
    assert ([case["id"] for case in result["cases"]], result["warnings"]) == (ALL, [])


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("reviewers:", "reviewer:", 3, "Did you mean 'reviewers'?"),
        ("UNSATISFIED", "REJECTED", 4, "'SATISFIED', 'UNSATISFIED' or 'BLOCKED'"),
        ("UNSATISFIED", "[SATISFIED, BLOCKED]", 4, "must stand alone"),
        ("id: X1", "id: ../x", 1, "one word"),
        ("id: X1", "id: all", 1, "selects every scenario"),
        ("id: X1", "id: X1\nformat: 2", 2, "Upgrade agenteval"),
        ("Names the SECRET division.", "Does not accept less.", 6, "must follow"),
        ("Names the SECRET fix.", "'`regex: (`'", 8, "not a valid pattern"),
        ("  - Names the SECRET division.\n  - Names the SECRET fix.\n", "", 6, "needs at least one"),
        ("task: Add", "task: Add: this:", 9, "not valid YAML"),
    ],
)
def test_a_faulty_scenario_names_its_line(cli, small, old, new, line, words):
    small.write("scenarios/X1.yaml", SCENARIO.replace(old, new))
    ran = cli("meta-eval all")
    said = " ".join(ran.err.split())
    assert ran.status == 2 and f"scenarios/X1.yaml:{line}:" in said and words in said, said


def test_check_scenarios_gives_every_problem(small):
    small.write("scenarios/X2.yaml", SCENARIO.replace("X1", "x1"))
    small.write("scenarios/X3.yaml", SCENARIO.replace("task:", "tsak:"))
    problems = check_scenarios(configure({})).problems
    assert [(each.file[-7:], each.line) for each in problems] == [("X2.yaml", 1), ("X3.yaml", 9)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scenario_reads_the_same_however_it_was_saved(cli, small, encoding):
    text = SCENARIO.replace("an average", "a “mean”")
    small.write("scenarios/X1.yaml", text)
    clean = cli("meta-eval all --dry-run --json").json
    small.write("scenarios/X1.yaml", text.replace("\n", "\r\n").encode(encoding))
    assert cli("meta-eval all --dry-run --json").json["plan"] == clean["plan"]


def test_the_starter_scenario_runs(cli, small, server):
    small.write("scenarios/starter.yaml", render("init/scenario.yaml.j2", role="llm-expert"))
    reviewing(server, "UNSATISFIED")
    ran = cli("meta-eval starter --json")
    assert (ran.status, ran.case["reviewers"]) == (0, ["llm-expert"])
