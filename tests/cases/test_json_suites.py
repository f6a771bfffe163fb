import pytest

from agenteval.cases.json_suites import parse_suite
from agenteval.core.errors import InputError
from agenteval.files.config import configure
from agenteval.files.jsonfile import parse_json
from agenteval.files.source import Overlay, Tree
from agenteval.library.index import Library
from tests.support.growth import assert_linear
from tests.support.suites import one, read, setups, skill, suite

FILE = "skills/notes/evals/evals.json"


def criteria(case):
    return [(each.id, each.text) for each in case.criteria]


@pytest.mark.parametrize(
    "data",
    [
        {"skill_name": "notes", "evals": [one()]},
        [one()],
        one(),
        {"hard": [one()]},
        {"testCases": [{"ID": 1, "Prompt": "Draft them.", "Expected Output": "Lists the change"}]},
        [one(expectations=[{"text": "step-one", "description": "Lists the change"}])],
        {"test_cases": [one(expected_output="Other words")]},
        {"evals": {"1": {"prompt": "Draft them.", "expectations": "Lists the change"}}},
        [{"id": "1", "task": "Draft them.", "assertions": [{"id": "a", "text": "Lists the change"}]}],
        [{"prompt": "Draft them.", "assertions": [{"name": "a", "description": "Lists the change"}]}],
        [one(expectations=[], expected_output="Lists the change", files=[])],
        [one(expectations=[{"text": "Lists the change", "type": "semantic", "passed": False}])],
    ],
)
def test_each_shape_gives_the_same_case(repo, data):
    skill(repo)
    suite(repo, data)
    (case,) = read().cases
    assert (case.name, case.subject_file, case.prompt) == ("notes/1", "skills/notes/SKILL.md", "Draft them.")
    assert (criteria(case), case.problems) == ([("G1", "Lists the change")], [])


def test_lines_tags_red_indicators_and_keys_for_people(repo):
    skill(repo)
    checks = ["Is short", {"type": "not_contains", "text": "TODO"}, {"weight": 2}]
    suite(
        repo,
        [
            one(
                expectations=checks,
                forbidden=["Invents"],
                category="smoke",
                trap="It rambles",
                rubric="Be fair",
            ),
            one(),
        ],
    )
    first, second = read().cases
    assert criteria(first) == [
        ("G1", "Is short"),
        ("G2", 'the output does not contain "TODO"'),
        ("R1", "Invents"),
    ]
    assert (first.line, [each.line for each in first.criteria], first.tags) == (2, [6, 7, 16], ["smoke"])
    assert [(each.line, "has no text" in each.cause) for each in first.warnings] == [(11, True)]
    assert first.notes == [f"In {FILE}, these keys are not used: rubric."]
    assert second.name == "notes/1 (2)"


@pytest.mark.parametrize(
    ("skills", "file", "named", "subject"),
    [
        (["a", "b"], "evals/evals.json", "b", "b"),
        (["a"], "evals/evals.json", "renamed", "a"),
        (["a", "b"], "evals/b-evals.json", None, "b"),
        (["a", "b"], "evals/b/evals.json", None, "b"),
        (["a", "b"], "skills/a/evals/evals.json", "b", "a"),
        (["", "b"], "evals/evals.json", None, "root"),
        (["", "b"], "evals/evals.json", "b", "b"),
    ],
)
def test_which_skill_a_suite_tests(repo, skills, file, named, subject):
    for name in skills:
        skill(repo, name and f"skills/{name}", name or "root")
    suite(repo, {"skill_name": named, "evals": [one()]}, file)
    assert [(setup.name, setup.problems) for setup in setups()] == [(subject, [])]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([one()], "does not say which skill"),
        ({"skill_name": "gone", "evals": [one()]}, "tests gone, which is not in this repository"),
        ({"skill_name": "a", "evals": [one(prompt=["Two", "turns"])]}, "has no prompt"),
        ({"skill_name": "a", "evals": [one(expectations=[])]}, "has nothing to check"),
        ({"skill_name": "a", "evals": [one(setup=["mkdir docs"])]}, '"setup", which is not supported'),
        ({"skill_name": "a", "evals": [one(prompt=None, turns=["A", None])]}, "or no text"),
        ({"skill_name": "a", "evals": [one(files=["a/" * 50_000])]}, "is no path"),
        ({"skill_name": "a", "evals": [one(files=[{"path": "a\0", "content": ""}])]}, "is no path"),
        (
            {"skill_name": "a", "evals": [one(files=[{"path": p, "content": ""} for p in ("b", "b/c")])]},
            "both a file and a folder",
        ),
        ({"skill_name": "a", "evals": [7]}, "has nothing to check"),
        ({"skill_name": "a", "evals": [one(files=["in/a.csv"])]}, "in/a.csv, which is missing"),
        ({"skill_name": "a", "evals": [one(files=["/etc/passwd"])]}, "which is missing"),
        ({"skill_name": "a", "evals": [one(files=["evals.json"])]}, "holds cases or their answers"),
        ({"skill_name": "a", "evals": [one(files=["chart.png"])]}, "needs Bash to open chart.png"),
        ({"skill_name": "a", "evals": [one(expectations=["`regex: (`"])]}, "not a valid pattern"),
        ({"skill_name": "a", "evals": [{"query": "Go", "should_trigger": None}]}, "does not say whether"),
    ],
)
def test_a_case_that_cannot_run_says_why(repo, data, cause):
    for name in "ab":
        skill(repo, f"skills/{name}", name)
    repo.write("evals/chart.png", b"\x89PNG\0")
    suite(repo, data, "evals/evals.json")
    (setup,) = setups()
    (problem,) = setup.problems
    assert cause in str(problem) and problem.line and problem.remedy


@pytest.mark.parametrize(
    "data",
    [
        [{"query": "Yes", "should_trigger": True}, {"query": "No", "should_trigger": False}],
        {"should_trigger": ["Yes"], "should_not_trigger": [{"query": "No"}]},
        {"queries": [{"query": "Yes", "should_trigger": "true"}, {"query": "No", "should_trigger": "false"}]},
        {"cases": [{"prompt": "Yes", "shouldTrigger": "notes"}, {"prompt": "No", "shouldTrigger": False}]},
    ],
)
def test_trigger_sets(repo, data):
    skill(repo)
    suite(repo, data, "skills/notes/evals/queries.json")
    assert [(case.name, case.prompt, case.should_trigger, case.problems) for case in read().cases] == [
        ("notes/trigger/Yes", "Yes", True, []),
        ("notes/trigger/No", "No", False, []),
    ]


@pytest.mark.parametrize(
    "words",
    [("should_trigger", "should_not_trigger"), ("trigger", "no-trigger"), (True, False), ("notes", "no")],
)
def test_a_file_named_as_a_trigger_set_may_say_expected(repo, words):
    skill(repo)
    suite(repo, [{"query": "Go", "expected": word} for word in words], "evals/trigger-evals.json")
    assert [(case.should_trigger, case.problems, case.notes) for case in read().cases] == [
        (True, [], []),
        (False, [], []),
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('[\n {"prompt": "a"}\n {"prompt": "b"}\n]', 3, "not valid JSON"),
        ('[{"prompt": "a",\n "assertions": ["x"],\n "assertions": ["y"]}]', 3, "given twice"),
        ("[" * 60 + "]" * 60, 1, "nests deeper"),
        ("[" * 100_000, None, "nests deeper"),
        ("", 1, "it is empty"),
        ('{"evals": []}', 1, "holds no test case"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_named_and_the_others_load(repo, text, line, cause):
    skill(repo)
    suite(repo, [one()])
    repo.write("evals/evals.json", text)
    found = read()
    (problem,) = found.problems
    assert (problem.file, problem.line, cause in problem.cause) == ("evals/evals.json", line, True)
    assert FILE in [case.file for case in found.cases]


def test_a_broken_file_that_is_named_alone_is_an_error(repo):
    with pytest.raises(InputError, match=r"evals\.json:2: this is not valid JSON"):
        read(repo.write(FILE, "[\n,]"))


def test_json_keeps_numbers_as_spelt_and_mends_half_a_surrogate():
    document = parse_json('{"id": 1.10,\n "a\\"b": [\n"\\ud800", {"c":\n 2}]}', "x")
    assert document.data["id"] == "1.10" and document.data['a"b'][0].encode()
    assert [document.line('a"b', *place) for place in ((), (0,), (1, "c"))] == [2, 3, 3]


def test_reading_json_is_linear():
    pieces = ['"a",', "[],", "{},", "\\\\", '\\"', "1,", "[", '{"a":', '"', ",", "\\ud800"]
    assert_linear(
        lambda text: parse_json(text, "x"), pieces, within=["[{}0]", '["{}"]', '{"{}": 1}'], shapes=40
    )


@pytest.mark.parametrize(
    ("within", "pieces"),
    [
        (["[{}0]", '[{"expectations": [{}0]}]'], ['{"id": 1},', '"a",', '{"should_trigger": true},']),
        (
            ['[{"prompt": "a", "files": ["{}"]}]', '[{"name": "{}"}]', '[{"assertions": ["{}"]}]'],
            ["../", "a/", "`", "regex: ", "("],
        ),
    ],
)
def test_reading_a_suite_is_linear(repo, within, pieces):
    skill(repo)

    def parse(text):
        parse_suite(Library.of(configure({}), Overlay(Tree(repo.path), {FILE: text.encode()})), FILE)

    assert_linear(parse, pieces, within=within, shapes=15)
