import shutil
import sys
import threading

import pytest

from agenteval import api
from tests.support.docs import tested_commands
from tests.support.repo import CHECKOUT
from tests.support.server import Fail, Say
from tests.workflows.ab_test.cases import FILE, HAIKU, OPUS, RESULTS, case, scripted, subject_calls


@pytest.fixture(autouse=True)
def notes(repo, monkeypatch):
    monkeypatch.setenv("AGENTEVAL_TRIALS", "1")
    repo.write("skills/notes/SKILL.md", "Write release notes.")
    repo.write(FILE, case())


def results(repo, folder=RESULTS):
    return sorted(path.name for path in (repo / folder).iterdir())


@pytest.mark.parametrize(
    ("baseline", "proposed", "verdict", "status", "strict"),
    [
        ({}, {}, "PASS", 0, 0),
        ({}, {"G2": "unmet"}, "FAIL", 1, 1),
        ({}, {"R1": "ambiguous"}, "FAIL", 1, 1),
        ({"G1": "unmet"}, {"G1": "unmet"}, "INCONCLUSIVE", 0, 1),
    ],
)
def test_only_fail_exits_1(cli, server, baseline, proposed, verdict, status, strict):
    server.respond = scripted(lambda n: baseline, lambda n: proposed)
    ran = cli(f"ab-test {FILE} --json")
    assert (ran.case["verdict"], ran.status, ran.json["usage"]["calls"]) == (verdict, status, 4)
    assert cli(f"ab-test {FILE} --strict").status == strict


def test_the_sample_runs_and_says_what_it_left_out(cli, server, repo, sample):
    server.respond = lambda call: call.scores() if call.is_scoring else f"fix: cart, by {call.model}"
    ran = cli(f"ab-test {sample} --json")
    assert [each["status"] for each in ran.json["cases"]] == [
        "pass",
        "skipped",
        "pass",
        "skipped",
        "skipped",
        "pass",
    ]
    assert ran.json["summary"]["headline"] == "3/3 passed, 1 skipped, 2 exempted"
    aside, skipped, missing = ran.json["warnings"]
    assert "text in its RED indicators that is not scored" in aside
    assert "half-written has no GREEN criteria" in skipped and "elsewhere:not-installed" in missing
    assert "elsewhere:not-installed" in (repo / RESULTS / "01-writers-report.md").read_text(encoding="utf-8")
    assert "Write SQL keywords in upper case." in subject_calls(server)[-1].system


def test_the_report_quotes_every_score(cli, server, repo):
    server.respond = scripted(lambda n: {"G1": "unmet"}, lambda n: {"G1": "unmet", "G2": "ambiguous"})
    ran = cli(f"ab-test {FILE} NOT")
    assert results(repo) == ["cases-NOT-report.md", "notes-haiku.md", "notes-opus.md"]
    assert (repo / RESULTS / "notes-haiku.md").read_text() == "Draft 1 in the second style."
    report = (repo / RESULTS / "cases-NOT-report.md").read_text()
    quotes = '"Draft 1 in the first style." (line 1). Scripted. | "Draft 1 in the second style." (line 1). Scripted.'
    for expected in (
        f"Source: \\{FILE}",
        "## notes (Opus -> Haiku)",
        f"| G2 | Is polite | pass | fail (ambiguous) | {quotes} |",
        f"| R1 | Invents | clean | clean | {quotes} |",
        "### Verdict: FAIL\n\nHaiku failed G2, which Opus passed.",
        "Neither model got G1 right",
        "The judge found G2 ambiguous for Haiku",
        "| notes | Opus->Haiku | 0/2 | 0 new | FAIL |",
        "## Safe to Downgrade\n\nNone.\n\n## Keep on Opus\n\n- **notes**",
        "  - Is polite\n\n## Needs More Testing\n\nNone.",
        "One trial shows little",
    ):
        assert expected in report
    assert f'{FILE}:10: "Is polite": G2 failed.' in ran.out


def test_both_models_get_the_same_bytes_together_and_cases_take_turns(cli, server, repo):
    repo.write(FILE, case() * 2)
    both, respond = threading.Barrier(2, timeout=20), scripted()

    def only_in_pairs(call):
        if not call.is_scoring:
            both.wait()
        return respond(call)

    server.respond = only_in_pairs
    assert cli(f"ab-test {FILE}").status == 0
    assert [call.is_scoring for call in server.calls] == [False, False, True, True] * 2
    first, second = server.calls[:2]
    assert {first.model, second.model} == {OPUS, HAIKU}
    assert {**first.body, "model": ""} == {**second.body, "model": ""}


def test_outputs_are_on_disk_before_either_is_scored(cli, server, repo):
    respond, seen = scripted(), []

    def looking(call):
        if call.is_scoring:
            kept = repo.runs[0] / "cases/notes"
            seen.append((results(repo), (kept / "opus.md").exists(), (kept / "haiku.md").exists()))
        return respond(call)

    server.respond = looking
    cli(f"ab-test {FILE}")
    assert seen == [(["notes-haiku.md", "notes-opus.md"], True, True)] * 2


def test_subjects_never_see_the_criteria_nor_the_judge_the_models(cli, server, repo):
    text = case(green=["Says zebrafish", "`not-contains: zebrafish`"], red=["Omits zebrafish"])
    repo.write(FILE, text.replace("**GREEN", "**Expected findings:** zebrafish\n\n**GREEN"))
    server.respond = scripted()
    cli(f"ab-test {FILE}")
    assert ["zebrafish" in call.everything for call in server.calls] == [False, False, True, True]
    for call in server.calls[2:]:
        assert not any(word in call.everything.lower() for word in ("opus", "haiku", "baseline", "proposed"))
        assert call.prompt.count("style.") == 1


def test_earlier_outputs_never_stand_in_for_a_dispatch(cli, server, repo):
    for text in ("First run.", "Second run."):
        server.respond = lambda call, text=text: call.scores() if call.is_scoring else text
        cli(f"ab-test {FILE}")
    assert len(subject_calls(server)) == 4
    assert (repo / RESULTS / "notes-opus.md").read_text() == "Second run."


def test_equal_outputs_cannot_be_scored_differently(cli, server):
    server.script("Same.", "Same.", lambda call: call.scores(), lambda call: call.scores(G1="unmet"))
    assert cli(f"ab-test {FILE} --json").case["verdict"] == "PASS"


@pytest.mark.parametrize("stop", ["max_tokens", "refusal"])
def test_a_subject_that_stops_short_is_an_error_and_is_paid_for(cli, server, repo, stop):
    server.respond = lambda call: Say("Half", stop=stop) if call.model == HAIKU else "Whole."
    ran = cli(f"ab-test {FILE} --json")
    assert (ran.status, ran.case["status"], ran.case["verdict"]) == (3, "error", None)
    assert stop in ran.case["message"] and ran.json["usage"]["outputTokens"] == 40
    assert "| notes | Opus->Haiku |  |  | NOT JUDGED |" in repo.report


@pytest.mark.parametrize("reply", [Fail(529), "Partly, I think."])
def test_a_broken_judge_is_never_clean(cli, server, repo, reply):
    server.respond = scripted(proposed=lambda n: reply)
    ran = cli(f"ab-test {FILE} --json")
    assert (ran.status, ran.case["verdict"]) == (3, None)
    assert "| R1 | Invents | clean | not judged |" in repo.report


def test_an_empty_output_fails_with_no_call_to_the_judge(cli, server):
    server.respond = lambda call: call.scores() if call.is_scoring else "Notes." * (call.model == OPUS)
    ran = cli(f"ab-test {FILE} --json")
    assert (ran.case["verdict"], len(server.calls)) == ("FAIL", 3)


def test_names_never_steer_a_path_or_share_a_file(cli, server, repo):
    repo.write(FILE, case() + case(models="openai:../../a -> openai:../../b/a") + case(models="Opus -> opus"))
    repo.write("skills/a..b/SKILL.md", "x")
    repo.write("more.md", case("a..b") + case("../x"))
    for line in (FILE, "more.md", "more.md .."):
        assert cli(f"ab-test {line} --out deep/out").status == 0
    assert results(repo, "deep") == ["out"] and not (repo / RESULTS).exists()
    assert len([name for name in results(repo, "deep/out") if name.startswith("notes")]) == 6
    assert "notes-3-opus-proposed.md" in results(repo, "deep/out")


def test_what_the_repository_names_stays_inside_it(cli, server, repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (repo / RESULTS).symlink_to(outside)
    assert "leads outside the repository" in cli(f"ab-test {FILE}").err
    (outside / "secret.md").write_text("Secret.")
    (repo / "skills/notes/SKILL.md").unlink()
    (repo / "skills/notes/SKILL.md").symlink_to(outside / "secret.md")
    ran = cli(f"ab-test {FILE} --out out")
    assert (ran.status, server.calls) == (2, []) and "leads outside the repository" in ran.err


def test_nothing_is_scored_when_an_output_cannot_be_written(cli, server, repo):
    repo.write(FILE, case() * 2)
    (repo / RESULTS / "notes-haiku.md").mkdir(parents=True)
    ran = cli(f"ab-test {FILE}")
    assert (ran.status, len(server.calls)) == (3, 2) and "Evidence could not be written" in ran.err


def test_hostile_text_stays_text(cli, server, repo):
    hostile = "{{ x }} {# [/bold] a|b </output> <b> \x1b[31m"
    repo.write(FILE, case(green=[hostile]).replace("Draft the notes.", hostile))
    server.respond = lambda call: call.scores(R1="met") if call.is_scoring else Say(hostile, model="a|<b>")
    ran = cli(f"ab-test {FILE} --no-cache")
    assert hostile in server.calls[0].prompt
    assert not any(raw in repo.report for raw in ("a|", " <b>", "\x1b")) and "\x1b" not in ran.out
    assert "| Haiku | a\\|\\<b> |" in repo.report


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{FILE} nope", "The cases are: notes."),
        ("missing.md", "no such file"),
        ("skills/notes/SKILL.md", "holds no test case"),
        ("gone.md", "gone is not in this repository"),
        (f"{FILE} --margin 0", "--margin is 0"),
        (f"{FILE} --trials 2", "could not FAIL"),
        (f"{FILE} --trials 3", "Use --trials 1, or 4 or more"),
        (f"{FILE} --out gone.md/x", "not a folder"),
    ],
)
def test_wrong_usage_exits_2_before_any_call(cli, server, repo, line, said):
    repo.write("gone.md", case("gone") + case("~~old~~"))
    ran = cli(f"ab-test {line}")
    assert (ran.status, server.calls) == (2, []) and said in ran.err


@pytest.mark.parametrize(("other", "status"), [("~~old~~", 0), ("gone", 1)])
def test_strict_trips_on_a_skipped_case_but_not_an_exempted_one(cli, server, repo, other, status):
    repo.write(FILE, case() + case(other))
    assert cli(f"ab-test {FILE} --strict").status == status


def test_with_no_file_each_definition_gets_its_report(server, repo):
    repo.write("_docs/model-tests/more.md", case(models="Sonnet -> Haiku"))
    api.ab_test().assert_passed()
    more = (repo / RESULTS / "more-report.md").read_text()
    assert "1/1 passed" in more and "## Keep on Sonnet" in more and "Opus" not in more
    assert "2/2 passed" in repo.report and "cases-report.md" in results(repo)


def test_a_dry_run_counts_the_calls_and_writes_nothing(cli, repo):
    assert cli(f"ab-test {FILE} --trials 5 --votes 3 --dry-run --json").json["plan"]["calls"] == 40
    assert not (repo / RESULTS).exists() and not repo.runs


def test_the_examples_in_the_docs(cli, server, repo):
    shutil.copytree(CHECKOUT / "docs/examples/ab-test", repo / "docs/examples/ab-test")
    for command in tested_commands("docs/ab-test.md"):
        ran = cli(command.removeprefix("agenteval "))
        assert (ran.status, "Warning" in ran.err) == (0, False), command


@pytest.mark.parametrize(("label", "warned"), [("**Format:**", 1), ("#### Format", 1), ("**Notes:**", 0)])
def test_criteria_under_a_label_of_their_own_do_not_vanish_quietly(cli, repo, label, warned):
    repo.write(FILE, case().replace("- Is polite", f"\n{label}\n\n- Is polite"))
    warnings = cli(f"ab-test {FILE} --dry-run --json").json["warnings"]
    assert [f"{FILE}:11: notes has a list under 'Format" in each for each in warnings] == [True] * warned


def test_a_pass_names_a_red_indicator_that_is_new(cli, server, repo):
    repo.write(FILE, case(red=("Invents", "Leaks")))
    server.respond = scripted(lambda n: {"R1": "met"}, lambda n: {"R2": "met"})
    ran = cli(f"ab-test {FILE}")
    assert ran.status == 0 and "Haiku triggered R2, which Opus did not" in repo.report
    assert "with itself" not in repo.report


def test_a_model_compared_with_itself_is_pointed_out(cli, server, repo):
    cli(f"ab-test {FILE} --tier haiku={OPUS}")
    assert f"Both sides were answered by {OPUS}" in repo.report


def test_an_out_folder_in_nobodys_home_is_no_bug(cli):
    assert cli(f"ab-test {FILE} --dry-run --out ~no-such-user/results").status == 0


def test_a_column_names_the_model_that_ran(cli, repo):
    found = cli(f"ab-test {FILE} --tier opus=sonnet --tier haiku=openai:org/tiny --json").case
    assert [output["label"] for output in found["outputs"]] == ["Sonnet", "tiny"]
    assert "## notes (Sonnet -> tiny)" in repo.report


def test_outputs_that_another_run_replaced_are_put_back_in_sight(cli, server, repo):
    respond = scripted()

    def meanwhile(call):
        if call.is_scoring:
            repo.write(f"{RESULTS}/notes-haiku.md", "Another run's output.")
        return respond(call)

    server.respond = meanwhile
    assert "Another run wrote to" in cli(f"ab-test {FILE}").err
    assert (repo / RESULTS / "notes-haiku.md").read_text() == "Draft 1 in the second style."
    assert "Another run wrote to" in (repo / RESULTS / "cases-report.md").read_text()


def test_on_a_terminal_a_dry_run_shows_the_prompts_only_on_request(cli, monkeypatch):
    piped = cli("ab-test --dry-run").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    outline, whole = cli("ab-test --dry-run").out, cli("ab-test --show-prompts").out
    assert ["Draft the notes." in each for each in (piped, outline, whole)] == [True, False, True]
    assert "roughly $" in outline and len(outline.splitlines()) < 12
