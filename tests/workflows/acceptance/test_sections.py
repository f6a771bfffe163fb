import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.files.settings import AcceptanceSettings
from agenteval.workflows.acceptance.sections import Spec, heading_names


def resolve(text, **settings):
    return Spec(text, heading_names(AcceptanceSettings(**settings))).resolve()


@pytest.mark.parametrize(
    "heading",
    [
        "# success criteria",
        "###### SUCCESS CRITERIA ##",
        "Success Criteria\n----",
        "## 3. Success Criteria",
        "## 2.1 Success Criteria",
        "## IV. Success Criteria",
        "## Design Section 6: Success Metrics & KPIs",
        "## **Success** _Criteria_:",
        "## ✅ Success Criteria",
        "## 🎯 4) Success Criteria",
        "## :dart: Success Criteria",
        "## Success Criteria *(mandatory)*",
        "## Success Criteria and Goals",
        "## Success Criteria {#done}",
        "##\u00a0Success\u00a0Criteria",
        "## Requirements (Acceptance Criteria)",
        "## Acceptance",
        "## A.1 Success Criteria",
        "## 5.A Success Criteria",
        "## Section 5 Success Criteria",
        "## ① Success Criteria",
        "## ℹ️ Success Criteria",
        "## Goals & Success Criteria",
        "## Goals and Success Metrics",
        "## Acceptance Scenarios",
        "## Definition of Done",
        "#### Scenario: an empty cart",
        "**Success Criteria**",
        "**Acceptance Criteria:**",
        "Some prose.\n**Acceptance Scenarios**:",
        "- **Success Criteria** (draft)",
    ],
)
def test_these_name_success_criteria(heading):
    section = resolve(f"{heading}\n\n- It returns 200\n")
    assert section.kind == "success-criteria"
    assert section.text.endswith("- It returns 200")


@pytest.mark.parametrize(
    "text",
    [
        "## Anti-success Criteria\nx",
        "## Non-Acceptance Criteria\nx",
        "## Acceptance of terms\nx",
        "## Risks and acceptance\nx",
        "## Anti – Success Criteria\nx",
        "## Graduation Criteria\nN/A",
        "## Roadmap Overview\nx",
        "## User Scenarios\nx",
        "```\n## Success Criteria\nx\n```",
        "~~~md\n## Success Criteria\nx\n~~~",
        "    ## Success Criteria\n    x",
        "<!--\n## Success Criteria\n\nx\n-->",
        "---\ntitle: a\n# Overview\nb: c\n---\n",
        "**Success Criteria** are discussed later.\n\nx",
        "## Success Criteria\n<!-- to do -->\n\n---\n### Later\n\n## Plan\nx",
        "",
    ],
)
def test_these_hold_no_section(text):
    assert resolve(text) is None


def test_the_chain_beats_document_order_and_an_empty_section_falls_through():
    overview, behaviour = "## Overview & Goals\nWhy.\n", "## User-Visible Behaviour\nIt beeps.\n"
    assert resolve(overview + behaviour + "## Success Criteria\nOne beep.").kind == "success-criteria"
    assert resolve(overview + behaviour + "## Success Criteria\n<!-- x -->").kind == "user-visible-behavior"
    assert resolve(overview + "## Success Criteria\n").kind == "overview"


def test_repeated_sections_are_joined_and_keep_their_lines():
    section = resolve(
        "## A\n### Acceptance Criteria\none\n#### Deep\ntwo\n## B\nskip\n### Acceptance\n<!--\n-->\nthree"
    )
    assert "skip" not in section.text
    assert [section.line_of(word) for word in ("one", "two", "three", "absent")] == [3, 5, 11, None]


def test_a_label_ends_at_the_next_label_and_yields_to_a_heading():
    labelled = "**Success Criteria**\n\n**Speed**\n\n- fast\n\n**Risks**\n\n- many\n"
    assert resolve(labelled).text == "**Success Criteria**\n\n**Speed**\n\n- fast"
    assert resolve(labelled + "## Acceptance\nreal").text == "## Acceptance\nreal"


@pytest.mark.parametrize(
    "text",
    [
        "**Acceptance Criteria**\nIt should be good:\n\n**Functional**\n- returns 204",
        "**Acceptance Criteria**\n\n**Login**\n- works well\n\n**Logout**\n- returns 204",
        "## Acceptance\n- works well\n> ## Note\n> An aside.\n- returns 204",
    ],
)
def test_criteria_are_not_cut_short(text):
    assert resolve(text).text.endswith("returns 204")


def test_gherkin_counts():
    assert "Then it is 0" in resolve("Scenario: empty\n  Given a cart\n  Then it is 0\n").text
    assert resolve("```gherkin\nScenario: empty\n  Then it is 0\n```\nAfter.").text.endswith("0\n```")


def test_a_comment_marker_in_code_is_text():
    assert resolve("## Overview\nIt prints `<!-- a -->`<!-- b -->.").text.endswith("It prints `<!-- a -->`.")


def test_settings_add_headings():
    assert (
        resolve("## 5. Critères de réussite\nx", success_headings="critères de réussite").kind
        == "success-criteria"
    )


BLOCKS = [
    "## Overview",
    "# Plan",
    "### Acceptance",
    "**Acceptance**",
    "```",
    "<!--",
    "-->",
    "- a",
    "> b",
    "---",
    "",
]


@given(st.lists(st.sampled_from(BLOCKS) | st.text("ab #*`<!->", max_size=8)))
def test_every_line_of_a_section_comes_from_the_line_that_it_cites(lines):
    section = resolve("\n".join(lines))
    for line, number in zip(section.text.split("\n"), section.numbers, strict=False) if section else ():
        remaining = iter(lines[number - 1])
        assert all(character in remaining for character in line)


@given(st.lists(st.sampled_from(BLOCKS[:4])))
def test_nothing_in_a_fence_or_a_comment_changes_the_section(lines):
    hidden = "\n\nx\n\n".join(lines)
    assert (
        resolve(f"```\n{hidden}\n```\n<!--\n{hidden}\n-->\n## Overview\nReal.").text == "## Overview\nReal."
    )
