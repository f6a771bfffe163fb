import json

import pytest

from agenteval import api
from agenteval.core.errors import InputError
from tests.support.server import Fail
from tests.workflows.draft.script import ROMAN, SIGN, SKILL, TITLE, case, suite

FILE = "skills/notes/SKILL.md"


def outcomes(result):
    return {each.text: each.outcome for draft in result.cases[0].prompts for each in draft.criteria}


def test_from_a_skill_with_no_tests_to_a_stopped_edit(cli, repo, script):
    script.rounds = [
        [
            case(
                "Write up 1.2.",
                ("`contains: SHIPPED`", TITLE),
                ("`contains: Here`", "Be polite to the reader."),
                ("`contains: XIV`", ROMAN),
                files={"log.txt": "Fixed the cart."},
            ),
            case("Write up 1.3.", ("`contains: notes`", TITLE)),
        ],
        [case("Write up 2.0.", ("Signs as the Harbour team", SIGN))],
    ]
    ran = cli("draft notes")
    assert ran.status == 0
    assert "This run plans" in ran.err
    assert "2 prompts with 2 criteria in skills/notes/evals/evals.json, and 2 queries" in ran.out
    assert f'{FILE}:12: "{ROMAN}": The model did not follow this rule' in ran.out
    assert 'Criterion dropped: "`contains: Here`". It is met without the skill too.' in ran.out
    assert 'Prompt dropped: "Write up 1.3."' in ran.out
    assert 'No test for: "Tone" (line 16).' in ran.out
    first, second = suite(repo)["evals"]
    assert (first["expectations"], first["sources"]) == (
        ["`contains: SHIPPED`"],
        {"`contains: SHIPPED`": TITLE},
    )
    (log,) = first["files"]
    assert log.endswith("/log.txt") and (repo / "skills/notes" / log).read_text() == "Fixed the cart."
    assert second["expectations"] == ["Signs as the Harbour team"] and second["drafted_by"]

    repo.commit()
    repo.write(FILE, SKILL.replace(TITLE, "").replace(SIGN, ""))
    gutted = cli("ab-test --against main --json")
    assert (gutted.status, gutted.json["skills"][0]["verdict"]) == (1, "FAIL")
    assert gutted.json["skills"][0]["removedSources"] == [TITLE, SIGN]
    assert gutted.json["usage"]["reusedTrials"] == 2


@pytest.mark.parametrize(
    ("name", "file", "folder"),
    [
        ("writer", ".claude/agents/writer.md", "evals/writer"),
        ("CLAUDE.md", "CLAUDE.md", "evals/claude-md"),
        ("writer", "plugins/shop/commands/writer.md", "plugins/shop/evals/writer"),
    ],
)
def test_the_gate_finds_the_suite_and_the_trials_of_other_subjects(repo, script, name, file, folder):
    text = SKILL.replace("name: notes", "name: writer")
    repo.write(file, text)
    repo.write("plugins/shop/.claude-plugin/plugin.json", '{"name": "shop"}')
    assert api.draft(name).cases[0].written == [f"{folder}/evals.json"]
    repo.commit()
    repo.write(file, text.replace(TITLE, ""))
    assert api.ab_test(against="main", dry_run=True).plan.stored_trials == 1


def test_dropping_a_criterion_on_a_file_still_leaves_a_trial_that_the_gate_reuses(repo, script):
    script.rounds[0] = [
        case("Write up 1.2.", ("`contains: SHIPPED`", TITLE), ("`file-matches: a.md X`", SIGN))
    ]
    assert list(outcomes(api.draft("notes")).values()) == ["kept", "not_followed"]
    repo.commit()
    repo.write(FILE, SKILL.replace(TITLE, ""))
    assert api.ab_test(against="main", dry_run=True).plan.stored_trials == 1


def test_an_invented_source_is_repaired_or_dropped(repo, script):
    script.rounds[0] = [
        case("Write up 1.2.", ("`contains: SHIPPED`", "Begin loudly."), ("Rhymes", "Always rhyme."))
    ]
    script.sources = [f"**{TITLE}**", ""]
    assert outcomes(api.draft("notes")) == {"`contains: SHIPPED`": "kept", "Rhymes": "no_source"}
    assert suite(repo)["evals"][0]["sources"] == {"`contains: SHIPPED`": TITLE}


@pytest.mark.parametrize(
    ("criterion", "lesson"),
    [
        (("`contains: Here`", TITLE), "may already do what it asks"),
        (("`contains: XIV`", ROMAN), "may not follow it"),
        (("`regex: (`", ROMAN), "says nothing about the skill"),
    ],
)
def test_if_nothing_is_left_nothing_is_written(repo, script, criterion, lesson):
    script.rounds[0] = [case("Write up 1.2.", criterion)]
    result = api.draft("notes")
    assert result.exit_code == 1 and lesson in result.cases[0].message
    assert not (repo / "skills/notes/evals").exists()


def test_an_outage_is_no_finding_about_the_skill(repo, script, server):
    server.respond = lambda call: Fail(401) if "Read" in call.tools else script(call)
    result = api.draft("notes")
    assert (result.exit_code, result.cases[0].findings) == (3, [])
    assert not (repo / "skills/notes/evals").exists()


def test_a_suite_keeps_all_that_it_held(repo, script, server):
    held = {"x": [1], "evals": [{"id": 7, "prompt": "Mine.", "expectations": ["Is short"], "owner": "me"}]}
    repo.write("skills/notes/evals/evals.json", json.dumps(held))
    triggers = repo.write(
        "skills/notes/evals/trigger-evals.json", '[{"query": "Hi", "should_trigger": false}]'
    )
    assert api.draft("skills/notes").cases[0].written == ["skills/notes/evals/evals.json"]
    now = suite(repo)
    assert (now["x"], now["evals"][0], now["evals"][1]["id"]) == ([1], held["evals"][0], 8)
    assert "Mine." in server.calls[0].prompt and "drafted_by" not in triggers.read_text()


def test_a_suite_that_cannot_be_added_to_is_refused_before_any_call(repo, script, server):
    repo.write("skills/notes/evals/evals.json", '{"evals": [')
    with pytest.raises(InputError, match=r"evals\.json"):
        api.draft("notes")
    assert server.calls == []


def test_a_dry_run_prices_an_ordinary_skill_at_a_dollar_or_less(repo, script, server):
    repo.write(FILE, SKILL + "Name the ticket in each item, and keep the item to one line.\n" * 100)
    plan = api.draft("notes", dry_run=True).plan
    assert 0.3 < plan.cost_usd <= 1 and TITLE in plan.requests[0].prompt
    assert server.calls == [] and not (repo / "skills/notes/evals").exists()


def test_all_takes_the_most_edited_first_and_resumes_when_the_budget_ends(repo, script, server):
    for edit in range(3):
        repo.write("skills/often/SKILL.md", SKILL.replace("name: notes", "name: often") + "\n" * edit)
        repo.write("skills/done/SKILL.md", "Be done.")
        repo.write("skills/done/evals/evals.json", '{"evals": [{"prompt": "Go.", "expectations": ["Goes"]}]}')
        repo.commit()
    whole = api.draft(all=True, cache=False)
    assert [(each.id, each.status) for each in whole.cases] == [("often", "pass"), ("notes", "pass")]
    assert whole.usage.calls == len(server.calls)
    repo.git("clean", "-fdq", "skills")
    server.calls.clear()

    stopped = api.draft(all=True, max_cost=whole.usage.cost_usd * 0.7)
    assert (stopped.exit_code, [each.status for each in stopped.cases]) == (3, ["pass", "error"])
    assert suite(repo, "skills/often/evals/evals.json") and not (repo / "skills/notes/evals").exists()
    rest = api.draft(all=True, resume=True)
    assert ([(each.id, each.status) for each in rest.cases], rest.warnings) == ([("notes", "pass")], [])
    assert len(server.calls) == whole.usage.calls


def test_against_drafts_only_for_changed_lines_that_no_case_tests(repo, script, server):
    api.draft("notes")
    repo.commit()
    assert api.draft(against="main").summary.headline == "Nothing to draft"
    rule = "End with the word OVER."
    repo.write(FILE, f"{SKILL}{rule}\n")
    script.rounds[0] = [case("Write up 3.0.", ("`contains: OVER`", rule), ("`contains: Harbour`", SIGN))]
    assert outcomes(api.draft(against="main")) == {
        "`contains: OVER`": "kept",
        "`contains: Harbour`": "unchanged",
    }
    server.calls.clear()
    again = api.draft("notes", against="main")
    assert (again.exit_code, again.cases[0].message, server.calls) == (0, "No changed line lacks a test.", [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to draft for"),
        ({"name": "notes", "all": True}, "does not go with a name"),
        ({"name": "ntoes"}, "Did you mean 'notes'"),
        ({"name": "AGENTS.md"}, "AGENTS.md is not in this repository"),
    ],
)
def test_wrong_usage(repo, arguments, message):
    repo.write(FILE, SKILL)
    with pytest.raises(InputError, match=message):
        api.draft(**arguments)


def test_a_pass_names_the_changed_lines_that_no_source_holds_until_they_are_drafted_for(repo, script):
    api.draft("notes")
    repo.commit()
    rule = "End with the word OVER."
    repo.write(FILE, SKILL.replace(f"{ROMAN}\n", "") + f"{rule}\n")
    (skill,) = api.ab_test(against="main", margin=40).skills
    assert (skill.verdict, skill.removed_sources) == ("PASS", [])
    assert skill.notes[-2:] == [
        f"No criterion has its source in these changed lines: {FILE}:16. "
        "`agenteval draft notes --against main` drafts cases for them.",
        f"No criterion had its source in these removed lines: {FILE}:12 at main.",
    ]
    script.rounds[0] = [case("Write up 3.0.", ("`contains: OVER`", rule))]
    api.draft("notes", against="main")
    assert [each.untested_lines for each in api.ab_test(against="main", margin=40).skills] == [[], []]
