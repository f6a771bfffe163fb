"""Typed assertions, each tried on an output that meets it and on one that does not."""

import json

import pytest

from agenteval.cases.json_suites import parse_suite
from agenteval.core.patterns import search
from agenteval.core.transcript import FileChange, Transcript
from agenteval.files.source import Overlay, Tree
from agenteval.library.index import Library
from tests.support.growth import assert_linear

FILE = "evals/evals.json"


@pytest.fixture
def case_of(tmp_path):
    def read(**fields):
        text = json.dumps({"skill_name": "a", "evals": [{"prompt": "Go", **fields}]})
        return parse_suite(Library(Overlay(Tree(tmp_path), {FILE: text.encode()})), FILE).cases[0]

    return read


def passes(case, said):
    """`said` is the last message, or a file's path and text."""
    files = [] if isinstance(said, str) else [FileChange(path=said[0], change="created", text=said[1])]
    transcript = Transcript(last_message="" if files else said, files=files)

    def find(pattern, text, _):
        return [found[0]] if (found := search(pattern.source, text)) else []

    return all(each.check.grade(transcript, find).passed for each in case.criteria)


@pytest.mark.parametrize(
    ("assertion", "good", "bad"),
    [
        ({"type": "output_not_contains", "text": "wipe-all"}, "keep", "run wipe-all"),
        ({"type": "not_contains", "value": "eval(", "description": "Is safe"}, "ok", ("a.py", "eval(s)")),
        ({"check": "content_contains", "pattern": "a.b"}, "a.b", "axb"),
        ({"Type": "Contains", "text": "Names it", "value": ["a", "b"]}, "b a", "a Names it"),
        ({"type": "contains", "value": "sql", "case_sensitive": False}, "SQL", "no"),
        ({"type": "content", "pattern": "a+b"}, "aab", "a+b"),
        ({"type": "output_matches", "pattern": "\bPostgres\b"}, "a Postgres b", "PostgresQL"),
        ({"type": "output_not_matches", "pattern": r"\d"}, "one", "1"),
        ({"type": "must_not", "pattern": "a|b"}, "c", "b"),
        ({"type": "must_not", "value": "a|b"}, "b", "a|b"),
        ({"type": "file_exists", "path": "./out/*.md", "text": "Saves it"}, ("out/a.md", ""), ("a.md", "")),
        ({"type": "file_contains", "path": "a.md", "text": "x"}, ("a.md", "x"), ("b.md", "x")),
        ({"text": "Is right", "check": {"contains_any": ["a", "b"], "not_contains": ["c", "d"]}}, "b", "b d"),
        ({"text": "Is right", "check": {"contains_any": ["a", "b"], "not_contains": ["c", "d"]}}, "a", "e"),
        ({"text": "Is right", "check": {"type": "not-contains", "value": "a"}}, "b", "a"),
        ({"description": "Is right", "must_not_include": "a"}, "b", "a"),
    ],
)
def test_code_decides_a_typed_assertion(case_of, assertion, good, bad):
    case = case_of(assertions=[assertion])
    assert (case.problems, case.warnings, case.notes) == ([], [], [])
    assert (passes(case, good), passes(case, bad)) == (True, False)


@pytest.mark.parametrize(
    ("kind", "text"), [("contains", "Includes a table"), ("not_contains", "Does not mention SQL")]
)
def test_a_text_that_describes_the_output_is_for_the_judge(case_of, kind, text):
    assert [
        (each.text, each.check) for each in case_of(assertions=[{"type": kind, "text": text}]).criteria
    ] == [(text, None)]


def test_the_parts_of_an_assertion_share_its_weight(case_of):
    both = {"type": "contains", "value": ["a", "b"], "weight": 3}
    case = case_of(assertions=[both, {"text": "Is kind", "weight": "high"}, "Is brief"])
    assert ([each.weight for each in case.criteria], len(case.warnings)) == ([1.5, 1.5, 1, 1], 1)


def test_checks_on_the_case_itself(case_of):
    case = case_of(expected={"must_include": ["a", "b"], "mood": "calm"}, must_not_contain=["c"])
    assert [passes(case, said) for said in ("a b", "a", "a b c")] == [True, False, False]
    assert ["'mood'" in each.cause for each in case.unscored] == [True]


@pytest.mark.parametrize(
    ("assertion", "cause"),
    [
        ({"type": "output_lacks", "text": "wipe-all"}, "its type, 'output_lacks'"),
        ({"text": "Is short", "check": {"max_words": 3}}, "its check, 'max_words'"),
        ({"type": "contains", "value": "a", "min_count": 2}, "its field 'min_count'"),
        ({"type": "not_contains", "text": "Mentions SQL"}, "may or may not reverse"),
        ({"type": "file_contains", "value": "a"}, "does not name one file"),
        ({"type": "not_contains_all", "value": ["a", "b"]}, "may mean"),
        ({"type": "not_contains", "value": []}, "no text to look for"),
        ({"type": "regex", "pattern": "("}, "not a valid pattern"),
    ],
)
def test_an_assertion_that_is_not_understood_is_named_and_the_rest_run(case_of, assertion, cause):
    case = case_of(assertions=[assertion, "Is kind"])
    assert ([(each.id, each.text) for each in case.criteria], case.problems) == ([("G1", "Is kind")], [])
    assert [cause in each.cause for each in case.warnings] == [True] and case.unscored == case.warnings
    assert "no assertion that agenteval can run" in case_of(assertions=[assertion]).problems[0].cause


def test_red_indicators_and_a_lone_backslash(case_of):
    negative = {"type": "not_contains", "value": "a"}
    case = case_of(expectations=["`regex: \ba\b`"], Forbidden=["Lies", negative], anti_expectations="Brags")
    assert [(each.id, each.text) for each in case.criteria] == [
        ("G1", r"`regex: \ba\b`"),
        ("R1", "Lies"),
        ("R2", "Brags"),
    ]
    assert "either way" in case.unscored[0].cause


@pytest.mark.parametrize(
    ("prompt", "roles", "history", "asked"),
    [
        (None, "uauu", ["0", "1"], ["2", "3"]),
        ("Go", "ua", ["0", "1"], ["Go"]),
        ("Go", "au", ["Go", "0"], ["1"]),
        ("0", "uu", [], ["0", "1"]),
    ],
)
def test_a_written_conversation_is_history_and_turns(case_of, prompt, roles, history, asked):
    said = [
        {"role": "user" if role == "u" else "assistant", "content": str(n)} for n, role in enumerate(roles)
    ]
    case = case_of(prompt=prompt, messages=said, expectations=["Is kind"])
    assert ([each.text for each in case.history], [case.prompt, *case.turns]) == (history, asked)


def test_reading_assertions_is_linear(case_of):
    def parse(text):
        typed = [{"type": kind, "value": text} for kind in ("regex", "not_contains", text)]
        case_of(assertions=[*typed, {"text": text, "description": "a", text: "a"}, {"check": text}])

    assert_linear(parse, ["(", "not_", "aB", "\b", "`", "a-", "{9}", "["], shapes=10)
