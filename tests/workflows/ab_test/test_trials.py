import pytest

from tests.workflows.ab_test.cases import FILE, HAIKU, OPUS, RESULTS, case, scripted, subject_calls


@pytest.fixture(autouse=True)
def notes(repo):
    repo.write("skills/notes/SKILL.md", "Write release notes.")
    repo.write(FILE, case())
    repo.write(
        "agenteval.yaml", f"prices: {{{OPUS}: {{input: 10, output: 50}}, {HAIKU}: {{input: 1, output: 5}}}}"
    )


def test_five_trials_are_five_fresh_calls_to_each_model(cli, server, repo):
    ran = cli(f"ab-test {FILE} --trials 5 --json")
    assert sorted(call.model for call in subject_calls(server)) == [HAIKU] * 5 + [OPUS] * 5
    outputs = [(output["trial"], output["label"]) for output in ran.case["outputs"]]
    assert outputs == [(trial, label) for trial in range(1, 6) for label in ("Opus", "Haiku")]
    assert len(list((repo / RESULTS).glob("notes-*-trial?.md"))) == 10


def test_a_pass_says_what_it_could_have_missed_and_what_it_saves(cli, server, repo):
    server.respond = scripted()
    ran = cli(f"ab-test {FILE} --trials 10 --margin 15")
    missed = "10 trials could have missed wholly bad outputs at a rate of up to 26%"
    assert ran.out.startswith("PASS notes") and missed in ran.out
    assert missed in repo.report.partition("## Safe to Downgrade")[2]
    for expected in (
        "| G1 | Lists the change | 10/10 pass | 10/10 pass |",
        "| R1 | Invents | 0/10 triggered | 0/10 triggered |",
        "Difference: +0 points (95% interval -11 to +11)",
        f"| Opus | {OPUS} | $0.0020 |",
        "Saving per thousand calls: $1.80.",
    ):
        assert expected in repo.report
    assert repo.report.count('style." (line 1). Scripted. |') == 60


def test_a_collapse_fails_and_names_its_criterion(cli, server):
    server.respond = scripted(proposed=lambda n: {"R1": "met", "G1": "unmet" if n == 1 else "met"})
    ran = cli(f"ab-test {FILE} --trials 4 --json")
    assert (ran.status, ran.case["pValue"]) == (1, pytest.approx(1 / 70))
    assert "most of all on R1: triggered in 4/4, against Opus's 0/4" in ran.case["message"]
    assert [finding["target"] for finding in ran.case["findings"]] == ["Invents"]


def test_inconclusive_says_how_many_more_and_their_cost(cli, server):
    server.respond = scripted()
    ran = cli(f"ab-test {FILE} --trials 4 --json")
    assert (ran.case["verdict"], ran.case["moreTrials"]) == ("INCONCLUSIVE", 8)
    assert ran.case["moreTrialsCostUsd"] == pytest.approx(2 * ran.json["usage"]["costUsd"])
    assert "run --trials 12" in ran.case["notes"][0]
    assert cli(f"ab-test {FILE} --trials 12 --json").case["verdict"] == "PASS"


def test_an_unjudged_trial_is_shown_blocks_a_pass_and_is_all_that_resume_repeats(cli, server, repo):
    server.respond = scripted(proposed=lambda n: "No JSON here." if n == 2 else {})
    ran = cli(f"ab-test {FILE} --trials 5 --margin 50 --json")
    assert (ran.status, ran.case["verdict"]) == (3, None)
    assert "| 5/5 pass | 4/4 pass, 1 not judged |" in repo.report
    server.calls.clear()
    server.respond = lambda call: call.scores()
    ran = cli(f"ab-test {FILE} --trials 5 --margin 50 --json --resume")
    assert (ran.case["verdict"], len(server.calls)) == ("PASS", 1)


def test_a_fail_stands_when_no_unjudged_trial_could_undo_it(cli, server):
    server.respond = scripted(proposed=lambda n: "No JSON here." if n == 1 else {"G1": "unmet"})
    ran = cli(f"ab-test {FILE} --trials 6 --json")
    assert ran.status == 1 and "1 output could not be judged" in ran.case["notes"][0]


@pytest.mark.parametrize(("proposed", "verdict"), [({}, "PASS"), ({"G1": "unmet"}, "FAIL")])
def test_auto_stops_a_heading_comparison_once_it_is_settled(
    cli, server, repo, monkeypatch, proposed, verdict
):
    repo.write(FILE, case(green=[f"Has part {n}" for n in range(16)]))
    server.respond = scripted(proposed=lambda n: proposed)
    monkeypatch.setenv("AGENTEVAL_TRIALS", "auto")
    found = cli("ab-test --json").case
    assert found["verdict"] == verdict and len(subject_calls(server)) == 2 * found["trials"] <= 16


def test_at_its_cap_auto_says_what_was_left_open(cli, server):
    server.respond = scripted(*[lambda n: {"G1": "unmet", "G2": "unmet"} if n % 3 == 0 else {}] * 2)
    ran = cli("ab-test --trials auto")
    assert ran.status == 0 and "INCONCLUSIVE notes: 24 trials" in ran.out
    assert "a drop of 10 points is not ruled out" in ran.out and "goes no further" in ran.out


def test_other_commands_take_auto_as_one_trial(cli, repo):
    repo.write("agenteval.yaml", "trials: auto")
    assert cli("battery run --driver baseline --dry-run --json").json["params"]["trials"] == 1


def test_a_heading_comparison_has_the_grid_and_each_sides_steps_and_tokens(cli, server, repo):
    server.respond = scripted(proposed=lambda n: {"G1": "unmet"})
    cli("ab-test --trials 5")
    cli("report --html")
    page = (repo.runs[-1] / "report.html").read_text()
    assert page.count('"cell fail" title') == 5 and "Tokens in" in page
    assert (
        "| Steps | Tokens in | Tokens out |" in repo.report
        and repo.report.count(" s | 1 | 100 | 20 |\n") == 2
    )
