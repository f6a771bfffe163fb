import re

import pytest

from agenteval.core.errors import InputError
from agenteval.core.meta_eval.scenario import Scenario, is_file_name, tightens
from agenteval.library.instruction_files import imports, memory_files, rule_applies
from agenteval.workflows.meta_eval import catalog, roles
from agenteval.workflows.meta_eval.sections import sections_of
from agenteval.workflows.meta_eval.vocabulary import defines
from tests.support.growth import MARKDOWN, assert_linear


@pytest.mark.parametrize(
    ("written", "applies"),
    [
        ("", True),
        ("paths: []", True),
        ('paths: "src/**/*.{ts,tsx}"', True),
        ("paths: lib/**, src/**/*.{ts,tsx}", True),
        ("paths:\n  - **/*.go\n  - **/*.tsx # unquoted", True),
        ("paths: [**/*.go, **/*.tsx]", True),
        ('paths:\n  - "{src,lib}/ui/"', True),
        ("paths: src/*.tsx", False),
        ("paths:\n  - **/*.{go,ts}", False),
    ],
)
def test_a_rules_paths_as_people_write_them(written, applies):
    assert rule_applies("rule.md", f"---\nname: rule\n{written}\n---\nRule.", ["src/ui/a.tsx"]) == applies


def test_too_many_braces_are_refused():
    with pytest.raises(InputError, match="1,000 patterns"):
        rule_applies("rule.md", f"---\npaths: x{'{a,b}' * 40}\n---\n", ["a"])


def test_imports_as_people_write_them():
    text = "@AGENTS.md\n\nSee @./a_b_c.md#part, (@b.md) and **@my\\ notes.md**.\n\n    @code.md\n"
    assert imports(text) == ["AGENTS.md", "./a_b_c.md", "b.md", "my notes.md"]


def read_work(text):
    scenario = Scenario.model_construct(work={"Diff": text, text: "x"})
    return scenario.added_files(), memory_files(scenario.touched_files()), is_file_name(text), tightens(text)


@pytest.mark.parametrize(
    ("parse", "pieces", "within"),
    [
        (
            read_work,
            ["--- /dev/null\n", "+++ b/", "--- ", "@@\n", "+", "a/", ".", '"', "Does not"],
            ["{}", "+++ b/{}"],
        ),
        (imports, [*MARKDOWN, "@", "``", "\\ ", "."], ["@a {}"]),
        (sections_of, MARKDOWN, ["{}", "# A\n{}"]),
        (
            lambda text: defines(text, "account"),
            [*MARKDOWN, "account", "(", "Definition", "TODO"],
            ["{}", "account{}", "**account**\n{}", "account: {}"],
        ),
        (
            lambda text: rule_applies("a", text, ["a/b/c.py"]),
            [*"},*/-\"'#]", "{a,b}", "**/", "[a]"],
            ["---\npaths: {}\n---\n"],
        ),
        (roles._MODEL_LINE.search, [*"-*+:`", "model"], ["{}"]),
        (lambda text: [re.search(sign, text) for sign in catalog._SIGNS], [*"{,:-", "work", "key"], ["{}"]),
    ],
    ids=["work", "imports", "sections", "vocabulary", "paths", "model", "signs"],
)
def test_reading_is_linear(parse, pieces, within):
    assert_linear(parse, pieces, within=within, shapes=60)
