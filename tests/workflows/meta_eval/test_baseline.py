import json
import sys
from itertools import cycle
from pathlib import Path

import pytest

from tests.support.server import Fail
from tests.workflows.meta_eval.team import SCENARIO, reviewing, reviews

BASELINE = "agenteval-baseline.json"
HIT, MISS = "UNSATISFIED", "SATISFIED"


@pytest.fixture
def run(cli, small, server):
    def run(arguments, *verdicts):
        """One trial, unless the arguments say otherwise."""
        reviewing(server, *verdicts)
        arguments += "" if "--trials" in arguments else " --trials 1"
        return cli(f"meta-eval {arguments} --json")

    return run


def counts(repo):
    entries = json.loads((repo / BASELINE).read_text())["scenarios"]
    return {name: (entry["passes"], entry["trials"]) for name, entry in entries.items()}


def evidence(ran):
    return ran.case["explanation"], " ".join(ran.case["explanationEvidence"])


def test_a_format_1_baseline_is_still_read_and_written(run, small):
    fixture = (Path(__file__).parent / "fixtures/baseline-format-1.json").read_bytes()
    small.write(BASELINE, fixture)
    ran = run("all --reviewer-model m --judge j --trials 3 --save-baseline", HIT, HIT, MISS)
    assert ran.case["baseline"] == {"passes": 2, "trials": 3}
    assert "--save-baseline` again" in ran.json["warnings"][0]
    saved = json.loads((small / BASELINE).read_text())
    assert saved["scenarios"]["X1"].pop("runner") == "loop" and saved == json.loads(fixture)


def test_by_default_one_miss_neither_blocks_nor_is_saved_as_a_known_failure(cli, small, server):
    reviewing(server, MISS, *[HIT] * 20)
    assert (cli("meta-eval --save-baseline").status, counts(small)) == (0, {"X1": (19, 20)})
    reviewing(server, MISS, *[HIT] * 20)
    assert (cli("meta-eval --strict").status, len(reviews(server))) == (0, 6)
    reviewing(server, HIT, MISS, MISS)
    ran = cli("meta-eval --json")
    assert ran.status == 1 and "A real drop: 19/20 in the baseline, 3/8 now" in ran.case["message"]


def test_by_default_each_of_two_reviewers_is_held_to_its_own_result(cli, pair, server):
    cli("meta-eval --save-baseline")
    reviewing(server, two_reviewers([MISS]))
    ran = cli("meta-eval --json")
    assert (ran.status, ran.case["byReviewer"]["database"]["standing"]) == (1, "confirmed")


def test_a_known_failure_is_reported_only(run, server):
    assert run("all --save-baseline", MISS).status == 1
    ran = run("all --strict", MISS)
    assert (ran.status, ran.case["status"], ran.case["verdict"]) == (0, "fail", "KNOWN_FAILURE")
    assert len(reviews(server)) == 1


def test_a_new_failure_needs_a_confirming_rerun(run, server):
    run("all --save-baseline", HIT)
    ran = run("all", MISS, HIT)
    assert (ran.status, ran.case["status"], ran.case["flaky"]) == (0, "inconclusive", True)
    assert run("all --strict", MISS, HIT).status == 1
    assert run("all", MISS, Fail(400)).status == 3
    ran = run("all", MISS)
    assert (ran.status, ran.case["standing"], len(reviews(server))) == (1, "confirmed", 2)


def test_an_unconfirmed_failure_is_not_saved_as_known(run, small):
    run("all --save-baseline", HIT)
    run("all --save-baseline", MISS, HIT)
    assert counts(small) == {"X1": (1, 1)}


@pytest.mark.parametrize("trials", [2, 5])
def test_a_broken_reviewer_fails_against_a_one_trial_baseline(run, trials):
    run("all --save-baseline", HIT)
    assert run(f"all --trials {trials}", MISS).status == 1


def test_trials_tell_a_drop_from_noise(run, server):
    run("all --trials 5 --save-baseline", HIT)
    ran = run("all --trials 5", MISS, HIT)
    assert (ran.status, ran.case["standing"], len(reviews(server))) == (0, "noise", 10)
    ran = run("all --trials 5", HIT, HIT, MISS, MISS, MISS)
    assert ran.status == 1 and "2/5 now and 2/5 in a rerun (p = 0.042)" in ran.case["message"]
    ran = run("all --trials 5", HIT, MISS, MISS, MISS, MISS)
    assert ran.status == 1 and "A real drop: 5/5 in the baseline, 1/5 now (p = 0.024)" in ran.case["message"]


def test_a_regression_names_what_changed(run, small):
    run("all --save-baseline", HIT)
    small.write(".claude/agents/crew-architect.md", "Approve.")
    small.write(".claude/agents/crew-database.md", "Not this scenario's.")
    small.write(".claude/crew-context/stack.md", b"CONTEXT\r\n")
    (small / ".claude/rules/crew-rules.md").unlink()
    explanation, said = evidence(run("all --reviewer-model cheap", MISS))
    assert explanation == "regression"
    assert "crew-architect.md changed; .claude/rules/crew-rules.md was removed; architect moved from" in said
    assert "database" not in said and "stack" not in said


def test_a_known_failure_does_not_excuse_a_rewritten_scenario(run, small):
    run("all --save-baseline", MISS)
    small.write("scenarios/X1.yaml", SCENARIO.replace("SECRET title", "A better title"))
    assert run("all", MISS).status == 0
    small.write("scenarios/X1.yaml", SCENARIO.replace("an average", "a median"))
    ran = run("all", MISS)
    assert (ran.status, ran.case["explanation"]) == (1, "stale")


@pytest.mark.parametrize(
    ("lint", "flag", "explanation", "words"),
    [
        ("sys.exit('E1 ' + code)", "--allow-commands", "stale", 'catches the flaw: "E1 def mean(xs):"'),
        ("sys.exit('E1')", "", "regression", "was not run"),
        ("print('E1')", "--allow-commands", "regression", "does not catch"),
        ("sys.exit('no config')", "--allow-commands", "regression", "exits 1 without reporting"),
    ],
)
def test_the_earlier_check(run, small, lint, flag, explanation, words):
    reading = "import sys; open('ran', 'w'); code = open(sys.argv[1] + '/stats/mean.py').read()"
    small.write("lint.py", f"{reading}; {lint}")
    check = f"earlier_check:\n  command: '\"{sys.executable}\" lint.py {{work}}'\n  reports: E1\n"
    small.write("scenarios/X1.yaml", SCENARIO + check)
    ran = run(f"all {flag}", MISS)
    assert (ran.status, evidence(ran)[0], (small / "ran").exists()) == (1, explanation, bool(flag))
    assert words in evidence(ran)[1]


def test_saving_a_selection_keeps_the_rest_and_drops_the_retired(run, small):
    small.write("scenarios/X2.yaml", SCENARIO.replace("X1", "X2"))
    run("all --save-baseline", HIT)
    run("X2 --trials 2 --save-baseline", HIT)
    assert counts(small) == {"X1": (1, 1), "X2": (2, 2)}
    (small / "scenarios/X1.yaml").unlink()
    assert "records X1" in run("all --save-baseline", HIT).json["warnings"][0]
    assert counts(small) == {"X2": (1, 1)}


def test_nothing_is_saved_from_unjudged_results_a_shard_or_a_dry_run(run, small):
    assert "was not saved" in run("all --save-baseline", Fail(400)).json["warnings"][0]
    assert run("all --save-baseline --shard 1/2", HIT).status == 2
    assert run("all --save-baseline --dry-run", HIT).status == 0
    (small / ".claude/agents/crew-architect.md").unlink()
    assert run("all --save-baseline", HIT).status == 1
    assert not (small / BASELINE).exists()


def test_a_known_failure_does_not_excuse_a_deleted_role(run, small):
    run("all --save-baseline", MISS)
    (small / ".claude/agents/crew-architect.md").unlink()
    assert run("all", MISS).status == 1


def test_the_sample_team_neither_uses_nor_overwrites_yours(run):
    run("all --save-baseline", MISS)
    assert run("all --sample-team", MISS).status == 1
    assert run("all --sample-team --save-baseline", HIT).status == 2


@pytest.mark.parametrize(
    ("text", "words"), [('{"format": 2}', "format 2"), ("{\n<<<<<<< HEAD", f"{BASELINE}:2: it is damaged")]
)
def test_an_unreadable_baseline_is_refused(run, small, text, words):
    small.write(BASELINE, text)
    ran = run("all", HIT)
    assert ran.status == 2 and words in ran.json["error"]


def two_reviewers(database, architect=(HIT,)):
    turns = {"database": cycle(database), "architect": cycle(architect)}
    return lambda call: next(turns["database" if "ROLE-database" in call.system else "architect"])


@pytest.fixture
def pair(small):
    small.write("scenarios/X1.yaml", SCENARIO.replace("architect", "[architect, database]"))
    return small


def test_a_reviewers_own_drop_fails_though_the_other_still_catches_it(run, pair):
    run("all --trials 10 --save-baseline", HIT)
    ran = run("all --trials 10", two_reviewers([HIT] * 3 + [MISS] * 7))
    assert (ran.status, ran.case["passes"], ran.case["standing"]) == (1, 10, "drop")
    assert {role: own["standing"] for role, own in ran.case["byReviewer"].items()} == {
        "architect": "pass",
        "database": "drop",
    }
    assert "database alone: A real drop: 10/10 in the baseline, 3/10 now" in ran.case["message"]
    assert run("all --trials 10", two_reviewers([HIT] * 9 + [MISS])).status == 0


def test_with_one_trial_a_rerun_confirms_a_reviewers_own_failure(run, pair):
    run("all --save-baseline", HIT)
    assert run("all", two_reviewers([MISS])).status == 1
    ran = run("all --strict", two_reviewers([MISS, HIT]))
    assert (ran.status, ran.case["byReviewer"]["database"]["standing"]) == (0, "unconfirmed")


def test_a_reviewer_with_a_baseline_cannot_go_unjudged_behind_the_other(run, pair):
    assert run("all", two_reviewers([Fail(400)])).status == 0
    run("all --save-baseline", HIT)
    assert run("all", two_reviewers([Fail(400)])).status == 3
    assert run("all", two_reviewers([MISS, Fail(400)])).status == 3


def test_a_reviewer_that_never_caught_it_is_not_held_to_it(run, pair):
    run("all --trials 5 --save-baseline", two_reviewers([MISS]))
    assert run("all --trials 5 --strict", two_reviewers([MISS])).status == 0


def test_a_baseline_with_no_results_by_reviewer_gates_the_scenario_alone(run, pair, server):
    run("all --trials 5 --save-baseline", HIT)
    saved = json.loads((pair / BASELINE).read_text())
    del saved["scenarios"]["X1"]["reviewers"]
    pair.write(BASELINE, json.dumps(saved))
    assert (run("all --trials 5", two_reviewers([MISS])).status, len(reviews(server))) == (0, 10)
    assert run("all --trials 5", MISS).status == 1


def test_the_save_and_the_hook_name_each_result_that_is_lowered(run, pair, cli):
    pair.write("scenarios/X2.yaml", SCENARIO.replace("X1", "X2").replace("architect", "database"))
    run("all --trials 5 --save-baseline", HIT)
    pair.commit()
    lowered = ["X1 (database) from 5/5 to 0/1.", "X2 from 5/5 to 0/1."]
    warnings = run("all --save-baseline", two_reviewers([MISS])).json["warnings"]
    assert warnings == [f"This save lowers the baseline of {each}" for each in lowered]
    pair.git("add", "-A")
    said = " ".join(cli("hook --gate meta-eval").err.split())
    assert all(f"This change lowers the baseline of {each}" in said for each in lowered)


def test_a_baseline_behind_a_link_is_saved_there_and_watched(run, small, cli):
    run("all --trials 5 --save-baseline", HIT)
    (small / BASELINE).rename(small / "kept.json")
    (small / BASELINE).symlink_to("../" * BASELINE.count("/") + "kept.json")
    small.commit()
    run("all --save-baseline", MISS)
    assert small.git("status", "--porcelain").split() == ["M", "kept.json"]
    warnings = " ".join(cli("meta-eval --changed HEAD --json").json["warnings"])
    assert "sets the gate for later changes" in warnings and "lowers the baseline of X1" in warnings


def test_a_reworded_scenario_keeps_the_results_that_it_claims(run, small):
    run("all --trials 10 --save-baseline", HIT)
    earlier = json.loads((small / BASELINE).read_text())["scenarios"]["X1"]["scenario"]
    reworded = SCENARIO.replace("an average", "a mean")
    small.write("scenarios/X1.yaml", reworded)
    assert run("all --trials 10", HIT, HIT, HIT, MISS, MISS).status == 0
    small.write("scenarios/X1.yaml", f"{reworded}reworded_from: {earlier}\n")
    ran = run("all --trials 10", HIT, HIT, HIT, MISS, MISS)
    assert (ran.status, ran.case["standing"], ran.case["explanation"]) == (1, "drop", "regression")
