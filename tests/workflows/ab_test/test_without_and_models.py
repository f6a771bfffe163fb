"""`--without` and `--models`, trigger sets under each comparison, and the ways to name what runs."""

import json
import re

import pytest

from tests.support.server import Use
from tests.workflows.ab_test.cases import FILE, HAIKU, OPUS, by_skill, case, prompts, scripted, subject_calls

NOTES = "skills/notes/SKILL.md"


@pytest.fixture(autouse=True)
def notes(repo):
    repo.write(NOTES, "---\nname: notes\ndescription: For release notes.\n---\nWrite sound notes.")
    repo.write(FILE, prompts())


@pytest.mark.parametrize(
    ("results", "verdict", "status"),
    [
        ({"sound": {}, "nothing": {"G1": "unmet"}}, "PASS", 0),
        ({"sound": {"G1": "unmet"}}, "FAIL", 1),
        ({"sound": {}}, "INCONCLUSIVE", 0),
    ],
)
def test_without_passes_only_a_skill_that_helps(cli, server, results, verdict, status):
    server.respond = by_skill(results)
    ran = cli("ab-test --without --json")
    (skill,) = ran.json["skills"]
    assert (skill["verdict"], ran.status) == (verdict, status)
    idle = ["Is polite"] if verdict == "PASS" else ["Lists the change", "Is polite"]
    assert [each["text"] for each in skill["metWithoutSkill"]] == idle


def test_models_gives_the_skill_one_verdict(cli, server):
    server.respond = scripted(proposed=lambda n: {"R1": "met"})
    ran = cli("ab-test --models opus,haiku")
    assert ran.status == 1 and "FAIL notes: Haiku does worse than Opus" in ran.out
    assert re.search(r'"Invents" triggered in 0/(\d+), then in \1/\1', ran.out)


@pytest.mark.parametrize(("flag", "trials"), [("--trials 3", 3), ("--trials 1", 1)])
def test_a_fixed_number_of_trials_keeps_its_meaning(cli, server, flag, trials):
    server.respond = scripted(proposed=lambda n: {"G1": "unmet"})
    (skill,) = cli(f"ab-test --models opus,haiku {flag} --json").json["skills"]
    assert (skill["verdict"], skill["trials"]) == ("FAIL", trials)
    assert sorted(call.model for call in subject_calls(server)) == [HAIKU] * 6 * trials + [OPUS] * 6 * trials


def test_a_with_only_grader_is_shown_beside_the_score_and_is_no_part_of_it(cli, server, repo):
    repo.write("shop/.claude-plugin/plugin.json", '{"name": "shop"}')
    repo.write("shop/skills/greet/SKILL.md", "---\ndescription: Greets.\n---\nSay hello.")
    repo.write("shop/evals/hi/prompt.md", "---\ntags: [smoke]\n---\nGreet me.")
    repo.write("shop/evals/hi/graders/loaded.md", "---\ntype: tool_used\ntool: Skill\n---\n")
    repo.write("shop/evals/hi/graders/said.md", "---\ntype: regex\npattern: Hello\n---\n")
    server.respond = lambda call: (
        Use("Skill", {"skill": "shop:greet"}) if "Skill" in call.tools and not call.tool_results else "Hello."
    )
    (skill,) = cli("ab-test --tag smoke --trials 5 --json").json["skills"]
    assert (skill["verdict"], skill["difference"]["value"]) == ("INCONCLUSIVE", 0)
    assert [(each["baseline"], each["proposed"]) for each in skill["withOnly"]] == [(0, 5)]
    assert (skill["baseline"]["stepsPerCall"], skill["proposed"]["stepsPerCall"]) == (1, 2)


@pytest.fixture
def triggers(repo, server):
    """The subject chooses the skill for a query about notes, unless the description says `never` or `always`."""
    queries = [
        {"query": f"{topic} {n}", "should_trigger": topic == "notes"}
        for topic in ("notes", "tea")
        for n in range(4)
    ]
    (repo / FILE).unlink()
    repo.write("skills/notes/evals/trigger-evals.json", json.dumps(queries))
    repo.commit()

    def respond(call):
        chosen = "ALWAYS" in call.everything or ("notes" in call.prompt and "NEVER" not in call.everything)
        return Use("Skill", {"skill": "notes"}) if chosen else "No skill is needed."

    server.respond = respond


@pytest.mark.parametrize(("word", "missed", "false"), [("NEVER", 4, 0), ("ALWAYS", 0, 4)])
def test_a_worse_description_fails_and_is_only_reported_without(cli, repo, triggers, word, missed, false):
    repo.write(NOTES, f"---\nname: notes\ndescription: {word}\n---\nWrite sound notes.")
    for flag, verdict, status in (("--against main", "FAIL", 1), ("--without --strict", None, 0)):
        ran = cli(f"ab-test {flag} --json")
        (skill,) = ran.json["skills"]
        assert (skill["verdict"], ran.status) == (verdict, status)
        assert (len(skill["missedTriggers"]), len(skill["falseTriggers"])) == (missed, false)
        assert ("### Missed triggers" in repo.report, "### False triggers" in repo.report) == (
            missed > 0,
            false > 0,
        )
    assert cli("report --html").status == 0


def test_an_edit_to_the_body_runs_no_trigger(cli, server, repo, triggers):
    repo.write(NOTES, (repo / NOTES).read_text() + " Please.")
    assert (cli("ab-test --against main").status, server.calls) == (0, [])


@pytest.mark.parametrize(
    ("word", "comparison", "cases"),
    [
        ("notes", None, 6),
        ("_docs/model-tests", None, 7),
        ("skills/notes", "without", 6),
        ("tidy", "without", 1),
        ("skills/tidy", "without", 1),
        ("skills/tidy/evals", "without", 1),
        ("skills/tidy/evals/evals.json", "without", 1),
        ("docs", None, 1),  # a skill's name, and a folder with no case
        ("", None, 7),
    ],
)
def test_a_name_a_file_or_a_folder(cli, repo, word, comparison, cases):
    for name in ("skills/tidy/SKILL.md", "skills/docs/SKILL.md", "docs/index.md"):
        repo.write(name, "Text.")
    repo.write(FILE, prompts() + case("docs"))
    repo.write("skills/tidy/evals/evals.json", '[{"prompt": "Tidy up.", "expected_output": "It is tidy."}]')
    found = cli(f"ab-test {word} --dry-run --json").json
    assert (found["params"].get("comparison"), len(found["cases"])) == (comparison, cases)


def test_a_bare_run_points_to_the_suites_that_it_leaves(cli, triggers):
    ran = cli("ab-test")
    assert ran.status == 2 and "trigger-evals.json, add --against REF or --without" in ran.err
