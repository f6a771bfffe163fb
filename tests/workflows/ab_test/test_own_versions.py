"""Each side runs as its own version: its model and its files, and none of our earlier results."""

import pytest

from agenteval.core.models import ModelRef
from agenteval.engine.changes import Changes
from agenteval.files.config import configure
from agenteval.library.index import Library
from agenteval.subjects.location import Location
from agenteval.subjects.prepare import prepare
from agenteval.workflows.ab_test.checkups import check_definition
from tests.support.suites import acting, one, read, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, HAIKU, OPUS, case, prompts, subject_calls

AGENT = ".claude/agents/notes.md"


def agent(repo, model, more=""):
    repo.write(AGENT, f"---\nname: notes\nmodel: {model}\n{more}---\nWrite notes.\n")


def test_an_edit_to_the_model_is_compared_on_both_models(cli, server, repo):
    agent(repo, "opus")
    repo.write(FILE, prompts())
    repo.commit()
    agent(repo, "haiku")
    server.respond = lambda call: (
        call.scores(**({"G1": "unmet"} if HAIKU in call.part() else {})) if call.is_scoring else call.model
    )
    plan = cli("ab-test --against main --dry-run").out
    assert f"to anthropic:{OPUS}" in plan and f"to anthropic:{HAIKU}" in plan
    ran = cli("ab-test --against main")
    assert ran.status == 1
    for view in (ran.out, repo.report):
        assert OPUS in view and HAIKU in view


@pytest.mark.parametrize(
    ("earlier", "flag", "model"), [("haiku", "--model opus", OPUS), ("opnai:x", "", HAIKU)]
)
def test_both_versions_share_a_model_that_is_given_or_the_only_valid_one(
    cli, server, repo, earlier, flag, model
):
    agent(repo, earlier)
    repo.write(FILE, case())
    repo.commit()
    agent(repo, "haiku", "effort: low\n")
    assert cli(f"ab-test --against main --trials 1 {flag}").status == 0
    assert [call.model for call in subject_calls(server)] == [model, model]


def workspaces():
    """The texts of the files that the earlier side, today's and the one with no skill start with."""
    config, model, (written,) = configure({}), ModelRef("anthropic", "any"), read().cases
    changes = Changes.since(config, "main")
    before, after = (
        prepare(config, written, changes.library, subject=Location.of(written, each))
        for each in (changes.earlier, changes.library)
    )
    assert before.problems == after.problems == []
    sides = [before.subject(model), after.subject(model), after.subject(model, skill=False)]
    assert len({side.request.prompt for side in sides}) == 1
    return [
        {name: file.data.decode() for name, file in side.workspace.files.items() if "SKILL" not in name}
        for side in sides
    ]


@pytest.mark.parametrize("home", ["", "skills/notes/"])
@pytest.mark.parametrize(("folder", "body"), [("scripts", "Go."), ("lib", "Follow lib/a.txt.")])
def test_each_side_gets_its_own_version_of_a_listed_folder_and_todays_test_data(repo, home, folder, body):
    skill(repo, home.rstrip("/"), body=body)
    suite(repo, [one(files=[folder, "samples"])], f"{home}evals/evals.json")
    for name in (f"{folder}/a.txt", f"{folder}/gone.txt", "samples/in.txt"):
        repo.write(home + name, "old")
    repo.commit()
    (repo / f"{home}{folder}/gone.txt").unlink()
    for name in (f"{folder}/a.txt", f"{folder}/added.txt", "samples/in.txt"):
        repo.write(home + name, "new")
    data = {"samples/in.txt": "new"}
    assert workspaces() == [
        {f"{folder}/a.txt": "old", f"{folder}/gone.txt": "old", **data},
        {f"{folder}/a.txt": "new", f"{folder}/added.txt": "new", **data},
        data,
    ]


@pytest.mark.parametrize("by_agent", [False, True])
def test_a_workspace_around_the_skill_holds_each_sides_own_through_links_too(repo, by_agent):
    skill(repo, "skills/style", "style")
    if by_agent:
        agent(repo, "opus", "skills: style\n")
    repo.write(FILE, case("notes" if by_agent else "style") + "**Workspace:** ../..\n")
    repo.write("skills/style/ref.md", "old")
    (repo / "link.md").symlink_to("skills/style/ref.md")
    repo.commit()
    for name in ("skills/style/ref.md", "app.py"):
        repo.write(name, "new")
    before, after, without = workspaces()
    for name in ("skills/style/ref.md", "link.md"):
        assert [before[name], after[name]] == ["old", "new"]
    assert without == {"app.py": "new"} and before["app.py"] == "new"


def test_a_moved_skill_had_its_listed_files_in_its_earlier_folder(repo):
    skill(repo, ".claude/skills/notes")
    repo.write(".claude/skills/notes/scripts/a.txt", "old")
    repo.commit()
    repo.git("rm", "-rq", ".claude")
    skill(repo)
    repo.write("skills/notes/scripts/a.txt", "new")
    suite(repo, [one(files=["scripts"])])
    assert workspaces() == [{"scripts/a.txt": "old"}, {"scripts/a.txt": "new"}, {}]


def test_code_decides_the_tool_criteria_of_evals_json(cli, server, repo):
    skill(repo)
    suite(
        repo,
        [one(expectations=["`file: a`", "`file-matches: a b`", "`used: Write`"], forbidden=["`used: Edit`"])],
    )
    server.respond = acting("I did nothing.")
    (ran,) = cli("ab-test --without --trials 1 --json").json["cases"]
    scores = [(each["result"], each["decidedBy"]) for each in ran["outputs"][1]["scores"]]
    assert scores == [("unmet", "code")] * 4 and not any(call.is_scoring for call in server.calls)


def test_in_evals_json_a_faulty_rule_is_named_and_one_that_needs_bash_is_left_out(repo):
    skill(repo)
    suite(repo, [one(expectations=["`used: Read (`"]), one(id=2, expectations=["`used: Bash`", "Is kind"])])
    faulty, partial = setups()
    assert ["valid pattern" in str(each) for each in faulty.problems] == [True]
    assert (partial.problems, [each.text for each in partial.case.criteria]) == ([], ["Is kind"])
    assert "needs Bash" in str(partial.warnings[0])


@pytest.mark.parametrize("out", ["ab-results", "references"])
def test_our_own_results_are_no_part_of_a_skill_that_is_the_whole_repository(cli, server, repo, out):
    skill(repo, "")
    suite(repo, [one()], "evals/evals.json")
    kept = {
        "references/style.md": "```\n- Run 1, exit status 0, agenteval 1.0\n```\n",
        "notes-before.md": "Read this first.",
        "other.xml": '<testsuite name="pytest"/>',
    }
    for name, text in kept.items():
        repo.write(name, text)
    repo.commit()
    repo.write("result.json", cli(f"ab-test --without --trials 1 --out {out} --junit junit.xml --json").out)
    cli(f"ab-test --models opus,haiku --trials 4 --out {out}")
    assert cli("report --html --out site/page.html --markdown report.md").status == 0
    assert cli("report --brief --markdown brief.md").status == 0
    library = Library.of(configure({}))
    assert library.folder_files(library.entries[0]) == sorted(["SKILL.md", *kept])
    assert cli("ab-test --against main --dry-run --json").json["cases"] == []


@pytest.mark.parametrize("heading", ["notes", "notes (a long request)"])
def test_doctor_accepts_a_case_that_is_written_for_the_three_flags(cli, server, repo, heading):
    skill(repo)
    path = repo.write(FILE, f"### {heading}\n\n**Test input:** Go.\n\n**GREEN criteria**\n\n- Is kind\n")
    assert check_definition(configure({}), path) == []
    assert cli("doctor").status == 0
