"""The list of skills. Each expected entry is what Claude Code 2.1.358 sent for that file."""

import pytest

from agenteval.files.contents import File
from agenteval.files.frontmatter import split_frontmatter
from agenteval.library.identity import for_loop, for_programs
from agenteval.library.listing import LIST_CHARS, list_entry, within_limit


def skill(header, above=""):
    return f"{above}---\n{header}\n---\n# Heading\nMore.\n"


@pytest.mark.parametrize(
    ("text", "description", "cause"),
    [
        (skill("description: D\nwhen_to_use: W"), "D - W", None),
        (skill("description: One: two"), "One: two", None),
        (skill("description: |\n  One\n  two: three"), "One two: three", None),
        (skill("description: *Bold* text"), "*Bold* text", None),
        (skill("description: D\nargument-hint: [a] [b]"), "D", None),
        (skill("description: D\nmetadata:\n\ta: b"), "D", None),
        (skill('description: D\npaths: "**"'), "D", None),
        (skill("name: x"), "Heading", None),
        ("x" * 300, "x" * 97 + "...", None),
        (skill("description: " + "w" * 1536), "w" * 1536, None),
        (skill("description: " + "w" * 1537), "w" * 1535 + "…", "the last 2 characters"),
        (skill("description: One\n  two: three"), "Heading", "not valid YAML"),
        (skill("description: One: two\n  three"), "Heading", "not valid YAML"),
        (skill("description: One\ntwo three"), "Heading", "not valid YAML"),
        (skill('description: "Hi" there'), "Heading", "not valid YAML"),
        (skill("description: D\nmetadata: a\n  b: c"), "Heading", "not valid YAML"),
        (skill("description:\n  Use when: x"), "Heading", "has no quotes"),
        (skill("description: D", "<!-- c -->\n"), "<!-- c -->", "stands above"),
        (skill("description: D", "\n"), "---", "stands above"),
        (skill("description: D\ndisable-model-invocation: yes"), None, "disable-model-invocation"),
        (skill('description: D\npaths: "*.ts"'), None, "`paths:`"),
    ],
)
def test_a_skill_is_listed_as_claude_code_lists_it(text, description, cause):
    entry = list_entry(split_frontmatter(text), in_plugin=False)
    assert entry.description == description
    assert cause in entry.fault if cause else entry.fault is None


@pytest.mark.parametrize(("over", "kept"), [(0, [True, False, False]), (1, [False, True, True])])
def test_a_description_that_does_not_fit_the_list_is_left_out(over, kept):
    room = LIST_CHARS - len("- a: \n- b\n- c\n")
    assert list(map(bool, within_limit({"c": "x", "b": "x", "a": "x" * (room + over)}).values())) == kept


@pytest.mark.parametrize(
    ("name", "old", "new", "loop", "programs"),
    [
        ("SKILL.md", skill("name: a"), skill("version: 1\nname: a\nmetadata:\n  a: b"), True, True),
        ("SKILL.md", skill("name: a"), skill("name: a\ncontext: fork"), True, False),
        ("SKILL.md", skill("name: a"), skill("name: a\nmetadata: a\n  b: c"), True, False),
        ("SKILL.md", skill("name: a"), skill("name: a") + "version: 2", False, False),
        ("run.sh", "a\n", "a\r\n", True, True),
        ("a.bin", "\0\n", "\0\r\n", False, False),
        ("package.json", '{"version": 1}', '{"version": 2}', False, False),
        (".claude-plugin/marketplace.json", '{"plugins": [{"version": 1}]}', '{"plugins": [{}]}', True, True),
        (".claude-plugin/plugin.json", '{"hooks": 1}', '{"hooks": 2}', False, False),
    ],
)
def test_which_versions_of_a_file_count_as_the_same(name, old, new, loop, programs):
    same = [
        len({each(name, File(text.encode())).identity() for text in (old, new)}) == 1
        for each in (for_loop, for_programs)
    ]
    assert same == [loop, programs]
