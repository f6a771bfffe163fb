"""What a skill's frontmatter and --tier ask for is what the server gets, and what the report names."""

import pytest

from tests.reports.commands import definition, respond


@pytest.fixture(autouse=True)
def skill(repo, server):
    repo.write("skills/steady/SKILL.md", "---\nmodel: opus[1m]\neffort: Low\n---\nWrite well.\n")
    repo.write("cases.md", definition("steady"))
    server.respond = respond


def test_the_subject_gets_its_model_and_effort_and_the_judge_neither(cli, server):
    cli("ab-test cases.md --without --trials 1")
    sent = {(c.is_scoring, c.model, c.body.get("output_config", {}).get("effort")) for c in server.calls}
    assert sent == {(False, "claude-opus-5-6", "low"), (True, "claude-sonnet-5-6", None)}


def test_the_report_names_what_a_remapped_tier_ran(cli, repo):
    cli("ab-test --trials 1 cases.md --tier sonnet=haiku --tier opus=fable")
    assert "(Fable -> Haiku)" in repo.report
    assert "The judge was anthropic:claude-haiku-5-5, because the tier sonnet is remapped" in repo.report
