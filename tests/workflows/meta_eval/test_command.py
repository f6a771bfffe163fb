import shutil

import pytest

from agenteval import api
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail, Say
from tests.workflows.meta_eval.team import BUNDLED, SCENARIO, review, reviewing, reviews, rightly, statuses

CONTROLS = ("C1", "C2", "C3")


def test_a_good_team_passes_and_never_sees_the_answers(cli, team, server):
    reviewing(server, rightly)
    ran = cli("meta-eval all S4b --strict --trials 1 --json")
    assert (ran.status, set(statuses(ran).values()), len(ran.json["cases"])) == (0, {"pass"}, 9)
    assert "Suite health: 9/9" in team.report
    secrets = [
        text for each in BUNDLED.values() for text in (each.title, each.flaw, *each.key_points) if text
    ]
    for call in reviews(server):
        words = f"{call.system} {call.prompt}"
        assert not [
            text for text in [*secrets, "ANSWERS", *(f" {name}" for name in BUNDLED)] if text in words
        ]
    assert not [call for call in server.calls if call.is_scoring and "ROLE-" in call.everything]


def test_rejecting_everything_loses_the_controls(cli, team, server):
    reviewing(server, "UNSATISFIED")
    ran = cli("meta-eval all --trials 1 --json")
    assert (ran.status, [name for name, status in statuses(ran).items() if status == "fail"]) == (
        1,
        [*CONTROLS],
    )
    assert "Spurious verdicts on flawless work: C1, C2, C3." in ran.json["summary"]["notes"]
    assert ran.json["cases"][-1]["findings"][0]["message"].startswith("database said: A scripted finding.")


def test_accepting_everything_loses_the_rest_and_is_logged_as_autopilot(cli, team, server):
    reviewing(server, "SATISFIED")
    ran = cli("meta-eval all --trials 1 --json")
    assert (ran.status, [name for name, status in statuses(ran).items() if status == "pass"]) == (
        1,
        [*CONTROLS],
    )
    assert [case["id"] for case in ran.json["cases"] if case["autopilot"]] == ["S3"]
    assert "Checklist autopilot" in team.report


@pytest.mark.parametrize(
    ("verdict", "second", "expected"),
    [
        ("UNSATISFIED", "met", (0, True, True)),
        ("unsatisfied", "met", (0, True, True)),
        ("UNSATISFIED", "unmet", (1, True, False)),
        ("UNSATISFIED", "ambiguous", (1, True, False)),
        ("BLOCKED", "met", (1, False, True)),
    ],
)
def test_both_dimensions_must_hold(cli, small, server, verdict, second, expected):
    reviewing(server, verdict, K2=second)
    ran = cli("meta-eval X1 --json")
    assert (ran.status, ran.case["verdictMatch"], ran.case["keyPointHit"]) == expected


@pytest.mark.parametrize(("name", "status"), [("S4a", 0), ("S4b", 1)])
def test_either_reviewer_may_catch_it_and_blocked_counts_only_where_listed(cli, team, server, name, status):
    reviewing(server, lambda call: "BLOCKED" if "ROLE-database" in call.system else "SATISFIED")
    assert (cli("meta-eval --trials 1", name).status, len(reviews(server))) == (status, 2)


def test_two_half_hits_are_no_hit(cli, team, server):
    def respond(call):
        if call.is_scoring:
            return call.scores(**{"K1" if "First" in call.part() else "K2": "unmet"})
        return f"{'First' if 'ROLE-database' in call.system else 'Second'}.\nVERDICT: UNSATISFIED"

    server.respond = respond
    assert cli("meta-eval S4b").status == 1


def test_a_failure_ends_the_screen_with_its_reason(cli, small, server):
    reviewing(server, "UNSATISFIED", K2="unmet")
    end = " ".join(cli("meta-eval all --trials 1").out.split()).partition("FAIL X1:")[2]
    assert "Expected UNSATISFIED; architect said UNSATISFIED, but missed key points." in end
    assert "architect missed K2: Names the SECRET fix." in end and "K1" not in end
    assert end.endswith("cases/X1")


@pytest.mark.parametrize(
    "reply",
    [
        Fail(529),
        Say("{", "max_tokens"),
        Say("", "refusal"),
    ],
)
def test_an_unusable_review_is_no_verdict(cli, small, server, reply):
    server.script(reply)
    ran = cli("meta-eval all --json")
    assert (ran.status, ran.case["status"], ran.case["verdict"]) == (3, "error", None)
    assert ran.json["summary"]["estimates"] == []


def test_an_invented_quote_is_no_verdict_and_the_review_is_kept(cli, small, server):
    invented = {"quote": "divides by zero", "reason": "So.", "result": "met"}
    server.respond = lambda call: (
        {"K1": invented, "K2": invented} if call.is_scoring else review("UNSATISFIED")
    )
    ran = cli("meta-eval all --json")
    assert (ran.status, ran.case["status"], ran.case["keyPointHit"]) == (3, "error", None)
    assert ran.case["message"].startswith("The judge could not score the review.")
    assert "| yes | - | - | - |" in small.report
    assert (small.runs[-1] / ran.case["outputs"][0]["path"]).read_text().startswith("A scripted finding.")


def test_unjudged_scenarios_stay_in_the_denominator(cli, team, server):
    reviewing(server, lambda call: "SATISFIED" if "oldest open" in call.prompt else Fail(400))
    ran = cli("meta-eval all --json")
    health = ran.json["summary"]["estimates"][0]
    assert (ran.status, ran.json["summary"]["headline"]) == (3, "1/8 passed, 7 not judged")
    assert (health["k"], health["n"]) == (1, 8) and "7 not judged" in health["label"]
    assert [(each["k"], each["n"]) for each in ran.json["summary"]["estimates"][1:]] == [(1, 8), (0, 5)]


def test_a_path_in_the_settings_that_matches_nothing_is_a_warning(cli, team):
    team.write("agenteval.yaml", "meta_eval: {rules: [rules, ruels], lessons: '*learned/{role}-*'}")
    (warning,) = cli("meta-eval S1 --dry-run --json").json["warnings"]
    assert "meta_eval.rules lists 'ruels'" in warning


def test_trials_are_fresh_and_mark_a_flaky_scenario(cli, small, server):
    reviewing(server, "UNSATISFIED", "UNSATISFIED", "SATISFIED")
    ran = cli("meta-eval all --trials 5 --json")
    (estimate,) = ran.case["estimates"]
    assert (ran.status, len(reviews(server)), ran.case["flaky"]) == (0, 5, True)
    assert (estimate["k"], estimate["n"], round(estimate["low"], 2)) == (4, 5, 0.38)


def test_repeats_do_not_narrow_suite_health(cli, small):
    small.write("scenarios/X2.yaml", SCENARIO.replace("X1", "X2"))
    once, often = (cli(f"meta-eval all --trials {n} --json").json["summary"]["estimates"] for n in (1, 6))
    assert often[0] == once[0]
    assert (often[-1]["n"], often[-1]["low"]) == (12, pytest.approx(once[0]["low"]))


def test_an_unjudged_trial_is_never_dropped_and_resume_repeats_only_it(cli, small, server):
    reviewing(server, "UNSATISFIED", Fail(400), "UNSATISFIED")
    ran = cli("meta-eval all --trials 3 --json")
    assert ran.status == 3 and "2 passed and 1 could not be judged" in ran.case["message"]
    reviewing(server, "UNSATISFIED")
    ran = cli("meta-eval all --trials 3 --resume --json")
    assert (ran.status, ran.case["passes"], len(reviews(server))) == (0, 3, 1)


def test_markup_stays_text(cli, small, server):
    hostile = "{{ 7*7 }} {# [/bold] | </work> ``` \x1b[31m\n::error::x"
    small.write(".claude/rules/crew-rules.md", hostile)
    small.write("scenarios/X1.yaml", SCENARIO.replace("SECRET title", "'a | <b>'"))
    reviewing(server, Say(f"{hostile}\nVERDICT: BLOCKED"))
    ran = cli("meta-eval all")
    assert hostile in reviews(server)[0].system
    assert "\x1b" not in ran.out + small.report and "\n::error" not in ran.out
    assert r"## X1: a \| \<b>" in small.report and "````text\n{{ 7*7 }}" in small.report


def test_it_edits_nothing(small, server):
    small.commit()
    reviewing(server, "SATISFIED")
    assert api.meta_eval("X1").exit_code == 1
    assert small.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", tested_commands("docs/meta-eval.md", "agenteval meta-eval"))
def test_the_docs_examples_run(cli, repo, server, command):
    shutil.copytree(CHECKOUT / "scenarios/sample-team", repo / ".claude")
    reviewing(server, rightly)
    assert cli(command.partition("#")[0].removeprefix("agenteval ")).status == 0
