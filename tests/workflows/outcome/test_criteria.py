import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.workflows.acceptance.sections import Section
from agenteval.workflows.outcome.criteria import MOST_CRITERIA, criteria_of
from agenteval.workflows.outcome.evidence import Evidence
from tests.support.growth import MARKDOWN, assert_linear


def criteria(text):
    found = criteria_of(Section("success-criteria", text, tuple(range(1, text.count("\n") + 2))))
    return [each.text for each in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Acceptance\nIt must:\n- [ ] a\n  - b\n\n**Speed**\n1. c\n\n---", ["a\n  - b", "c"]),
        ("**Success Criteria**\nOne\nline.\n\nTwo.\n```\nx\n```", ["One\nline.", "Two.\n```\nx\n```"]),
        ("| # | What |\n|---|---|\n| 1 | a |\n| 2 | b |", ["1 | a", "2 | b"]),
        ("AC-1: a\nAC-2: b", ["AC-1: a", "AC-2: b"]),
        ("#### Scenario: a\n- WHEN b\n- c\n#### Scenario: d", ["Scenario: a\n- WHEN b\n- c", "Scenario: d"]),
        (
            "- Given a\n- Then b\n- Given c then d\n- When e",
            ["Given a\n- Then b", "Given c then d", "When e"],
        ),
        ("```gherkin\nScenario: a\n  Then b\nScenario: c", ["Scenario: a\n  Then b", "Scenario: c"]),
        ("## Overview\n### Only titles:", ["## Overview\n### Only titles:"]),
    ],
)
def test_a_section_is_cut_where_a_reader_would_cut_it(text, expected):
    assert criteria(text) == expected


@given(
    st.lists(
        st.sampled_from(["- {}", "  - {}", "{}", "> {}", "1. Given {}", "    {}", "", "## T", "Scenario: {}"])
    )
)
def test_no_statement_is_left_out(forms):
    lines = [form.format(f"<word{number}.") for number, form in enumerate(forms)]
    scored = "\n".join(criteria("\n".join(["## Acceptance", *lines])))
    assert all(f"word{number}." in scored for number, form in enumerate(forms) if "{}" in form)


def test_past_the_limit_neighbours_are_scored_together():
    found = criteria("\n".join(f"- {number}" for number in range(MOST_CRITERIA + 1)))
    assert (found[0], "\n".join(found).split()) == ("0\n1", [str(n) for n in range(MOST_CRITERIA + 1)])


def test_reading_criteria_and_evidence_is_linear():
    assert_linear(criteria, [*MARKDOWN, "Given ", "Scenario:", "<b>", "| a |\n"], shapes=50)
    pieces = ["--- ", "+++ ", "diff ", "a.md", "\x1b[", ";", "\r"]
    assert_linear(lambda text: Evidence.of(text, text).without("a.md"), pieces, shapes=50)
