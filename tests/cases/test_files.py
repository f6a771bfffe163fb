import json

import pytest

from agenteval.cases.reading import cases_in, read_affected, read_cases
from agenteval.files.config import configure
from agenteval.files.source import Ref
from agenteval.library.index import Library
from agenteval.workflows.ab_test.checkups import check_suites
from agenteval.workflows.ab_test.find import find_cases
from tests.support.growth import assert_ends
from tests.support.suites import one, plugin, plugin_case, read, setups, skill, suite
from tests.workflows.ab_test.cases import FILE, case

FOUND = {"type": "regex", "pattern": "a"}


@pytest.fixture
def mixed(repo):
    plugin(repo, "notes", "other", experimental={"evals": "qa"})
    repo.write(FILE, case("notes") + case("other"))
    suite(repo, [one()])
    suite(repo, {"skill_name": "other", "evals": [one()]}, "evals/evals.json")
    suite(repo, [{"query": "Go", "should_trigger": True}], "skills/notes/evals/trigger-evals.json")
    plugin_case(repo, FOUND, folder="qa/group/deep")
    repo.write("qa/group/deep/graders/more.md", "---\ntype: llm\n---\nPASS if kind.")


def names(path=None):
    found = read(path)
    assert found.problems == []
    return sorted(each.name for each in found.cases)


def test_a_repository_a_folder_and_a_file(repo, mixed):
    assert names() == ["deep", "notes", "notes/1", "notes/trigger/Go", "other", "other/1"]
    assert names(repo / "skills/notes") == ["notes", "notes/1", "notes/trigger/Go"]
    assert names(repo / "skills/other") == ["other", "other/1"]
    assert names(repo / "skills/notes/evals") == ["notes/1", "notes/trigger/Go"]
    assert names(repo / "qa/group/deep") == names(repo / "qa/group/deep/case.yaml") == ["deep"]
    assert names(repo / "evals/evals.json") == ["other/1"]


def test_what_only_looks_like_a_suite_is_passed_over(repo, mixed):
    before = names()
    for folder in (
        "evals/files/x",
        "tests/fixtures/x",
        "node_modules/x",
        "notes-workspace/old",
        "qa/group/deep/in",
    ):
        suite(repo, [one()], f"{folder}/evals/evals.json")
    repo.write("evals/benchmark.json", json.dumps({"cases": [{"score": 1}]}))
    repo.write("qa/results/2026/prompt.md", "A copy.")
    (repo / ".claude/skills").mkdir(parents=True)
    (repo / ".claude/skills/notes").symlink_to("../../skills/notes")
    assert names() == before


def test_the_cases_that_a_file_is_part_of(repo, mixed):
    library = Library.of(configure({}))
    expected = {"qa/group/deep/graders/more.md": ["deep"], "evals/evals.json": ["other/1"], "gone.md": []}
    assert {name: [each.name for each in cases_in(library, name)] for name in expected} == expected


def test_a_commit_gives_the_cases_that_it_had(repo, mixed):
    before = read()
    repo.commit()
    repo.git("rm", "-rq", ".")
    config = configure({})
    assert read_cases(config, Library.of(config, Ref(repo.path, "HEAD"))) == before


def test_any_file_of_prompts_in_an_eval_folder_is_run_or_named(repo):
    plugin(repo)
    suite(repo, {"cases": [{"input": "Go", "expected": {"must_include": ["a"]}}]}, "evals/output-eval.json")
    suite(repo, [{"id": "bare", "prompt": "Go"}], "evals/prompts.json")
    repo.write("evals/more.jsonl", f"\n{json.dumps(one(id='line', files=['in/chat.json']))}\n")
    repo.write("evals/deep/cases.yaml", "- {id: yaml, prompt: Go, fixture: shop, expectations: [Is kind]}")
    repo.write("evals/deep/fixtures/shop/a.txt", "")
    suite(repo, {"skills": ["notes"], "query": "Go", "expected_behavior": ["Is kind"]}, "evals/single.json")
    suite(repo, one(eval_id=1), "evals/metadata/1.json")
    repo.write("evals/other/task.md", "Go")
    suite(repo, [one()], "evals/in/chat.json")
    suite(repo, {"results": [{"query": "Go", "should_trigger": True, "trigger_rate": 1}]}, "evals/base.json")
    suite(repo, [one()], "notes-workspace/evals/evals.json")
    plugin_case(repo, FOUND, tags="Smoke, fast").rename(repo / "evals/first/case.yml")
    whole = read()
    assert [(each.name, each.line, each.problems) for each in whole.cases] == [
        ("notes/yaml", 1, []),
        ("first", 1, []),
        ("notes/line", 2, []),
        ("notes/1", 3, []),
        ("notes/single", 1, []),
    ]
    assert whole.cases[0].fixture.folder == "evals/deep/fixtures/shop"
    assert ([each.file for each in whole.problems], whole.broken) == (
        ["evals/other/task.md", "evals/prompts.json"],
        [],
    )
    assert "Skipped (notes-workspace/evals/evals.json)" in str(check_suites(configure({})))
    config = configure({})
    found = find_cases(config, Library.of(config), None, None, ["smoke"], every_format=True)
    assert [each.tags for each in found.cases] == [["Smoke", "fast"]]


@pytest.mark.parametrize(
    ("changed", "subjects", "read_"),
    [
        (["README.md"], [], ""),
        (["skills/a/evals/files/new.txt"], [], "a"),
        (["data/in/gone.csv"], [], "b"),
        (["elsewhere/x.csv"], [], "c"),
        ([], ["skills/a/SKILL.md"], "ad"),
    ],
)
def test_only_the_suites_that_a_change_may_affect_are_read(repo, changed, subjects, read_):
    for name, files in {"a": [], "b": ["../../data/in/"], "c": ["linked"], "d": []}.items():
        skill(repo, f"skills/{name}", name)
        file = "evals/d/evals.json" if name == "d" else f"skills/{name}/evals/evals.json"
        suite(repo, [one(files=files)], file)
    repo.write("elsewhere/x.csv", "")
    (repo / "linked").symlink_to("elsewhere")
    config = configure({})
    found = read_affected(config, Library.of(config), changed, subjects)
    assert "".join(sorted(each.subject for each in found.cases)) == read_


def test_800_cases_in_40_files(repo):
    for number in range(40):
        skill(repo, f"skills/s{number}", f"s{number}")
        suite(repo, [one(id=each) for each in range(20)], f"skills/s{number}/evals/evals.json")
    assert sum(not setup.problems for setup in assert_ends(setups, 10)) == 800
