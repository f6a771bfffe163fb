"""What a case's subject is given, and what it never is."""

import json

import pytest

from agenteval.core.models import ModelRef
from agenteval.library.shared_files import _PATH
from tests.support.growth import assert_linear
from tests.support.server import Use
from tests.support.suites import acting, one, plugin, plugin_case, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, case, subject_calls

KEY = "THE-ANSWER-KEY"
FOUND = {"type": "regex", "pattern": "Done"}
SEARCH = [
    Use("Grep", {"pattern": "ANSWER|SHARED", "path": path, "output_mode": "content"})
    for path in (".", "/skills")
]


def subject(**options):
    (setup,) = setups(**options)
    assert setup.problems == []
    return setup.subject(ModelRef("anthropic", "any"))


def test_effort_and_arguments_reach_both_models(cli, server, repo):
    skill(repo, body="Cover $ARGUMENTS, starting at $ARGUMENTS[0]. Keep $1.", more="effort: low\n")
    repo.write(FILE, case(models="Opus -> Sonnet"))
    assert cli("ab-test --trials 1").status == 0
    first, second = subject_calls(server)
    for call in (first, second):
        assert "Cover Draft the notes., starting at Draft. Keep the." in call.system
        assert call.body["output_config"]["effort"] == "low"


def test_an_unknown_effort_is_named(repo):
    skill(repo, more="effort: heroic\n")
    repo.write(FILE, case())
    assert "runs without `effort: heroic`" in str(setups()[0].warnings[0])


@pytest.mark.parametrize("folder", ["", "skills/notes/"])
def test_no_eval_file_is_reached_even_when_the_skill_is_the_whole_repository(cli, server, repo, folder):
    skill(repo, folder.rstrip("/"))
    repo.write(f"{folder}references/style.md", "SHARED style")
    written = one(expectations=[KEY], expected_output=KEY, trap=KEY, files=["evals/files"])
    suite(repo, [written], f"{folder}evals/evals.json")
    repo.write(f"{folder}evals/files/input.txt", "SHARED input")
    for name in ("evals/model-answer.md", "notes-workspace/iteration-1/out.md", ".agenteval/old.md"):
        repo.write(folder + name, KEY)
    repo.write(f"{folder}tests/stored.json", json.dumps([{"prompt": "a", "assertions": [KEY]}]))
    (repo / f"{folder}references/link.md").symlink_to("../evals/model-answer.md")
    (repo / f"{folder}evals/files/link.json").symlink_to("../evals.json")
    repo.commit(KEY)
    reads = ["/skills/notes/evals/evals.json", "evals/evals.json", "/skills/notes/references/link.md"]
    reads += ["/skills/notes/.git/COMMIT_EDITMSG", str(repo / f"{folder}evals/evals.json")]
    server.respond = acting(*SEARCH, *(Use("Read", {"file_path": path}) for path in reads), "Done.")
    assert cli("ab-test --without --trials 4").status == 0
    sent = "".join(call.everything for call in subject_calls(server))
    assert "SHARED style" in sent and "SHARED input" in sent and KEY not in sent


def test_a_plugin_case_hides_its_graders_and_shows_its_added_folder(cli, server, repo):
    plugin(repo)
    skill(repo, "", "root")
    plugin_case(repo, FOUND | {"pattern": KEY}, context={"add_dirs": ["data"]})
    repo.write("evals/first/data/a.txt", "SHARED data")
    server.respond = acting(*SEARCH, Use("Read", {"file_path": "/folders/data/a.txt"}), "Done.")
    cli("ab-test --without --trials 4")
    sent = "".join(call.everything for call in server.calls)
    assert "/folders/data" in server.calls[0].system and "SHARED data" in sent and KEY not in sent


def test_a_listed_file_of_the_skill_is_no_way_for_the_side_without_it_to_read_it(repo):
    skill(repo)
    suite(repo, [one(files=["SKILL.md"])])
    sides = [setups()[0].subject(ModelRef("anthropic", "any"), skill=given) for given in (False, True)]
    assert [list(each.workspace.files) for each in sides] == [[], ["SKILL.md"]]


@pytest.mark.parametrize(
    ("grader", "added"),
    [
        (FOUND, []),
        ({"type": "file_exists", "path": "a"}, ["Write", "Edit"]),
        ({"type": "llm", "criteria": "x", "focus": {"source": "file", "path": "a"}}, ["Write", "Edit"]),
        ({"type": "tool_used", "tool": "Bash"}, ["Bash"]),
        ({"type": "tool_used", "tool": "Bash", "min": 0, "max": 0}, []),
    ],
)
def test_a_case_gets_the_tools_that_its_graders_need(repo, grader, added):
    plugin(repo)
    plugin_case(repo, grader, execution={"allowed_tools": ["Read", "Skill"]})
    assert list(subject(allow_commands=True).tools) == ["Read", "Glob", "Grep", *added]


@pytest.fixture
def sharing(repo):
    plugin(repo)
    paths = ['"${CLAUDE_PLUGIN_ROOT}"/scripts/go.py', "$CLAUDE_PLUGIN_ROOT/skills/notes/a.md"]
    skill(repo, body=" ".join([*paths, "${CLAUDE_PLUGIN_ROOT}/evals/first/case.yaml"]))
    for name in ("scripts/go.py", "scripts/lib/util.py", "skills/notes/a.md", "docs/other.md"):
        repo.write(name, "text")
    plugin_case(repo, FOUND)
    repo.commit()


def test_what_a_skill_names_in_its_plugin_is_readable_but_for_the_cases(sharing):
    (given,) = subject().skills
    assert given.text.split()[:2] == [f'"{given.path}"/_plugin/scripts/go.py', f"{given.path}/a.md"]
    assert sorted(given.files) == ["SKILL.md", "_plugin/scripts/go.py", "_plugin/scripts/lib/util.py", "a.md"]


@pytest.mark.parametrize(("edited", "cases"), [("scripts/lib/util.py", 1), ("docs/other.md", 0)])
def test_an_edit_to_a_shared_script_is_an_edit_to_the_skill(cli, repo, sharing, edited, cases):
    repo.write(edited, "other text")
    assert len(cli("ab-test --against main --dry-run --json").json["cases"]) == cases


def test_finding_a_plugins_paths_is_linear():
    assert_linear(_PATH.findall, ["${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT", "/", '"', "."], shapes=30)


@pytest.mark.parametrize(
    ("has_evals", "body", "status"), [(False, "Other.", 1), (True, "Other.", 0), (False, "Same.", 0)]
)
def test_a_trigger_set_does_not_cover_an_edit_to_the_instructions(cli, server, repo, has_evals, body, status):
    skill(repo, body="Same.")
    suite(repo, [{"query": "Go", "should_trigger": True}], "skills/notes/evals/trigger-evals.json")
    if has_evals:
        suite(repo, [one()])
    repo.commit()
    skill(repo, body=body, more="license: MIT\n")
    ran = cli("ab-test --against main --require-cases --trials 4")
    assert (ran.status, "in its instructions, which no case tests" in ran.out + ran.err) == (
        status,
        bool(status),
    )
