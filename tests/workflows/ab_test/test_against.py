"""`--against`: each changed skill, compared with its version at the merge base."""

import itertools
import json
import shutil
from unittest.mock import ANY

import pytest
from junitparser import JUnitXml

from agenteval import api
from tests.support.server import Fail
from tests.workflows.ab_test.cases import FILE, HAIKU, OPUS, RESULTS, by_skill, case, prompts, subject_calls

NOTES, OTHER = "skills/notes/SKILL.md", "skills/other/SKILL.md"
BROKEN = {"G1": "unmet", "G2": "unmet"}


@pytest.fixture(autouse=True)
def team(repo, server):
    repo.write(NOTES, "Write sound notes.\n")
    repo.write(OTHER, "Write sound things.\n")
    repo.write(FILE, prompts() + prompts("other"))
    repo.commit()
    server.respond = by_skill({"junk": BROKEN, "curt": {"G2": "unmet"}, "sound": {}})


def verdicts(ran):
    return [(each["name"], each["verdict"], each["trials"]) for each in ran.json["skills"]]


def test_junk_fails_in_few_rounds_and_the_unchanged_skill_is_not_run(cli, server, repo):
    repo.write(NOTES, "junk\n")
    ran = cli("ab-test --against main --json")
    assert (ran.status, verdicts(ran)) == (1, [("notes", "FAIL", ANY)])
    assert ran.json["skills"][0]["rounds"] <= 3
    assert ran.json["skills"][0]["difference"]["value"] == pytest.approx(-2 / 3)
    assert len(ran.json["cases"]) == 6 and len(subject_calls(server)) <= 6 * 12
    assert {call.model for call in subject_calls(server)} == {OPUS}
    assert repo.git("status", "--porcelain") == f"M {NOTES}" and not (repo / RESULTS).exists()
    assert not any("Before" in call.everything or "After" in call.everything for call in server.calls)


def test_every_report_leads_with_what_got_worse_a_quote_from_each_side_and_the_diff(cli, repo, monkeypatch):
    repo.write(NOTES, "Write curt notes.\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    ran = cli("ab-test --against main --junit out.xml")
    cli("report --html")
    ((test,),) = [list(suite) for suite in JUnitXml.fromfile("out.xml")]
    page = (repo.runs[-1] / "report.html").read_text()
    for view in (ran.out, repo.report, test.result[0].text, ran.err, page):
        for expected in (
            "Is polite",
            "Written from sound",
            "Written from curt",
            "-Write sound notes.",
            "+Write curt notes.",
        ):
            assert expected in view
        assert "tokens" in view.lower()
    assert "G2" not in ran.out and "Lists the change" not in ran.out
    assert (
        repo.report.index("+Write curt") < repo.report.index("Written from") < repo.report.index("Lists the")
    )
    assert f"::error file={NOTES},line=1,endLine=1,title=agenteval ab-test%3A notes FAIL" in ran.err
    scores = [score.good for each in api.report().cases for output in each.outputs for score in output.scores]
    assert [page.count(f'"cell {word}" title') for word in ("fail", "pass")] == [
        scores.count(False),
        sum(scores),
    ]


def test_a_harmless_edit_passes_and_says_what_it_could_have_missed(cli, repo):
    repo.write(NOTES, "Write sound notes, please.\n")
    ran = cli("ab-test --against main --strict")
    assert ran.status == 0 and ran.out.startswith("PASS notes")
    assert "speaks only of these 6 prompts" in ran.out and "could have missed" in ran.out
    assert "roughly" in ran.err and "The most is" in ran.err


def test_a_criterion_that_neither_side_meets_is_flagged_and_passes(cli, server, repo):
    server.respond = by_skill({"sound": {"G2": "unmet"}})
    repo.write(NOTES, "Write sound notes, please.\n")
    (skill,) = cli("ab-test --against main --json").json["skills"]
    assert (skill["verdict"], [each["text"] for each in skill["metByNeither"]]) == ("PASS", ["Is polite"])


def test_no_worse_than_a_baseline_that_meets_nothing_is_untested(cli, server, repo):
    server.respond = by_skill({"sound": BROKEN})
    repo.write(NOTES, "Write sound notes, please.\n")
    ran = cli("ab-test --against main")
    assert ran.status == 0 and "UNTESTED notes" in ran.out and "almost no GREEN" in ran.out
    assert cli("ab-test --against main --require-cases").status == 1


def test_shards_keep_a_skill_whole_count_the_whole_run_and_merge_to_the_same_verdicts(cli, repo):
    repo.write(NOTES, "junk\n")
    repo.write(OTHER, "Write sound things, please.\n")
    whole = cli("ab-test --against main --json")
    shards = [cli(f"ab-test --against main --json --shard {n}/2") for n in (1, 2)]
    assert [each.json["params"]["verdicts"] for each in shards] == [2, 2]
    assert sorted(row for each in shards for row in verdicts(each)) == verdicts(whole)
    merged = cli("report --json", *(each.json["runId"] for each in shards))
    assert (merged.status, verdicts(merged)) == (1, verdicts(whole))
    assert "+junk" in merged.json["skills"][0]["diff"]


def test_an_outage_is_no_verdict_and_resume_repeats_nothing(cli, server, repo):
    repo.write(NOTES, "Write sound notes, please.\n")
    whole, needed, working = cli("ab-test --against main --json"), len(subject_calls(server)), server.respond
    shutil.rmtree(repo / ".agenteval")
    count = itertools.count(1)
    server.respond = lambda call: working(call) if call.is_scoring or next(count) <= 10 else Fail(400)
    ran = cli("ab-test --against main --json")
    assert (ran.status, ran.json["skills"][0]["verdict"]) == (3, None)
    server.respond = working
    server.calls.clear()
    assert verdicts(cli("ab-test --against main --json --resume")) == verdicts(whole)
    assert len(subject_calls(server)) == needed - 10


def test_a_new_skill_is_skipped_in_sight_and_blocks_nothing(cli, server, repo):
    repo.write("skills/fresh/SKILL.md", "New.")
    repo.write(FILE, prompts() + prompts("other") + prompts("fresh"))
    ran = cli("ab-test --against main --strict")
    assert (ran.status, server.calls) == (0, []) and ran.out.count("fresh is new") == 1
    assert "SKIPPED fresh, fresh-2, fresh-3 and 3 more" in ran.out


def test_a_deleted_skill_is_never_a_pass(cli, repo):
    (repo / NOTES).unlink()
    ran = cli("ab-test --against main")
    assert ran.status == 1 and "notes is not in this repository" in ran.out + ran.err


def test_only_the_branchs_own_edits_count(cli, server, repo):
    repo.git("branch", "topic")
    repo.write(NOTES, "junk\n")
    repo.commit()
    repo.git("switch", "-q", "topic")
    ran = cli("ab-test --against main")
    assert (ran.status, server.calls) == (0, []) and "affects no case" in ran.out


def test_an_agent_is_compared_when_a_skill_that_it_preloads_changes(cli, repo):
    repo.write("agents/writer.md", "---\nskills: notes\n---\nWrite.")
    repo.write(FILE, prompts("writer"))
    repo.commit()
    repo.write(NOTES, "junk\n")
    ran = cli("ab-test --against main --json")
    assert verdicts(ran) == [("writer", "FAIL", ANY)] and f"+++ b/{NOTES}" in ran.json["skills"][0]["diff"]


@pytest.mark.parametrize(
    ("flag", "front", "heading", "model"),
    [
        ("--model haiku", "model: sonnet", "Opus -> Haiku", HAIKU),
        ("", "model: haiku", "Opus -> Haiku", HAIKU),
        ("", "model: inherit", "Opus -> Haiku", OPUS),
        ("", "", "", "claude-sonnet-5-6"),
    ],
)
def test_both_sides_use_one_model(cli, repo, flag, front, heading, model):
    repo.write(NOTES, f"---\nname: notes\n{front}\n---\nAs it was.")
    repo.write(FILE, case(models=heading, red=()).replace(" ()", ""))
    repo.commit()
    repo.write(NOTES, f"---\nname: notes\n{front}\n---\nEdited.")
    found = cli(f"ab-test notes --against main {flag} --dry-run --json").case
    assert found["baseline"]["model"] == found["proposed"]["model"] == f"anthropic:{model}"


def test_suites_are_found_and_a_broken_one_costs_only_its_own_cases(cli, repo):
    evals = [{"id": n, "prompt": f"Do part {n}.", "expectations": ["Lists it", "Is kind"]} for n in range(6)]
    (repo / FILE).unlink()
    repo.write("skills/notes/evals/evals.json", json.dumps({"skill_name": "notes", "evals": evals}))
    repo.commit()
    repo.write("skills/other/evals/evals.json", '{\n"evals": [')
    ran = cli("ab-test --against main")
    assert ran.status == 2 and "skills/other/evals/evals.json:2" in ran.err
    repo.write(NOTES, "Edited.")
    ran = cli("ab-test --against main --dry-run --json")
    assert [each["skill"] for each in ran.json["cases"]] == ["notes"] * 6 + [None]


def test_a_skill_whose_criteria_need_a_flag_never_passes(repo):
    repo.write(FILE, prompts(green=("Is polite", "Runs the tests")))
    repo.commit()
    repo.write(NOTES, "Write sound notes, please.\n")
    result = api.ab_test(against="main", tools=True, trials=1)
    assert (result.exit_code, result.skills[0].verdict) == (3, "INCONCLUSIVE")


def test_cases_that_the_change_adds_get_a_verdict_of_their_own_that_can_only_fail_it(repo, server):
    server.respond = by_skill({"sound": {}})
    repo.write(FILE, prompts() + prompts("other") + case(green=["`contains: absent`"]))
    repo.write(NOTES, "Write sound notes, please.\n")
    result = api.ab_test(against="main", trials=1, strict=True, require_cases=True)
    found = [(each.id, each.verdict) for each in result.skills]
    assert (result.exit_code, found) == (0, [("notes", "PASS"), ("notes (added cases)", "INCONCLUSIVE")])


def test_out_gets_the_outputs_and_one_report(repo):
    repo.write(NOTES, "junk\n")
    result = api.ab_test(against="main", out="out")
    assert (result.skills[0].verdict, result.passed) == ("FAIL", False)
    assert {"against-report.md", "notes-after.md", "notes-6-after-trial2.md"} <= {
        path.name for path in (repo / "out").iterdir()
    }


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--against main --without", "different comparisons"),
        ("--against nowhere", "nowhere"),
        ("--models opus", "--models opus,haiku"),
        ("--models opus,haiku --model opus", "--model does not go"),
        ("--model opus", "--model does not go"),
        ("--without --model sonet", "Did you mean 'sonnet'"),
        ("--without --trials often", "auto, or a whole number"),
        ("--without --tag smoke", "no case has the tag smoke"),
        ("one.md --without --trials 2", "could not FAIL"),
    ],
)
def test_wrong_usage_exits_2_before_any_call(cli, server, repo, line, said):
    repo.write("one.md", case())
    ran = cli(f"ab-test {line}")
    assert (ran.status, server.calls) == (2, []) and said in ran.err


def test_an_edit_that_main_has_already_gets_a_hint(cli, repo):
    repo.write(NOTES, "junk\n")
    repo.commit()
    assert "--against HEAD~1" in cli("ab-test --against main").err
    assert cli("ab-test --against HEAD~1").status == 1


def test_code_criteria_are_quoted_with_their_line_and_name_no_judge(cli, repo):
    repo.write(FILE, prompts(green=("`contains: sound`",), red=(), models="Sonnet -> Haiku"))
    repo.commit()
    repo.write(NOTES, "junk\n")
    ran = cli("ab-test --against main --json")
    (skill,) = ran.json["skills"]
    assert [each["quote"].split(". ")[-1] for each in skill["worse"][0]["examples"]] == [
        "Written from sound",
        "Written from junk",
    ]
    assert ran.json["judge"] is None


def test_a_single_slip_is_not_shown_as_worse(cli, server, repo):
    slips = iter([{"G2": "unmet"}])
    server.respond = by_skill({"please": lambda: next(slips, {}), "sound": {}})
    repo.write(NOTES, "Write sound notes, please.\n")
    (skill,) = cli("ab-test --against main --json --no-cache").json["skills"]
    assert (skill["verdict"], skill["worse"]) == ("PASS", []) and skill["difference"]["value"] < 0


@pytest.mark.parametrize(
    "command", ["ab-test --against main", "ab-test --changed main", "hook --gate ab-test"]
)
def test_a_changed_skill_with_no_case_is_named_once_and_can_block(cli, repo, command):
    repo.write("skills/bare/SKILL.md", "Text.")
    repo.commit()
    repo.write("skills/bare/SKILL.md", "Edited.")
    repo.git("add", "-A")
    for flag, status in (("", 0), ("--require-cases", 1)):
        ran = cli(f"{command} {flag}")
        assert (ran.status, (ran.out + ran.err).count("The skill bare changed")) == (status, 1)


def test_the_cases_that_one_file_loses_share_a_warning(cli, repo):
    repo.write(FILE, prompts())
    (warning,) = cli("ab-test --against main --json").json["warnings"]
    assert "removes, rewords or exempts 6 cases" in warning
