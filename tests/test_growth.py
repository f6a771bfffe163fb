"""Every regular expression in the package is linear. They are found in the source, so a new one is tested too."""

import random
import re

import pytest

from agenteval.core.battery.reconcile import restates
from agenteval.core.evaluate.wording import checks_meant, security_words
from agenteval.core.outcome.verdict import cut_diff, cut_middle
from agenteval.core.passages import pieces
from agenteval.core.secrets import redact
from agenteval.core.transcript import Transcript
from agenteval.core.transcript_text import sections, transcript_text
from agenteval.library.skill import Skill
from agenteval.workflows.evaluate.checks import last_line
from agenteval.workflows.evaluate.contract import read_checks
from tests.support.growth import MARKDOWN, SEED, assert_linear
from tests.support.patterns import modules, near_misses, patterns_in


def as_last_message(text):
    return sections(transcript_text(Transcript(last_message=text)))


MODULES = modules()
# These would be slow on a long text, and never get one.
BOUNDED = {
    "core.battery.source_kinds._API_NAME": "a file's name",
    "core.evaluate.segments._CODE_LINE": "the first 300 characters of a line",
}
READERS = {
    "a diff that is too long": (lambda text: cut_diff(text, 500), ["diff --git a b\n", "--- ", "+++ ", "+"]),
    "a log": (lambda text: cut_middle(last_line(text) + text, 500), ["=", "\r"]),
    "a transcript": (as_last_message, ["[", "]", "CALL ", "\n\n"]),
    "passages": (pieces, MARKDOWN),
    "a name and its description": (lambda text: restates(text, text), ["A", "_", "aB", "."]),
    "secrets": (lambda text: redact(text, ("sk-" + "a" * 30,)), ["sk-", "aaaa"]),
    "a skill's commands": (lambda text: Skill("a", "", text).commands, ["!`", "`", "```!\n", "```"]),
    "a check": (read_checks, ["=", "a-"]),
    "a criterion": (
        lambda text: (checks_meant(text), security_words(text)),
        ["tests ", "pass ", "no ", "(", "`"],
    ),
}


def reader(found):
    is_text = isinstance(found.pattern.pattern, str)
    return lambda text: found.run(text if is_text else text.encode("utf-8", "replace"))


@pytest.mark.parametrize("module", MODULES)
def test_each_pattern_is_linear(module):
    for found in patterns_in(module, MODULES[module]):
        if found.name not in BOUNDED:
            print("Trying", found.name, found.pattern.pattern)
            syntax, shapes = near_misses(found.pattern, random.Random(SEED))
            assert_linear(reader(found), syntax, shapes=10, known=shapes)


@pytest.mark.parametrize("name", READERS)
def test_what_cuts_and_splits_text_is_linear(name):
    assert_linear(*READERS[name], shapes=20)


def test_the_search_reaches_a_repeat_that_is_deep_in_a_pattern():
    _, shapes = near_misses(re.compile(r"key:(?:a|b)( *)*="), random.Random(0))
    assert ("key:a", " ", "\0") in shapes


def test_the_search_finds_constants_and_inline_patterns():
    module = "agenteval.core.quotes"
    found = {each.name: each.ways for each in patterns_in(module, MODULES[module])}
    assert (found["core.quotes._PREFIX"], "core.quotes.closest_line" in found) == ({"sub"}, True)
