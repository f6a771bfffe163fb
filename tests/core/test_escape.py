import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agenteval.core import escape
from tests.support.growth import assert_linear

PIECES = [*"`*_|<>[]()#&\\!~-+=.:@1 a\n\t", "```", "&amp;", "<b>", "\x1b[31m", "::error::", "##[", "\r", "\0"]
HOSTILE = st.lists(st.sampled_from(PIECES)).map("".join) | st.text().map(
    lambda text: text.replace("\u200b", "")
)
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts(markdown):
    inlines = [token for token in PARSER.parse(markdown) if token.type == "inline"]
    assert all(child.type == "text" for token in inlines for child in token.children)
    return ["".join(child.content for child in token.children).replace("\u200b", "") for token in inlines]


@given(HOSTILE)
def test_text_in_a_table_cell_stays_one_cell_of_the_same_text(text):
    table = f"| a | b |\n|---|---|\n| {escape.markdown(text)} | z |"
    assert texts(table) == ["a", "b", escape.one_line(text), "z"]


@given(HOSTILE.filter(str.strip), st.sampled_from(["", "## ", "- "]))
def test_text_on_a_line_opens_no_block(text, prefix):
    assert texts(prefix + escape.markdown(text)) == [escape.one_line(text)]


@given(HOSTILE)
def test_text_cannot_close_its_fence(text):
    (fence,) = PARSER.parse(escape.fenced(text) + "\n")
    assert fence.content.rstrip("\n") == escape.printable(text).rstrip("\n")


@given(HOSTILE)
def test_text_cannot_close_its_delimiter(text):
    once = escape.delimited(text, "text")
    twice = escape.delimited(once, "text")
    assert twice.count(twice.rpartition("\n")[2]) == 1


@given(HOSTILE)
def test_nothing_printed_drives_a_terminal_or_a_runner(text):
    shown = escape.inert_in_logs(escape.printable(text))
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]|##\[", shown)
    assert not any(line.lstrip().startswith("::") for line in shown.split("\n"))


@given(HOSTILE, HOSTILE)
def test_names_are_one_safe_segment_and_never_merge(one, other):
    assert re.fullmatch(r"\w[\w.-]{0,99}", escape.file_name(one), re.ASCII)
    assert (escape.file_name(one) == escape.file_name(other)) == (one == other)


@pytest.mark.parametrize("name", ["commit-message", "S4a", "judge-vote2.call.md"])
def test_a_plain_name_is_kept(name):
    assert escape.file_name(name) == name


@pytest.mark.parametrize(
    "reference",
    ["@someone", "@org/team", "@_a", "#12", "o/r#12", "GH-12", ":tada:", "https://h.test/o/r/pull/1"],
)
@pytest.mark.parametrize("line", ["{}", "see ({})", "**{}**", "`{}`"])
def test_a_posted_report_mentions_nobody(reference, line):
    shown = PARSER.renderInline(escape.markdown(line.format(reference)))
    assert reference not in shown and shown.replace("\u200b", "") == line.format(reference)


@pytest.mark.parametrize("text", ["kim@example.com", "C# at 12:30:45", "a.py:3: no", "https://h.test/docs"])
def test_what_is_no_reference_is_written_as_it_is(text):
    assert escape.markdown(text) == text


def test_escaping_is_linear():
    ways = [escape.markdown, escape.fenced, escape.inert_in_logs, escape.file_name, escape.without_colour]
    assert_linear(lambda text: [way(text) for way in ways], [*PIECES, "://", "\x1b["], shapes=40)
