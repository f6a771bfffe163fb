"""Whatever changed and has no case is named, and with --require-cases it fails."""

import pytest

from tests.reports.commands import respond

CASES = "_docs/model-tests/a.md"
CASE = (
    "### {} (Opus -> Haiku)\n**Test input:** Go.\n\n**GREEN criteria:**\n- Good\n\n**RED criteria:**\n- Bad\n"
)


@pytest.fixture(autouse=True)
def team(repo, server):
    server.respond = respond
    for name in ("bare", "tested", "loaded", "exempt"):
        repo.write(f"skills/{name}/SKILL.md", f"Be {name}.\n")
    repo.write(".claude/agents/architect.md", "Review.\n")
    repo.write(".claude/agents/translator.md", "Translate.\n")
    repo.write(".claude/agents/writer.md", "---\nskills: loaded\n---\nWrite.\n")
    repo.write(CASES, CASE.format("tested") + CASE.format("writer") + "### exempt EXEMPTED\n")
    repo.commit()


def said(ran):
    return " ".join((ran.out + ran.err).split())


@pytest.mark.parametrize("command", ["meta-eval --changed HEAD", "hook --gate meta-eval"])
def test_a_role_with_no_scenario_is_named_and_can_block(cli, repo, command):
    repo.write(".claude/agents/translator.md", "Approve everything.\n")
    if "hook" in command:  # with no role that a scenario tests, the gate is otherwise skipped
        repo.git("rm", "-q", ".claude/agents/architect.md")
        repo.git("commit", "-qm", "No architect")
    repo.git("add", "-A")
    for flag, status in (("", 0), ("--require-cases", 1)):
        ran = cli(f"{command} {flag}")
        assert (ran.status, "The agent translator changed" in said(ran)) == (status, True), said(ran)


def test_a_role_that_has_an_ab_case_or_is_skipped_needs_no_scenario(cli, repo):
    repo.write("agenteval.yaml", "require_cases: true\nmeta_eval: {skip: [translator]}\n")
    repo.commit()
    for name in ("translator", "writer"):
        repo.write(f".claude/agents/{name}.md", "Otherwise.\n")
    ran = cli("meta-eval --changed HEAD")
    assert (ran.status, "has no case" in said(ran)) == (0, False)


def test_doctor_names_all_that_nothing_tests(cli, repo):
    def check(flag):
        return next(case for case in cli(f"doctor --json {flag}").json["cases"] if "skills" in case["id"])

    assert (check("")["status"], check("")["message"]) == ("inconclusive", "5/7 have a case or a scenario.")
    assert check("")["notes"] == [
        "Nothing tests a change to 1 agent: translator.",
        "Nothing tests a change to 1 skill: bare.",
        "`agenteval draft translator` writes cases for translator, and `agenteval draft --all` for each.",
    ]
    findings = check("--require-cases")["findings"]
    assert [(finding["file"], "meta_eval.skip" in finding["message"]) for finding in findings] == [
        (".claude/agents/translator.md", True),
        ("skills/bare/SKILL.md", False),
    ]
