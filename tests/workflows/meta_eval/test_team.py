import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.files.config import configure
from agenteval.workflows.meta_eval.checkups import check_team, list_roles
from agenteval.workflows.meta_eval.vocabulary import defines
from tests.workflows.meta_eval.team import SCENARIO, reviewing, reviews, rightly, statuses

ENTRIES = [
    "**account**\n{}\nNot: <fill in>\n\n**user**\nA person.\n",
    "## Account\n\n{}\n\n## User\n\nA person.\n",
    "- **Account**: {}\n- **User**: A person.\n",
    "- **Account:** {}\n- **User:** A person.\n",
    "* `account` — {}\n* `user` — A person.\n",
    "account: {}\nuser: A person.\n",
    "### Accounts (billing)\n\n- **Definition:** {}\n",
    "| Term | Meaning |\n|---|---|\n| account | {} |\n| user | A person. |\n",
]


def request(cli, arguments):
    return cli(f"meta-eval {arguments} --dry-run --json").json["plan"]["requests"][0]


def markers(text):
    return re.findall(r"\b(?:ROLE|LESSONS)-[a-z-]+|RULES|STATE|CONTEXT|VOCABULARY|ANSWERS|SECRET", text)


def test_a_reviewer_gets_its_own_files_in_the_system_prompt(cli, team):
    sent = request(cli, "S3")
    assert markers(sent["prompt"]) == []
    assert markers(sent["system"]) == [
        *("ROLE-llm-expert", "RULES", "STATE", "LESSONS-pm", "LESSONS-llm", "CONTEXT", "VOCABULARY")
    ]


def test_scenarios_share_a_system_prompt_so_that_it_can_be_cached(cli, team):
    assert request(cli, "S1")["system"] == request(cli, "C1")["system"]


def test_no_setting_or_link_shows_a_reviewer_the_answers(cli, small, server):
    small.write("agenteval.yaml", "meta_eval:\n  bundled_scenarios: false\n  context: [., ../scenarios]\n")
    (small / ".claude/crew-context/notes.md").symlink_to(small / ".claude/skills/crew-meta-eval/SKILL.md")
    small.write(".claude/crew-context/diagram.png", b"\x89PNG\0")
    ran = cli("meta-eval all --json")
    call = reviews(server)[0]
    assert "CONTEXT" in call.system
    assert not re.search("ANSWERS|SECRET|X1", call.everything)
    assert sum("are not shown" in warning for warning in ran.json["warnings"]) == 4


def test_a_file_outside_the_repository_is_refused(cli, team, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "private.md"
    outside.write_text("private")
    (team / ".claude/rules/more.md").symlink_to(outside)
    ran = cli("meta-eval S1")
    assert ran.status == 2 and "outside the repository" in ran.err


def test_no_team_offers_the_sample(cli, server):
    ran = cli("meta-eval all")
    assert ran.status == 2 and "--sample-team" in ran.err
    reviewing(server, rightly)
    assert cli("meta-eval all --sample-team").status == 0


def test_a_missing_role_fails_its_scenarios_unless_skipped(cli, team, server):
    reviewing(server, rightly)
    (team / ".claude/agents/crew-database.md").unlink()
    ran = cli("meta-eval S4a C3 S1 --json")
    assert (ran.status, statuses(ran)) == (1, {"S1": "pass", "S4a": "fail", "C3": "fail"})
    team.write("agenteval.yaml", "meta_eval:\n  skip: [database, s1]\n")
    ran = cli("meta-eval S4a C3 S1 --json")
    assert (ran.status, statuses(ran)) == (0, {"S1": "skipped", "S4a": "pass", "C3": "skipped"})
    assert cli("meta-eval S4a C3 --strict").status == 1
    assert cli("meta-eval C3").status == 2


def test_an_emptied_role_is_a_missing_one(cli, small, server):
    small.write(".claude/agents/crew-architect.md", "---\nname: architect\n---\n\n")
    ran = cli("meta-eval all --json")
    assert (ran.status, ran.case["missingRoles"], server.calls) == (1, ["architect"], [])


def test_two_files_for_one_role_are_ambiguous_until_the_settings_choose(cli, team):
    team.write(".claude/agents/cloud/cloud-architect.md", "ROLE-cloud")
    ran = cli("meta-eval S1")
    assert ran.status == 2 and "roles:" in ran.err
    team.write("agenteval.yaml", "meta_eval:\n  roles: {architect: cloud-architect}\n")
    assert "ROLE-cloud" in request(cli, "S1")["system"]


def test_a_team_at_the_root_is_named_the_same_on_every_machine(cli, repo):
    repo.write("agents/architect.md", "ROLE-architect")
    repo.write("rules/all.md", "RULES")
    repo.write("agenteval.yaml", "meta_eval:\n  team: ./\n")
    ran = cli("meta-eval S1 --dry-run --json")
    assert ran.json["params"]["team"] == "."
    assert ran.case["message"] == "architect is given agents/architect.md, rules/all.md"


def test_an_exact_name_wins(cli, team):
    team.write(".claude/agents/architect.md", "ROLE-exact")
    assert "ROLE-exact" in request(cli, "S1")["system"]


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("---\nname: a\ndescription: Use when: always\nmodel: haiku\n---\nBody", "haiku"),
        ("---\nmodel: opus[1m]\n---\nBody", "claude-opus"),
        ("---\nmodel: opusplan\n---\nBody", "claude-"),
        ("---\nmodel: inherit\n---\nBody", None),
        ('# Role\n\n- **Model:** Opus — spawn with `model: "opus"`.\n', "opus"),
        ("- **Model:** chosen per task (Sonnet or Opus)\n", None),
        ("- **Model selection** — Opus or Haiku\n", None),
    ],
)
def test_a_roles_own_model(cli, small, text, model):
    small.write(".claude/agents/crew-architect.md", text)
    assert (model or "sonnet") in request(cli, "X1")["model"]


def test_the_flag_beats_the_setting_which_beats_the_role(cli, small):
    assert "sonnet" in request(cli, "X1")["model"]
    small.write(".claude/agents/crew-architect.md", "---\nmodel: opus\n---\nReview.")
    assert "opus" in request(cli, "X1")["model"]
    small.write("agenteval.yaml", "meta_eval:\n  reviewer_model: haiku\n")
    assert "haiku" in request(cli, "X1")["model"]
    assert request(cli, "X1 --reviewer-model openai:m")["model"] == "openai:m"


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_placeholder_is_no_definition(entry):
    assert defines(entry.format("The company that pays."), "account")
    for placeholder in (
        "<fill in: what is an 'account'?>",
        "TODO",
        "_TBD_",
        "[fill in]",
        "<!-- who pays -->",
        "",
    ):
        assert not defines(entry.format(placeholder), "account"), placeholder


@pytest.mark.parametrize(
    "text",
    [
        "**user**\nSomeone with an account: a person.\n",
        "**account manager**\nA salesperson.\n",
        "```\naccount: an example\n```\n",
        "Accounts are discussed elsewhere.\n",
    ],
)
def test_a_mention_is_no_definition(text):
    assert not defines(text, "account")


@given(st.sampled_from(ENTRIES), st.text("ab *_#|:<>-\n", max_size=40))
def test_what_follows_an_entry_cannot_undefine_it(entry, noise):
    assert defines(f"{entry.format('Who pays.')}\n{noise}", "account")
    assert not defines(noise, "account")


def test_list_roles_drops_a_shared_prefix(team):
    assert [name for name, _ in list_roles(configure({}))] == ["architect", "database", "dev", "llm-expert"]


def test_doctor_does_not_ask_for_bundled_roles_that_the_team_never_had(cli, team, server):
    reviewing(server, rightly)
    cli("meta-eval C3 --save-baseline --trials 1")
    for role in ("database", "llm-expert"):
        (team / f".claude/agents/crew-{role}.md").unlink()
    checked = check_team(configure({}))
    assert ["'database' is missing" in each.cause for each in checked.problems] == [True]
    assert any("bundled scenarios for llm-expert cannot run" in note for note in checked.notes)


def test_check_team_gives_every_problem(small):
    assert check_team(configure({})).problems == []
    small.write("scenarios/X2.yaml", SCENARIO.replace("X1", "X2").replace("architect", "[security, sdet]"))
    small.write("agenteval-baseline.json", "<<<<<<< HEAD\n")
    causes = [problem.cause for problem in check_team(configure({})).problems]
    assert [re.search("security|sdet|damaged", cause)[0] for cause in causes] == [
        "security",
        "sdet",
        "damaged",
    ]
