import pytest

from agenteval.core.errors import NotJudged
from agenteval.files import javascript_regex
from agenteval.files.javascript_regex import MOST_CHARS, find, javascript_fault
from tests.support.growth import assert_linear


@pytest.mark.parametrize(
    ("pattern", "flags", "text", "found"),
    [
        (r"(?<w>é+)\k<w>", "i", "aÉéb éé", ["Éé", "éé"]),
        (r"a$", "", "a\n", []),
        (r"\d", "", "٣", []),
        (r"[^]", "", "\n", ["\n"]),
        ("a", "y", "aaba", ["a", "a"]),
        ("a", "", "\ud800a", ["a"]),
        ("<.>", "", "<😀><a>", ["<a>"]),
        ("<.>", "u", "<😀>", ["<😀>"]),
        (r"[\uD83C-\uDBFF][\uDC00-\uDFFF]|🎉!", "", "é😀", ["😀"]),
        (r"\\uD83D|a.", "", "\\uD83D a😀", ["\\uD83D", "a"]),
    ],
)
def test_it_is_javascript_and_not_python(pattern, flags, text, found):
    assert javascript_fault(pattern, flags) is None
    assert (find(pattern, flags, text, every=True), find(pattern, flags, text)) == (found, found[:1])


def test_a_pattern_that_never_ends_is_stopped_and_the_next_one_runs(monkeypatch):
    monkeypatch.setattr(javascript_regex, "REGEX_SECONDS", 0.05)
    with pytest.raises(NotJudged, match="Simplify it"):
        find("^(a+)+$", "", "a" * 60 + "!")
    assert find("b", "", "abc") == ["b"]


def test_the_current_folder_supplies_no_module(repo):
    repo.write("json.py", "raise SystemExit")
    javascript_regex._child.cache_clear()
    assert find("b", "", "abc") == ["b"]


def test_a_pattern_is_stopped_before_it_fills_the_memory():
    with pytest.raises(NotJudged, match="512 MB"):
        find("(?:(?:a?){100000}){100000}b", "", "a" * 1000)


def test_the_longest_pattern_runs_and_a_longer_one_is_refused():
    assert javascript_fault("|" * MOST_CHARS) is None and find("|" * MOST_CHARS, "", "a") == [""]
    assert "limit of 10,000" in javascript_fault("a|" * 200_000)


def test_checking_a_pattern_is_linear():
    assert_linear(javascript_fault, [*"()[]|*\\😀", "(?:", "(?<a>", "{9999}", r"\uD83D"], shapes=40)
