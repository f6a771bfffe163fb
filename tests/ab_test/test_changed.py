import pytest

from tests.ab_test.cases import FILE, RESULTS, case

STYLE, NOTES, WRITER = (
    "plugins/p/skills/style/SKILL.md",
    "plugins/p/skills/notes/SKILL.md",
    "agents/writer.md",
)


@pytest.fixture(autouse=True)
def team(repo):
    for name in (STYLE, NOTES, "skills/notes/SKILL.md", "skills/other/SKILL.md"):
        repo.write(name, "Instructions.")
    repo.write(WRITER, "---\nskills: style, later\n---\nWrite.")
    repo.write(FILE, case() + case("writer"))
    repo.write("_docs/model-tests/other.md", case("other"))
    repo.commit()


@pytest.mark.parametrize(
    ("name", "text", "affected"),
    [
        (NOTES, "Edited.", ["notes"]),
        (WRITER, "Edited.", ["writer"]),
        (STYLE, "Edited.", ["writer"]),
        (STYLE, None, ["writer"]),
        (NOTES, None, ["notes"]),  # another of that name takes over
        ("skills/later/SKILL.md", "New.", ["writer"]),
        ("skills/notes/SKILL.md", "Edited, but shadowed.", []),
        (FILE, case("writer") + case(), ["writer", "notes"]),
        ("README.md", "Hello.", []),
    ],
)
def test_what_a_change_affects(cli, repo, name, text, affected):
    repo.write(name, text) if text else (repo / name).unlink()
    ran = cli("ab-test --changed main --dry-run --json")
    assert (ran.status, [each["id"] for each in ran.json["cases"]]) == (0, affected)


def test_with_nothing_affected_nothing_is_called_or_written(cli, server, repo):
    repo.write("agenteval.yaml", "ab_test: {margin: 90}")
    (repo / "_docs/model-tests/other.md").unlink()
    ran = cli("ab-test --changed main")
    assert (ran.status, server.calls, (repo / RESULTS).exists()) == (0, [], False)
    assert "affects no case" in ran.out
    assert "edits agenteval.yaml" in ran.err and "deletes _docs/model-tests/other.md" in ran.err


def test_a_deleted_agent_is_never_a_pass(cli, server, repo):
    (repo / WRITER).unlink()
    ran = cli("ab-test --changed main")
    assert ran.status == 2 and "writer is not in this repository" in ran.err
    repo.write(NOTES, "Edited.")
    ran = cli("ab-test --changed main")
    assert "1/1 passed, 1 skipped" in ran.out and "writer is not in this repository" in ran.err
    assert "| writer |  |  |  | SKIPPED |" in (repo / RESULTS / "cases-changed-report.md").read_text()


def test_remapping_a_tier_affects_every_case(cli, repo):
    repo.write("agenteval.yaml", "tiers: {haiku: cheaper}")
    assert len(cli("ab-test --changed main --dry-run --json").json["cases"]) == 3
