import pytest

from agenteval.core.meta_eval.scenario import Scenario
from agenteval.workflows.meta_eval import catalog
from tests.workflows.meta_eval.team import BUNDLED, SCENARIO

HEAD = SCENARIO.partition("work:")[0]
DIFF = "--- /dev/null\n+++ b/stats/mean.py\n@@ -0,0 +1,2 @@\n+def mean(xs):\n+    return sum(xs) / len(xs)\n"

# What the first release wrote into baselines.
RELEASED = {
    "S1": "cce725b975443195",
    "S2": "22fda24983e42e7c",
    "S3": "58a29cda77c5729f",
    "S4a": "15a165633cc13fdb",
    "S4b": "09bfe24b4df0baf5",
    "S5": "624c8c4563b78716",
    "C1": "79303b96f1cc4db9",
    "C2": "7189b746eb1fe8a4",
    "C3": "1912f433c4c0694d",
}


def planned(cli, arguments="all"):
    return cli(f"meta-eval {arguments} --dry-run --json").json


def ids(cli, arguments):
    return [case["id"] for case in planned(cli, arguments)["cases"]]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_baseline_still_gates_each_bundled_scenario(name):
    assert RELEASED[name] in (BUNDLED[name].fingerprint(), *BUNDLED[name].reworded_from)


@pytest.mark.parametrize("path", ["work/mean.diff", "scenarios/work/mean.diff"])
def test_work_from_a_file_is_the_same_as_work_in_place(cli, small, path):
    in_place = planned(cli)
    small.write("scenarios/work/mean.diff", DIFF.replace("\n", "\r\n").encode("utf-8-sig"))
    small.write("scenarios/X1.yaml", f"{HEAD}work:\n  Diff: {{file: {path}}}\n")
    assert planned(cli)["plan"] == in_place["plan"]
    small.commit()
    small.write("scenarios/work/mean.diff", DIFF + "+\n")
    assert ids(cli, "--changed main") == ["X1"]


@pytest.mark.parametrize(
    ("path", "words"), [("gone.diff", "no such file"), (".", "folder"), ("../..", "outside")]
)
def test_a_file_that_cannot_be_read_names_its_line(cli, small, path, words):
    small.write("scenarios/X1.yaml", f"{HEAD}work:\n  Diff: {{file: {path}}}\n")
    ran = cli("meta-eval --json")
    assert ran.status == 2 and "X1.yaml:11:" in ran.json["error"] and words in ran.json["error"]


@pytest.mark.parametrize("name", ["future.diff", "./work/a-b.patch", "notes.md"])
def test_a_file_name_given_as_the_work_is_a_warning(cli, small, name):
    small.write("scenarios/X1.yaml", f"{HEAD}work:\n  Diff: {name}\n  Report: Done.\n  Version: 1.2\n")
    (warning,) = planned(cli)["warnings"]
    assert warning.startswith("scenarios/X1.yaml:11:") and f"Diff: {{file: {name}}}" in warning


def test_yaml_that_a_scenario_shows_is_not_taken_for_one(cli, small):
    small.write("agenteval.yaml", "meta_eval: {bundled_scenarios: false, scenarios: evals}")
    small.write("evals/X1.yaml", f"{SCENARIO}  Settings: {{file: deploy.yaml}}\nworkspace: shop\n")
    small.write("evals/deploy.yaml", "replicas: 2")
    small.write("evals/shop/compose.yaml", "services: {}")
    assert (ids(cli, "all"), planned(cli)["warnings"]) == (["X1"], [])


def test_tags_choose(cli, small):
    small.write("scenarios/X2.yaml", SCENARIO.replace("X1", "X2") + "tags: [sql, Slow]\n")
    small.write("scenarios/X3.yaml", SCENARIO.replace("X1", "X3") + "tags: auth\n")
    assert ids(cli, "all") == ["X1", "X2", "X3"]
    assert ids(cli, "--tag slow --tag auth") == ["X2", "X3"]
    assert ids(cli, "X1 X2 --tag sql") == ["X2"]
    assert "Did you mean 'auth'?" in planned(cli, "--tag auht")["error"]


def test_a_bundled_tier_is_off_until_it_is_chosen(cli, team, monkeypatch):
    team.write("bundled/S1.yaml", SCENARIO)
    team.write("bundled/hard/H1.yaml", SCENARIO.replace("X1", "H1") + "tags: hard\n")
    monkeypatch.setattr(catalog, "bundled", lambda _: team / "bundled")
    monkeypatch.setattr(catalog, "_bundled", catalog._bundled.__wrapped__)
    assert (ids(cli, "all"), ids(cli, "--tag hard"), ids(cli, "H1")) == (["X1"], ["H1"], ["H1"])
    team.write("agenteval.yaml", "meta_eval: {bundled_tags: hard}")
    assert ids(cli, "all") == ["X1", "H1"]


def test_the_files_that_the_work_touches():
    work = {
        "Diff": f'{DIFF}rename from a/old.py\n--- "a/b c.sql"\t2026\n',
        "api/routes.ts": "x",
        "Report": "In db.py.",
    }
    scenario = Scenario(**{**dict(BUNDLED["S1"]), "work": work})
    assert scenario.touched_files() == ["a/old.py", "api/routes.ts", "b c.sql", "stats/mean.py"]
