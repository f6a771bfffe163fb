"""Frontmatter and globs, on what people write and on what nobody should."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.files.frontmatter import split_frontmatter
from agenteval.files.paths import fits_glob, glob
from agenteval.files.source import Overlay, Tree
from agenteval.library.hidden import Hidden
from tests.support.growth import assert_ends, assert_linear


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        (" Read, Grep", ["Read", "Grep"]),
        (' ["Read", "Bash(a, b)"]', ["Read", "Bash(a, b)"]),
        (" [Read, Bash(git add:*), mcp__a__b]", ["Read", "Bash(git add:*)", "mcp__a__b"]),
        ("\n  - Read\n  - Bash(echo $(pwd))", ["Read", "Bash(echo $(pwd))"]),
        ("\n  read: true\n  bash: false", ["read"]),
        (" []", []),
        ("", None),
    ],
)
def test_tools_in_each_form(value, tools):
    assert split_frontmatter(f"---\ntools:{value}\nname: x\n---\n").tools("tools") == tools


@pytest.mark.parametrize(
    "value", [" Use when: asked", ' "Use when: asked"', " >\n  Use when:\n  asked", "\n  Use when: asked"]
)
def test_a_description_in_each_form(value):
    assert split_frontmatter(f"---\ndescription:{value}\n---\n").text("description") == "Use when: asked"


def test_reading_frontmatter_is_linear():
    def read(text):
        found = split_frontmatter(text)
        return found.text("name"), found.tools("name")

    pieces = ["---\n", "name:", "#", "\n#", "- ", "\n  ", "...", ":", ",", "(", ")", "a(", "[", '"', "\n\n"]
    assert_linear(
        read, pieces, within=["{}", "---\n{}", "---\nname: {}\n---\n", "---\na: b\n{}\n---\n"], shapes=60
    )


def test_looking_for_answers_is_linear(repo):
    def look(text):
        source = Overlay(Tree(repo.path), dict.fromkeys(["a.md", "a.json"], text.encode()))
        return [Hidden(source).reason(name) for name in ("a.md", "a.json")]

    assert_linear(look, ['"', '"task"', ":", "**", "# ", "test input"], shapes=40)


def test_matching_a_glob_is_linear_in_the_name_and_in_the_pattern():
    pieces = ["**/", "*", "a/", "?", "*a", "/"]
    assert_linear(lambda pattern: fits_glob("a/" * 20 + "b", pattern), pieces, shapes=30)
    assert_linear(lambda name: fits_glob(name, "**/a/**/*a*a*/**/b"), ["a/", "/", "aa"], shapes=30)


def test_a_glob_of_many_double_stars_ends(repo):
    repo.write("a/" * 25 + "b", "")
    assert len(assert_ends(lambda: glob(repo.path, "**/" * 25 + "b"))) == 1


@given(
    st.lists(st.sampled_from("ab"), min_size=1), st.lists(st.sampled_from(["a", "b", "*", "**"]), max_size=5)
)
def test_a_glob_means_what_its_regex_does(parts, steps):
    words = {"*": "./", "**": "(?:./)*"}
    regex = "".join(words.get(step, f"{step}/") for step in steps) + ("./" if steps[-1:] == ["**"] else "")
    assert fits_glob("/".join(parts), "/".join(steps)) == bool(re.fullmatch(regex, "/".join(parts) + "/"))
