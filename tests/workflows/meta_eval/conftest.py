import pytest

from tests.workflows.meta_eval.team import SCENARIO, reviewing


@pytest.fixture
def team(repo):
    """A team laid out as real ones are, with a marker word in each file."""
    for role in ("architect", "llm-expert", "database", "dev"):
        repo.write(f".claude/agents/crew-{role}.md", f"You are the {role}. ROLE-{role}\n")
    repo.write(".claude/rules/crew-rules.md", "RULES\n")
    repo.write(".claude/crew-state/current-session.md", "STATE\n")
    for owner in ("pm", "architect", "llm", "dev"):
        repo.write(f".claude/crew-learned/{owner}-lessons.md", f"LESSONS-{owner}\n")
    repo.write(".claude/crew-context/stack.md", "CONTEXT\n")
    repo.write(".claude/crew-context/vocabulary.md", "**account**\n<fill in, VOCABULARY>\n")
    repo.write(".claude/skills/crew-meta-eval/SKILL.md", "ANSWERS\n")
    return repo


@pytest.fixture
def small(team, server):
    """That team with one short scenario, X1, and a reviewer who catches it."""
    team.write("agenteval.yaml", "meta_eval:\n  bundled_scenarios: false\n")
    team.write("scenarios/X1.yaml", SCENARIO)
    reviewing(server, "UNSATISFIED")
    return team
