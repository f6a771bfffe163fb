import re

import pytest

from tests.workflows.ab_test.cases import FILE, RESULTS, case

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
    (repo / "_docs/model-tests/other.md").unlink()
    ran = cli("ab-test --changed main")
    assert (ran.status, server.calls, (repo / RESULTS).exists()) == (0, [], False)
    assert "affects no case" in ran.out
    assert '1 case ("Draft the other.") of other' in ran.err


@pytest.mark.parametrize(
    ("files", "retired"),
    [
        ({FILE: case()}, ["writer"]),
        ({FILE: case() + case("writer EXEMPTED")}, ["writer"]),
        ({FILE: "Nothing is left."}, ["notes", "writer"]),
        ({FILE: case(), "_docs/model-tests/moved.md": case("writer")}, []),
        ({FILE: case("writer") + case(green=["Is short"])}, []),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_case_that_no_longer_runs_is_called_out(cli, repo, files, retired, encoding):
    (repo / FILE).write_bytes((case() + case("writer") + "### ~~old~~\n").encode(encoding))
    repo.commit()
    for name, text in files.items():
        repo.write(name, text)
    warnings = cli("ab-test --changed main --dry-run --json").json["warnings"]
    assert re.findall(r"exempts 1 case .* of (\w+)", "\n".join(warnings)) == retired


def test_a_named_file_answers_only_for_its_own_cases(cli, repo):
    repo.write(FILE, case())
    (repo / "_docs/model-tests/other.md").unlink()
    (warning,) = cli(f"ab-test {FILE} --changed main --dry-run --json").json["warnings"]
    assert warning.endswith("of writer.")


def test_too_few_trials_in_the_settings_stop_only_a_change_that_has_a_case_to_run(cli, server, repo):
    repo.write("agenteval.yaml", "trials: 3")
    repo.commit()
    assert cli("ab-test --changed main").status == 0
    assert "could not FAIL" in cli("doctor").out
    repo.write(NOTES, "Edited.")
    ran = cli("ab-test --changed main")
    assert (ran.status, server.calls, "set `trials`" in ran.err) == (2, [], True)


def test_a_deleted_agent_is_never_a_pass(cli, server, repo):
    (repo / WRITER).unlink()
    ran = cli("ab-test --changed main")
    assert ran.status == 1 and "writer is not in this repository" in ran.out + ran.err
    repo.write(NOTES, "Edited.")
    ran = cli("ab-test --changed main")
    assert "1/1 passed, 1 skipped" in ran.out and "writer is not in this repository" in ran.out + ran.err
    assert "| writer |  |  |  | SKIPPED |" in (repo / RESULTS / "cases-changed-report.md").read_text()


@pytest.mark.parametrize(("flag", "cases"), [("", 0), ("--accept settings", 3)])
def test_remapping_a_tier_affects_every_case_once_it_is_accepted(cli, repo, flag, cases):
    repo.write("agenteval.yaml", "tiers: {haiku: cheaper}")
    repo.git("add", "-A")
    assert len(cli(f"ab-test --changed main --dry-run --json {flag}").json["cases"]) == cases
