import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from agenteval.core.quotes import closest_line, find_quote
from tests.support.growth import MARKDOWN, assert_linear

WORDS = st.lists(st.text("abcdefgé", min_size=1, max_size=6), min_size=2, max_size=20)


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("totals round up", "All  totals\n   round\tup now", "totals\n   round\tup"),
        ("must be signed", "It **must** be _signed_.", "must** be _signed"),
        ("call run()", "call `run()` twice", "call `run()"),
        ("a = 1\nb = 2", "+a = 1\n+b = 2\n", "a = 1\n+b = 2"),
        ("+a = 1", "a = 1", "a = 1"),
        ("first second", "1. first\n2. second", "first\n2. second"),
        ("- first - second", "- first\n- second", "- first\n- second"),
        ('it\'s "done"', "it’s “done”", "it’s “done”"),
        ("can't stop", "we can’t stop", "can’t stop"),
        ('"wrapped in quotes."', "It is wrapped in quotes, see", "wrapped in quotes"),
        ("f(a, b)", "f( a,b )", "f( a,b )"),
        ("café", "cafe\u0301", "cafe\u0301"),
        ("响应时间", "系统响应时间小于一秒", "响应时间"),
        ("データが", "そのテ\u3099ータか\u3099ある", "テ\u3099ータか\u3099"),
        ("한글", "\u1112\u1161\u11ab\u1100\u1173\u11af 문서", "\u1112\u1161\u11ab\u1100\u1173\u11af"),
        ("यह किताब", "यह किताब अच्छी है", "यह किताब"),
        ("information", "in\xadfor\xadmation", "in\xadfor\xadmation"),
        ("Second line", r'{"a": "First\nSecond line"}', "Second line"),
        ('say "café" now', r'{"a": "\tsay \"caf\u00e9\" now"}', r"say \"caf\u00e9\" now"),
        (r"b\nc 🙂", r'"a\nb\nc \ud83d\ude42"', r"b\nc \ud83d\ude42"),
    ],
)
def test_layout_is_forgiven(quote, text, found):
    assert find_quote(quote, text).text == found


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("is safe", "this is unsafe"),
        ("safe", "this is unsafe"),
        ("we can", "we can't"),
        ("is valid", "is not valid"),
        ("is ... valid", "is not valid"),
        ("tenant", "tenant_id"),
        ("a part", "apart"),
        ("-5 degrees", "5 degrees"),
        ("x < 3", "x > 3"),
        ("within 20 ms", "within 200 ms"),
        ("यह कित", "यह किताब अच्छी है"),
        ("ताब अच्छी", "यह किताब अच्छी है"),
        ("كَتَ", "كَتَبَ"),
        ("می", "می\u200cخواهم"),
        ("そのテ", "そのテ\u3099ータ"),
        ("a =", "a =\u0338 b"),
        ("", "anything"),
        (":", "a: b"),
        ("** -- **", "a ** -- ** b"),
        ("1.", "nothing numbered"),
    ],
)
def test_a_changed_word_or_an_empty_quote_is_not_found(quote, text):
    assert find_quote(quote, text) is None


def test_the_line_is_recorded():
    assert find_quote("third", "first\n\n- third\n").line == 3


def test_the_closest_line_shares_most_words():
    assert closest_line("down migration", "Hello\n  the up migration\n---").text == "the up migration"
    assert closest_line("x", "---\n") is None


@given(WORDS, st.data())
def test_any_run_of_words_is_found_however_it_is_dressed(words, data):
    dressed = "".join(
        data.draw(st.sampled_from(["{}", "**{}**", "`{}`", "_{}_"])).format(word)
        + data.draw(st.sampled_from([" ", "  ", "\n", "\n- ", "\n+", "\n> ", "\n12. "]))
        for word in words
    )
    start = data.draw(st.integers(0, len(words) - 1))
    span = find_quote(" ".join(words[start : start + 4]), dressed)
    assert span.text == dressed[span.start : span.end]
    assert span.text.startswith(words[start])


@given(WORDS, st.data())
def test_a_quote_with_one_word_changed_is_never_found(words, data):
    index = data.draw(st.integers(0, len(words) - 1))
    changed = data.draw(st.sampled_from([words[index] + "z", words[index][1:], "z"]))
    assume(changed and changed not in words)
    assert find_quote(" ".join([*words[:index], changed, *words[index + 1 :]]), " ".join(words)) is None


@given(st.text(), st.text())
def test_whatever_is_found_is_a_slice_of_the_text(quote, text):
    whole = f"{text} {quote} "
    span = find_quote(quote, whole)
    assert span is None or (span.text and span.text == whole[span.start : span.end])


def test_finding_a_quote_is_linear():
    def find(text):
        return (
            find_quote("a b a", text),
            find_quote(text[: len(text) // 2] + "z", text),
            closest_line("a", text),
        )

    assert_linear(find, [*MARKDOWN, "\\n", "\\ud83d", "\u0301", "\u200c", "'t", "語", "[x] ", "+"], shapes=40)
